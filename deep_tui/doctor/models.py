"""Probes of the models, and of the searches, some of which go through them."""

import json
import time
from contextlib import aclosing
from dataclasses import dataclass, field

from pydantic import BaseModel

from deep_tui.doctor import diagnosis
from deep_tui.doctor.subject import Caution
from deep_tui.errors import UnusableReplyError
from deep_tui.llm.client import ModelClient
from deep_tui.llm.meter import UNLIMITED, Allowance, Spend
from deep_tui.llm.model_search import model_adapter
from deep_tui.llm.prompts import Prompt
from deep_tui.llm.routes import Route
from deep_tui.llm.search import litellm_adapter
from deep_tui.settings import Settings, override
from deep_tui.settings.model import Role
from deep_tui.settings.web import SEARCH_SERVICES

_WINDOW_FROM = {
    "settings": "as you set it",
    "server": "as its server says",
    "table": "from litellm's table",
    "default": "which --num-ctx raises",
    "guess": "which is a guess",
}


class _Ready(BaseModel):
    ready: bool


@dataclass
class _ProbeMeter:
    """A few tokens, outside any session's budget."""

    spent: list[Spend] = field(default_factory=list)

    def allowance(self) -> Allowance:
        return UNLIMITED

    def settle(self, role: Role, model: str, spent: Spend, request_hash: str = "", reply: str | None = None) -> None:
        self.spent.append(spent)

    def recall(self, request_hash: str) -> None: ...
    async def reserve(self, most: Spend) -> None: ...
    def stream(self, text: str) -> None: ...
    def notify(self, message: str) -> None: ...


async def model(role: Role, settings: Settings) -> str | Caution:
    async with aclosing(_client(settings)) as client:
        route = await client.route(role)
        started = time.monotonic()
        prompt = Prompt("json_only", role, {"schema": json.dumps(_Ready.model_json_schema())}, reply_tokens=40)
        try:
            await client.ask(_ProbeMeter(), prompt, _Ready)
        except UnusableReplyError as error:
            raise UnusableReplyError(f"{error} Try again, or choose another with --model.") from None
    detail = f"{route.model} answered in {time.monotonic() - started:.1f} s. {_description(route)}"
    remedies = [
        *["Give the true window with --num-ctx."] * (route.window_from == "guess"),
        *["For a cost cap to hold, set model.input_price and model.output_price."] * (not route.prices),
        *["It can't stream, so text appears late; OpenAI streams once you verify."] * (route.streams is False),
    ]
    return Caution(detail, " ".join(remedies)) if remedies else detail


async def search(name: str, settings: Settings) -> str:
    if name != "model":
        adapter = litellm_adapter(name) if SEARCH_SERVICES[name].through_litellm else None
        return await diagnosis.search(name, settings, adapter)
    meter = _ProbeMeter()
    async with aclosing(_client(settings)) as client:
        found = await diagnosis.search(name, settings, model_adapter(client if settings.model.in_use else None, meter))
    cost = meter.spent[-1].cost
    return f"{found} " + ("Its cost is unknown." if cost is None else f"That search cost ${cost:.3f}.")


def _client(settings: Settings) -> ModelClient:
    return ModelClient(override(settings, {"model.langsmith": False}))


def _description(route: Route) -> str:
    prices = route.prices
    if prices is None:
        price = "Its price is unknown."
    elif prices.prompt or prices.reply:
        price = f"A million tokens cost ${prices.prompt * 1e6:g} to read and ${prices.reply * 1e6:g} to write."
    else:
        price = "It is free."
    thinking = " It thinks, and is given room for that." * bool(route.thinking_room)
    return f"Its window is {route.window:,} tokens, {_WINDOW_FROM[route.window_from]}. {price}{thinking}"

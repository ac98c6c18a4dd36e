"""The run's connection to its models: metered, fitted to the window and the budget, and retried within bounds."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel

from deep_tui.errors import BudgetError, ModelUnavailableError, UnusableReplyError, UsageError
from deep_tui.failures import Cause, Failure, ServiceError
from deep_tui.llm import adapting, gateway
from deep_tui.llm.calls import Call, prepare
from deep_tui.llm.failures import explain
from deep_tui.llm.meter import UNLIMITED, Allowance, AllowanceChangedError, Meter, Spend
from deep_tui.llm.prices import TokenCount
from deep_tui.llm.prompts import Prompt, Templates
from deep_tui.llm.replies import T, read_reply
from deep_tui.llm.routes import DEFAULT_WINDOW, Route, find_route, model_names
from deep_tui.llm.sizing import CallSizes, Capacity, greatest_spend
from deep_tui.llm.streaming import Received, receive
from deep_tui.llm.tokens import estimate_tokens
from deep_tui.retry import RetryPolicy, with_retries
from deep_tui.settings import Settings, find_key
from deep_tui.settings.model import Role

_DEAD_AFTER_CALLS = 3
_MOST_ADAPTATIONS = 6
_WORTHWHILE_GROWTH = 1.2
_LONGEST_WAIT_SECONDS = 600
_COSTS_ONE_STEP = frozenset({Cause.TIMEOUT, Cause.SERVER_ERROR, Cause.GARBLED, Cause.TOO_LARGE, Cause.BAD_REQUEST})
"""Any other failure would meet every later call too, and so ends the run."""


@dataclass(frozen=True)
class Completion:
    text: str
    shown: int
    """How many of the prompt's items the model saw."""
    cut: bool = False
    """It hit the limit on length, or the stream broke."""
    looped: bool = False


class ModelClient:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings.model
        self._config_root = settings.config_root
        self._names = model_names(settings.model)
        self._routes: dict[str, Route] = {}
        self._unavailable: dict[str, str] = {}
        self._warming: asyncio.Task[None] | None = None
        self._tracing: gateway.Tracing | None = None
        retries = settings.model.retries
        # A limit by the minute takes some minutes of doubling waits, or as many waits as there are calls in line.
        by_cause = {Cause.TIMEOUT: min(retries, 1), Cause.RATE_LIMIT: retries * 4, Cause.OVERLOADED: retries * 3}
        self._policy = RetryPolicy(retries, settings.model.retry_wait, by_cause, _LONGEST_WAIT_SECONDS)

    async def warm_up(self) -> None:
        """Load the prompts and litellm, and ask the model's server about it. Raises UsageError for a broken prompt."""
        self._warming = self._warming or asyncio.create_task(self._load())
        await asyncio.shield(self._warming)

    async def aclose(self) -> None:
        if self._warming:
            self._warming.cancel()
            await asyncio.gather(self._warming, return_exceptions=True)
        if self._tracing:
            with suppress(gateway.GatewayError):
                await gateway.flush_traces()

    def window(self, role: Role) -> int:
        """In tokens. What is known of the model counts once warm_up is done."""
        route = self._routes.get(self._names[role])
        return route.window if route else self._settings.num_ctx or DEFAULT_WINDOW

    async def route(self, role: Role) -> Route:
        await self.warm_up()
        if cause := self._unavailable.get(self._names[role]):
            raise ModelUnavailableError(cause)
        return self._routes[self._names[role]]

    async def remarks(self) -> list[str]:
        """What the user should be told once, at the start of a run."""
        await self.warm_up()
        return [
            f"The window of {route.model} is unknown, so {route.window:,} tokens is a guess. "
            "Give the true size with --num-ctx, or in the settings."
            for route in self._routes.values()
            if route.window_from == "guess"
        ]

    async def capacity(self, role: Role, reply_tokens: int, allowance: Allowance = UNLIMITED) -> Capacity:
        """How much prompt the role can take beside such a reply, and how much of that reply."""
        return CallSizes(await self.route(role), self._settings, role, reply_tokens, prose=True).capacity(allowance)

    async def sizer(self, prompt: Prompt) -> Callable[[Sequence[Any]], bool]:
        """A test of whether the prompt would show all of some items."""
        room = (await self.capacity(prompt.role, prompt.reply_tokens)).prompt_tokens
        size = min(room, prompt.size or room)
        return lambda items: estimate_tokens(self._templates.render(replace(prompt, items=items), len(items))) <= size

    async def ask(self, meter: Meter, prompt: Prompt, reply: type[T]) -> tuple[T, int]:
        """The reply to a template in the given shape, and how many of the prompt's items the model saw."""
        for attempt in (prompt, replace(prompt, reply_tokens=prompt.reply_tokens * 3 // 2)):
            completion = await self._complete(meter, attempt, reply, insist=attempt is not prompt)
            try:
                return read_reply(completion.text, reply), completion.shown
            except ValueError:
                if attempt is prompt:
                    meter.notify("The model's reply was not the JSON asked for. Asking once more.")
        if not completion.text:
            route = await self.route(prompt.role)
            raise _giving_up(route, _gave_nothing(route), writing=False)
        raise UnusableReplyError(f"{self._names[prompt.role]} did not reply with the JSON that was asked for.")

    async def write(self, meter: Meter, prompt: Prompt, show: Callable[[str], None]) -> Completion:
        """Prose, never empty. `show` is given the whole text so far whenever it grows."""
        for _ in range(2):
            if (completion := await self._complete(meter, prompt, None, show=show)).text:
                return completion
        raise ModelUnavailableError(str(_gave_nothing(await self.route(prompt.role))))

    async def _load(self) -> None:
        self._templates = await asyncio.to_thread(Templates, self._config_root)
        for name in dict.fromkeys(self._names.values()):
            try:
                self._routes[name] = await find_route(self._settings, name)
            except ModelUnavailableError as error:
                self._unavailable[name] = str(error)
        if self._settings.langsmith:
            if not await asyncio.to_thread(find_key, "LANGSMITH_API_KEY"):
                raise UsageError("model.langsmith is on, but LANGSMITH_API_KEY is not set. Set it, or turn it off.")
            self._tracing = gateway.Tracing(self._settings.langsmith_url, self._settings.langsmith_project)

    async def _complete(
        self,
        meter: Meter,
        prompt: Prompt,
        shape: type[BaseModel] | None,
        *,
        insist: bool = False,
        show: Callable[[str], None] = lambda text: None,
    ) -> Completion:
        route = await self.route(prompt.role)

        async def next_call() -> Call:
            arguments = (route, self._settings, self._templates, prompt, shape, meter.allowance(), insist)
            return await asyncio.to_thread(prepare, *arguments)

        call = await next_call()

        async def send() -> Received:
            nonlocal call
            while True:
                with suppress(AllowanceChangedError):
                    if meter.allowance() == call.allowance:
                        return await self._send(meter, route, call, show)
                call = await next_call()

        for may_adapt in (*[True] * _MOST_ADAPTATIONS, False):
            if recalled := _recall(meter, call):
                show(recalled.text)
                return recalled
            try:
                received = await with_retries(send, self._policy, meter.notify, route.cooldown)
            except ServiceError as error:
                if not (may_adapt and (change := adapting.after_refusal(route, call, error.failure))):
                    raise _giving_up(route, error.failure, writing=shape is None) from None
            else:
                adapting.note_thinking(route, call, received)
                if received.ran_out_thinking:
                    change = await _after_running_out(route, call, next_call, may_adapt)
                elif received.reply_text.strip():
                    route.failures, route.has_answered, route.streams = 0, True, "stream" in call.request
                    cut = received.ending in ("length", "filtered", "broken")
                    return Completion(received.reply_text, call.shown, cut, looped=received.ending == "runaway")
                elif not (may_adapt and (change := adapting.after_empty_reply(route, call, received))):
                    break
            meter.notify(change)
            call = await next_call()
        return Completion("", call.shown)

    async def _send(self, meter: Meter, route: Route, call: Call, show: Callable[[str], None]) -> Received:
        """Prose that breaks off is returned, for the writer to go on from. Any other failure raises ServiceError."""
        received, error, usable = Received(route.without_secrets, wants_json=bool(call.shape)), None, None
        await meter.reserve(greatest_spend(route, call.prompt_tokens, call.limit))
        try:
            timeout = self._settings.timeout
            await receive(call, received, self._tracing, call.patience(route, timeout), timeout, meter.notify, show)
            usable = received.reply_text if _is_usable(received, call.shape) else None
        except gateway.GatewayError as cause:
            error = explain(cause, route.endpoint)
        finally:
            written = min(estimate_tokens(received.raw + received.thought), call.limit)
            turned_away = error and error.failure.cause is not Cause.TIMEOUT and not written
            used = received.usage or TokenCount(call.prompt_tokens, written)
            spent = Spend(0, 0, 0) if turned_away else route.spend(used)
            meter.settle(call.role, self._names[call.role], spent, call.hashes[call.shown], usable)
        if error and (call.shape or not received.text.strip()):
            raise error
        if error:
            received.ending = "broken"
        return received


def _recall(meter: Meter, call: Call) -> Completion | None:
    for shown in reversed(range(len(call.hashes))):
        if (text := meter.recall(call.hashes[shown])) is not None:
            return Completion(text, shown)
    return None


def _is_usable(received: Received, shape: type[BaseModel] | None) -> bool:
    if shape is None:
        return received.ending == "stop" and bool(received.text.strip())
    try:
        read_reply(received.reply_text, shape)
    except ValueError:
        return False
    return not received.ran_out_thinking


async def _after_running_out(route: Route, spent: Call, next_call: Callable[[], Awaitable[Call]], may_try: bool) -> str:
    """Every try is billed, so another is made only if it has more room or asks for less thought."""
    problem = f"{route.model} spent its whole reply of {spent.limit:,} tokens on thinking."
    adapting.give_more_room(route, spent)
    following = await next_call()
    if may_try and following.limit > spent.limit * _WORTHWHILE_GROWTH:
        return f"{problem} Giving it {following.limit:,}."
    route.overthinks |= not following.capped
    if may_try and spent.effort and (await next_call()).effort != spent.effort:
        return f"{problem} Asking it to think less."
    if following.capped:
        raise BudgetError(f"{problem} The budget leaves no room for more.")
    raise ModelUnavailableError(
        f"{problem} Raise --num-ctx or model.{spent.role}.max_tokens, or choose one that thinks less with --model."
    )


def _gave_nothing(route: Route) -> Failure:
    remedy = "Check its server and any content filter, or choose another with --model."
    return Failure(Cause.GARBLED, f"{route.model} keeps giving empty replies.", remedy)


def _giving_up(route: Route, failure: Failure, writing: bool) -> Exception:
    route.failures += 1
    if failure.cause not in _COSTS_ONE_STEP:
        return ModelUnavailableError(str(failure))
    if route.failures >= _DEAD_AFTER_CALLS or (writing and route.failures > 1 and not route.has_answered):
        return ModelUnavailableError(f"{failure.problem} Several calls in a row have failed. {failure.remedy}")
    return UnusableReplyError(failure.problem)

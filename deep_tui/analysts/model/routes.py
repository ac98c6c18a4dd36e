"""Where a role's requests go, with which key, window and price."""

import re
from dataclasses import dataclass, field
from typing import Any

from deep_tui.analysts.meter import Spend
from deep_tui.errors import ModelUnavailableError
from deep_tui.settings import find_key
from deep_tui.settings.model import ModelSettings

DEFAULT_WINDOW = 8192
GATEWAY_KEY = "LLM_API_KEY"
OLLAMA = "ollama_chat"
_THINKING_TOKENS = 4000


@dataclass
class Route:
    """One model. What its server's refusals teach is kept here for the rest of the run."""

    model: str
    window: int
    api_base: str | None = None
    key_variable: str = ""
    api_key: str | None = field(default=None, repr=False)
    prices: tuple[float, float] | None = None
    """US dollars for a prompt token and for a reply token."""
    longest_reply: int | None = None
    thinks: bool = False
    """Its thoughts count against the reply's limit."""
    takes_schema: bool = True
    streams: bool | None = None
    """None until a reply has shown whether its server does."""
    refused_options: set[str] = field(default_factory=set)
    shrink: float = 1
    """The share of the window that the server really accepts."""
    failures: int = 0
    """Calls in a row that outlasted their retries."""

    @property
    def is_ollama(self) -> bool:
        return self.model.startswith(f"{OLLAMA}/")

    def reply_limit(self, wanted: int) -> int:
        wanted += _THINKING_TOKENS if self.thinks else 0
        return min(wanted, int(self.window * self.shrink * 0.45), self.longest_reply or wanted)

    def room(self, reply_limit: int) -> int:
        """For the prompt, less a margin for the chat template and for our estimate."""
        return int((self.window * self.shrink - reply_limit) * 0.92)

    def spend(self, prompt_tokens: int, completion_tokens: int) -> Spend:
        cost = prompt_tokens * self.prices[0] + completion_tokens * self.prices[1] if self.prices else None
        return Spend(prompt_tokens, completion_tokens, cost)


def find_route(litellm: Any, settings: ModelSettings, name: str) -> Route:
    """Blocks on the keyring. Raises ModelUnavailableError for an unknown provider or a missing key."""
    model = _qualified(litellm, name, settings.api_base)
    provider = model.partition("/")[0]
    route = Route(model, DEFAULT_WINDOW)
    # A role's model from another provider is not at the chosen model's address.
    if settings.api_base and _qualified(litellm, settings.name or name, settings.api_base).startswith(f"{provider}/"):
        route.api_base = settings.api_base.rstrip("/")
        route.key_variable, route.api_key = GATEWAY_KEY, find_key(GATEWAY_KEY)
        if provider == "openai":
            route.api_key = route.api_key or "none"  # or litellm would send the gateway OPENAI_API_KEY
    if route.is_ollama:
        route.api_base = route.api_base and re.sub(r"/(v1|api)$", "", route.api_base)
        route.prices = (0, 0)
        # For a model that it doesn't know, litellm would ask Ollama with the event loop blocked.
        free = {"input_cost_per_token": 0, "output_cost_per_token": 0}
        litellm.model_cost[model] = {"litellm_provider": OLLAMA, "mode": "chat", **free}
    else:
        _look_up(litellm, route)
        if not route.api_key:
            _find_provider_key(litellm, route)
    route.window = settings.num_ctx or route.window
    if not route.prices or name == settings.name:
        route.prices = stated_prices(settings) or route.prices
    return route


def stated_prices(settings: ModelSettings) -> tuple[float, float] | None:
    """One price alone stands for both."""
    stated = [price / 1e6 for price in (settings.input_price, settings.output_price) if price is not None]
    return (stated[0], stated[-1]) if stated else None


def _qualified(litellm: Any, name: str, api_base: str | None) -> str:
    provider, _, rest = name.partition("/")
    if rest and provider in litellm.provider_list:
        # "ollama/" flattens the chat and hides a cut-off reply.
        return f"{OLLAMA}/{rest}" if provider == "ollama" else name
    if api_base:
        return f"openai/{name}"
    try:
        return f"{litellm.get_llm_provider(name)[1]}/{name}"
    except litellm.BadRequestError:
        raise ModelUnavailableError(
            f'The provider of the model "{name}" is unknown. Put it first, as in ollama_chat/{name} or '
            f"openai/{name}, or give a gateway's address with --api-base."
        ) from None


def _look_up(litellm: Any, route: Route) -> None:
    try:
        known = litellm.get_model_info(route.model)
    except Exception:  # what litellm raises for a model that is not in its table
        return
    route.window = known.get("max_input_tokens") or route.window
    route.longest_reply = known.get("max_output_tokens")
    route.thinks = bool(known.get("supports_reasoning"))
    if known.get("input_cost_per_token"):  # the table has 0 where it has no price
        route.prices = (known["input_cost_per_token"], known.get("output_cost_per_token") or 0)


def _find_provider_key(litellm: Any, route: Route) -> None:
    """A key that is found joins the environment, where litellm reads it."""
    usual = f"{route.model.partition('/')[0].upper()}_API_KEY"
    wanted = [name for name in litellm.validate_environment(route.model)["missing_keys"] if name.endswith("_API_KEY")]
    found = [name for name in wanted or [usual] if find_key(name)]
    if wanted and not found and not route.api_base:
        raise ModelUnavailableError(
            f"{route.model} needs a key. Set {' or '.join(wanted)} in the environment or in the config folder's .env."
        )
    route.key_variable = found[0] if found else route.key_variable or usual

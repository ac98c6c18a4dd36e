"""One call made ready: its prompt fitted, and its request in the form that the provider wants."""

import json
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel

from deep_tui.llm.gateway import Data
from deep_tui.llm.meter import UNLIMITED, Allowance
from deep_tui.llm.prompts import Prompt, Templates
from deep_tui.llm.replies import strict_schema
from deep_tui.llm.routes import Route
from deep_tui.llm.sizing import CallSizes
from deep_tui.llm.tokens import estimate_tokens
from deep_tui.settings.model import Effort, ModelSettings, Role
from deep_tui.strings import digest

_MOST_LISTED_NUMBERS = 100
"""Providers bound the size of a schema, and a long list of item numbers would exceed it."""
# The tokens that are allowed as much time again as model.timeout: at its default, 250 read or 50 written a second.
_READ_IN_A_TIMEOUT, _WRITTEN_IN_A_TIMEOUT = 30_000, 6000
_LOCAL_SLOWNESS = 5


@dataclass(frozen=True)
class Call:
    role: Role
    request: Data
    shape: type[BaseModel] | None
    """None for prose."""
    shown: int
    hashes: list[str]
    """By the number of items shown, what a reply is recorded under. An allowance changes nothing else in a prompt."""
    prompt_tokens: int
    reply_tokens: int
    limit: int
    """For thinking and reply together."""
    effort: Effort | None
    allowance: Allowance
    capped: bool
    """The allowance lowered the limit."""

    def patience(self, route: Route, timeout: float) -> float:
        """Seconds of silence before the reply begins: the server has the prompt to read, and may think unseen."""
        unseen = self.limit - self.reply_tokens if self.request.get("stream") else self.limit
        reading = self.prompt_tokens * (_LOCAL_SLOWNESS if route.is_ollama else 1) / _READ_IN_A_TIMEOUT
        return timeout * (1 + reading + max(0, unseen) / _WRITTEN_IN_A_TIMEOUT)


def prepare(
    route: Route,
    settings: ModelSettings,
    templates: Templates,
    prompt: Prompt,
    shape: type[BaseModel] | None,
    allowance: Allowance,
    insist: bool,
) -> Call:
    """Rendering a long prompt several times is slow, so call it from a thread."""
    sizes = CallSizes(route, settings, prompt.role, prompt.reply_tokens, prose=shape is None)
    reminder = ""
    if shape and (insist or not route.takes_schema):
        schema = json.dumps(strict_schema(shape, 0, prompt.choices), separators=(",", ":"), ensure_ascii=False)
        reminder = "\n\n" + templates.render(Prompt("json_only", prompt.role, {"schema": schema}))
    room = sizes.prompt_room - estimate_tokens(reminder)
    fitted = whole = templates.fit(prompt, room)
    beside = estimate_tokens(reminder) + len(str(_schema_option(route, prompt, shape, whole.shown))) // 4
    affordable = sizes.capacity(allowance).prompt_tokens
    if affordable < sizes.prompt_room and estimate_tokens(whole.text) + beside > affordable:
        fitted = templates.fit(replace(prompt, size=max(1, affordable - beside)), room)
    prompt_tokens = estimate_tokens(fitted.text) + beside
    limit = sizes.limit(prompt_tokens, allowance)
    effort = sizes.effort(limit)
    request = {
        "model": route.model,
        "messages": [{"role": "user", "content": _content(route, fitted.text + reminder, fitted.prefix)}],
        "max_completion_tokens" if "max_tokens" in route.refused_options else "max_tokens": limit,
        **({} if route.streams is False else {"stream": True, "stream_options": {"include_usage": True}}),
        **_temperature_option(settings, prompt.role, effort),
        **_schema_option(route, prompt, shape, fitted.shown),
        **_effort_option(route, effort),
        "metadata": {"run_name": prompt.task},
        "api_base": route.api_base,
        "api_key": route.api_key,
    }
    if route.api_base:  # so that a shared gateway's log can tell the calls apart
        request["extra_headers"] = {"X-Deep-Tui-Task": prompt.task}
    if route.is_ollama:  # the same for every call, or Ollama would load the model again
        request["num_ctx"] = sizes.context
    request = {name: value for name, value in request.items() if name not in route.refused_options}
    name = digest(route.model, whole.text + reminder, length=24)
    hashes = [*(digest(name, shown, length=24) for shown in range(whole.shown)), name]
    capped = limit < sizes.limit(prompt_tokens, UNLIMITED)
    return Call(
        prompt.role, request, shape, fitted.shown, hashes, prompt_tokens, sizes.reply, limit, effort, allowance, capped
    )


def _content(route: Route, text: str, prefix: int) -> str | list[Data]:
    """Models that charge for writing their cache keep only what is marked. The others find a repeated start alone."""
    prices = route.prices
    needs_mark = "claude" in route.model or (prices and (prices.cache_write or 0) > prices.prompt)
    if not (prefix and needs_mark and text[prefix:].strip()) or "cache_control" in route.refused_options:
        return text
    marked = {"type": "text", "text": text[:prefix], "cache_control": {"type": "ephemeral"}}
    return [marked, {"type": "text", "text": text[prefix:]}]


def _temperature_option(settings: ModelSettings, role: Role, effort: Effort | None) -> Data:
    """While they think, some models refuse a temperature, and others loop at a low one."""
    own = getattr(settings, role).temperature
    is_default = own is None and settings.temperature == ModelSettings.model_fields["temperature"].default
    if is_default and effort not in (None, "none"):
        return {}
    return {"temperature": settings.temperature if own is None else own}


def _schema_option(route: Route, prompt: Prompt, shape: type[BaseModel] | None, shown: int) -> Data:
    if not (shape and route.takes_schema):
        return {}
    listed = shown if route.is_ollama or shown <= _MOST_LISTED_NUMBERS else 0
    schema: Any = strict_schema(shape, listed, prompt.choices, bounded=route.is_ollama)
    if "gemini" in route.model:  # it counts nested bounds against a budget. They are applied on reading anyway.
        schema = json.loads(json.dumps(schema), object_hook=lambda node: {k: node[k] for k in node if k != "maxItems"})
    named = {"name": prompt.task, "strict": True, "schema": schema}
    return {"response_format": {"type": "json_schema", "json_schema": named}}


def _effort_option(route: Route, effort: Effort | None) -> Data:
    if route.is_ollama:  # gpt-oss takes only a level, and the others refuse one
        return {"think": effort if route.must_think else effort not in (None, "none")}
    if effort is None:
        return {}
    # litellm would drop it for a model that is not in its table.
    passed_on = route.provider in ("openai", "lm_studio") and not route.facts.thinks
    return {"reasoning_effort": effort, **({"allowed_openai_params": ["reasoning_effort"]} if passed_on else {})}

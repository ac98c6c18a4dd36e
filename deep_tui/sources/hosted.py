"""A background research job at a provider, through litellm's Responses API."""

import asyncio
import re
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from typing import Any

from deep_tui.errors import SourceError, UsageError
from deep_tui.settings import find_key, redact
from deep_tui.settings.hosted import HostedSettings
from deep_tui.sources.documents import Notify
from deep_tui.sources.gateway import load_litellm
from deep_tui.sources.retry_after import asked_wait
from deep_tui.text import one_line

Data = dict[str, Any]
_UNDER_WAY = ("queued", "in_progress")
_NO_CREDIT = re.compile(r"insufficient.quota|current quota", re.IGNORECASE)
_WRAPPING = re.compile(r"litellm\.\w+: |\w+(Exception|Error)( -|:) ")
_LONGEST_WAIT_SECONDS = 60
_LEAST_WAIT_SECONDS = 0.05


def hosted_key(settings: HostedSettings) -> str:
    """Blocks on the keyring."""
    if key := find_key(settings.key_variable):
        return key
    raise UsageError(
        f"Hosted research needs a key. Set {settings.key_variable} in the environment or in the config folder's .env."
    )


def tools_of(settings: HostedSettings) -> list[Data]:
    size = {"search_context_size": settings.search_context_size} if settings.search_context_size else {}
    tools: list[Data] = [{"type": name, **(size if name.startswith("web_search") else {})} for name in settings.tools]
    if settings.vector_stores:
        tools.append({"type": "file_search", "vector_store_ids": settings.vector_stores})
    if not tools:
        raise UsageError("Hosted research has nowhere to look. Set hosted.tools or hosted.vector_stores.")
    return tools + [{"type": "code_interpreter", "container": {"type": "auto"}}] * settings.code_interpreter


class HostedJobs:
    """Its methods raise SourceError. Responses and events are plain data, in the API's own shape."""

    def __init__(self, settings: HostedSettings, litellm: Any, key: str, notify: Notify) -> None:
        self._settings, self._litellm, self._notify = settings, litellm, notify
        self._model = settings.model.removeprefix("openai/")
        # litellm would ask for no stream from a model that is newer than its table.
        litellm.model_cost.setdefault(self._model, {"litellm_provider": "openai", "mode": "chat"})
        self._route = {
            "api_base": settings.api_base.rstrip("/"),
            "api_key": key,
            "custom_llm_provider": "openai",
            "timeout": settings.timeout,
        }

    @classmethod
    async def connect(cls, settings: HostedSettings, notify: Notify) -> "HostedJobs":
        key = await asyncio.to_thread(hosted_key, settings)
        return cls(settings, await load_litellm(), key, notify)

    async def start(self, brief: str) -> str:
        """The new job's id. Only a job that was made with a stream can be streamed later."""
        settings = self._settings
        reasoning = {"effort": settings.effort, "summary": settings.summary}
        request = {
            "model": f"openai/{self._model}",
            "input": brief,
            "tools": tools_of(settings),
            "reasoning": {name: value for name, value in reasoning.items() if value} or None,
            "max_tool_calls": settings.max_tool_calls,
            "include": ["file_search_call.results"] if settings.vector_stores else None,
        }
        tries = 0
        while True:
            try:
                opening = self._litellm.aresponses(**request, **self._route, background=True, store=True, stream=True)
                async with aclosing(self._events(opening)) as events:
                    return str((await anext(events))["response"]["id"])
            except Exception as error:  # litellm's errors share no base class
                # After any failure but a refusal, the job may exist, and a second one would be paid for too.
                await self._wait_or_raise(error, tries, again=_status(error) == 429)
                tries += 1

    async def follow(self, job_id: str, after: int, on_event: Callable[[Data], None]) -> Data:
        """The final response, through any number of lost connections. `after` is the last event that was seen."""
        while True:
            opening = self._litellm.aget_responses(job_id, stream=True, starting_after=after, **self._route)
            async with aclosing(self._until_broken(opening)) as events:
                async for event in events:
                    after = event.get("sequence_number") or after
                    if (response := event.get("response")) and response["status"] not in _UNDER_WAY:
                        return dict(response)
                    on_event(event)
            if (response := await self._look_up(job_id))["status"] not in _UNDER_WAY:
                return dict(response)
            await asyncio.sleep(max(self._settings.retry_wait, _LEAST_WAIT_SECONDS))

    async def cancel(self, job_id: str) -> Data:
        """The final response, which is a completed one if the job ended first."""
        tries = 0
        while True:
            try:
                return _data(await self._litellm.acancel_responses(job_id, **self._route))
            except Exception as error:
                if (response := await self._look_up(job_id))["status"] not in _UNDER_WAY:
                    return response
                await self._wait_or_raise(error, tries, again=_is_passing(error))
                tries += 1

    def cost(self, prompt_tokens: int, completion_tokens: int, searches: int) -> float | None:
        """None unless every price is known."""
        settings, known = self._settings, self._litellm.model_cost.get(self._model, {})
        by_size = known.get("search_context_cost_per_query") or {}
        stated = (settings.input_price, settings.output_price, settings.search_price)
        listed = (
            known.get("input_cost_per_token"),
            known.get("output_cost_per_token"),
            by_size.get(f"search_context_size_{settings.search_context_size or 'medium'}") if searches else 0,
        )
        prices = [
            table if own is None else own / per for own, table, per in zip(stated, listed, (1e6, 1e6, 1), strict=True)
        ]
        amounts = (prompt_tokens, completion_tokens, searches)
        costs = [price * amount for price, amount in zip(prices, amounts, strict=True) if price is not None]
        return float(sum(costs)) if len(costs) == len(amounts) else None

    async def _look_up(self, job_id: str) -> Data:
        tries = 0
        while True:
            try:
                return _data(await self._litellm.aget_responses(job_id, **self._route))
            except Exception as error:
                if _status(error) == 404:
                    return {"status": "failed", "error": {"message": "The provider no longer has it."}}
                await self._wait_or_raise(error, tries, again=_is_passing(error))
                tries += 1

    async def _events(self, opening: Any) -> AsyncGenerator[Data, None]:
        stream = await opening
        try:
            async for event in stream:
                yield _data(event)
        finally:
            await stream.response.aclose()

    async def _until_broken(self, opening: Any) -> AsyncGenerator[Data, None]:
        """A stream may break for no fault of the job's. Looking the job up tells what is wrong, if anything."""
        with suppress(Exception):
            async with aclosing(self._events(opening)) as events:
                async for event in events:
                    yield event

    async def _wait_or_raise(self, error: Exception, tries: int, again: bool) -> None:
        cause, remedy = self._diagnose(error)
        if not again or tries >= self._settings.retries or _NO_CREDIT.search(str(error)):
            raise SourceError(f"{cause} {remedy}", passing=True) from None
        asked = asked_wait(getattr(error, "litellm_response_headers", None))
        wait = min(self._settings.retry_wait * 2**tries if asked is None else asked, _LONGEST_WAIT_SECONDS)
        self._notify(f"{cause} Trying again in {wait:.0f} s.")
        await asyncio.sleep(wait)

    def _diagnose(self, error: Exception) -> tuple[str, str]:
        status, key = _status(error), self._settings.key_variable
        said = one_line(_WRAPPING.sub("", redact(str(error))), 240)
        if status == 402 or _NO_CREDIT.search(str(error)):
            return f"The account of {key} has no credit.", "Add some."
        if status in (401, 403):
            return f"The provider rejected the key ({said}).", f"Set {key} to a valid key."
        if status in (400, 404, 422):
            return f"The provider refused the request ({said}).", "Check hosted.model and hosted.tools: models retire."
        if status == 429:
            return "The provider is limiting requests.", "Try again later."
        if status == 408 or "timeout" in f"{type(error).__name__} {said}".lower():
            return "The provider did not answer in time (hosted.timeout).", "Its dashboard shows whether a job runs."
        return f"The provider failed ({said or type(error).__name__}).", "Check the network and hosted.api_base."


def _data(value: Any) -> Data:
    return dict(value.model_dump(mode="json", warnings=False))


def _status(error: Exception) -> int | None:
    return getattr(error, "status_code", None)


def _is_passing(error: Exception) -> bool:
    return _status(error) not in (400, 401, 402, 403, 404, 422)

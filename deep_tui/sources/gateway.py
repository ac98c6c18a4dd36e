"""The one place that imports litellm. The import takes seconds, so it happens late and in a thread."""

import asyncio
import logging
import os
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from threading import Lock
from typing import Any

from deep_tui.memory import long_lived

_IMPORTING = Lock()
_FLUSH_SECONDS = 5


async def load_litellm() -> Any:
    return _configured() if _configured.cache_info().currsize else await asyncio.to_thread(_import_once)


def _import_once() -> Any:
    with _IMPORTING:
        return _configured()


@cache
def _configured() -> Any:
    # Otherwise the import downloads tables, and reads a .env file in the working directory.
    os.environ.update(
        LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True", LITELLM_MODE="PRODUCTION"
    )
    with long_lived():
        import litellm
        import openai.resources.chat  # noqa: F401  (the first call would import it on the event loop)

    litellm.disable_hf_tokenizer_download = True
    litellm.disable_token_counter = True  # it loads a tokenizer on the event loop, and may download one
    litellm.suppress_debug_info = True
    litellm.drop_params = True
    # Its messages would be drawn over the screen, and may hold keys. Failures reach us as exceptions.
    logging.getLogger("LiteLLM").disabled = True
    warnings.filterwarnings("ignore", module="litellm")
    warnings.filterwarnings(
        "ignore", message="coroutine '.*(async_streaming|acompletion).*' was never awaited"
    )  # on cancel
    warnings.filterwarnings(
        "ignore", message="Pydantic serializer warnings|.* is using the `ReadOnly`|.* are using the `ReadOnly`"
    )
    _keep_ollama_think_tags()
    return litellm


def _keep_ollama_think_tags() -> None:
    """litellm strips <think> tags from an Ollama stream but leaves the thought, which then passes for the reply."""
    from litellm.llms.ollama.chat.transformation import OllamaChatCompletionResponseIterator as Reader

    parse = Reader.chunk_parser

    def parse_verbatim(reader: Any, chunk: dict[str, Any]) -> Any:
        parsed = parse(reader, chunk)
        parsed.choices[0].delta.content = chunk["message"].get("content") or None
        return parsed

    Reader.chunk_parser = parse_verbatim


@asynccontextmanager
async def langsmith_tracing(url: str | None, project: str) -> AsyncIterator[None]:
    """Trace every call made inside. litellm uploads in batches, so the last one is sent on leaving."""
    litellm = await load_litellm()
    from litellm.integrations.langsmith import LangsmithLogger
    from litellm.litellm_core_utils.logging_worker import GLOBAL_LOGGING_WORKER

    # The logger takes these as arguments too, but reads each call's address from the environment alone.
    os.environ["LANGSMITH_PROJECT"] = project
    if url:
        os.environ["LANGSMITH_BASE_URL"] = url
    tracer = LangsmithLogger()
    litellm.callbacks.append(tracer)
    try:
        yield
    finally:
        with suppress(TimeoutError):
            async with asyncio.timeout(_FLUSH_SECONDS):
                if queueing := [task for task in asyncio.all_tasks() if task.get_name().endswith("success log")]:
                    await asyncio.wait(queueing)
                await GLOBAL_LOGGING_WORKER.flush()
                await tracer.flush_queue()
        litellm.logging_callback_manager.remove_callback_from_all_lists(tracer)
        tracer._flush_task.cancel()

"""litellm, in a process of its own that every run shares.

Its import takes seconds of the processor, and each chunk of a stream takes more. In the app's interpreter, both would
hold up the first look and the screen. `operations.py` lists what can be asked of it.
"""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from threading import Lock
from typing import Any

from deep_tui.sources.gateway.connection import Connection
from deep_tui.sources.gateway.messages import GatewayError, ModelFacts, Piece

__all__ = ["GatewayError", "ModelFacts", "Piece", "call", "langsmith_tracing", "start", "stream"]

_starting = Lock()
_connection: Connection | None = None


def start() -> Connection:
    """Returns at once. Calling it early lets the import overlap other work. A process that died is replaced."""
    global _connection
    with _starting:
        if _connection is None or _connection.is_lost:
            _connection = Connection()
        return _connection


def stream(operation: str, *arguments: object) -> AsyncGenerator[Any, None]:
    """Raises GatewayError. Closing it early cancels the operation, which closes its connection to the provider."""
    return start().ask(operation, arguments)


async def call(operation: str, *arguments: object) -> Any:
    """For an operation that yields once."""
    async with aclosing(stream(operation, *arguments)) as results:
        (result,) = [result async for result in results]
    return result


@asynccontextmanager
async def langsmith_tracing(url: str | None, project: str) -> AsyncIterator[None]:
    """Trace every call made inside."""
    async with aclosing(stream("langsmith_tracing", url, project)) as tracing:
        await anext(tracing)
        try:
            yield
        finally:
            with suppress(GatewayError):
                await call("flush_traces")

"""Running each server until it is told to stop. However it stops, its runs are left resumable."""

import asyncio
import signal
from collections.abc import Callable, Collection
from contextlib import suppress

from deep_tui.serve.runs import Runs
from deep_tui.settings import Settings


async def serve_http(
    settings: Settings, port: int, token: str, origins: Collection[str], announce: Callable[[str], None]
) -> None:
    from deep_tui.serve.http import Server, listen

    server = Server(Runs(settings), token, origins)
    _on_signals(lambda _: setattr(server, "should_exit", True))
    with listen(port) as listener:
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}")
        await server.serve([listener])


async def serve_mcp(settings: Settings) -> None:
    from deep_tui.serve.mcp import create_server

    runs = Runs(settings)
    signalled: asyncio.Queue[int] = asyncio.Queue()
    _on_signals(signalled.put_nowait)

    async def end_on_signal() -> None:
        number = await signalled.get()
        await runs.close()
        # The SDK reads stdin in a thread that can't be cancelled, so the signal has to end the process.
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    ending = asyncio.create_task(end_on_signal())
    try:
        await create_server(runs).run_stdio_async()
    finally:
        await runs.close()
        ending.cancel()


def _on_signals(callback: Callable[[int], None]) -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        with suppress(AttributeError, NotImplementedError):  # Windows has no such handlers
            number = getattr(signal, name)
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                asyncio.get_running_loop().add_signal_handler(number, callback, number)

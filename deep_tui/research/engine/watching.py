"""Waiting for a run to get somewhere, whichever process is writing it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from deep_tui.research.engine.run import Run
from deep_tui.session import events as ev

LOOK_SECONDS = 1
"""A writer that dies says nothing, so its lock is looked at this often."""
_CATCH_UP_SECONDS = 0.15


async def is_over(run: Run) -> bool:
    """Whether it has ended, or its writer has died."""
    if run.session.ending is None and not run.is_live:
        await asyncio.sleep(_CATCH_UP_SECONDS)  # the writer may have just ended, in lines that are not read yet
    return not run.is_live


async def until(run: Run, reached: Callable[[], object], seconds: float, *, after: str = "") -> None:
    """Returns at the latest after `seconds`, or when the run is over and has taken the command `after`."""
    changed = asyncio.Event()
    unsubscribe = run.subscribe(lambda event: None if isinstance(event, ev.Signal) else changed.set())
    loop = asyncio.get_running_loop()
    deadline = loop.time() + seconds
    try:
        while not reached() and (left := deadline - loop.time()) > 0:
            changed.clear()
            if (not after or after in run.session.dialogue.command_ids) and await is_over(run):
                return
            with suppress(TimeoutError):
                async with asyncio.timeout(min(left, LOOK_SECONDS)):
                    await changed.wait()
    finally:
        unsubscribe()

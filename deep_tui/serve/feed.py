"""A run's events from any position and then live, at whatever pace the reader takes them."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from deep_tui.research.engine.run import Run
from deep_tui.research.engine.watching import LOOK_SECONDS, is_over
from deep_tui.session import events as ev

MOST_WAITING_SIGNALS = 2000


async def feed(run: Run, after: int) -> AsyncGenerator[dict[str, Any], None]:
    """Ends when the run has, and the reader has had it all.

    Events are read from the session, so none is queued and none can be lost. Tokens and notices are not stored: the
    latest of them wait here, each with the position that it follows.
    """
    events, position, dropped = run.session.events, after, 0
    signals: deque[tuple[int, ev.Token | ev.Notice]] = deque(maxlen=MOST_WAITING_SIGNALS)
    changed = asyncio.Event()

    def note(news: ev.Event | ev.Signal) -> None:
        nonlocal dropped
        if isinstance(news, ev.Token | ev.Notice):
            dropped += len(signals) == signals.maxlen
            signals.append((len(events), news))
        changed.set()

    unsubscribe = run.subscribe(note)
    try:
        while True:
            await asyncio.sleep(0)  # a long replay to a fast reader must leave the runs their turn
            changed.clear()
            if dropped:
                count, dropped = dropped, 0
                yield {"type": "dropped", "count": count}
            elif signals and signals[0][0] <= position:
                _, signal = signals.popleft()
                yield {"type": "token" if isinstance(signal, ev.Token) else "notice", **asdict(signal)}
            elif position < len(events):
                position += 1
                yield {"position": position, **events[position - 1].model_dump(mode="json")}
            elif await is_over(run) and not changed.is_set():
                return
            else:
                with suppress(TimeoutError):
                    async with asyncio.timeout(LOOK_SECONDS):
                        await changed.wait()
    finally:
        unsubscribe()

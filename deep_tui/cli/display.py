"""What a headless run shows of its events."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from deep_tui.cli.progress import ProgressDisplay
from deep_tui.notices import Progress
from deep_tui.research.engine.run import Run
from deep_tui.research.progress import progress
from deep_tui.session import events as ev
from deep_tui.session.narration import VERBOSITY, narrate
from deep_tui.strings import counted, money

_STYLES = {"failure": "red", "wait": "yellow", "steer": "cyan", "phase": ""}
_REFRESH_SECONDS = 0.1


@contextmanager
def showing(run: Run, verbosity: int, events: bool, since: int) -> Iterator[None]:
    """Shows the session's events from position `since` on."""
    display, refreshed = ProgressDisplay(silent=not verbosity), 0.0

    def show(event: ev.Event | ev.Signal) -> None:
        nonlocal refreshed
        if events and not isinstance(event, ev.Signal):
            click.echo(event.model_dump_json())
        line = None if isinstance(event, ev.RunEnded) else narrate(event, run.session)
        if isinstance(event, ev.Notice) and isinstance(event.text, Progress):
            display.notify(event.text, event.step)
        elif line and VERBOSITY[line.kind] <= verbosity:
            display.line(line.text, _STYLES.get(line.kind, "dim"))
        if display.has_bars and time.monotonic() - refreshed > _REFRESH_SECONDS:
            refreshed, now = time.monotonic(), progress(run.session)
            display.bar("run", f"{now.label} · {figures(run)}", now.fraction)

    with display:
        for past in run.session.events[since:]:
            show(past)
        unsubscribe = run.subscribe(show)
        try:
            yield
        finally:
            unsubscribe()


def figures(run: Run) -> str:
    session = run.session
    spend = [counted(session.usage.tokens, "token"), money(session.usage.cost)] if session.usage.model_calls else []
    return " · ".join(
        [counted(len(session.standing_evidence()), "quote"), counted(len(session.latest_sources()), "source"), *spend]
    )

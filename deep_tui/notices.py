"""How any layer tells the user of something that is not worth an event."""

from collections.abc import Callable
from contextlib import suppress
from typing import Self

Notify = Callable[[str], None]
"""Tells the user about a wait or a fallback, in one sentence."""


class Progress(str):
    """A notice of how far long work has come. It replaces the last one, and a display may draw it as a bar.

    It is a sentence too, so it passes through any `Notify`. The work is over when `done == total`.
    """

    done: float
    total: float

    def __new__(cls, text: str, done: float = 0, total: float = 0) -> Self:
        progress = super().__new__(cls, text)
        progress.done, progress.total = done, total
        return progress


def from_any_thread(notify: Notify) -> Notify:
    """Call it on the event loop, where `notify` will then run. A thread may outlive the loop."""
    import asyncio

    loop = asyncio.get_running_loop()

    def relay(notice: str) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(notify, notice)

    return relay


def ignore(notice: str) -> None:
    """A `Notify` for when nobody is watching."""

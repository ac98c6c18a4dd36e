"""Parsers run in processes of their own, so that a slow or crashing one costs only the source it was reading."""

import asyncio
import atexit
import os
import time
from concurrent.futures import ThreadPoolExecutor
from queue import Empty, LifoQueue

from deep_tui.children import LOST, Child, per_process
from deep_tui.errors import SourceError
from deep_tui.notices import Notify, from_any_thread
from deep_tui.sources.documents import Document
from deep_tui.sources.readers.raw import RawSource

_PARSERS = max(2, min(os.cpu_count() or 1, 4))
_PATIENCE_SECONDS = 2
"""Another process costs 60 MB and a second of imports, so it starts only for a source that has waited this long."""
_WORTH_A_PROCESS_BYTES = 300_000
"""Or for a file so large that reading it takes longer than that."""
_MANY_BYTES, _MUCH_TEXT = 5_000_000, 2_000_000
"""A process keeps the memory that a large source took, so it is replaced afterwards."""


class _Parser:
    """One process, started when it is first needed and again after it has died."""

    def __init__(self) -> None:
        self.child: Child | None = None
        self.job: RawSource | None = None

    def read(self, job: RawSource, notify: Notify) -> Document | SourceError:
        self.job, started = job, time.monotonic()
        try:
            child = self._running()
            child.send(job)
            while isinstance(message := child.receive(), str):
                started = time.monotonic()
                notify(message)
            reply: Document | SourceError = message
        except LOST:
            self.close()
            if time.monotonic() - started < job.settings.timeout:
                return SourceError("The parser crashed on it: it is damaged, or needs too much memory.", temporary=True)
            return SourceError(f"Reading it took over {job.settings.timeout:g} s (reading.timeout).", temporary=True)
        finally:
            self.job = None
        if len(job.data) > _MANY_BYTES or (isinstance(reply, Document) and len(reply.text) > _MUCH_TEXT):
            self.close()
        return reply

    def kill(self) -> None:
        if child := self.child:
            child.process.kill()

    def close(self) -> None:
        child, self.child = self.child, None
        if child:
            child.close()

    def _running(self) -> Child:
        if self.child is None or self.child.process.poll() is not None:
            self.close()
            self.child = Child("deep_tui.sources.readers.worker")
        return self.child


class _Pool:
    def __init__(self) -> None:
        self.parsers = [_Parser() for _ in range(_PARSERS)]
        self.threads = ThreadPoolExecutor(_PARSERS, "parser")
        self._idle: LifoQueue[_Parser] = LifoQueue()
        self._idle.put(self.parsers[0])
        self._spare = self.parsers[1:]
        for parser in self.parsers:
            atexit.register(parser.close)

    def read(self, job: RawSource, notify: Notify) -> Document | SourceError:
        eager = job.is_file and len(job.data) > _WORTH_A_PROCESS_BYTES
        try:
            parser = self._idle.get(timeout=0 if eager else _PATIENCE_SECONDS)
        except Empty:
            parser = self._spare.pop()
        try:
            return parser.read(job, notify)
        finally:
            self._idle.put(parser)


_pool = per_process(_Pool)


async def parse(job: RawSource, notify: Notify) -> Document:
    pool, relay = _pool(), from_any_thread(notify)
    try:
        reply = await asyncio.wrap_future(pool.threads.submit(pool.read, job, relay))
    except asyncio.CancelledError:
        for parser in pool.parsers:
            if parser.job is job:
                parser.kill()
        raise
    if isinstance(reply, SourceError):
        raise reply
    return reply

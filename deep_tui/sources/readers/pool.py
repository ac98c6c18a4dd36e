"""Parsers run in processes of their own, so that a slow or crashing one costs only the source it was reading.

Threads drive plain subprocesses. Unlike multiprocessing, that needs no `__main__` guard and no real stderr, and unlike
asyncio's subprocesses it outlives an event loop.
"""

import asyncio
import atexit
import os
import pickle
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import LifoQueue

from deep_tui.errors import SourceError
from deep_tui.sources.documents import Document
from deep_tui.sources.readers.formats import Job

_PARSERS = 2
_MANY_BYTES, _MUCH_TEXT = 5_000_000, 300_000
"""A process keeps the memory that a large source took, so it is replaced afterwards."""


class _Parser:
    """One process, started when it is first needed and again after it has died."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.job: Job | None = None

    def read(self, job: Job) -> Document | SourceError:
        self.job, started = job, time.monotonic()
        try:
            process = self._running()
            assert process.stdin and process.stdout
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            reply: Document | SourceError = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            if time.monotonic() - started < job.settings.timeout:
                return SourceError("The parser crashed on it: it is damaged, or needs too much memory.", passing=True)
            return SourceError(f"Reading it took over {job.settings.timeout:g} s (reading.timeout).", passing=True)
        finally:
            self.job = None
        if len(job.data) > _MANY_BYTES or (isinstance(reply, Document) and len(reply.text) > _MUCH_TEXT):
            self.close()
        return reply

    def kill(self) -> None:
        if process := self.process:
            process.kill()

    def close(self) -> None:
        process, self.process = self.process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def _running(self) -> subprocess.Popen[bytes]:
        if self.process is None or self.process.poll() is not None:
            self.close()
            self.process = subprocess.Popen(
                # -P keeps files in the working directory from being imported.
                [sys.executable, "-P", "-m", "deep_tui.sources.readers.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                start_new_session=True,
            )
        return self.process


_parsers = [_Parser() for _ in range(_PARSERS)]
_threads = ThreadPoolExecutor(_PARSERS, "parser")
# Last in, first out: the second process starts only when the first is busy.
_idle: LifoQueue[_Parser] = LifoQueue()
for _parser in _parsers:
    _idle.put(_parser)
    atexit.register(_parser.close)


async def parse(job: Job) -> Document:
    try:
        reply = await asyncio.wrap_future(_threads.submit(_read, job))
    except asyncio.CancelledError:
        for parser in _parsers:
            if parser.job is job:
                parser.kill()
        raise
    if isinstance(reply, SourceError):
        raise reply
    return reply


def _read(job: Job) -> Document | SourceError:
    parser = _idle.get()
    try:
        return parser.read(job)
    finally:
        _idle.put(parser)

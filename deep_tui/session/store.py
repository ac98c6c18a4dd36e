"""A session's folder: `session.json` to list it by, `events.jsonl`, and the saved pages in `sources/`."""

import asyncio
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import islice
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO

from filelock import FileLock, Timeout

from deep_tui import paths
from deep_tui.errors import SessionError
from deep_tui.memory import collector_paused
from deep_tui.session import events as ev
from deep_tui.session.fold import apply
from deep_tui.session.migration import format_1
from deep_tui.session.state import Session
from deep_tui.session.summary import Summary, summarise
from deep_tui.strings import clean, one_line, text_hash

_LONG_LOG_BYTES = 1_000_000
_BINARY = getattr(os, "O_BINARY", 0)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.id = folder.name
        self._offset = 0
        """The end of the last whole event that was read or written."""
        self._format = ev.FORMAT
        """The log's, when it was last read."""
        self._lock: FileLock | None = None
        self._log: BinaryIO | None = None
        self._texts: dict[str, str] = {}

    @classmethod
    def create(cls) -> "Store":
        store = cls(paths.sessions_dir() / ev.new_id())
        with store._writing():
            paths.private_dir(store.folder)
        return store

    def _path(self, name: str) -> Path:
        """A session may come from someone else, so no link may lead out of its folder."""
        path = self.folder / name
        if not paths.resolve(path).is_relative_to(paths.resolve(self.folder)):
            raise SessionError(f"{path} is a link that leads out of the session. Replace it with a real file.")
        if path.exists() and not path.is_file():  # reading a pipe would never end
            raise SessionError(f"{path} is not a regular file. Replace it with one.")
        return path

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            saved = f" What was finished is saved: deep-tui resume {self.id}" if self._offset else ""
            raise SessionError(
                f"Can't write to {self.folder}: {error.strerror or error}. "
                f"Free some space or mend its permissions.{saved}"
            ) from error

    def load(self) -> Session:
        """Blocks while it reads. Damage is named in `Session.damage`, and what precedes it is returned."""
        with suppress(OSError, ValueError, KeyError, TypeError):  # the log has the version too
            self._refuse_newer(json.loads(self._path("session.json").read_bytes())["format"])
        session = Session(self.id)
        self._offset = 0
        with collector_paused() if self._is_long() else nullcontext():
            for _ in self.catch_up(session):
                pass
        if not session.events:
            raise SessionError(session.damage or f"Session {self.id} holds no events. Delete {self.folder}.")
        return session

    def _is_long(self) -> bool:
        log = self._path("events.jsonl")
        return log.exists() and log.stat().st_size > _LONG_LOG_BYTES

    def _refuse_newer(self, version: int) -> None:
        if version > ev.FORMAT:
            raise SessionError(
                f"Session {self.id} has format {version}, and this deep-tui reads up to {ev.FORMAT}. Upgrade deep-tui."
            )

    def catch_up(self, session: Session) -> Iterator[ev.Event]:
        """Apply and yield what the log has gained. A last line without its end is torn, or still being written."""
        path = self._path("events.jsonl")
        try:
            with path.open("rb") as log:
                self._find_place(log, len(session.events))
                lines = [line for line in log if line.endswith(b"\n")]
        except OSError as error:
            raise SessionError(f"Can't read {path}: {error.strerror}. Restore it, or delete the session.") from error
        for line in lines:
            try:
                if not session.events:
                    self._format = json.loads(line)["format"]
                    self._refuse_newer(self._format)
                event = parse_clean(line) if self._format == ev.FORMAT else _upgraded(line, session)
                apply(session, event)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
                session.damage = (
                    f"{path} is damaged at line {len(session.events) + 1} ({one_line(str(error), 80)}). "
                    f"What precedes it opens, and the file is left as found. To go on: deep-tui fork {self.id}"
                )
                return
            self._offset += len(line)
            yield event

    def _find_place(self, log: BinaryIO, events_read: int) -> None:
        """Another process may have migrated the log, which keeps its lines but moves them."""
        if events_read and self._format < ev.FORMAT:
            with suppress(ValueError, LookupError, TypeError):
                self._format = json.loads(log.readline())["format"]
            self._refuse_newer(self._format)
            log.seek(0)
            if self._format == ev.FORMAT:
                self._offset = sum(map(len, islice(log, events_read)))
        log.seek(self._offset)

    def migrate(self, session: Session) -> None:
        """For the writer, once it has caught up. A crash leaves the old log or the new, and the old one is kept."""
        if self._format < ev.FORMAT:
            log, upgraded = self._path("events.jsonl"), b"".join(map(_line, session.events))
            with self._writing():
                paths.write_private(self._path(f"events.format-{self._format}.jsonl"), log.read_bytes(), sync=True)
                paths.write_private(log, upgraded, sync=True)
            self._format, self._offset = ev.FORMAT, len(upgraded)

    @property
    def is_writer(self) -> bool:
        return self._lock is not None

    def try_lock(self) -> bool:
        """Become the one writer. The system frees the lock of a process that dies."""
        if self._lock is None:
            lock = FileLock(self._path("lock"), thread_local=False, mode=0o600)
            with self._writing(), suppress(Timeout):
                lock.acquire(blocking=False)
                self._lock = lock
        return self.is_writer

    def unlock(self) -> None:
        if self._log:
            self._log.close()
        if self._lock:
            self._lock.release()
        self._lock = self._log = None

    def has_writer(self) -> bool:
        if self.is_writer:
            return True
        with suppress(SessionError):  # nobody writes to a read-only folder
            if self._path("lock").exists() and not self.try_lock():
                return True
        self.unlock()
        return False

    def append(self, event: ev.Event) -> None:
        """Not buffered and not synced: it takes microseconds, and outlives the process however that ends."""
        line = memoryview(_line(event))
        with self._writing():
            if self._log is None:
                descriptor = os.open(self._path("events.jsonl"), os.O_RDWR | os.O_CREAT | _BINARY, 0o600)
                self._log = os.fdopen(descriptor, "r+b", buffering=0)
            if self._log.seek(0, os.SEEK_END) != self._offset:
                self._log.truncate(self._offset)  # a torn last line
                self._log.seek(self._offset)
            written = 0
            while written < len(line):
                written += self._log.write(line[written:])
        self._offset += len(line)

    def write_summary(self, session: Session) -> None:
        with self._writing():
            summary = summarise(session).model_copy(update={"log_bytes": self._offset})
            paths.write_private(self._path("session.json"), summary.model_dump_json(indent=2))

    def read_summary(self) -> Summary:
        path = self.folder / "session.json"
        # Resolving every path would slow a list of a thousand sessions.
        return Summary.model_validate_json(
            (path if S_ISREG(path.lstat().st_mode) else self._path(path.name)).read_bytes()
        )

    def text_path(self, name: str) -> Path:
        return self._path(f"sources/{name}.txt")

    def save_text(self, text: str) -> str:
        """Blocks. Returns the hash that names the text."""
        name = text_hash(text)
        if not self.text_path(name).exists():
            with self._writing():
                paths.write_private(self.text_path(name), text)
        self._texts[name] = text
        return name

    async def text(self, name: str) -> str:
        """A saved page by its hash, which it must still match."""
        if name not in self._texts:
            path = self.text_path(name)
            try:
                text = (await asyncio.to_thread(path.read_bytes)).decode(errors="replace")
            except OSError as error:
                raise SessionError(f"The saved page {path} can't be read: {error.strerror}. Restore it.") from error
            if text_hash(text) != name or clean(text) != text:
                raise SessionError(f"The saved page {path} has changed since it was saved. Restore it.")
            self._texts[name] = text
        return self._texts[name]

    def post(self, command: ev.Command) -> None:
        """Leave a command for whichever process is the writer."""
        with self._writing():
            paths.write_private(self._path(f"inbox/{time.time_ns()}-{command.id}.json"), command.model_dump_json())

    def collect(self) -> Iterator[ev.Command]:
        """Each command is removed only after it was handled, so a crash loses none."""
        inbox = self.folder / "inbox"
        for name in sorted(path.name for path in inbox.glob("*.json")) if inbox.is_dir() else []:
            path = self._path(f"inbox/{name}")
            try:
                command = parse_clean(path.read_bytes())
            except ValueError:
                path.rename(path.with_suffix(".unreadable"))
                continue
            if isinstance(command, ev.Command):
                yield command
            path.unlink()


def _line(event: ev.Event) -> bytes:
    return event.model_dump_json().encode() + b"\n"


def _upgraded(line: bytes, session: Session) -> ev.Event:
    return parse_clean(
        json.dumps(format_1.upgrade(json.loads(line), session), ensure_ascii=False).encode(errors="ignore")
    )


def parse_clean(line: bytes) -> ev.Event:
    """Our own events are clean already. Someone else's might carry escape sequences for the terminal."""
    text = line.decode()
    if "\\u" in text or "\\r" in text or "\\b" in text or "\\f" in text or clean(text) != text:
        text = json.dumps(_cleaned(json.loads(text)))
    return ev.parse_event(text)


def _cleaned(value: object) -> object:
    if isinstance(value, dict):
        return {clean(key): _cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    return clean(value) if isinstance(value, str) else value

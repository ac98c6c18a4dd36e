"""Reading local files, each only once for as long as it stays unchanged."""

import asyncio
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from pydantic import TypeAdapter

from deep_tui.cache import CacheError, cache_database
from deep_tui.errors import SourceError
from deep_tui.notices import Notify, ignore
from deep_tui.settings.reading import ReadingSettings
from deep_tui.sources.documents import Document
from deep_tui.sources.readers import read_bytes
from deep_tui.sources.readers.formats import HEAD_BYTES, check_format
from deep_tui.sources.readers.raw import check_size
from deep_tui.strings import digest

Outcome = Document | SourceError

_READERS_VERSION = 5
"""Raise it when the readers change what they make of a file."""
_SCHEMA = "create table if not exists files (url text primary key, stamp text, document blob, cause text);"
_AT_ONCE = 3
"""Enough to keep the parsers busy, with few files in memory."""


def path_of(url: str) -> Path:
    from urllib.request import url2pathname

    address = urlsplit(url)
    path = f"//{address.netloc}{address.path}" if address.netloc else address.path
    # A name on Unix is bytes, and url2pathname would lose those that are not UTF-8.
    return Path(url2pathname(path) if os.name == "nt" else os.fsdecode(unquote_to_bytes(path)))


def stamp_of(path: Path, settings: ReadingSettings) -> str:
    """Changes whenever reading the file could give another result. Empty if the file is gone."""
    try:
        status = path.stat()
    except OSError:
        return ""
    # Copying and syncing set the modification time back, but can't do that to the change time.
    return digest(_READERS_VERSION, status.st_size, status.st_mtime_ns, status.st_ctime_ns, settings, _has_ocr())


async def read_files(paths: list[Path], settings: ReadingSettings, notify: Notify = ignore) -> list[Outcome]:
    """The paths are absolute. What can't be read is remembered too, unless another try might succeed."""
    stamps, outcomes = await asyncio.to_thread(_recall, paths, settings)
    slots = asyncio.Semaphore(_AT_ONCE)

    async def read(path: Path) -> Outcome:
        async with slots:
            try:
                data = await asyncio.to_thread(_load, path, settings)
                return await read_bytes(data, url=path.as_uri(), settings=settings, notify=notify)
            except SourceError as error:
                return error

    missing = [path for path in paths if path not in outcomes]
    if missing:
        fresh = dict(zip(missing, await asyncio.gather(*map(read, missing)), strict=True))
        await asyncio.to_thread(_remember, fresh, stamps)
        outcomes |= fresh
    return [outcomes[path] for path in paths]


def forget(urls: Iterable[str]) -> None:
    with suppress(CacheError), cache_database("files", _SCHEMA) as database:
        database.executemany("delete from files where url = ?", [(url,) for url in urls])


def _load(path: Path, settings: ReadingSettings) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise SourceError("It is a folder." if stat.S_ISDIR(status.st_mode) else "It is not a regular file.")
        with path.open("rb") as file:
            check_format(file.read(HEAD_BYTES))
            check_size(status.st_size, settings)
            file.seek(0)
            return file.read()
    except OSError as error:
        raise SourceError(f"It can't be opened: {error.strerror}.", temporary=True) from error


@cache
def _has_ocr() -> bool:
    return find_spec("rapidocr") is not None


@cache
def _documents() -> TypeAdapter[Document]:
    return TypeAdapter(Document)


def _recall(paths: list[Path], settings: ReadingSettings) -> tuple[dict[Path, str], dict[Path, Outcome]]:
    stamps = {path: stamp_of(path, settings) for path in paths}
    outcomes: dict[Path, Outcome] = {}
    with suppress(CacheError), cache_database("files", _SCHEMA) as database:
        for path, stamp in stamps.items():
            query = "select document, cause from files where url = ? and stamp = ?"
            for document, cause in database.execute(query, (path.as_uri(), stamp)).fetchall():
                outcomes[path] = _documents().validate_json(document) if document else SourceError(cause)
    return stamps, outcomes


def _remember(outcomes: dict[Path, Outcome], stamps: dict[Path, str]) -> None:
    rows: list[tuple[str, str, bytes | None, str | None]] = []
    for path, outcome in outcomes.items():
        if isinstance(outcome, Document):
            rows.append((path.as_uri(), stamps[path], _documents().dump_json(outcome), None))
        elif not outcome.temporary:
            rows.append((path.as_uri(), stamps[path], None, str(outcome)))
    with suppress(CacheError), cache_database("files", _SCHEMA) as database:
        database.executemany("insert or replace into files values (?, ?, ?, ?)", rows)

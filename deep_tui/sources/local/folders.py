"""The user's own files and folders, as a search provider."""

import asyncio
import math
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from deep_tui.cache import CacheError
from deep_tui.errors import SourceError, UsageError
from deep_tui.notices import Notify, ignore
from deep_tui.own_exports import is_own_export, opens_like_own_report
from deep_tui.session.records import Hit
from deep_tui.settings import Settings
from deep_tui.sources.documents import Document, Found
from deep_tui.sources.local.batches import ScanProgress, batches_of
from deep_tui.sources.local.bibliography.files import read_bibliography
from deep_tui.sources.local.bibliography.matching import Bibliography
from deep_tui.sources.local.files import Outcome, forget, read_files, stamp_of
from deep_tui.sources.local.index import IndexedText, IndexHit, MemoryIndex, TextIndex
from deep_tui.strings import digest

# Hidden files, the lock files of Office, and what tools generate.
_SKIPPED = (".", "~$", "__pycache__", "__MACOSX", "node_modules", "Thumbs.db", "desktop.ini")
_BATCHES_AT_ONCE = 5
"""Enough to keep the parsers busy while a batch is being indexed."""
_SECONDS_BETWEEN_SCANS = 30


@dataclass(frozen=True)
class Listing:
    urls: list[str]
    """The files that can be read."""
    unreadable: dict[str, str]
    """The cause, by URL."""


async def read_file(path: Path, settings: Settings, notify: Notify = ignore) -> Document:
    """From the cache if the file is unchanged. Raises a SourceError that names the cause."""
    (outcome,) = await read_files([_absolute(path)], settings.reading, notify)
    if isinstance(outcome, SourceError):
        raise outcome
    return outcome


class LocalDocuments:
    def __init__(self, paths: list[str], settings: Settings, *, all_if_few: bool = False) -> None:
        """With `all_if_few`, a search that no word matches gives a small folder whole, for a model to read."""
        self._all_if_few = all_if_few
        self._roots = sorted({_absolute(Path(path)) for path in paths})
        self._settings = settings
        self._index = TextIndex(f"docs-{digest(*(root.as_uri() for root in self._roots))}")
        self._scanning = asyncio.Lock()
        self._scanned_at = -math.inf
        self._bibliography: Bibliography | None = None
        self._left_out: dict[tuple[str, str], str] = {}
        """The cause, by URL and stamp, so that a file that timed out is not tried again at every scan.

        It is empty for a report of ours, which is no source, and no failure either.
        """

    async def scan(self, notify: Notify) -> Listing:
        """Brings the index up to date. A missing path or too many files raises UsageError."""
        async with self._scanning:
            try:
                return await self._scan(notify)
            except CacheError as error:
                return await self._scan_without_cache(error, notify)

    async def search(self, query: str, *, since: str, notify: Notify) -> list[Found]:
        async with self._scanning:
            try:
                if time.monotonic() - self._scanned_at > _SECONDS_BETWEEN_SCANS:
                    await self._scan(notify)
                hits = await asyncio.to_thread(self._hits, query)
            except CacheError as error:
                await self._scan_without_cache(error, notify)
                hits = await asyncio.to_thread(self._hits, query)
        return [Found(Hit(url=hit.key, title=hit.title, snippet=hit.snippet)) for hit in hits]

    async def read(self, path: Path, notify: Notify) -> Document:
        """As a bibliography describes it: one among the documents, or for a file from elsewhere, one beside it."""
        document = await read_file(path, self._settings, notify)
        if not any(map(path.is_relative_to, self._roots)):
            return await asyncio.to_thread(lambda: _sort_out({}, [path])[0].describe(path, document))
        async with self._scanning:
            if self._bibliography is None:
                await asyncio.to_thread(self._list)
        return await asyncio.to_thread((self._bibliography or Bibliography({})).describe, path, document)

    def _hits(self, query: str) -> list[IndexHit]:
        most = self._settings.search.results
        return self._index.search(query, most) or (self._index.all_if_few(most) if self._all_if_few else [])

    async def _scan_without_cache(self, error: CacheError, notify: Notify) -> Listing:
        notify(f"{error}. Your files are read without it, which takes longer.")
        self._index = MemoryIndex()
        return await self._scan(notify)

    async def _scan(self, notify: Notify) -> Listing:
        stamps, batches, unreadable = await asyncio.to_thread(self._survey)
        progress, waiting = ScanProgress(sum(map(len, batches)), notify), iter(batches)

        async def work() -> None:
            for batch in waiting:
                outcomes = await read_files(batch, self._settings.reading, progress.within_file)
                await asyncio.to_thread(self._put, dict(zip(batch, outcomes, strict=True)), stamps)
                progress.advance(len(batch))

        workers = [asyncio.create_task(work()) for _ in range(_BATCHES_AT_ONCE)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            progress.finish()
        left_out = {url: cause for (url, stamp), cause in self._left_out.items() if stamps.get(url) == stamp}
        await asyncio.to_thread(self._index.remove, left_out)
        self._scanned_at = time.monotonic()
        unreadable |= {url: cause for url, cause in left_out.items() if cause}
        return Listing([url for url in stamps if url not in left_out], unreadable)

    def _list(self) -> tuple[dict[str, Path], dict[str, str]]:
        """The documents, and why other files and folders are of no use, by URL."""
        files, unreadable = _walk(self._roots, self._settings.reading.max_files)
        self._bibliography, documents, problems = _sort_out(files, self._roots)
        return documents, unreadable | problems

    def _survey(self) -> tuple[dict[str, str], list[list[Path]], dict[str, str]]:
        """Every file's stamp, the files to index, and the folders that won't open. Deleted files are dropped."""
        files, unreadable = self._list()
        stamps = {url: stamp_of(path, self._settings.reading) for url, path in files.items()}
        indexed = self._index.stamps()
        self._index.remove(indexed.keys() - stamps.keys())
        forget(indexed.keys() - stamps.keys())
        changed = []
        for url, stamp in sorted(stamps.items() - indexed.items() - self._left_out.keys()):
            if files[url] not in self._roots and is_own_export(files[url]):
                self._left_out[url, stamp] = ""
            else:
                changed.append(files[url])
        return stamps, batches_of(changed), unreadable

    def _put(self, outcomes: dict[Path, Outcome], stamps: dict[str, str]) -> None:
        texts = []
        for path, outcome in outcomes.items():
            url = path.as_uri()
            if isinstance(outcome, SourceError):
                self._left_out[url, stamps[url]] = str(outcome)
            elif outcome.page_starts and path not in self._roots and opens_like_own_report(outcome.text):
                self._left_out[url, stamps[url]] = ""
            else:
                texts.append(IndexedText(url, stamps[url], outcome.title, outcome.text))
        self._index.put(texts)


def _sort_out(files: dict[str, Path], roots: list[Path]) -> tuple[Bibliography, dict[str, Path], dict[str, str]]:
    """What the bibliographies say, the files that are documents, and the bibliographies' faults."""
    candidates = dict.fromkeys([*files.values(), *_beside(roots)])
    parsed = {path: each for path in candidates if (each := read_bibliography(path))}
    bibliography = Bibliography(parsed)
    others = {*parsed, *bibliography.snapshots([path for path in files.values() if path not in roots])}
    documents = {url: path for url, path in files.items() if path not in others}
    if not documents:  # given alone, a bibliography is what the user wants read
        return bibliography, files, {}
    problems = {url: parsed[path].problem for url, path in files.items() if path in parsed and parsed[path].problem}
    return bibliography, documents, problems


def _beside(roots: list[Path]) -> list[Path]:
    """Where a bibliography lies when only a paper is named, or only the "files" folder of Zotero's export."""
    folders = {root.parent for root in roots if os.path.isfile(root)}  # noqa: PTH113
    folders |= {each.parent for root in roots for each in [root, *root.parents][:3] if each.name == "files"}
    neighbours: list[Path] = []
    for folder in sorted(folders):
        with suppress(OSError):
            neighbours += sorted(folder.iterdir())
    return neighbours


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111  # pathlib's raise on "~name"


def _walk(roots: list[Path], limit: int) -> tuple[dict[str, Path], dict[str, str]]:
    """Links are followed, but nothing is visited twice."""
    for root in roots:
        if not os.path.exists(root):  # noqa: PTH110  # pathlib's raises where it may not look
            raise UsageError(f"There is no file or folder at {root}. Check --docs.")
    files: dict[str, Path] = {}
    unreadable: dict[str, str] = {}
    visited: set[str] = set()
    waiting = roots[::-1]
    while waiting:
        path = waiting.pop()
        real = os.path.realpath(path)
        if real in visited:
            continue
        visited.add(real)
        try:
            if path.is_dir():
                waiting += sorted(child for child in path.iterdir() if not child.name.startswith(_SKIPPED))[::-1]
            else:
                files[path.as_uri()] = path
        except OSError as error:
            unreadable[path.as_uri()] = f"It can't be opened: {error.strerror}."
        if len(files) > limit:
            raise UsageError(f"--docs holds over {limit:,} files. Name a smaller folder, or raise reading.max_files.")
    return files, unreadable

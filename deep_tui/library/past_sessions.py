"""`--search library`: the pages that past sessions saved, searched on this machine."""

import asyncio
import threading

from deep_tui.library import index as library_index
from deep_tui.library.earlier_work import PAGE_KINDS
from deep_tui.notices import Notify
from deep_tui.session.records import Hit
from deep_tui.settings import Settings
from deep_tui.sources.documents import Found
from deep_tui.strings import one_line


class PastSessions:
    """A SearchProvider. `exclude` is the id of the session that is asking."""

    def __init__(self, settings: Settings, exclude: str) -> None:
        self._limit = settings.search.results
        self._exclude = exclude
        self._refreshing = asyncio.Lock()
        self._fresh = False

    async def search(self, query: str, *, since: str, notify: Notify) -> list[Found]:
        await self._refresh_once()
        return await asyncio.to_thread(self._search, query, since)

    async def _refresh_once(self) -> None:
        async with self._refreshing:
            if not self._fresh:
                abandoned = threading.Event()
                try:
                    await asyncio.to_thread(library_index.refresh, abandoned.is_set)
                finally:
                    abandoned.set()
                self._fresh = True

    def _search(self, query: str, since: str) -> list[Found]:
        beginnings = _beginnings(query)
        found: dict[str, Found] = {}
        for source, text in library_index.best_pages(beginnings, self._exclude):
            published = source.publication.published
            is_page = source.kind in PAGE_KINDS and not source.snippet_only
            if is_page and source.url not in found and published >= since[: len(published)]:
                lines = (line for line in text.splitlines() if not line.startswith("#"))
                snippet = max(lines, key=lambda line: sum(word in line.lower() for word in beginnings), default="")
                hit = Hit(
                    url=source.url,
                    title=source.title,
                    snippet=one_line(snippet, 300),
                    publication=source.publication,
                    saved_at=source.saved_at,
                    abstract_only=source.abstract_only,
                )
                found[source.url] = Found(hit, text)
            if len(found) == self._limit:
                break
        return list(found.values())


def _beginnings(query: str) -> list[str]:
    """The index holds whole words, so a stem that was respelt ("librari") loses letters until its word begins so."""
    from deep_tui.text.words import language_of, terms, tokens

    words, beginnings = tokens(query), []
    for stem in terms(query, language_of(query)):
        starts = (stem[:end] for end in range(len(stem.removesuffix("i")), 2, -1))
        beginnings.append(next((start for start in starts if any(word.startswith(start) for word in words)), stem))
    return list(dict.fromkeys(beginnings))

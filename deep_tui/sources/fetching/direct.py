"""Reading a page on this machine: where it sends its reader on to, in the reader's language, unless it is a wall."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace

from deep_tui.errors import SourceError
from deep_tui.settings import Settings
from deep_tui.sources.documents import Document
from deep_tui.sources.fetching.download import Download, Downloader
from deep_tui.sources.fetching.markup import Markup, markup_of, words_of
from deep_tui.sources.fetching.policy import PageRequest
from deep_tui.sources.fetching.walls import Wall, WallError, wall_in
from deep_tui.sources.readers import read_bytes
from deep_tui.text.words import language_of
from deep_tui.urls import same_page

_MOST_REFRESHES = 3
_LONGEST_REFRESH_SECONDS = 30
"""A later refresh is a time-out, and leads away from the page."""
_LONGEST_FORWARDING_NOTE = 600


@dataclass(frozen=True)
class _Page:
    url: str
    markup: Markup
    document: Document

    def language(self) -> str:
        """An "en" in the markup is often a template's, left as it came. It blocks."""
        return self.markup.language if self.markup.language not in ("", "en") else language_of(self.document.text)

    def editions_in(self, language: str) -> list[str]:
        return [url for own, url in self.markup.editions if own == language]


class DirectReader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._downloader = Downloader(settings)

    async def read(self, url: str, request: PageRequest) -> Document:
        page = await self._open(url, request)
        if request.language and page.markup.editions:
            page = await self._best_edition(page, request)
        return replace(page.document, final_url=page.url if page.url != url else "")

    async def aclose(self) -> None:
        await self._downloader.aclose()

    async def _open(self, url: str, request: PageRequest) -> _Page:
        for _ in range(_MOST_REFRESHES + 1):
            download = await self._downloader.get(url, request)
            markup = await asyncio.to_thread(markup_of, download.body, download.url)
            document, failure = Document("", ""), None
            try:
                document = await self._parse(download, request)
            except SourceError as error:
                failure = error
            wall = wall_in(document, markup, request.snippet, request.question)
            # Some robot checks are passed by following their refresh. We pass none.
            if wall is not Wall.ROBOT_CHECK and _sends_on(markup, download.url, document):
                url = markup.refresh_url
            elif wall:
                raise WallError(wall)
            elif failure:
                raise failure
            else:
                return _Page(download.url, markup, document)
        raise SourceError(f"It sends its reader on more than {_MOST_REFRESHES} times. Check it in a browser.")

    async def _parse(self, page: Download, request: PageRequest) -> Document:
        limits, notify = self._settings.reading, request.notify
        read = await read_bytes(page.body, url=page.url, settings=limits, content_type=page.content_type, notify=notify)
        whole_page = await asyncio.to_thread(words_of, page.body) if request.again else ""
        return replace(read, validators=page.validators, whole_page=whole_page)

    async def _best_edition(self, page: _Page, request: PageRequest) -> _Page:
        """In the reader's language, else in English. One that can't be read leaves the page as it is."""
        own = await asyncio.to_thread(page.language)
        for language in dict.fromkeys([request.language, "en"]):
            if own == language or any(same_page(url, page.url) for url in page.editions_in(language)):
                break
            for url in page.editions_in(language)[:1]:
                with suppress(SourceError):
                    other = await self._open(url, replace(request, snippet=""))
                    # Some sites give their front page as every page's translation, and it then names another.
                    back = other.editions_in(own)
                    if not back or any(same_page(each, page.url) for each in back):
                        return other
        return page


def _sends_on(markup: Markup, url: str, document: Document) -> bool:
    if not markup.refresh_url or same_page(markup.refresh_url, url):
        return False
    at_once = markup.refresh_seconds == 0 and not markup.refresh_needs_no_scripts
    is_note = len(document.text) <= _LONGEST_FORWARDING_NOTE and markup.refresh_seconds <= _LONGEST_REFRESH_SECONDS
    return at_once or is_note

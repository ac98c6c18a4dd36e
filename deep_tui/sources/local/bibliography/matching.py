"""Which entry describes a file. A wrong author is worse than none, so a clue counts only if it fits one work."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from deep_tui.notices import Notify, ignore
from deep_tui.sources.documents import Document
from deep_tui.sources.local.bibliography.entries import Entry, Parsed
from deep_tui.sources.readers.publication import doi_in

_FRONT = 2000
"""Characters within which a paper gives its title and authors."""
_TELLING_LETTERS = 25
"""A title with fewer could be anybody's."""
_ZOTERO_NAME = re.compile(r"(.+?) - (?:(\d{4}) - )?(.+)")
"""Its default for a file: "Gao et al. - 2023 - The title, cut short"."""
_ARXIV_ID = re.compile(r"\d{4}\.\d{4,5}(?!\d)")

Parts = tuple[str, ...]


@dataclass(frozen=True)
class _Work:
    entry: Entry
    title: str
    author: str
    """The first one's surname. It and the title are letters alone."""
    attachments: list[Parts]


class Bibliography:
    def __init__(self, files: Mapping[Path, Parsed]) -> None:
        works = (_work(entry, path.parent) for path, parsed in files.items() for entry in parsed.entries)
        # Of one work in two files, the entry with a key is used.
        self._works = sorted(works, key=lambda work: not work.entry.publication.citation_key)
        self._by_file_name: dict[str, list[_Work]] = {}
        for work in self._works:
            for parts in work.attachments:
                self._by_file_name.setdefault(parts[-1], []).append(work)

    def describe(self, path: Path, document: Document, notify: Notify = ignore) -> Document:
        """With its entry's details in place of those that were read off its first page."""
        work = next(filter(None, map(_only, self._candidates(path, document))), None) if self._works else None
        if work is None:
            if self._works:
                notify(f"No entry of the bibliography fits {path.name}, so its details are read off its first page.")
            return document
        known = {name: value for name, value in work.entry.publication if value}
        publication = document.publication.model_copy(update=known)
        return replace(document, title=work.entry.title or document.title, kind="paper", publication=publication)

    def snapshots(self, paths: list[Path]) -> list[Path]:
        """The saved web pages of works whose PDF is here too. Each would count as a second paper."""
        attached = {path: work for path in paths if (work := _only(self._attaching(path)))}
        with_pdf = {id(work) for path, work in attached.items() if path.suffix.lower() == ".pdf"}
        return [path for path, work in attached.items() if id(work) in with_pdf and path.suffix.lower() == ".html"]

    def _attaching(self, path: Path) -> list[_Work]:
        """Those that name it with its folder, which is the item's own in an export and in Zotero's storage."""
        parts = _parts(str(path))
        namesakes = self._by_file_name.get(parts[-1], [])
        exactly = [work for work in namesakes if parts in work.attachments]
        return exactly or [work for work in namesakes if any(each[-2:] == parts[-2:] for each in work.attachments)]

    def _candidates(self, path: Path, document: Document) -> Iterator[list[_Work]]:
        """Those that fit each clue, from the surest."""
        works = self._works
        yield self._attaching(path)
        yield self._with_doi(document.publication.doi)
        yield from self._titled(document)
        yield [work for work in works if work.entry.publication.citation_key == path.stem]
        if arxiv_id := _ARXIV_ID.match(path.stem):
            yield [work for work in works if arxiv_id[0] in _ARXIV_ID.findall(work.entry.url)]
        if named := _ZOTERO_NAME.fullmatch(path.stem):
            authors, year, title = _letters(named[1]), named[2] or "", _letters(named[3])
            dated = (work for work in works if work.entry.publication.published.startswith(year))
            yield [work for work in dated if title and work.title.startswith(title) and authors.startswith(work.author)]
        # A page may give another work's DOI, and many papers are called main.pdf, so these need the author
        # or the title too.
        printed, seen = doi_in(document.text[:_FRONT]), _letters(path.stem + document.text[:_FRONT])
        title = _letters(document.title)
        for likely in (self._with_doi(printed), self._by_file_name.get(_parts(path.name)[-1], [])):
            yield [work for work in likely if work.author in seen or (work.title and work.title == title)]

    def _with_doi(self, doi: str) -> list[_Work]:
        return [work for work in self._works if work.entry.publication.doi.lower() == doi.lower()] if doi else []

    def _titled(self, document: Document) -> Iterator[list[_Work]]:
        """A title begins a line. One in a sentence is another work's."""
        lines = list(filter(None, map(_letters, [document.title, *document.text[:_FRONT].split("\n")])))
        front, starts, ends = "", set(), set()
        for line in lines:
            starts.add(len(front))
            front += line
            ends.add(len(front))

        def is_printed(work: _Work) -> bool:
            places = [start for start in starts if front.startswith(work.title, start)]
            is_whole = any(start + len(work.title) in ends for start in places)
            signs = is_whole, len(work.title) >= _TELLING_LETTERS, bool(work.author) and work.author in front
            return bool(places) and sum(signs) >= 2

        printed = [work for work in self._works if work.title and work.title in front and is_printed(work)]
        longest = max((len(work.title) for work in printed), default=0)
        best = [work for work in printed if len(work.title) == longest]
        yield best
        best = [work for work in best if work.author in front]
        yield best
        yield [work for work in best if work.entry.publication.published[:4] in front]


def _only(works: list[_Work]) -> _Work | None:
    different = {(work.title, work.author, work.entry.publication.published[:4]) for work in works}
    return works[0] if len(different) == 1 else None


def _work(entry: Entry, folder: Path) -> _Work:
    written = (unquote(re.sub(r"^[\w-]+://", "", each)) if "://" in each else each for each in entry.attachments)
    attachments = [_parts(os.path.normpath(folder / each.replace("\\", "/"))) for each in written]
    author = next(iter(entry.publication.surnames), "")
    return _Work(entry, _letters(entry.title), _letters(author), list(filter(None, attachments)))


def _parts(path: str) -> Parts:
    """The same on every system: a Mac stores an accent apart from its letter."""
    return tuple(re.findall(r"[^/\\]+", unicodedata.normalize("NFC", path).casefold()))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text).casefold())

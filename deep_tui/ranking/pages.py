"""A saved page as passages and terms, worked out once however many topics rank it."""

import json
import re
from array import array
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath
from urllib.parse import unquote

from deep_tui.cache import cache_database
from deep_tui.errors import SourceError
from deep_tui.session.records import Source
from deep_tui.strings import digest
from deep_tui.text.passages import BIBLIOGRAPHY, Passage, split_passages
from deep_tui.text.words import language_of, names_in, terms

_OPENING_PASSAGES = 40
_WORTH_KEEPING = 50_000
"""Characters."""
_MOST_KEPT = 200
_ANALYSIS_VERSION = 1
"""Raise it when passages or terms are made in another way."""
_SCHEMA = "create table if not exists page (key text primary key, value text);"
_LETTERS_MEET_DIGITS = re.compile(r"(?<=[^\W\d])(?=\d{4})|(?<=\d{4})(?=[^\W\d])")


@dataclass(frozen=True, eq=False)
class Page:
    name: str
    """What all its passages are about without saying so: its title, its file's name, and a name that it keeps using."""
    name_terms: frozenset[str]
    passages: tuple[Passage, ...]
    lengths: tuple[int, ...]
    places: "dict[str, array[int]]"
    """For each term, the passage of each use. A passage has the terms of its headings and its table's header too."""
    language: str

    def in_context(self, passage: Passage) -> str:
        """As a model reads it."""
        headings = [heading for heading in passage.headings[-2:] if heading.casefold() not in self.name.casefold()]
        return f"{' > '.join([self.name, *headings])}: {_spelt_out(passage)}"


def page_of(source: Source, text: str, language: str) -> Page:
    """`language` is the question's, whose terms these will be compared with."""
    file_name = PurePosixPath(unquote(source.url)).stem.replace("_", " ") if source.kind == "file" else ""
    return _page(source.title, file_name, text, language)


def search_terms(text: str, language: str) -> list[str]:
    """A year is a term of its own, even in "FY2022" or "2023Q2"."""
    return terms(_LETTERS_MEET_DIGITS.sub(" ", text), language)


@lru_cache(maxsize=160)
def _page(title: str, file_name: str, text: str, language: str) -> Page:
    """A long file is likely to be asked about again, so it is kept on disk. A cache that fails only costs time."""
    if not file_name or len(text) < _WORTH_KEEPING:
        return _analysed(title, file_name, text, language)
    key = digest(_ANALYSIS_VERSION, title, file_name, text, language, length=24)
    with suppress(SourceError), cache_database("pages", _SCHEMA) as cache:
        if row := cache.execute("select value from page where key = ?", [key]).fetchone():
            return _unpacked(row[0], text)
    page = _analysed(title, file_name, text, language)
    with suppress(SourceError), cache_database("pages", _SCHEMA) as cache:
        cache.execute("insert or ignore into page values (?, ?)", [key, _packed(page)])
        cache.execute("delete from page where rowid <= (select max(rowid) from page) - ?", [_MOST_KEPT])
    return page


def _packed(page: Page) -> str:
    spans = [(each.start, each.end, each.headings, each.table_header) for each in page.passages]
    return json.dumps([page.name, page.name_terms, spans, page.lengths, page.places, page.language], default=list)


def _unpacked(packed: str, text: str) -> Page:
    name, name_terms, spans, lengths, places, language = json.loads(packed)
    passages = (Passage(start, end, text[start:end], tuple(above), header) for start, end, above, header in spans)
    places = {term: array("i", uses) for term, uses in places.items()}
    return Page(name, frozenset(name_terms), tuple(passages), tuple(lengths), places, language)


def _analysed(title: str, file_name: str, text: str, language: str) -> Page:
    passages = () if BIBLIOGRAPHY.fullmatch(title) else tuple(split_passages(text))
    names = Counter(name for passage in passages[:_OPENING_PASSAGES] for name in names_in(passage.text))
    subject = [name for name, count in names.most_common(1) if count > 2]
    name = title
    for more in (*subject, file_name):
        if not set(search_terms(more, language)) <= set(search_terms(name, language)):
            name = f"{name} ({more})"
    above = lru_cache(lambda headings, header: search_terms(" ".join([*headings, header]), language))
    own = [[*above(each.headings, each.table_header), *search_terms(each.text, language)] for each in passages]
    places: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
    for place, some in enumerate(own):
        for term in some:
            places[term].append(place)
    name_terms = frozenset(search_terms(name, language))
    return Page(name, name_terms, passages, tuple(map(len, own)), dict(places), language_of(text))


def _spelt_out(passage: Passage) -> str:
    """A table's row names the column of each value, since the models were trained on prose."""
    if not passage.table_header:
        return passage.text
    (caption, *columns), (label, *values) = (row.strip("| ").split("|") for row in (passage.table_header, passage.text))
    cells = (f"{column.strip()}: {value.strip()}" for column, value in zip(columns, values, strict=False))
    return f"{label.strip()}, {'; '.join(cells)}. {caption.strip()}"

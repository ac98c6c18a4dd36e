"""A saved page as passages and terms, worked out once however many topics rank it."""

import re
from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath
from urllib.parse import unquote

from deep_tui.session.records import Source
from deep_tui.text.passages import BIBLIOGRAPHY, Passage, split_passages
from deep_tui.text.words import language_of, names_in, terms

_OPENING_PASSAGES = 40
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

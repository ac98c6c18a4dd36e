"""A saved page as passages and terms, worked out once however many topics rank it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from deep_tui.sources.documents import Passage
from deep_tui.sources.passages import split_passages
from deep_tui.sources.sentences import ends_sentence
from deep_tui.sources.words import language_of, terms
from deep_tui.text import count_words

_POINTER = re.compile(
    r"\b(?:see|refer to|(?:described|discussed|explained|documented|covered) (?:in|below|above|later|elsewhere)"
    r"|this (?:section|chapter|document|page|article|guide|tutorial|post)|for (?:more )?(?:details|information)"
    r"|the following|click|subscribe|sign up|cookies)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Entry:
    passage: Passage
    terms: tuple[str, ...]
    heading_terms: frozenset[str]
    words: int
    place: int
    """How many passages come before it on the page."""
    place_in_section: int
    substance: float
    """From 0 to 1. Code, fragments and pointers to other places tell a reader less than statements do."""


@dataclass(frozen=True)
class PageIndex:
    entries: tuple[Entry, ...]
    title_terms: frozenset[str]
    counts: Counter[str]
    language: str


@lru_cache(maxsize=160)
def index_page(title: str, text: str, language: str) -> PageIndex:
    """`language` is the question's, whose terms these will be compared with."""
    entries: list[Entry] = []
    counts = Counter(terms(title, language))
    title_terms = frozenset(counts)
    for place, passage in enumerate(split_passages(text)):
        own = tuple(terms(f"{passage.table_header} {passage.text}", language))
        if entries and entries[-1].passage.headings == passage.headings:
            above, within = entries[-1].heading_terms, entries[-1].place_in_section + 1
        else:
            above, within = frozenset(terms(" ".join(passage.headings), language)), 0
            counts.update(above)
        counts.update(own)
        entries.append(Entry(passage, own, above, count_words(passage.text), place, within, _substance(passage)))
    return PageIndex(tuple(entries), title_terms, counts, language_of(text))


def _substance(passage: Passage) -> float:
    text = passage.text
    if passage.table_header:
        return 0.7
    prose = "".join(text.split("```")[::2])
    share = len(prose) / len(text) * (1 if ends_sentence(prose.strip()) else 0.7)
    pointers = len(_POINTER.findall(prose))
    return share * max(1 - 12 * pointers / max(count_words(prose), 1), 0.3) * min(0.5 + count_words(prose) / 30, 1)

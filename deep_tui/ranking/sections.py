"""Pages as sections, from heading to heading, which is how a model is shown them. All of this blocks."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, zip_longest
from typing import TypeVar

from deep_tui.ranking.pages import page_of, search_terms
from deep_tui.session.records import Evidence, Source
from deep_tui.text.passages import Passage

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class PageSection:
    """The passages under one heading. A long section is cut into several, between passages."""

    source: Source
    passages: tuple[Passage, ...]

    @property
    def headings(self) -> tuple[str, ...]:
        return self.passages[0].headings

    @property
    def start(self) -> int:
        return self.passages[0].start


class SectionIndex:
    def __init__(self, documents: Sequence[tuple[Source, str]], language: str, longest: int) -> None:
        """`language` is the question's, and `longest` the most characters in a section."""
        self._language = language
        self.sections: list[PageSection] = []
        self._by_source: dict[str, list[PageSection]] = {}
        self._pages = [page_of(source, text, language) for source, text in documents]
        for (source, _), page in zip(documents, self._pages, strict=True):
            self._by_source[source.id] = [PageSection(source, tuple(run)) for run in _runs(page.passages, longest)]
            self.sections += self._by_source[source.id]

    def best(self, query: str, limit: int, source_id: str = "") -> list[PageSection]:
        """Those that share words with the query, best first, from every page or from one."""
        import numpy as np

        from deep_tui.ranking.bm25 import bm25, passage_lengths, term_counts

        wanted = list(dict.fromkeys(search_terms(query, self._language)))
        if not wanted or not self.sections:
            return []
        starts = np.cumsum([0, *(len(section.passages) for section in self.sections[:-1])])
        counts = np.add.reduceat(term_counts(self._pages, wanted, self._language), starts, axis=1)
        scores = bm25(counts, np.add.reduceat(passage_lengths(self._pages), starts)).sum(axis=0)
        ranked = (self.sections[place] for place in (-scores).argsort(kind="stable") if scores[place] > 0)
        return list(islice((section for section in ranked if source_id in ("", section.source.id)), limit))

    def of_page(self, source_id: str) -> list[PageSection]:
        return self._by_source.get(source_id, [])

    def holding(self, evidence: Evidence, source: Source) -> PageSection:
        """Evidence that is no passage of these pages, such as a calculation, is a section of its own."""
        sections = self.of_page(evidence.source_id)
        place = bisect_right(sections, evidence.start, key=lambda section: section.start) - 1
        span = evidence.start, evidence.end
        if place >= 0 and any((passage.start, passage.end) == span for passage in sections[place].passages):
            return sections[place]
        return PageSection(source, (Passage(*span, evidence.quote, tuple(evidence.headings), evidence.table_header),))


def _runs(passages: Sequence[Passage], longest: int) -> Iterator[list[Passage]]:
    for _, under_a_heading in groupby(passages, key=lambda each: each.headings):
        run: list[Passage] = []
        size = 0
        for each in under_a_heading:
            if run and size + len(each.text) > longest:
                yield run
                run, size = [], 0
            run.append(each)
            size += len(each.text)
        yield run


def in_turns(rankings: Iterable[Iterable[T]]) -> list[T]:
    """The first of each, then the second of each, so that cutting the list short leaves no ranking out."""
    return [value for turn in zip_longest(*rankings) for value in turn if value is not None]

"""Choosing the sections that a row is filled from. All of this blocks."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import get_args

from deep_tui.analysts.protocol import QuotedSection
from deep_tui.analysts.row_names import RowNames, Standing, cells_in, pattern_for
from deep_tui.ranking.quotes import Quote
from deep_tui.ranking.sections import PageSection, SectionIndex, in_turns
from deep_tui.research.gather.material import CHARACTERS_A_TOKEN, characters_of
from deep_tui.session.records import Evidence, Source, within
from deep_tui.session.state import Session
from deep_tui.session.table_records import Row
from deep_tui.text.passages import Passage
from deep_tui.text.words import language_of, terms

_LONGEST_SECTION = 1800
"""In characters. Short, so that each column gets several in a row's share."""
_FOR_A_QUERY = 40
_LEAST_SHARED = 0.5
"""Of the words in a query and a line's label together, for the line to count as labelled so."""
_LONGEST_LINE = 200
_MOST_PLACED = 150
"""Matches that are looked at for whose they are. In a page about many things, most are other rows'."""
_MOST_MENTIONS = 3
_MOST_OPENINGS = 2

_Placed = list[tuple[Quote, Standing]]


class PageSections:
    """Some pages as sections, under the user's rules as they stood when it was made."""

    def __init__(self, session: Session, documents: Sequence[tuple[Source, str]]) -> None:
        self._documents, self._goal = documents, session.goal
        self._rules, self._trusted = session.rules, session.trusted_domains
        self._pinned = {key for key, rule in session.direction.quotes.items() if rule == "pin"}
        self._quotes: dict[PageSection, QuotedSection] = {}

    def for_subject(self, tokens: int) -> list[QuotedSection]:
        """A list runs on through sections that never repeat its subject, so each match brings what follows it."""
        index = self._index(self._documents)
        pages = []
        for source, _ in self._documents:
            own, best = index.of_page(source.id), index.best(self._goal, 3, source.id)
            pages.append([*best, *(own[min(map(own.index, best)) :] if best else ()), *own])
        return _within(map(self._quoted, dict.fromkeys(in_turns(pages))), tokens)

    def for_row(
        self,
        row: Row,
        names: RowNames,
        queries: Mapping[str, Sequence[str]],
        tokens: int,
        kept: Sequence[Evidence] = (),
    ) -> list[QuotedSection]:
        """The columns take turns, each with its `queries`. What is another row's alone is never among them."""
        documents = [each for each in self._documents if row.url or names.occurs_in(row, *each)]
        # Its sources may all have another name for it, which only a model can tell.
        documents = documents or list(self._documents)
        index, sources = self._index(documents), {source.id: source for source, _ in documents}
        own_pages = [key for key, each in sources.items() if row.url or row.id in names.owners_of_page(each)]
        search = _RowSearch(index, language_of(self._goal), lambda section: self._placed(row, names, section))
        held = [index.holding(item, sources[item.source_id]) for item in kept if item.source_id in sources]
        columns = [list(dict.fromkeys(in_turns(map(search.matching, own)))) for own in queries.values()]
        under = (each for source, text in documents for each in _under_its_name(row, index.of_page(source.id), text))
        named = [] if row.url else in_turns([search.naming(row.name), islice(under, _MOST_MENTIONS)])
        turns = in_turns([named, *(filter(search.is_close, each) for each in columns)])
        # A document says at its start what it is, and at its end what it found.
        pages = [index.of_page(key) for key in own_pages]
        openings = [page[0] for page in pages[:_MOST_OPENINGS] if page]
        from_both_ends = in_turns(in_turns([page, page[::-1]])[:_FOR_A_QUERY] for page in pages)
        ranking = [*held, *turns[: len(columns) + 1], *openings, *turns, *from_both_ends, *in_turns(columns)]
        return _within(map(search.shown, dict.fromkeys(ranking)), tokens)

    def _placed(self, row: Row, names: RowNames, section: PageSection) -> _Placed:
        placed = ((quote, names.standing(row, quote.source, quote.evidence)) for quote in self._quoted(section))
        return [(quote, standing) for quote, standing in placed if standing != "other"]

    def _index(self, documents: Sequence[tuple[Source, str]]) -> SectionIndex:
        return SectionIndex(documents, language_of(self._goal), _LONGEST_SECTION)

    def _quoted(self, section: PageSection) -> QuotedSection:
        if section not in self._quotes:
            source, trusted = section.source, within(section.source.url, self._trusted)
            spans = filter(self._rules.allows_words, (Evidence.of(source, each) for each in section.passages))
            self._quotes[section] = tuple(Quote(e, source, pinned=e.id in self._pinned, trusted=trusted) for e in spans)
        return self._quotes[section]


class _RowSearch:
    """Searching some pages for one row."""

    def __init__(self, index: SectionIndex, language: str, place: Callable[[PageSection], _Placed]) -> None:
        self._index, self._labels, self._place = index, _LineLabels(index.sections, language), cache(place)

    def shown(self, section: PageSection) -> QuotedSection:
        return tuple(quote for quote, _ in self._place(section))

    def is_close(self, section: PageSection) -> bool:
        return self._standing(section) not in ("unknown", "other")

    def matching(self, query: str) -> list[PageSection]:
        """Two that are the row's own take turns with one that only names it, and the rest come last."""
        by_words = self._index.best(query, _MOST_PLACED)
        found = list(dict.fromkeys(in_turns([self._labels.best(query, by_words), by_words])))
        own, named, rest = (self._those(found, each) for each in (("heads", "page"), ("mentions",), ("unknown",)))
        return [*in_turns([own[::2], own[1::2], named]), *rest][:_FOR_A_QUERY]

    def naming(self, name: str) -> list[PageSection]:
        """Those that it heads, and then those where it is named most."""
        found = self._index.best(name, _FOR_A_QUERY)
        return [*self._those(found, ("heads",)), *self._those(found, ("mentions",))[:_MOST_MENTIONS]]

    def _those(self, sections: list[PageSection], standings: tuple[Standing, ...]) -> list[PageSection]:
        return [section for section in sections if self._standing(section) in standings]

    def _standing(self, section: PageSection) -> Standing:
        """That of its closest passage."""
        return min((each for _, each in self._place(section)), key=get_args(Standing).index, default="other")


class _LineLabels:
    """One line of a long table hardly counts in its section's words, though its label may be just what is asked."""

    def __init__(self, sections: Sequence[PageSection], language: str) -> None:
        self._language = language
        tables = ((each, passage.text) for each in sections for passage in each.passages if passage.text[:1] == "|")
        lines = ((section, line) for section, text in tables for line in text.splitlines())
        self._labels = [(section, set(terms(cells_in(line)[0], language))) for section, line in lines]

    def best(self, query: str, by_words: list[PageSection]) -> list[PageSection]:
        """The closest label first. Among equals, the order `by_words` decides."""
        wanted = set(terms(query, self._language))
        fits: dict[PageSection, tuple[bool, float]] = {}
        for section, label in self._labels:
            has_all, shared = wanted <= label, len(wanted & label) / (len(wanted | label) or 1)
            if shared >= _LEAST_SHARED or (shared and has_all):
                fits[section] = max((has_all, shared), fits.get(section, (False, 0)))
        places = {section: place for place, section in enumerate(by_words)}
        return sorted(fits, key=lambda section: (fits[section], -places.get(section, len(places))), reverse=True)


def _under_its_name(row: Row, page: list[PageSection], text: str) -> Iterator[PageSection]:
    """What follows a line that is little more than the row's name. Many pages use such lines for headings."""
    passages, reached = [passage for section in page for passage in section.passages], 0
    for found in pattern_for([row.name, *row.aliases]).finditer(text):
        start = text.rfind("\n", 0, found.start()) + 1
        line = text[start : found.end() + _LONGEST_LINE].partition("\n")[0]
        is_alone = text[max(start - 2, 0) : start] == "\n\n" and text.startswith("\n\n", start + len(line))
        if not is_alone or start < reached or not line[0].isalnum() or len(line) > 3 * len(found[0]):
            continue
        place = bisect_right(passages, start, key=lambda passage: passage.end)
        following = passages[place : bisect_right(passages, start + _LONGEST_SECTION, key=lambda each: each.start)]
        if following:
            own = [Passage(start, start + len(line), line, following[0].headings)] * (following[0].start > start)
            reached = following[-1].end
            yield PageSection(page[0].source, (*own, *following))


def _within(sections: Iterable[QuotedSection], tokens: int) -> list[QuotedSection]:
    """Each passage once, and so each section that several pages repeat."""
    taken: dict[tuple[str, ...], QuotedSection] = {}
    shown: set[str] = set()
    room = tokens * CHARACTERS_A_TOKEN
    for whole in sections:
        section = tuple(quote for quote in whole if quote.evidence.id not in shown)
        texts = tuple(text for quote in section for text in (quote.evidence.table_header, quote.evidence.quote))
        if section and texts not in taken:
            taken[texts] = section
            shown.update(quote.evidence.id for quote in section)
            room -= characters_of(section) + len(section[0].evidence.table_header)
        if room <= 0:
            break
    return list(taken.values())

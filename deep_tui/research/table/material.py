"""Choosing the sections that a row is filled from. All of this blocks."""

from collections.abc import Iterable, Mapping, Sequence

from deep_tui.analysts.protocol import QuotedSection
from deep_tui.analysts.row_names import RowNames, Standing, cells_in
from deep_tui.ranking.quotes import Quote
from deep_tui.ranking.sections import PageSection, SectionIndex, in_turns
from deep_tui.research.gather.material import CHARACTERS_A_TOKEN, characters_of
from deep_tui.session.records import Evidence, Source, within
from deep_tui.session.state import Session
from deep_tui.session.table_records import Row
from deep_tui.text.words import language_of, terms

_LONGEST_SECTION = 1800
_FOR_A_QUERY = 40
_LEAST_FIT = 0.5
_CLOSEST_FIRST: tuple[Standing, ...] = ("heads", "page", "mentions", "unknown")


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
        labels = _LineLabels(index.sections, language_of(self._goal))
        shown: dict[PageSection, QuotedSection] = {}
        closeness: dict[PageSection, int] = {}

        def admitted(sections: Iterable[PageSection]) -> list[PageSection]:
            sections = list(sections)
            for section in (each for each in sections if each not in shown):
                placed = [(q, names.standing(row, q.source, q.evidence)) for q in self._quoted(section)]
                shown[section] = tuple(quote for quote, standing in placed if standing != "other")
                ranks = [_CLOSEST_FIRST.index(standing) for _, standing in placed if standing != "other"]
                closeness[section] = min(ranks, default=len(_CLOSEST_FIRST))
            return [section for section in sections if shown[section]]

        def matching(query: str) -> list[PageSection]:
            """What is the row's own takes turns with what only names it, and the rest comes last."""
            by_words = index.best(query, _FOR_A_QUERY * len(sources))
            found = admitted(dict.fromkeys(in_turns([labels.best(query, by_words), by_words])))
            own, named, rest = ([s for s in found if closeness[s] in ranks] for ranks in ((0, 1), (2,), (3,)))
            return [*in_turns([own[::2], own[1::2], named]), *rest][:_FOR_A_QUERY]

        own_pages = [
            index.of_page(key) for key, each in sources.items() if row.url or row.id in names.owners_of_page(each)
        ]
        headed = [] if row.url else [s for s in admitted(index.best(row.name, _FOR_A_QUERY)) if closeness[s] == 0]
        held = [index.holding(item, sources[item.source_id]) for item in kept if item.source_id in sources]
        columns = [list(dict.fromkeys(in_turns(map(matching, own)))) for own in queries.values()]
        # A document says at its start what it is, and at its end what it found.
        from_both_ends = in_turns(in_turns([page, page[::-1]])[:_FOR_A_QUERY] for page in own_pages)
        openings = [page[0] for page in own_pages[:2] if page]
        turns = in_turns([headed, *([s for s in each if closeness[s] < 3] for each in columns)])
        rest = [*from_both_ends, *([] if row.url else matching(row.name)), *in_turns(columns)]
        ranking = [*held, *turns[: len(columns) + 1], *openings, *turns, *rest]
        return _within((shown[each] for each in admitted(dict.fromkeys(ranking))), tokens)

    def _index(self, documents: Sequence[tuple[Source, str]]) -> SectionIndex:
        return SectionIndex(documents, language_of(self._goal), _LONGEST_SECTION)

    def _quoted(self, section: PageSection) -> QuotedSection:
        if section not in self._quotes:
            source, trusted = section.source, within(section.source.url, self._trusted)
            spans = filter(self._rules.allows_words, (Evidence.of(source, each) for each in section.passages))
            self._quotes[section] = tuple(Quote(e, source, pinned=e.id in self._pinned, trusted=trusted) for e in spans)
        return self._quotes[section]


class _LineLabels:
    """One line of a long table hardly counts in its section's words, though its label may be just what is asked."""

    def __init__(self, sections: Sequence[PageSection], language: str) -> None:
        self._language = language
        lines = ((each, passage.text) for each in sections for passage in each.passages if passage.text[:1] == "|")
        self._labels = [(section, set(terms(cells_in(line)[0], language))) for section, line in lines]

    def best(self, query: str, by_words: list[PageSection]) -> list[PageSection]:
        """The closest label first. Among equals, the order `by_words` decides."""
        wanted = set(terms(query, self._language))
        fits: dict[PageSection, float] = {}
        for section, label in self._labels:
            fit = len(wanted & label) / (len(wanted | label) or 1)
            if fit > fits.get(section, 0) and (fit >= _LEAST_FIT or wanted <= label):
                fits[section] = fit
        places = {section: place for place, section in enumerate(by_words)}
        return sorted(fits, key=lambda section: (-fits[section], places.get(section, len(places))))


def _within(sections: Iterable[QuotedSection], tokens: int) -> list[QuotedSection]:
    taken: dict[tuple[str, ...], QuotedSection] = {}
    room = tokens * CHARACTERS_A_TOKEN
    for section in filter(None, sections):
        texts = tuple(text for quote in section for text in (quote.evidence.table_header, quote.evidence.quote))
        if texts not in taken:
            taken[texts] = section
            room -= characters_of(section) + len(section[0].evidence.table_header)
        if room <= 0:
            break
    return list(taken.values())

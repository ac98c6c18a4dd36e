"""Choosing the sections that a model is shown. They come best first, so a smaller window just takes fewer."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from deep_tui.analysts.protocol import QuotedSection, quotes_by_id
from deep_tui.ranking.quotes import Quote
from deep_tui.ranking.sections import PageSection, SectionIndex, in_turns
from deep_tui.research.work.context import Context
from deep_tui.session.cells import table_evidence
from deep_tui.session.direction import Node
from deep_tui.session.events import Reviewed
from deep_tui.session.records import Evidence, Source, within
from deep_tui.session.rules import SourceRules
from deep_tui.session.state import Session
from deep_tui.text.words import language_of

CHARACTERS_A_TOKEN = 4
_LONGEST_SECTION, _SHORTEST_SECTION = 3000, 500
"""In characters. Within these, a window holds a few dozen sections whatever its size."""
_NUMBER = 12
_FOR_A_QUERY = 40
_OF_A_LINKED_PAGE = 3

Ranking = list[tuple[str, PageSection]]
"""Best first, each with the id of the topic that it serves."""


@dataclass(frozen=True)
class Need:
    """What one topic wants shown, as it stood when a step began."""

    topic_id: str
    found: list[Evidence]
    queries: list[str]
    linked_pages: list[str]
    """The ids of sources that were opened for it by name, or that are all it has."""


def need_of(session: Session, topic: Node) -> Need:
    rounds = session.rounds_of(topic.id)
    found = [session.evidence[finding.evidence_id] for finding in session.findings(topic.id, alone=True)]
    # Where the ranker found nothing, the model may: it is shown the best of the pages that the searches led to.
    chosen = [url for each in rounds if each.chosen and not found for url in each.chosen.urls[:_OF_A_LINKED_PAGE]]
    linked = map(session.source_at, [*(url for each in rounds for url in each.opened.links), *chosen])
    # The latest queries come first: they were chosen knowing what the others had found.
    queries = [query for each in reversed(rounds) for query in each.opened.queries]
    return Need(
        topic.id,
        found,
        [*queries, f"{topic.title} {topic.intent}"],
        [source.id for source in linked if source],
    )


def _insisted_on(session: Session) -> list[str]:
    """The ids of what the user pinned, and of the best evidence from the sources that they named."""
    named = (each for topic in session.topics() if topic.links for each in session.findings(topic.id)[:1])
    return [*session.basis.pinned, *(finding.evidence_id for finding in named)]


def requested(session: Session) -> list[Evidence]:
    """What must be shown whatever its rank: what the user pinned or named, a review opened, or a table cites."""
    opened = (item.id for event in session.events_of(Reviewed) for item in event.evidence)
    keys = [*_insisted_on(session), *opened, *table_evidence(session)]
    return [session.evidence[key] for key in dict.fromkeys(keys) if session.is_usable(key)]


@dataclass(frozen=True)
class SectionPool:
    """The session's pages as sections, under the user's rules as they stood. Its methods block."""

    index: SectionIndex
    _sources: dict[str, Source]
    _rules: SourceRules
    _trusted: list[str]
    _known: dict[tuple[str, int, int], Evidence]
    _pinned: set[str]

    @classmethod
    async def of(cls, context: Context, longest: int = _LONGEST_SECTION) -> "SectionPool":
        session = context.session
        window = (await context.services.client(session.model)).window("writer")
        longest = min(longest, max(window // 12, _SHORTEST_SECTION))
        sources, rules, trusted = dict(session.sources), session.rules, session.trusted_domains
        known = {(item.source_id, item.start, item.end): item for item in session.evidence.values()}
        pinned, language = set(_insisted_on(session)), language_of(session.goal)
        index = await asyncio.to_thread(SectionIndex, await context.documents(), language, longest)
        return cls(index, sources, rules, trusted, known, pinned)

    def holding(self, evidence: Iterable[Evidence], topic_id: str = "") -> Ranking:
        return [(topic_id, self.index.holding(item, self._sources[item.source_id])) for item in evidence]

    def matching(self, query: str, topic_id: str = "", limit: int = _FOR_A_QUERY, source_id: str = "") -> Ranking:
        return [(topic_id, section) for section in self.index.best(query, limit, source_id)]

    def for_topics(self, needs: Sequence[Need]) -> Ranking:
        """Topics take turns, and within a topic so do its findings and each of its queries."""
        return in_turns(map(self._for_topic, needs))

    def _for_topic(self, need: Need) -> Ranking:
        subject = " ".join(need.queries)
        rankings = [self.holding(need.found, need.topic_id)]
        for key in need.linked_pages:
            opening = [(need.topic_id, section) for section in self.index.of_page(key)]
            rankings.append([*self.matching(subject, need.topic_id, source_id=key), *opening][:_OF_A_LINKED_PAGE])
        rankings += [self.matching(query, need.topic_id) for query in need.queries]
        return list({section: (topic_id, section) for topic_id, section in in_turns(rankings)}.values())

    def quoted(self, ranking: Ranking, tokens: int) -> list[QuotedSection]:
        """As many as make about that many tokens, each text once, without what the user has rejected."""
        sections: list[QuotedSection] = []
        seen: set[tuple[str, ...]] = set()
        room = tokens * CHARACTERS_A_TOKEN
        for topic_id, section in ranking:
            texts = tuple(passage.text for passage in section.passages)
            quotes = self._quotes(section, topic_id)
            if quotes and (texts not in seen or any(q.pinned for q in quotes)) and quotes not in sections:
                seen.add(texts)
                sections.append(quotes)
                room -= characters_of(quotes)
            if room <= 0:
                break
        return sections

    def _quotes(self, section: PageSection, topic_id: str) -> QuotedSection:
        source = section.source
        spans = (self._known.get((source.id, p.start, p.end)) or Evidence.of(source, p) for p in section.passages)
        trusted = within(source.url, self._trusted)
        return tuple(
            Quote(item, source, topic_id=topic_id, pinned=item.id in self._pinned, trusted=trusted)
            for item in spans
            if self._rules.allows_words(item)
        )


async def report_material(context: Context, tokens: int) -> tuple[SectionPool, list[QuotedSection]]:
    """For the whole report: first what was asked for, then each topic's best and the question's own in turn."""
    session = context.session
    first_look = [] if session.direction.dropped_by_user or session.goal != session.question else [session.first_look]
    needs, asked_for = [need_of(session, topic) for topic in (*session.topics(), *first_look)], requested(session)
    pool = await SectionPool.of(context)
    return pool, await asyncio.to_thread(
        lambda: pool.quoted([*pool.holding(asked_for), *pool.for_topics(needs)], tokens)
    )


def characters_of(section: QuotedSection) -> int:
    """As a prompt shows it, with its heading and its passages' numbers."""
    return sum(map(len, section[0].evidence.headings[-2:])) + sum(
        len(quote.evidence.quote) + _NUMBER for quote in section
    )


def evidence_in(sections: Iterable[QuotedSection], keys: Iterable[str]) -> list[Evidence]:
    """A citation of a passage is what makes it evidence."""
    shown = quotes_by_id(sections)
    return [shown[key].evidence for key in dict.fromkeys(keys) if key in shown]

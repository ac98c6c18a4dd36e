"""A plan from the question's parts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from deep_tui.analysts.builtin.phrases import phrases_for
from deep_tui.analysts.builtin.question import PRONOUN, Reading, read_question
from deep_tui.analysts.builtin.series import Series
from deep_tui.analysts.builtin.steering import wishes_in
from deep_tui.analysts.builtin.subject import key_phrase, standing_alone
from deep_tui.analysts.builtin.wording import heading_of, keywords, query_of, title_of, unasked
from deep_tui.analysts.outlines import with_earlier_ids
from deep_tui.analysts.protocol import Assignment, Topic
from deep_tui.session.operations import AddNode
from deep_tui.settings.ranking import RankingSettings
from deep_tui.text.references import addresses_in
from deep_tui.text.words import names_in

_LONG_QUERY = 8
_LONGEST_INTENT = 600
_SCHOLARLY = re.compile(
    r"\b(?:stud(?:y|ies)|papers?|literature|trials?|research progress|theor(?:y|ies)|scholarly|evidence)\b"
    r"|论文|文献|研究|理论",
    re.IGNORECASE,
)


def plan(assignment: Assignment, ranking: RankingSettings | None = None) -> list[Topic]:
    """A chapter for each thing asked, with a topic for each thing that it is asked of."""
    limits = assignment.limits
    reading = read_question(assignment.question)
    if addresses_in(assignment.question) and not keywords(reading.asked, reading.language):
        return []  # as in "Summarise URL": the first look has read the page, and there is nothing to search for
    focus = keywords(" ".join(answer for _, answer in assignment.answers), reading.language, most=8)
    chapters = list(_chapters(reading, key_phrase(reading, ranking), focus))
    for wish in wishes_in(assignment):
        if isinstance(wish, AddNode):
            chapters.append(Topic(wish.title, wish.intent, topics=(Topic(wish.title, wish.intent, (*wish.queries,)),)))
    dropped = {title.casefold() for title in assignment.dropped}
    chapters = [chapter for chapter in chapters if chapter.title.casefold() not in dropped]
    if len(chapters) > limits.max_chapters:
        kept, rest = chapters[: limits.max_chapters - 1], chapters[limits.max_chapters - 1 :]
        title = heading_of(" · ".join([rest[0].title, *(chapter.title.split(": ", 1)[-1] for chapter in rest[1:])]))
        topics = [replace(_joined(chapter.topics), title=chapter.title) for chapter in rest]
        chapters = [*kept, Topic(title, topics=tuple(topics))]
    scholarly = assignment.scholarly_search and (assignment.review or bool(_SCHOLARLY.search(assignment.question)))
    asked: list[str] = []
    planned = []
    for chapter in chapters:
        topics = []
        wanted = [topic for topic in chapter.topics if topic.title.casefold() not in dropped]
        for topic in _at_most(wanted, limits.max_topics):
            if queries := unasked(topic.queries, asked):
                asked += queries
                topics.append(replace(topic, queries=queries, scholarly=scholarly))
        if topics:
            planned.append(replace(chapter, topics=tuple(topics), scholarly=scholarly))
    return list(with_earlier_ids(planned, assignment.outline))


def _chapters(reading: Reading, phrase: str, focus: str) -> Iterator[Topic]:
    things, language = reading.things, reading.language
    gist = keywords(phrase, language, most=6)

    def topic(title: str, clause: str, query: str, *more: str) -> Topic:
        """The names in the situation may be what matters or beside the point, so it searches with them and without."""
        queries = (query, *more, query_of(query, *names_in(reading.situation)[:3]))
        return Topic(title, standing_alone(clause, phrase, language, _LONGEST_INTENT), queries)

    def each(clause: str, series: Series, context: str) -> Iterator[Topic]:
        """A second, shorter search finds the page about the item."""
        words = keywords(clause.replace(series.text, " "), language)
        for item in series.items:
            own = clause.replace(series.text, item) if series.text in clause else f"{item}: {clause}"
            short = query_of(item, *query_of(context, words).split()[:3])
            yield topic(title_of(item), own, query_of(item, words, context), short)

    for index, part in enumerate(reading.parts):
        title = standing_alone(part.text, phrase, language)
        context = query_of(gist, reading.names if index else "", focus)
        query = query_of(part.keywords, context)
        aspects = next((series for series in part.series if series != things), None)
        if reading.wants_fact or reading.claim:
            # One topic, since the steps to a fact depend on each other. What it compares is looked up singly too.
            more = (things.items[:3] if things else ()) if reading.wants_fact else (_another_way(query, language),)
            topics = [replace(topic(title, part.text, query, *more), intent=reading.asked)]
        elif things and aspects and len(reading.parts) == 1:
            for aspect in aspects.items:
                text = part.text.replace(aspects.text, aspect)
                yield Topic(standing_alone(aspect, things.text, language), text, topics=(*each(text, things, context),))
            return
        elif things and (index == 0 or part.of_each):
            topics = [*each(part.text, things, context)]
        elif aspects and len(aspects.items) > 2:
            topics = [*each(part.text, aspects, context)]
        elif len(reading.parts) == 1:
            topics = [topic(title, part.text, query, _another_way(query, language))]
        else:
            # Its "it" may be the subject, or something that the first part brought in.
            earlier = things.items if things else [reading.subject] if PRONOUN.search(part.text) else []
            topics = [topic(title, part.text, query, query_of(query, *earlier))]
        yield Topic(title, standing_alone(part.text, phrase, language, _LONGEST_INTENT), topics=tuple(topics))


def _another_way(query: str, language: str) -> str:
    """A plan shouldn't hang on one search: a long query is also asked in short, and a short one for an overview."""
    words = query.split()
    if len(words) > _LONG_QUERY:
        return query_of(*(word for word in words if word in sorted(words, key=len)[-5:]))
    return query_of(query, phrases_for(language).overview)


def _at_most(topics: Sequence[Topic], most: int) -> list[Topic]:
    """What doesn't fit shares the last place, so that nothing that was asked goes unsearched."""
    return list(topics) if len(topics) <= most else [*topics[: most - 1], _joined(topics[most - 1 :])]


def _joined(topics: Sequence[Topic]) -> Topic:
    if len(topics) == 1:
        return topics[0]
    title = title_of(", ".join(topic.title for topic in topics))
    intent = " ".join(topic.intent for topic in topics)
    return Topic(title, intent, tuple(topic.queries[0] for topic in topics[:5]))

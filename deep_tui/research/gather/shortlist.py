"""The passages that a round finds, best first."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

from deep_tui.analysts.builtin.question import PRONOUN, Reading, read_question
from deep_tui.ranking.quotes import ANSWERS, Quote
from deep_tui.ranking.ranker import SHORT_QUESTION, in_ranking_thread
from deep_tui.ranking.tables import tables_around
from deep_tui.research.gather.rounds import searches_of
from deep_tui.research.work.context import Context
from deep_tui.session.direction import Node
from deep_tui.session.gathering import Round
from deep_tui.session.records import Evidence
from deep_tui.session.state import Session
from deep_tui.strings import count_words
from deep_tui.text.passages import split_passages
from deep_tui.text.words import terms

_SHORTLIST = {"quick": 16, "standard": 24, "deep": 40}
_BEST_FOR_A_QUERY = 3
_MOST_LENIENT, _FOR_A_PART = 5, 2
"""In the cross-encoder's log odds."""
_BEYOND_DOUBT = 0.9
"""A row with this score answers without the rest of its table."""
_UNRANKED = 0.2
_WORDS_A_CANDIDATE = 20
_QUICK_SEARCH_SECONDS = 0.1


async def shortlist(context: Context, topic: Node, current: Round, kept: Sequence[Quote], hurry: bool) -> list[Quote]:
    """In a `hurry` it waits for no model to load, and pays for none."""
    ranked = [*await _rank(context, topic, current, kept, hurry), *await _answers_to_calls(context, current)]
    ranked.sort(key=lambda candidate: -candidate.score)
    if hurry:
        return ranked
    return await context.services.reranker.rerank(_subject(context.session, topic), ranked)


@asynccontextmanager
async def rehearsing(context: Context) -> AsyncIterator[None]:
    """While a round's first search is out, rank the pages at hand: the best will be needed again, and are read once."""
    session, topic_id = context.session, context.step.node_id

    async def rehearse() -> None:
        current = session.rounds_of(topic_id)[-1]
        if context.node.role == "planned" and searches_of(session, current)[0] == context.step.subject:
            await asyncio.sleep(_QUICK_SEARCH_SECONDS)
            kept = await context.quotes(session.findings(topic_id, alone=True))
            await _rank(context, context.node, current, kept, hurry=False)

    rehearsal = asyncio.create_task(rehearse())
    rehearsal.add_done_callback(lambda done: done.cancelled() or done.exception())  # the real ranking reports faults
    try:
        yield
    finally:
        rehearsal.cancel()


def _subject(session: Session, topic: Node) -> str:
    if topic.role == "first_look":
        return read_question(session.question).asked
    stands_alone = not session.uses_model or set(terms(topic.title)) <= set(terms(topic.intent))
    return (topic.intent if stands_alone else f"{topic.title}: {topic.intent}") if topic.intent else topic.title


def _own_words(subject: str, reading: Reading) -> str:
    """A part without the subject that was put before it, if it has no pronoun that needs one."""
    part = subject.partition(": ")[2]
    return part if len(reading.parts) > 1 and not PRONOUN.search(part) else ""


def _leniency(session: Session, subject: str) -> float:
    """A chat model can judge for itself. A statement may be false, and then no passage says it, though some bear on it.

    A long request has many parts, and a passage bears on only some. A part may lean on the others for its sense.
    """
    reading = read_question(session.goal)
    if session.uses_model or reading.claim not in ("", reading.parts[0].text):
        return _MOST_LENIENT
    if reading.wants_fact:
        return 0
    least = _FOR_A_PART * (len(reading.parts) > 1)
    return min(max((count_words(subject) - SHORT_QUESTION) / 2, least), _MOST_LENIENT)


async def _rank(context: Context, topic: Node, current: Round, kept: Sequence[Quote], hurry: bool) -> list[Quote]:
    """The best passages for the topic on any page of the session, and for each query on the pages that it found."""
    session = context.session
    limit = reads = _SHORTLIST[session.limits.depth]
    # A brief is nothing but these quotes, whereas a model reads on from them through whole sections.
    if session.uses_model:
        reads = reads * 2 // 3
    elif topic.role == "planned":
        limit = max(limit, session.limits.length // (_WORDS_A_CANDIDATE * max(len(session.topics()), 2)))
        reads = limit + _SHORTLIST["quick"]
    named = map(session.source_at, current.chosen.urls) if topic.links and current.chosen else None
    documents = await context.documents(None if named is None else filter(None, named))
    subject = _subject(session, topic)
    aside = asyncio.to_thread if hurry else in_ranking_thread
    rank = partial(
        context.services.ranker.rank,
        seen=[quote.evidence.quote for quote in kept],
        trusted=session.trusted_domains,
        since=session.since,
        question=session.goal,
        hurry=hurry,
    )
    queries, leniency = [subject, *current.opened.queries, session.goal], _leniency(session, subject)
    reading = read_question(session.goal)
    for_topic = partial(
        rank, strict=not topic.links, leniency=leniency, broad=not (reading.wants_fact or reading.claim)
    )
    ranked = await aside(partial(for_topic, queries, documents, limit=limit, reads=reads))
    if not (session.uses_model or hurry or (ranked and ranked[0].answers)) and (part := _own_words(subject, reading)):
        # The subject that a part was given may be only its neighbour's.
        alone = await aside(partial(for_topic, [part, *queries], documents, limit=limit, reads=reads // 2))
        was_near = alone and (alone[0].source in [each.source for each in ranked] or reading.language != "en")
        ranked = alone if was_near else ranked
    if not ranked and session.uses_model and topic.role == "first_look":
        # A chat model may see an answer where no word matches, so the run gets as far as showing it the pages.
        return await aside(partial(rank, queries, documents, limit=_BEST_FOR_A_QUERY, strict=False))
    if ranked and ranked[0].score < _BEYOND_DOUBT and not (session.uses_model or kept or hurry):
        texts = {source.id: text for source, text in documents}
        ranked += await aside(partial(tables_around, ranked, texts, reading.language))
    # A query may ask for a step toward the topic, in other words than the topic's. What answers it is no answer itself.
    footing = bool(ranked or kept)
    if session.uses_model or (footing and reading.wants_fact):
        for query, urls in _pages_by_query(session, current).items():
            if not set(terms(query)) <= set(terms(subject)) or session.uses_model:
                pages = [document for document in documents if document[0].url in urls]
                by_words = partial(rank, limit=_BEST_FOR_A_QUERY, strict=not footing, hurry=True)
                best = await aside(partial(by_words, [query, subject], pages))
                ranked += [replace(candidate, score=candidate.score * ANSWERS) for candidate in best]
    return ranked


def _pages_by_query(session: Session, current: Round) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for provider, query in searches_of(session, current):
        found.setdefault(query, set()).update(hit.url for hit in session.gathering.searches.get((provider, query), []))
    return found


async def _answers_to_calls(context: Context, current: Round) -> list[Quote]:
    """How each of the round's tool results opens. A row of figures may answer its call in none of the topic's words."""
    results = filter(None, (context.session.gathering.tool_results.get(turn.call_id) for turn in current.turns))
    return [
        Quote(Evidence.of(source, passage), source, _UNRANKED)
        for source, text in await context.documents(result.source for result in results if result.source)
        for passage in (await asyncio.to_thread(split_passages, text))[:_BEST_FOR_A_QUERY]
    ]

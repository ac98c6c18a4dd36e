"""Rank the passages that were read, and let the analyst pick the evidence among them."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from deep_tui.analysts.builtin.question import read_question
from deep_tui.analysts.protocol import Analyst, Picks, Quote
from deep_tui.errors import SourceError
from deep_tui.research.context import Context
from deep_tui.research.gathering import searches_of
from deep_tui.research.step import step_key
from deep_tui.research.steps.follow_up import trail_of
from deep_tui.session.direction import Node
from deep_tui.session.events import EvidenceFound
from deep_tui.session.records import Evidence, Finding, source_id
from deep_tui.session.state import FIRST_LOOK, Round
from deep_tui.settings.model import NO_MODEL, ROOMY_WINDOW
from deep_tui.sources.documents import Candidate
from deep_tui.sources.duplicates import says_the_same
from deep_tui.sources.neighbours import neighbours
from deep_tui.sources.passages import split_passages
from deep_tui.sources.ranking import in_turn
from deep_tui.sources.words import terms

_SHORTLIST = {"quick": 16, "standard": 24, "deep": 40}
_RANKER_KEEPS = 3
"""These stay beside a model's picks, so that a weak model does no worse than none."""
_MOST_NEIGHBOURS = 16
_BEST_FOR_A_QUERY = 3
_INDIRECT = 0.8
_UNRANKED = 0.2
_WORDS_A_CANDIDATE = 20


async def perform(context: Context) -> None:
    session, assignment = context.session, context.assignment()
    current = session.rounds[context.step.subject[0]]
    topic, salvaging = session.node(current.opened.topic_id), context.step.kind == "salvage"
    urls = current.chosen.urls if current.chosen else []
    failures = [session.failures.get(step_key("read", url)) for url in urls]
    passing = [failure for failure in failures if failure and failure.passing]
    if passing and not salvaging and not any(source_id(url) in session.sources for url in urls):
        raise SourceError(passing[0].message, passing=True)
    last_round = len(session.rounds_of(topic.id)) >= assignment.limits.max_iterations + topic.deepened
    trail = await trail_of(context, topic, last_round or topic.id == FIRST_LOOK)
    # What was salvaged from this round is about to be replaced, so it doesn't count as kept.
    salvaged = {item.id for item in current.found.evidence} if current.found else set()
    kept = [quote for quote in trail.kept if quote.evidence.id not in salvaged]
    ranked = await _rank(context, topic, current, kept)
    candidates, copies = await asyncio.to_thread(_merge, ranked, kept)

    async def pick(analyst: Analyst) -> Picks:
        return await analyst.pick(assignment, trail, candidates)

    free = salvaging or topic.id == FIRST_LOOK or not candidates
    picks = await (pick(context.services.builtin) if free else context.consult(pick))
    assured = range(min(_RANKER_KEEPS, len(candidates)) if context.consulted != NO_MODEL or topic.links else 0)
    chosen = [
        (candidates[index].as_evidence(), picks.notes.get(index, ""), candidates[index].score)
        for index in dict.fromkeys([*picks.notes, *assured])
    ]
    beside = await _beside(context, [candidates[index] for index in picks.notes])
    taken = {item.id for item, _, _ in chosen} | {quote.evidence.id for quote in kept}
    chosen += [(item, "", each.score) for each in beside if (item := each.as_evidence()).id not in taken]
    chosen += [(quote.evidence, quote.note, quote.score) for quote in kept if quote.evidence.id in copies]
    context.emit(
        EvidenceFound(
            round_id=current.id,
            evidence=[each for item, _, _ in chosen for each in (item, *copies.get(item.id, []))],
            findings=[
                Finding(evidence_id=item.id, note=note, score=score, copies=[c.id for c in copies.get(item.id, [])])
                for item, note, score in chosen
            ],
            gap=picks.leads.reason,
            next_queries=list(picks.leads.queries),
            next_links=list(picks.leads.links),
            salvaged=salvaging,
        )
    )


async def _beside(context: Context, picked: list[Candidate]) -> list[Candidate]:
    """A writer with room for them can cite what stands next to a model's picks, and so give a procedure whole."""
    if (
        context.consulted == NO_MODEL
        or (await context.services.client(context.consulted)).window("writer") < ROOMY_WINDOW
    ):
        return []
    texts = {source.id: text for source, text in await context.documents(each.source for each in picked)}
    return await asyncio.to_thread(neighbours, picked, texts, _MOST_NEIGHBOURS)


async def _rank(context: Context, topic: Node, current: Round, kept: Sequence[Quote]) -> list[Candidate]:
    """The best passages for the topic on any page of the session, and for each query on the pages that it found."""
    session = context.session
    limit = _SHORTLIST[session.limits.depth]
    if not session.uses_model and topic.id != FIRST_LOOK:
        # No window bounds it, and a brief of quotes needs enough of them to fill its length.
        limit = max(limit, session.limits.length // (_WORDS_A_CANDIDATE * max(len(session.topics()), 2)))
    own = {source_id(url) for url in current.chosen.urls} if topic.links and current.chosen else session.sources
    documents = await context.documents(source for source in session.sources.values() if source.id in own)
    subject = topic.intent if set(terms(topic.title)) <= set(terms(topic.intent)) else f"{topic.title} {topic.intent}"
    subject = session.question if topic.id == FIRST_LOOK else subject.strip() or topic.title
    # Neither the first quotes nor a stop may wait for a model to load, or pay for one.
    hurry = topic.id == FIRST_LOOK or context.step.kind == "salvage"
    aside = asyncio.to_thread if hurry else in_turn
    rank = partial(
        context.services.ranker.rank,
        seen=[quote.evidence.quote for quote in kept],
        trusted=session.trusted_domains,
        since=session.since,
        question=session.goal,
        hurry=hurry,
    )
    found: dict[str, set[str]] = {}
    for provider, query in searches_of(session, current):
        found.setdefault(query, set()).update(hit.url for hit in session.searches.get((provider, query), []))
    queries = [subject, *current.opened.queries, session.goal]
    ranked = await aside(partial(rank, queries, documents, limit=limit, strict=not topic.links))
    # A query may ask for a step toward the topic, in other words than the topic's. But where nothing bears on the
    # topic, later queries are only broader, and what answers them is beside the point.
    in_steps = session.uses_model or read_question(session.goal).wants_fact
    footing = bool(ranked or kept)
    if in_steps if footing else current is session.rounds_of(topic.id)[0]:
        for query, urls in found.items():
            if set(terms(query)) != set(terms(subject)):
                pages = [document for document in documents if document[0].url in urls]
                best = await aside(partial(rank, [query, subject], pages, limit=_BEST_FOR_A_QUERY, strict=not footing))
                ranked += [replace(candidate, score=candidate.score * _INDIRECT) for candidate in best]
    ranked += await _answers_to_calls(context, current)
    ranked.sort(key=lambda candidate: -candidate.score)
    return ranked if hurry else await context.services.reranker.rerank(subject, ranked)


async def _answers_to_calls(context: Context, current: Round) -> list[Candidate]:
    """How each of the round's tool results opens. A row of figures may answer its call in none of the topic's words."""
    results = filter(None, (context.session.tool_results.get(turn.call_id) for turn in current.turns))
    return [
        Candidate(source, passage, _UNRANKED)
        for source, text in await context.documents(result.source for result in results if result.source)
        for passage in (await asyncio.to_thread(split_passages, text))[:_BEST_FOR_A_QUERY]
    ]


def _merge(ranked: list[Candidate], kept: Sequence[Quote]) -> tuple[list[Candidate], dict[str, list[Evidence]]]:
    """The candidates that say something new, and by evidence id the copies that other sources have."""
    originals = [quote.evidence for quote in kept]
    known = {key for quote in kept for key in (quote.evidence.id, *quote.copies)}
    candidates: list[Candidate] = []
    copies: dict[str, list[Evidence]] = {}
    for candidate in ranked:
        item = candidate.as_evidence()
        if item.id in known:
            continue
        known.add(item.id)
        original = next((other for other in originals if _is_copy(item, other)), None)
        if original is None:
            originals.append(item)
            candidates.append(candidate)
        elif original.source_id != item.source_id:
            copies.setdefault(original.id, []).append(item)
    return candidates, copies


def _is_copy(item: Evidence, other: Evidence) -> bool:
    """The same row under another header is another fact."""
    return item.table_header == other.table_header and says_the_same(item.quote, other.quote)

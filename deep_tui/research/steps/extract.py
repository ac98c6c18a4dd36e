"""Rank the passages that were read, and let the analyst pick the evidence among them."""

import asyncio

from deep_tui.analysts.protocol import Analyst, Picks
from deep_tui.errors import SourceError
from deep_tui.research.context import Context
from deep_tui.research.step import step_key
from deep_tui.research.steps.follow_up import trail_of
from deep_tui.session.events import EvidenceFound
from deep_tui.session.records import Evidence, Finding, source_id
from deep_tui.session.state import FIRST_LOOK
from deep_tui.sources.duplicates import says_the_same

_SHORTLIST = {"quick": 16, "standard": 24, "deep": 40}
_RANKER_KEEPS = 3


async def perform(context: Context) -> None:
    session, assignment = context.session, context.assignment()
    current = session.rounds[context.step.subject[0]]
    topic, salvaging = session.node(current.opened.topic_id), context.step.kind == "salvage"
    urls = current.chosen.urls if current.chosen else []
    read = [session.sources[key] for key in map(source_id, urls) if key in session.sources]
    failures = [session.failures.get(step_key("read", url)) for url in urls]
    if not read and not salvaging and (passing := [failure for failure in failures if failure and failure.passing]):
        raise SourceError(passing[0].message, passing=True)
    documents = await context.documents(read if topic.links else list(session.sources.values()))
    last_round = len(session.rounds_of(topic.id)) >= assignment.limits.max_iterations + topic.deepened
    trail = await trail_of(context, topic, last_round)
    candidates = await asyncio.to_thread(
        context.services.ranker.rank,
        [f"{topic.title} {topic.intent}", *current.opened.queries, assignment.question],
        documents,
        limit=_SHORTLIST[assignment.limits.depth],
        seen=[quote.evidence.quote for quote in trail.kept if not current.found],
        trusted=session.trusted_domains,
        since=assignment.since,
        hurry=topic.id == FIRST_LOOK,
    )

    async def pick(analyst: Analyst) -> Picks:
        return await analyst.pick(assignment, trail, candidates)

    free = salvaging or topic.id == FIRST_LOOK or not candidates
    picks = await (pick(context.services.builtin) if free else context.consult(pick))
    kept: list[tuple[Evidence, Finding]] = []
    evidence = []
    for index in dict.fromkeys([*picks.notes, *range(min(_RANKER_KEEPS, len(candidates)))]):
        item = candidates[index].as_evidence()
        evidence.append(item)
        if original := next((finding for other, finding in kept if says_the_same(other.quote, item.quote)), None):
            original.copies.append(item.id)
        else:
            kept.append(
                (item, Finding(evidence_id=item.id, note=picks.notes.get(index, ""), score=candidates[index].score))
            )
    context.emit(
        EvidenceFound(
            round_id=current.id,
            evidence=evidence,
            findings=[finding for _, finding in kept],
            gap=picks.leads.reason,
            next_queries=list(picks.leads.queries),
            next_links=list(picks.leads.links),
            salvaged=salvaging,
        )
    )

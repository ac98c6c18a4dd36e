"""Answer a follow-up question from the pages that the session has saved."""

import asyncio

from deep_tui.research.context import Context
from deep_tui.research.steps.check import check_sections
from deep_tui.session.events import Replied
from deep_tui.session.records import Finding
from deep_tui.session.report import Section

_SHORTLIST = 12
_WORDS = 150


async def perform(context: Context) -> None:
    session, assignment = context.session, context.assignment()
    asked = session.asked[context.step.subject[0]]
    documents = await context.documents(session.sources.values())
    ranked = await asyncio.to_thread(
        context.services.ranker.rank, [asked.question], documents, limit=_SHORTLIST, trusted=session.trusted_domains
    )
    scored = [(candidate.as_evidence(), candidate.score) for candidate in ranked]
    quotes = [
        await context.quote(item, Finding(evidence_id=item.id, score=score))
        for item, score in scored
        if not session.is_rejected(item)
    ]
    blocks = (
        await context.consult(lambda analyst: analyst.answer(assignment, asked.question, quotes, _WORDS))
        if quotes
        else []
    )
    [section] = await check_sections(context, [Section(kind="answer", title=asked.question, blocks=blocks)], quotes)
    cited = [quote.evidence for quote in quotes if quote.evidence.id in section.cited()]
    context.emit(Replied(asked_id=asked.id, evidence=cited, section=section if cited else None))

"""Decide, without a model, whether a topic needs another round."""

from typing import Literal

from deep_tui.research.context import Context
from deep_tui.research.steps.choose import pages_left
from deep_tui.session.direction import Node
from deep_tui.session.events import CoverageJudged
from deep_tui.session.report import StopReason
from deep_tui.session.state import Session
from deep_tui.text import counted

Decision = tuple[Literal["more", "covered", "exhausted"], str, StopReason | None]
_TOKENS_A_NOTE = 25


async def perform(context: Context) -> None:
    session = context.session
    window = (await context.services.client(session.model)).window("writer") if session.uses_model else None
    topic, last = session.node(context.step.node_id), session.rounds[context.step.subject[0]]
    verdict, reason, limit = _decide(session, topic, window)
    reopened = last.judged is not None and last.judged.verdict != "more" and verdict == "more"
    cause = session.last_steer.id if reopened and session.last_steer else last.opened.cause
    context.emit(
        CoverageJudged(
            step=context.step.key, round_id=last.id, verdict=verdict, reason=reason, limit=limit, cause=cause
        )
    )


def _decide(session: Session, topic: Node, window: int | None) -> Decision:
    rounds, findings, settings = (
        session.rounds_of(topic.id),
        session.findings(topic.id, alone=True),
        session.run.research,
    )
    sources = {session.sources[session.evidence[item.evidence_id].source_id].text_hash for item in findings}
    standing = f"{counted(len(findings), 'quote')} from {counted(len(sources), 'independent source')}."
    covered = len(sources) >= (1 if topic.links else settings.min_sources)
    last = rounds[-1]
    if topic.deepened > sum(bool(each.opened.cause) for each in rounds):
        return "more", "You asked to go deeper.", None
    if not covered and last.judged and last.judged.verdict == "covered":
        return "more", f"It is no longer covered: {standing}", None
    limit = None
    if window and len(session.findings(session.chapter_of(topic.id))) * _TOKENS_A_NOTE > window / 2:
        return "exhausted", "The chapter's evidence fills the writer's window.", StopReason.CONTEXT_SATURATION
    recent = rounds[-(settings.stagnant_rounds if findings else settings.failed_rounds) :]
    if len(rounds) > 1 and not any(each.found and each.found.findings for each in recent):
        limit, standing = StopReason.STUCK_NO_SOURCES, f"{standing} The last search brought nothing new."
    elif len(rounds) >= session.limits.max_iterations or pages_left(session) <= 0:
        limit, standing = StopReason.MAX_ITERATIONS_REACHED, f"{standing} No rounds or pages are left."
    has_leads = last.found is not None and bool(last.found.next_queries or last.found.next_links)
    if covered and (limit or not has_leads or topic.links):
        return "covered", standing, None
    if limit or topic.links:
        return "exhausted", standing, limit if findings else StopReason.STUCK_NO_SOURCES
    return "more", standing, None

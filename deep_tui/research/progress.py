"""How far a run has come, for whoever shows it. All of it follows from the session, so replay shows it too."""

from dataclasses import dataclass
from typing import Literal

from deep_tui.research.gathering import coverage_of, failure_of, needed_steps
from deep_tui.research.hosting import VITAL
from deep_tui.research.writing import chapter_parts, current_draft, sections_of
from deep_tui.session.report import Report
from deep_tui.session.state import FIRST_LOOK, Session

TopicState = Literal["waiting", "searching", "reading", "picking", "covered", "exhausted", "failed", "dropped"]
FINISHED: tuple[TopicState, ...] = ("covered", "exhausted", "failed", "dropped")
_BY_STEP: dict[str, TopicState] = {"search": "searching", "choose": "searching", "read": "reading", "call": "searching"}


def topic_state(session: Session, node_id: str) -> TopicState:
    """For a node with topics under it, the state of them all."""
    if node_id != FIRST_LOOK and not session.direction.is_live(node_id):
        return "dropped"
    states = [_own_state(session, topic.id) for topic in session.topics(node_id)]
    if active := [state for state in states if state not in FINISHED]:
        return next((state for state in active if state != "waiting"), "waiting")
    order: tuple[TopicState, ...] = ("failed", "covered", "exhausted")
    return next((state for state in order if state in states), "exhausted")


def _own_state(session: Session, topic_id: str) -> TopicState:
    if session.run.hosted:
        return _hosted_state(session)
    topic = session.node(topic_id)
    if failure_of(session, topic):
        return "failed"
    steps, started = needed_steps(session, topic), session.rounds_of(topic_id)
    if steps and not (session.cut and started):
        return _BY_STEP.get(steps[0].kind, "picking") if started else "waiting"
    if topic_id == FIRST_LOOK:
        return "covered" if session.findings(FIRST_LOOK) else "exhausted"
    verdict = coverage_of(session, topic)
    return "covered" if verdict and verdict.verdict == "covered" else "exhausted"


def _hosted_state(session: Session) -> TopicState:
    if any(key.startswith(VITAL) for key in session.failures):
        return "failed"
    if session.job is None or session.job.ended is None:
        return "searching" if session.job else "waiting"
    if session.job.status == "completed" and not session.rounds:
        return "reading"
    return "covered" if session.findings() else "exhausted"


@dataclass(frozen=True)
class Progress:
    phase: str
    done: int
    total: int
    """Topics while researching, chapters while writing."""
    fraction: float
    seconds_left: float | None


def progress(session: Session) -> Progress:
    topics = session.topics()
    finished = [_own_state(session, topic.id) in FINISHED for topic in topics]
    done, total = sum(finished), len(topics)
    if session.ending:
        return Progress(session.status.replace("_", " "), done, total, 1 if session.report else 0, None)
    begun = sum(any(each.done for each in session.rounds_of(topic.id)) for topic in topics)
    parts = chapter_parts(session) if topics else []
    written = sum(bool((draft := current_draft(session, part)) and draft.id in session.checked) for part in parts)
    fraction = 0.05 * bool(session.scopes) + 0.1 * bool(topics)
    fraction += 0.25 * (begun + done) / max(total, 1) + 0.25 * written / max(len(parts), 1)
    if session.status != "running":
        return Progress("paused" if session.status == "paused" else "waiting for you", done, total, fraction, None)
    left = session.elapsed * (1 - fraction) / fraction if fraction > 0.15 and not session.run.hosted else None
    if not topics and not session.cut:
        return Progress("planning" if session.scopes else "first look", 0, 0, fraction, None)
    if done < total and not session.cut:
        return Progress("researching", done, total, fraction, left)
    return Progress("writing", written, len(parts), fraction, left)


def report_so_far(session: Session) -> Report | None:
    """The chapters that are drafted, as version 0."""
    drafts = [draft for part in chapter_parts(session) if (draft := current_draft(session, part))]
    sections = [section for draft in drafts for section in sections_of(session, draft)]
    if not sections:
        return None
    return Report(
        version=0,
        title=session.title,
        sections=sections,
        written_by=session.model,
        language=session.language,
        citation_style=session.citation_style,
    )

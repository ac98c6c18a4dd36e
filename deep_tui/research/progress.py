"""How far a run has come, for whoever shows it. All of it follows from the session, so replay shows it too."""

from dataclasses import dataclass

from deep_tui.research.gather.review import review_steps
from deep_tui.research.methods import method_of
from deep_tui.research.work.method import TopicState
from deep_tui.session.cells import cells_of
from deep_tui.session.report import Report
from deep_tui.session.state import Session

FINISHED: tuple[TopicState, ...] = ("covered", "exhausted", "failed", "dropped")


def topic_state(session: Session, node_id: str) -> TopicState:
    """For a node with topics under it, the state of them all."""
    node = session.node(node_id)
    if node is None or (node.role == "planned" and not session.direction.is_live(node_id)):
        return "dropped"
    states = [method_of(session).topic_state(session, topic) for topic in session.topics(node_id)]
    if active := [state for state in states if state not in FINISHED]:
        return next((state for state in active if state != "waiting"), "waiting")
    order: tuple[TopicState, ...] = ("failed", "covered", "exhausted")
    return next((state for state in order if state in states), "exhausted")


@dataclass(frozen=True)
class Progress:
    phase: str
    done: int
    total: int
    """Topics, or a table's rows."""
    fraction: float
    seconds_left: float | None

    @property
    def label(self) -> str:
        return f"{self.phase} {self.done}/{self.total}" if self.total else self.phase


def progress(session: Session) -> Progress:
    if session.table.request:
        return _of_a_table(session)
    topics, method = session.topics(), method_of(session)
    done, total = sum(method.topic_state(session, topic) in FINISHED for topic in topics), len(topics)
    if session.ending:
        return Progress(session.status.replace("_", " "), done, total, 1 if session.report else 0, None)
    begun = sum(any(each.done for each in session.rounds_of(topic.id)) for topic in topics)
    draft = method.draft(session)
    fraction = 0.05 * bool(session.scope) + 0.1 * bool(topics) + 0.15 * (begun + done) / max(total, 1)
    fraction += 0.3 + 0.1 * any(each.checked for each in draft.lineage) if draft else 0
    if session.status != "running":
        return Progress("paused" if session.status == "paused" else "waiting for you", done, total, fraction, None)
    left = session.elapsed * (1 - fraction) / fraction if fraction > 0.15 and method.has_depths else None
    if not topics and not session.cut:
        return Progress("planning" if session.scope else "first look", 0, 0, fraction, None)
    if (done < total and not session.cut) or (not draft and review_steps(session)):
        return Progress("researching", done, total, fraction, left)
    return Progress("checking" if draft and not draft.checked else "writing", 0, 0, fraction, left)


def _of_a_table(session: Session) -> Progress:
    rows = session.table.rows
    cells = (cells_of(session, row).values() for row in rows)
    done = sum(bool(own) and not any(cell.is_open for cell in own) for own in cells)
    if session.ending:
        return Progress(session.status.replace("_", " "), done, len(rows), 1 if session.report else 0, None)
    fraction = 0.05 * session.table.laid_out + 0.85 * done / max(len(rows), 1)
    if session.status != "running":
        return Progress("paused" if session.status == "paused" else "waiting for you", done, len(rows), fraction, None)
    if not session.table.laid_out:
        return Progress("laying out", 0, 0, fraction, None)
    left = session.elapsed * (1 - fraction) / fraction if done else None
    if done < len(rows) and not session.cut:
        return Progress("filling", done, len(rows), fraction, left)
    return Progress("summing up", 0, 0, fraction, left)


def report_so_far(session: Session) -> Report | None:
    """The present draft, as version 0."""
    if (draft := method_of(session).draft(session)) is None:
        return None
    return Report(
        version=0,
        title=session.title,
        sections=draft.sections,
        written_by=draft.by,
        language=session.language,
        citation_style=session.citation_style,
    )

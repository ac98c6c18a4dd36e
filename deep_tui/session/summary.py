"""What a list of sessions shows, kept in `session.json` so that listing reads no log."""

from pydantic import Field

from deep_tui.session.events import FORMAT
from deep_tui.session.records import Record
from deep_tui.session.state import Session
from deep_tui.session.tags import tags_of
from deep_tui.strings import one_line


class Summary(Record):
    format: int = FORMAT
    id: str
    title: str
    question: str = ""
    status: str
    """A session's status, or "damaged", with the cause in `preview`."""
    stop_reason: str = ""
    awaits_approval: bool = False
    created_at: float = 0
    updated_at: float = 0
    model: str = ""
    sources: int = 0
    quotes: int = 0
    cost: float | None = None
    parent: str = ""
    tags: list[str] = Field(default_factory=list)
    preview: str = ""
    log_bytes: int = 0
    """The log's size when this was written."""

    @property
    def state(self) -> str:
        """As a list shows it. A plan that was left for approval has not been interrupted."""
        return "waiting" if self.awaits_approval and self.status == "interrupted" else self.status


def summarise(session: Session) -> Summary:
    ending = session.ending
    preview = session.damage or (session.report.answer() if session.report else ending.message if ending else "")
    return Summary(
        id=session.id,
        title=session.title,
        question=one_line(session.question, 1000),
        status="damaged" if session.damage else session.status,
        stop_reason=(ending and ending.stop_reason) or "",
        awaits_approval=session.awaits_approval,
        created_at=session.created_at,
        updated_at=session.events[-1].at,
        model=session.model,
        sources=len(session.gathering.last_read),
        quotes=len(session.standing_evidence()),
        cost=session.usage.cost,
        parent=session.parent,
        tags=tags_of(session),
        preview=one_line(preview, 600),
    )

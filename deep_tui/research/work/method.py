"""What a session is for: a report, a table, a check of a text, or a hosted job. Each puts its own steps in order."""

from typing import Literal, Protocol

from deep_tui.research.work.step import Step
from deep_tui.session.direction import Node
from deep_tui.session.drafts import Draft
from deep_tui.session.report import StopReason
from deep_tui.session.state import Session

TopicState = Literal["waiting", "searching", "reading", "picking", "covered", "exhausted", "failed", "dropped"]


class Method(Protocol):
    """Each of these is a pure function of the session."""

    has_depths: bool
    """Whether a run can be sent deeper, and its progress says how long it has left."""
    mends_its_drafts: bool
    """Otherwise a text that fails its checks is kept, marked: it was paid for."""

    def steps(self, session: Session) -> list[Step]:
        """Most urgent first. A step that failed is still listed if nothing can go on without it."""

    def draft(self, session: Session) -> Draft | None:
        """The one that the report is, or will be, made of."""

    def has_a_writer(self, session: Session) -> bool:
        """Whether a model writes the text, and so can follow instructions."""

    def topic_state(self, session: Session, topic: Node) -> TopicState: ...

    def stop_reason(self, session: Session) -> StopReason: ...

    def caveats(self, session: Session) -> list[str]:
        """What about the research should change a reader's trust in the report."""

    def failure_to_gather(self, session: Session) -> str:
        """For a run without evidence: the failure that is the cause, if one is."""

    def why_empty(self, session: Session) -> str:
        """For a run without evidence in which nothing failed."""

"""What the user says to a run, and what it says back."""

from typing import Literal

from deep_tui.session.events.base import Citing, Filing, Stamped, UserAct
from deep_tui.session.operations import Operation, Question
from deep_tui.session.report import Section


class Steered(UserAct):
    type: Literal["steered"] = "steered"
    text: str
    scope: str | None = None
    operations: list[Operation] | None = None
    """None for free text, which the analyst interprets."""
    selection: str = ""
    """The id of the part of the report that "this" means."""
    confined: bool = False
    """Nothing outside the selection's section may change."""
    of_text: bool = False
    """It is known to be a wish for the text, and no subject to research."""


class Undone(UserAct):
    type: Literal["undone"] = "undone"
    steer_id: str


class Answered(UserAct):
    type: Literal["answered"] = "answered"
    question_id: str
    text: str
    """Empty when the question was skipped."""


class Asked(UserAct):
    """A follow-up question. One that came as free text has its steer's id."""

    type: Literal["asked"] = "asked"
    question: str


class Renamed(Filing):
    type: Literal["renamed"] = "renamed"
    title: str


class Interpreted(Stamped):
    type: Literal["interpreted"] = "interpreted"
    steer_id: str
    operations: list[Operation]
    remark: str = ""
    unmet: bool = False
    """It asked for a change to the text that was not made, and the remark says why."""


class Receipt(Stamped):
    type: Literal["receipt"] = "receipt"
    command_id: str
    text: str


class LookupBegun(Stamped):
    """A follow-up needs more than the session holds."""

    type: Literal["lookup_begun"] = "lookup_begun"
    asked_id: str
    queries: list[str]

    @property
    def activity(self) -> str:
        return f"Looking further for your question: {'; '.join(self.queries)}"


class Replied(Citing):
    type: Literal["replied"] = "replied"
    asked_id: str
    section: Section | None
    """None when the saved pages hold no answer."""
    by: str = ""
    """The model that wrote it."""
    stand_in: str = ""
    """Why the model didn't answer it, or didn't check the answer."""


class ConsentSought(Stamped):
    type: Literal["consent_sought"] = "consent_sought"
    question: Question
    step: str = ""
    """The step that waits for the answer."""
    topic_id: str = ""
    """The topic that wants a tool. Empty when the question is whether to restart a hosted job."""

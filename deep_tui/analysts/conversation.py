"""What is asked of a model once there is a report to talk about. The built-in analyst has no part in it."""

from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from deep_tui.analysts.protocol import Assignment, QuotedSection
from deep_tui.analysts.tables import TableWishes
from deep_tui.session.operations import Operation
from deep_tui.session.patches import Patch
from deep_tui.session.report import Section


@dataclass(frozen=True)
class Turn:
    """Something that the user said earlier, and the answer if it was a question."""

    said: str
    answer: Section | None = None


@dataclass(frozen=True)
class Message:
    """Free text from the steer box."""

    text: str
    scope: str | None = None
    """The id of a chapter or topic in the plan."""
    sections: list[Section] = field(default_factory=list)
    """Those of the report that it may change."""
    selection: str = ""
    """The id of the part of them that the user points at."""
    confined: bool = False
    """It is about the selection, whatever it says."""
    may_ask: bool = False
    """Whether there is a report that it could be a question about."""
    is_revised: bool = False
    """Whether a model has carried out earlier wishes for the text."""
    last_turn: Turn | None = None


@dataclass(frozen=True)
class Wish:
    """A change to the report's text, asked for once."""

    text: str
    parts: tuple[str, ...]
    """The ids of all that may change."""
    facts: str = ""
    """Words to look up in the saved pages, if it needs more than the text already says."""
    removes: bool = False


@dataclass(frozen=True)
class Understanding:
    operations: list[Operation] = field(default_factory=list)
    question: str = ""
    wish: Wish | None = None


@dataclass(frozen=True)
class FollowUp:
    question: str
    report: list[Section]
    turns: list[Turn]
    cited: list[str]
    """The evidence of the report and the earlier answers that may still be cited."""
    material: list[QuotedSection]
    may_search: bool


@dataclass(frozen=True)
class Response:
    """An answer, or searches to run first, or neither if there is no answer."""

    section: Section | None = None
    queries: tuple[str, ...] = ()


@runtime_checkable
class Conversant(Protocol):
    async def understand(self, assignment: Assignment, message: Message) -> Understanding: ...

    async def reword(
        self,
        assignment: Assignment,
        wish: Wish,
        sections: list[Section],
        material: list[QuotedSection],
        turns: list[Turn],
    ) -> list[Patch]:
        """The patches may stray outside the wish's parts, so the caller holds them to those."""

    async def converse(self, assignment: Assignment, follow_up: FollowUp) -> Response: ...

    async def table_wishes(
        self, assignment: Assignment, text: str, rows: list[str], columns: list[str]
    ) -> TableWishes: ...

"""Typed changes to a run's direction. Commands, keys, free text and the planner all come down to these."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field

from deep_tui.session.records import Record
from deep_tui.session.report_edits import EditReport
from deep_tui.session.table_records import TableOperation
from deep_tui.settings.research import Budget, CitationStyle, Depth


class Brief(Record):
    title: str
    text: str
    """In the first person, with every detail the user gave and the rest marked unspecified."""
    form: str = ""
    """The form, length and audience that the user asked for, if any."""
    language: str = ""
    since: str = ""
    """An ISO date or year before which sources are unwanted."""


class AddNode(Record):
    op: Literal["add"] = "add"
    id: str
    parent: str | None = None
    """None makes it a chapter."""
    title: str
    intent: str = ""
    queries: list[str] = Field(default_factory=list)
    links: list[str] = Field(default_factory=list)
    """Sources that must be read and used."""
    scholarly: bool = False
    tools: bool = False
    """Whether the user's tools or the calculator suit it."""


class DropNode(Record):
    op: Literal["drop"] = "drop"
    id: str


class RenameNode(Record):
    op: Literal["rename"] = "rename"
    id: str
    title: str


class MoveNode(Record):
    op: Literal["move"] = "move"
    id: str
    parent: str | None
    position: int


class Deepen(Record):
    op: Literal["deepen"] = "deepen"
    id: str | None = None
    """None deepens every topic."""


class RuleOnDomain(Record):
    op: Literal["domain"] = "domain"
    domain: str
    rule: Literal["ban", "allow", "trust"]


class RuleOnQuote(Record):
    op: Literal["quote"] = "quote"
    evidence_id: str
    rule: Literal["pin", "reject", "clear"]


class Constrain(Record):
    op: Literal["constrain"] = "constrain"
    text: str
    scope: str | None = None
    replaces: list[str] = Field(default_factory=list)
    """Earlier constraints that it contradicts, by their text."""

    def worded(self, titles: Mapping[str, str]) -> str:
        """For a model that sees the whole report. `titles` are those of the plan, by id."""
        return f"For “{titles[self.scope]}” only: {self.text}" if self.scope and self.scope in titles else self.text


class Adjust(Record):
    """Sets whichever of these are given."""

    op: Literal["adjust"] = "adjust"
    goal: str | None = None
    brief: Brief | None = None
    language: str | None = None
    since: str | None = None
    model: str | None = None
    budget: Budget | None = None
    depth: Depth | None = None
    length: int | None = None
    citation_style: CitationStyle | None = None


class Replan(Record):
    op: Literal["replan"] = "replan"


class Control(Record):
    op: Literal["control"] = "control"
    action: Literal["pause", "resume", "wrap", "stop"]


class KeepAnswer(Record):
    """The answer to a follow-up becomes a document that is exported beside the report."""

    op: Literal["keep"] = "keep"
    asked_id: str
    title: str


Operation = Annotated[
    AddNode
    | DropNode
    | RenameNode
    | MoveNode
    | Deepen
    | RuleOnDomain
    | RuleOnQuote
    | Constrain
    | Adjust
    | Replan
    | Control
    | EditReport
    | KeepAnswer
    | TableOperation,
    Field(discriminator="op"),
]


def steers_the_research(operation: Operation) -> bool:
    """Otherwise it only changes or files text that is written already."""
    return not isinstance(operation, EditReport | KeepAnswer)


class Question(Record):
    """Something the run waits to be told."""

    id: str
    text: str
    options: list[str] = Field(default_factory=list)
    kind: Literal["clarify", "consent"] = "clarify"

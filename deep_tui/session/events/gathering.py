"""Planning, searching, reading and finding evidence."""

import json
from typing import Literal

from pydantic import Field, JsonValue

from deep_tui.session.events.base import Citing, Stamped
from deep_tui.session.operations import Brief, Operation, Question
from deep_tui.session.records import Evidence, Finding, Hit, Source
from deep_tui.session.report import StopReason
from deep_tui.strings import clean, counted, digest

CALCULATOR = "calculator"


class DocumentsListed(Stamped):
    type: Literal["documents_listed"] = "documents_listed"
    count: int
    urls: list[str]
    """Given only for a review, which must account for each."""
    unreadable: dict[str, str]


class Scoped(Stamped):
    type: Literal["scoped"] = "scoped"
    basis: str
    """A digest of the goal and answers that the brief was written from."""
    brief: Brief
    simple: bool = False
    questions: list[Question] = Field(default_factory=list)


class PlanChanged(Stamped):
    type: Literal["plan_changed"] = "plan_changed"
    step: str
    operations: list[Operation]
    reason: str = ""
    cause: str = ""
    """The steer that asked for it. Undoing that steer undoes this."""


class RoundOpened(Stamped):
    type: Literal["round_opened"] = "round_opened"
    id: str
    topic_id: str
    queries: list[str]
    links: list[str] = Field(default_factory=list)
    reason: str = ""
    cause: str = ""


class Searched(Stamped):
    type: Literal["searched"] = "searched"
    provider: str
    query: str
    hits: list[Hit]


class PagesChosen(Stamped):
    type: Literal["pages_chosen"] = "pages_chosen"
    round_id: str
    urls: list[str]
    skipped: dict[str, str] = Field(default_factory=dict)
    """Hits that were passed over, with the reason."""
    replaced: list[str] = Field(default_factory=list)
    """Those of `urls` that could not be read, and have given up their place. A round's latest choice is the whole."""


class PageRead(Stamped):
    type: Literal["page_read"] = "page_read"
    source: Source
    outdated: list[str] = Field(default_factory=list)
    """Evidence from other versions of the source, whose words this one lacks."""


class ToolChosen(Stamped):
    """One thought of a round's tool loop."""

    type: Literal["tool_chosen"] = "tool_chosen"
    round_id: str
    loop: str
    """A round has one loop for the user's tools, and one for the CALCULATOR."""
    thought: str
    tool: str = ""
    """As SERVER.NAME. Empty ends the loop."""
    arguments: dict[str, JsonValue] = Field(default_factory=dict)

    @property
    def call(self) -> str:
        return clean(f"{self.tool} {json.dumps(self.arguments, ensure_ascii=False, sort_keys=True)}")

    @property
    def call_id(self) -> str:
        return digest(self.call)


class ToolReturned(Stamped):
    type: Literal["tool_returned"] = "tool_returned"
    call_id: str
    source: Source | None
    """None when the tool found nothing."""
    evidence: Evidence | None = None
    """A calculation is evidence as it stands. Other results are ranked like pages."""


class EvidenceFound(Citing):
    type: Literal["evidence_found"] = "evidence_found"
    round_id: str
    findings: list[Finding]
    gap: str = ""
    next_queries: list[str] = Field(default_factory=list)
    next_links: list[str] = Field(default_factory=list)
    salvaged: bool = False
    """Taken from a round that has pages still to read. If the round goes on, its proper findings replace these."""


class CoverageJudged(Stamped):
    type: Literal["coverage_judged"] = "coverage_judged"
    step: str
    round_id: str
    verdict: Literal["more", "covered", "exhausted"]
    reason: str
    limit: StopReason | None = None
    """What ended an exhausted topic."""
    cause: str = ""


class Reviewed(Citing):
    """One look at all that the run holds, and what to do about it. No action means that it is enough."""

    type: Literal["reviewed"] = "reviewed"
    steered: bool = False
    """It only chose the searches for topics that the user added or sent deeper."""
    assessment: str = ""
    doubts: list[str] = Field(default_factory=list)
    """What is still open. They replace the last review's, and are shown only to the writer."""
    operations: list[Operation] = Field(default_factory=list)
    rounds: list[RoundOpened] = Field(default_factory=list)
    evidence: list[Evidence] = Field(default_factory=list)
    """Passages in the sections that it opened, which the writer will be shown."""

    @property
    def acted(self) -> bool:
        return bool(self.operations or self.rounds or self.evidence)

    @property
    def activity(self) -> str:
        actions = {
            "search": sum(len(each.queries) for each in self.rounds),
            "link": sum(len(each.links) for each in self.rounds),
            "section": len(self.evidence),
            "change": len(self.operations),
        }
        plurals = {"search": "searches"}
        done = ", ".join(counted(count, name, plurals.get(name, "")) for name, count in actions.items() if count)
        return " ".join(filter(None, [f"Review: {done or 'enough'}.", self.assessment, *self.doubts]))

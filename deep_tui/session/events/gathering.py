"""Planning, searching, reading and finding evidence, and doing so again."""

import json
from typing import Literal

from pydantic import Field, JsonValue

from deep_tui.session.events.base import Citing, Stamped
from deep_tui.session.events.dialogue import Steered
from deep_tui.session.operations import Brief, Operation, Question
from deep_tui.session.records import Evidence, Finding, Hit, Record, Source
from deep_tui.session.report import StopReason
from deep_tui.strings import clean, counted, digest

CALCULATOR = "calculator"


class DocumentsListed(Stamped):
    type: Literal["documents_listed"] = "documents_listed"
    count: int
    urls: list[str]
    """Given only when they are a table's rows."""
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


class Validators(Record):
    """What a site said of a page, by which it can later answer that the page is not modified."""

    url: str
    etag: str = ""
    last_modified: str = ""


class PageRead(Stamped):
    type: Literal["page_read"] = "page_read"
    source: Source
    outdated: list[str] = Field(default_factory=list)
    """Evidence from other versions of the source, whose words this one lacks."""
    validators: Validators | None = None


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


class RefreshAsked(Steered):
    """Read the sources and search again. It is a steer, so that an undo takes it back."""

    type: Literal["refresh_asked"] = "refresh_asked"  # type: ignore[assignment]
    text: str = "/refresh"
    operations: list[Operation] | None = Field(default_factory=list)


class PassageChange(Record):
    """A quote that its source no longer has."""

    evidence_id: str
    was: str
    now: str = ""
    """The words that differ, with their sentences. Nothing if they were only removed."""
    of_figures: bool = False
    successor: Evidence | None = None
    """The passage that took its place."""


class PageReread(Stamped):
    """What a refresh found at an address. Like its searches, this changes nothing until `Refreshed`."""

    type: Literal["page_reread"] = "page_reread"
    refresh_id: str
    url: str
    outcome: Literal["same", "revised", "new", "gone", "unreachable"]
    """A revised page has another text, though its quotes may all stand."""
    cause: str = ""
    source: Source | None = None
    validators: Validators | None = None
    changes: list[PassageChange] = Field(default_factory=list)


class SearchedAgain(Stamped):
    type: Literal["searched_again"] = "searched_again"
    refresh_id: str
    provider: str
    query: str
    hits: list[Hit]


class NewPagesChosen(Stamped):
    type: Literal["new_pages_chosen"] = "new_pages_chosen"
    refresh_id: str
    hits: list[Hit]


class Refreshed(Citing):
    """All that a refresh changes, at once."""

    type: Literal["refreshed"] = "refreshed"
    refresh_id: str
    urls: list[str]
    """The pages whose new reading takes effect."""
    findings: dict[str, list[Finding]] = Field(default_factory=dict)
    """By topic: what took the place of its quotes, and what is new."""
    new: list[str] = Field(default_factory=list)
    """The ids of the evidence that is new."""
    moved: dict[str, str] = Field(default_factory=dict)
    """By the id of a quote that its source no longer has, the same words in a new page, such as a renamed file."""
    operations: list[Operation] = Field(default_factory=list)
    """The user's pins, for the passages that took their quotes' place."""
    matters: bool
    """Whether any evidence came or went."""
    summary: str = ""

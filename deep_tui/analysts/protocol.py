"""What the engine asks of an analyst. Inputs are snapshots, so an analyst may think in a thread."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Protocol

from deep_tui.analysts.tables import FilledRow, LayoutTask, ProposedLayout, RowTask, TableContents
from deep_tui.ranking.quotes import Quote
from deep_tui.session.operations import Brief, Question
from deep_tui.session.patches import Patch
from deep_tui.session.records import Evidence, Hit, Link
from deep_tui.session.report import Block, Section, Sentence
from deep_tui.settings.research import Limits, UserSettings


@dataclass(frozen=True)
class Topic:
    """A chapter or a topic, with the topics under it. A proposed one has no id, unless it keeps an existing one."""

    title: str
    intent: str = ""
    queries: tuple[str, ...] = ()
    topics: tuple["Topic", ...] = ()
    scholarly: bool = False
    tools: bool = False
    id: str = ""
    by_user: bool = False
    is_a_source: bool = False
    """It stands for a page or file that the user told the run to read."""


@dataclass(frozen=True)
class Assignment:
    """What every task starts from."""

    question: str
    limits: Limits
    today: str
    brief: Brief | None = None
    answers: tuple[tuple[str, str], ...] = ()
    """Clarifying questions and their answers."""
    constraints: tuple[str, ...] = ()
    """The user's standing instructions that apply to this task, oldest first."""
    language: str = ""
    """The report's language, if one was chosen."""
    since: str = ""
    outline: tuple[Topic, ...] = ()
    dropped: tuple[str, ...] = ()
    """Titles that the user dropped, which must not come back."""
    user: UserSettings = field(default_factory=UserSettings)
    review: bool = False
    sources_only: bool = False
    """The writer may add nothing of its own knowledge."""
    scholarly_search: bool = False
    """Whether a scholarly provider is on."""
    tools: str = ""
    """The user's notes on their tools, if any are on."""
    settled: tuple[str, ...] = ()
    """For the checker: sentences of the report that have passed, from which new reasoning may follow."""
    table: tuple[str, ...] = ()
    """For the checker: the lines of the table that the sentences speak of, its header first."""

    @property
    def situation(self) -> str:
        """All that the user has said, in their own words."""
        return "\n".join([self.question, *(answer for _, answer in self.answers), *self.constraints])

    def given(self, words: str) -> "Assignment":
        """With words whose figures and names count as the user's, so that no quote need repeat them."""
        return replace(self, answers=(*self.answers, ("", words)))


QuotedSection = tuple[Quote, ...]
"""A section of a page: its passages, in order."""


def quotes_by_id(sections: Iterable[QuotedSection]) -> dict[str, Quote]:
    return {quote.evidence.id: quote for section in sections for quote in section}


@dataclass(frozen=True)
class Scope:
    brief: Brief
    simple: bool = False
    """A plain fact, which a quick run answers."""
    questions: tuple[Question, ...] = ()
    chapters: tuple[Topic, ...] = ()
    """The plan, when it came with the brief, as it does at quick depth or for a simple fact."""


@dataclass(frozen=True)
class TopicProgress:
    """Where a topic's research stands."""

    topic: Topic
    kept: tuple[Quote, ...]
    """Its evidence so far, best first."""
    asked: tuple[str, ...]
    """Every query of the session, this topic's last. None may be repeated."""
    links: tuple[Link, ...] = ()
    """Unread links on the pages that gave it evidence."""
    last_round: bool = False
    """No round can follow, so leads are of no use."""


@dataclass(frozen=True)
class Leads:
    """What to try next. None at all means that the analyst sees no gap."""

    reason: str = ""
    queries: tuple[str, ...] = ()
    links: tuple[str, ...] = ()


@dataclass(frozen=True)
class Picks:
    quotes: tuple[Quote, ...]
    leads: Leads = Leads()


@dataclass(frozen=True)
class Holdings:
    """What a run holds, for its review."""

    topics: list[TopicProgress]
    """Each with its own queries alone."""
    steered: bool
    """The user has asked for more on these topics, and only searches for them are wanted."""
    held: list[QuotedSection] = field(default_factory=list)
    """What the writer would be shown."""
    unread: list[QuotedSection] = field(default_factory=list)
    """The next best sections of the pages that were read."""
    opened: list[QuotedSection] = field(default_factory=list)
    """What the last review asked to see."""
    links: list[tuple[str, Link]] = field(default_factory=list)
    """Each with the id of the topic that it suits."""
    doubts: list[str] = field(default_factory=list)
    """The last review's."""
    last: bool = False


@dataclass(frozen=True)
class Review:
    """With no action, the run has enough."""

    assessment: str = ""
    doubts: tuple[str, ...] = ()
    searches: tuple[tuple[str, str], ...] = ()
    links: tuple[tuple[str, str], ...] = ()
    """Each query or URL after its topic's id."""
    opened: tuple[Evidence, ...] = ()
    """The first passage of each section to show the writer."""
    finds: tuple[tuple[str, str], ...] = ()
    """A source's id, and the words to find in it."""
    add: tuple[tuple[str | None, Topic], ...] = ()
    """A topic after its chapter's id, or a chapter after None."""
    drop: tuple[str, ...] = ()


@dataclass(frozen=True)
class Material:
    """What a report is written from."""

    chapters: dict[str, list[Quote]]
    """The findings of each chapter that has any, by its id."""
    direct: bool
    """The answer is the whole report."""
    sections: list[QuotedSection] = field(default_factory=list)
    """For a model, best first."""
    doubts: list[str] = field(default_factory=list)
    """What the last review left open. The material may have settled it since."""
    gaps: list[str] = field(default_factory=list)
    """The topics for which nothing was found."""


@dataclass(frozen=True)
class Revision:
    """What a draft's patches must see to."""

    sections: list[Section]
    cited: list[str]
    """The evidence that it cites and may go on citing."""
    material: list[QuotedSection] = field(default_factory=list)
    unsourced: list[Sentence] = field(default_factory=list)
    """Those that are the writer's own knowledge, or that failed their check."""
    lost: list[Sentence] = field(default_factory=list)
    """Those whose evidence has gone."""
    added: list[Topic] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    instructions: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    has_new_evidence: bool = False

    @property
    def may_touch_anything(self) -> bool:
        """Otherwise only the listed sentences may change."""
        return bool(self.added or self.dropped or self.instructions or self.withdrawn or self.has_new_evidence)

    @property
    def is_needed(self) -> bool:
        return bool(self.unsourced or self.lost) or self.may_touch_anything


@dataclass(frozen=True)
class Claim:
    sentence: Sentence
    quotes: tuple[Quote, ...]
    found: bool = False
    """A search chose its quotes. Its ruling cites only those that the judge relies on, for it or against it."""


class Analyst(Protocol):
    """A model's methods raise UnusableReplyError, BudgetError or ModelUnavailableError; the built-in one's never do."""

    async def scope(self, assignment: Assignment, hits: list[Hit], may_ask: bool) -> Scope:
        """Triage the question and write the brief, knowing the first look's hits."""

    async def plan(self, assignment: Assignment, glimpses: list[Quote]) -> list[Topic]:
        """Chapters with their topics. When there is an outline already, what is kept of it carries its id."""

    async def review(self, assignment: Assignment, holdings: Holdings) -> Review: ...

    async def write(self, assignment: Assignment, material: Material) -> list[Section]:
        """The whole report, with the answer first. A chapter that could not be written has no blocks."""

    async def revise(self, assignment: Assignment, revision: Revision) -> list[Patch]: ...

    async def judge(self, assignment: Assignment, claims: list[Claim]) -> list[Sentence]:
        """The first claims' sentences, as many as one call holds, with verdicts. A skipped one comes back as it was."""

    async def lay_out(self, assignment: Assignment, task: LayoutTask) -> ProposedLayout: ...

    async def fill_row(self, assignment: Assignment, task: RowTask) -> FilledRow: ...

    async def sum_up(self, assignment: Assignment, table: TableContents) -> list[Block]: ...

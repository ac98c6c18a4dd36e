"""A report as data, so that every pane and export shows the same sentences, citations and verdicts."""

from collections import Counter
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import Literal

from pydantic import Field

from deep_tui.session.records import Record
from deep_tui.settings.research import CitationStyle


class Verdict(StrEnum):
    QUOTED = "quoted"
    SUPPORTED = "supported"
    INFERENCE = "inference"
    PARTLY_SUPPORTED = "partly_supported"
    UNSUPPORTED = "unsupported"
    UNCITED = "uncited"
    UNCHECKED = "unchecked"

    @property
    def label(self) -> str:
        return self.replace("_", " ")

    @property
    def symbol(self) -> str:
        return dict(zip(Verdict, "❝✓∴≈✗∅?", strict=True))[self]

    @property
    def doubtful(self) -> bool:
        return self not in (Verdict.QUOTED, Verdict.SUPPORTED, Verdict.INFERENCE)


class StopReason(StrEnum):
    PLAN_COMPLETED = "plan_completed"
    MAX_ITERATIONS_REACHED = "max_iterations_reached"
    STUCK_NO_SOURCES = "stuck_no_sources"
    CONTEXT_SATURATION = "context_saturation"
    BUDGET_REACHED = "budget_reached"
    STOPPED_BY_USER = "stopped_by_user"

    @property
    def explanation(self) -> str:
        return {
            StopReason.PLAN_COMPLETED: "The research completed its plan.",
            StopReason.MAX_ITERATIONS_REACHED: "The research reached its limit of rounds or pages.",
            StopReason.STUCK_NO_SOURCES: "The searches stopped finding sources for part of the plan.",
            StopReason.CONTEXT_SATURATION: "The evidence filled the model's window, even when compressed.",
            StopReason.BUDGET_REACHED: "The research was cut short by its budget.",
            StopReason.STOPPED_BY_USER: "The research was stopped on request.",
        }[self]


ABOUT_THE_SEARCH = "It says what the research did not find, which no quote can show."
"""The reason of an unchecked sentence that its writer marked as a gap."""


class Sentence(Record):
    text: str
    """Plain text without citation marks. Only `backticks` mean anything: they hold code."""
    evidence_ids: list[str] = Field(default_factory=list)
    verdict: Verdict = Verdict.UNCHECKED
    """Before the check, INFERENCE and QUOTED are the writer's claim."""
    reason: str = ""


Cell = list[Sentence]
"""Empty where nothing was found."""


class Block(Record):
    """A paragraph, list item or quote holds `sentences`; a table `header` and `rows`; the rest hold `text`.

    A note is the product speaking about the research, not a claim, so it has no verdict.
    """

    kind: Literal["paragraph", "bullet", "numbered", "quote", "table", "heading", "code", "note"]
    sentences: list[Sentence] = Field(default_factory=list)
    text: str = ""
    header: list[str] = Field(default_factory=list)
    """The first column's name comes first."""
    rows: list["Row"] = Field(default_factory=list)

    def all_sentences(self) -> Iterator[Sentence]:
        yield from self.sentences
        for row in self.rows:
            for cell in row.cells:
                yield from cell

    def map_sentences(self, change: Callable[[Sentence], Sentence | None]) -> "Block":
        """A copy with each sentence replaced, in reading order. None removes it."""

        def changed(sentences: list[Sentence]) -> list[Sentence]:
            return [new for new in map(change, sentences) if new is not None]

        sentences = changed(self.sentences)
        rows = [Row(label=row.label, cells=[changed(cell) for cell in row.cells]) for row in self.rows]
        return self.model_copy(update={"sentences": sentences, "rows": rows})


class Row(Record):
    label: str
    """The first column: the thing, criterion or date that the row is about."""
    cells: list[Cell]


class Section(Record):
    kind: Literal["answer", "findings", "chapter", "documents", "disagreements", "limits"]
    title: str
    blocks: list[Block]
    chapter_id: str = ""

    def sentences(self) -> list[Sentence]:
        return [sentence for block in self.blocks for sentence in block.all_sentences()]

    def cited(self) -> list[str]:
        return list(dict.fromkeys(key for sentence in self.sentences() for key in sentence.evidence_ids))


class Report(Record):
    version: int
    """From 1. A report that is still being written has 0."""
    title: str
    sections: list[Section]
    stop_reason: StopReason | None = None
    written_by: str = "none"
    """The model, or "none" for the built-in analyst's brief of quotes."""
    language: str = ""
    citation_style: CitationStyle = "numbered"
    written_at: float = 0

    def sentences(self) -> list[Sentence]:
        return [sentence for section in self.sections for sentence in section.sentences()]

    def citation_numbers(self) -> dict[str, int]:
        """Evidence ids, numbered in the order a reader meets them. The numbers belong to this version alone."""
        cited = dict.fromkeys(key for section in self.sections for key in section.cited())
        return {key: number for number, key in enumerate(cited, 1)}

    def tally(self) -> dict[Verdict, int]:
        counts = Counter(sentence.verdict for sentence in self.sentences())
        return {verdict: counts[verdict] for verdict in Verdict if counts[verdict]}

    def answer(self) -> str:
        return " ".join(sentence.text for sentence in self.sections[0].sentences()) if self.sections else ""

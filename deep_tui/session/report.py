"""A report as data, so that every pane and export shows the same sentences, citations and verdicts."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from typing import Literal

from pydantic import Field

from deep_tui.session.records import Evidence, Record
from deep_tui.settings.model import NO_MODEL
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


BACKGROUND_SYMBOL = "†"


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


SentenceKind = Literal["claim", "reasoning", "background", "gap", "code", "note"]
"""Background is the model's own knowledge, a gap says what was not found, and a note states nothing to check."""
Author = Literal["model", "user", "source"]


class Identified(Record):
    id: str = Field(default_factory=lambda: secrets.token_hex(6))
    """It is unique in a report, and outlives versions."""


class Emphasis(Record):
    """A stretch of a sentence's text."""

    style: Literal["bold", "italic", "struck"]
    start: int
    end: int


class Sentence(Identified):
    text: str
    r"""Plain text without citation marks, in which `backticks` hold code and \(these\) hold LaTeX.

    A source's words hold no LaTeX, and the text of a code block or a formula is all literal.
    """
    emphasis: list[Emphasis] = Field(default_factory=list)
    kind: SentenceKind = "claim"
    by: Author = "model"
    evidence_ids: list[str] = Field(default_factory=list)
    verdict: Verdict = Verdict.UNCHECKED
    """Before the check, INFERENCE and QUOTED are the writer's claim."""
    reason: str = ""
    lost_ids: list[str] = Field(default_factory=list)
    """What the user's sentence cited until that evidence went. It is cited again if it comes back."""
    listed: bool = True
    """Whether the JSON export lists it. Format 1 didn't count code and the names of rows as sentences."""

    @classmethod
    def quoting(cls, evidence: Evidence) -> "Sentence":
        return cls(text=evidence.quote, evidence_ids=[evidence.id], verdict=Verdict.QUOTED, by="source")

    def citing(self, evidence_ids: Iterable[str]) -> "Sentence":
        """With other evidence it must be checked again. What the writer claimed it to be stays."""
        claimed = self.verdict if self.verdict in (Verdict.QUOTED, Verdict.INFERENCE) else Verdict.UNCHECKED
        keys = list(dict.fromkeys(evidence_ids))
        return self.model_copy(update={"evidence_ids": keys, "lost_ids": [], "verdict": claimed, "reason": ""})

    @property
    def verdict_if_reworded(self) -> Verdict:
        """Until it is checked again."""
        return {"reasoning": Verdict.INFERENCE, "background": Verdict.UNCITED}.get(self.kind, Verdict.UNCHECKED)

    @property
    def is_unfounded(self) -> bool:
        return self.kind == "claim" and self.verdict in (Verdict.UNSUPPORTED, Verdict.UNCITED)

    @property
    def has_verdict(self) -> bool:
        """A gap, a note and a piece of code need no source, so they have none unless a check gave them one."""
        if self.kind in ("gap", "note"):
            return self.verdict not in (Verdict.UNCHECKED, Verdict.UNCITED)
        return self.kind != "code" or self.verdict != Verdict.UNCHECKED

    @property
    def is_background(self) -> bool:
        """It is still the model's own knowledge: no source has been found for it or against it."""
        return self.kind in ("background", "code") and self.verdict == Verdict.UNCITED

    @property
    def doubtful(self) -> bool:
        return self.has_verdict and self.verdict.doubtful and not self.is_background


SentenceChange = Callable[[Sentence], Sentence | None]


class Cell(Identified):
    sentences: list[Sentence] = Field(default_factory=list)
    """None where nothing was found."""
    blank: bool = False
    """The writer left it empty on purpose, as in a row of totals."""

    @classmethod
    def naming(cls, name: str) -> "Cell":
        """What a row is about. It is checked as part of the row's other cells."""
        return cls(sentences=[Sentence(text=name, kind="note")] if name else [], blank=not name)

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def map_sentences(self, change: SentenceChange) -> "Cell":
        return self.model_copy(update={"sentences": _changed(self.sentences, change)})


class TableRow(Identified):
    cells: list[Cell]
    """One for each column, the first too."""

    @property
    def name(self) -> str:
        return self.cells[0].text if self.cells else ""


class Block(Identified):
    """A heading or a note holds `text`, a table `header` and `rows`, and the rest `sentences`.

    Code and a formula ("math") are one sentence of the kind "code". A quote is a source's own words. A note is the
    product speaking about the research.
    """

    kind: Literal["paragraph", "bullet", "numbered", "quote", "table", "heading", "code", "math", "note"]
    sentences: list[Sentence] = Field(default_factory=list)
    text: str = ""
    header: list[str] = Field(default_factory=list)
    rows: list[TableRow] = Field(default_factory=list)
    inside: list[Literal["item", "inset"]] = Field(default_factory=list)
    """What holds it, outermost first: the list item that precedes it, or a writer's block quote."""
    level: int = 3
    """Of a heading. A section's title has 2."""
    start: int = 1
    """Of a numbered item: the first number of its list."""
    language: str = ""
    """Of code."""
    align: list[Literal["", "left", "center", "right"]] = Field(default_factory=list)
    """Of a table's columns."""
    by: Author = "model"
    """Who wrote its `text` or `header`."""

    @property
    def is_item(self) -> bool:
        return self.kind in ("bullet", "numbered")

    @property
    def is_literal(self) -> bool:
        return self.kind in ("code", "math")

    @property
    def is_attribution(self) -> bool:
        """It says where the quotes above it stand."""
        return self.kind == "note" and self.text.startswith("— ")

    def all_sentences(self) -> Iterator[Sentence]:
        return (sentence for sentence, _ in self.placed_sentences())

    def placed_sentences(self) -> Iterator[tuple[Sentence, str]]:
        """Each sentence in reading order. In a table it says little without its place: its row's name and column."""
        yield from ((sentence, "") for sentence in self.sentences)
        for row in self.rows:
            for column, cell in enumerate(row.cells):
                place = ", ".join(filter(None, [row.name if column else "", *self.header[column : column + 1]]))
                yield from ((sentence, place) for sentence in cell.sentences)

    def map_sentences(self, change: SentenceChange) -> "Block":
        """A copy with each sentence replaced, in reading order. None removes it."""
        sentences = _changed(self.sentences, change)
        rows = [row.model_copy(update={"cells": [c.map_sentences(change) for c in row.cells]}) for row in self.rows]
        return self.model_copy(update={"sentences": sentences, "rows": rows})


def _changed(sentences: list[Sentence], change: SentenceChange) -> list[Sentence]:
    return [new for new in map(change, sentences) if new is not None]


class Section(Identified):
    kind: Literal["answer", "findings", "chapter", "documents", "disagreements", "limits", "changes"]
    title: str
    blocks: list[Block]
    chapter_id: str = ""
    by: Author = "model"
    """Who wrote its title."""

    @property
    def is_closing(self) -> bool:
        """It follows the report's own text, so what is added goes before it."""
        return self.kind in ("disagreements", "limits")

    def sentences(self) -> list[Sentence]:
        return [sentence for block in self.blocks for sentence in block.all_sentences()]

    def map_sentences(self, change: SentenceChange) -> "Section":
        return self.model_copy(update={"blocks": [block.map_sentences(change) for block in self.blocks]})

    def cited(self) -> list[str]:
        return list(dict.fromkeys(key for sentence in self.sentences() for key in sentence.evidence_ids))


def sentences_in(sections: Iterable[Section]) -> list[Sentence]:
    return [sentence for section in sections for sentence in section.sentences()]


def cited_in(sections: Iterable[Section]) -> list[str]:
    """Evidence ids, once each, in the order a reader meets them."""
    return list(dict.fromkeys(key for section in sections for key in section.cited()))


class Report(Record):
    version: int
    """From 1. A report that is still being written has 0."""
    title: str
    sections: list[Section]
    stop_reason: StopReason | None = None
    written_by: str = NO_MODEL
    """The model, or NO_MODEL for the built-in analyst's brief of quotes."""
    language: str = ""
    citation_style: CitationStyle = "numbered"
    written_at: float = 0

    def sentences(self) -> list[Sentence]:
        return sentences_in(self.sections)

    def citation_numbers(self) -> dict[str, int]:
        """Evidence ids, numbered in the order a reader meets them. The numbers belong to this version alone."""
        return {key: number for number, key in enumerate(cited_in(self.sections), 1)}

    def tally(self) -> dict[Verdict, int]:
        counts = Counter(sentence.verdict for sentence in self.sentences() if sentence.has_verdict)
        return {verdict: counts[verdict] for verdict in Verdict if counts[verdict]}

    @property
    def body(self) -> list[Section]:
        """Without what a refresh says has changed, which stands before the answer."""
        return [section for section in self.sections if section.kind != "changes"]

    def answer(self) -> str:
        return " ".join(sentence.text for sentence in sentences_in(self.body[:1]))

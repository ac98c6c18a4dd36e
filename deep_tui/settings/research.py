"""How far a run goes and what it writes."""

from dataclasses import dataclass, replace
from typing import Literal

from pydantic import Field

from deep_tui.settings.base import Section

Depth = Literal["quick", "standard", "deep"]
CitationStyle = Literal["numbered", "footnotes", "author-year", "pandoc"]


@dataclass(frozen=True)
class Limits:
    """A depth preset, with the user's own figures laid over it."""

    depth: Depth
    max_chapters: int
    max_topics: int
    """For each chapter, as first planned."""
    max_iterations: int
    max_pages: int
    max_audits: int
    """Reviews of the whole run."""
    length: int
    material: int
    """Tokens of sections for the writer, if its window has room."""


PRESETS: dict[Depth, Limits] = {
    "quick": Limits("quick", 1, 2, 1, 15, 0, 400, 12_000),
    "standard": Limits("standard", 4, 3, 3, 40, 1, 2000, 35_000),
    "deep": Limits("deep", 7, 4, 6, 150, 3, 5000, 120_000),
}


class ResearchSettings(Section):
    depth: Depth = Field("standard", description="quick, standard or deep. It presets the next seven settings.")
    max_chapters: int | None = Field(None, ge=1, le=20, description="Chapters in the plan (1, 4, 7).")
    max_topics: int | None = Field(None, ge=1, le=10, description="Topics planned for a chapter (2, 3, 4).")
    max_iterations: int | None = Field(None, ge=1, le=50, description="Rounds of searching a topic (1, 3, 6).")
    max_pages: int | None = Field(None, ge=1, description="Pages read in all (15, 40, 150).")
    max_audits: int | None = Field(None, ge=0, le=10, description="Reviews for gaps and counter-evidence (0, 1, 3).")
    length: int | None = Field(None, ge=50, description="Words in the report (400, 2000, 5000).")
    material: int | None = Field(None, ge=500, description="Tokens that the writer reads (12000, 35000, 120000).")
    sources_only: bool | None = Field(
        None, description="The writer adds nothing from its own knowledge. Unset: on if only documents are searched."
    )
    topic_depth: int = Field(2, ge=1, le=5, description="Levels of topics under a chapter.")
    min_sources: int = Field(2, ge=1, description="Independent sources that a topic needs to count as covered.")
    stagnant_rounds: int = Field(1, ge=1, description="Rounds in a row with nothing new that end a topic.")
    failed_rounds: int = Field(2, ge=1, description="Rounds that end a topic which has found nothing at all.")
    concurrency: int = Field(16, ge=1, description="Searches at once, and likewise pages.")
    clarify: bool = Field(True, description="Ask clarifying questions. A headless run never asks.")
    hold_plan: bool = Field(False, description="Wait for your review of the brief and plan before any search.")
    review: bool = Field(False, description="Write a literature review that accounts for every document.")
    language: str | None = Field(None, description="The report's language. Unset: that of the question.")
    citation_style: CitationStyle = Field("numbered", description="numbered, footnotes, author-year or pandoc.")

    def limits(self, depth: Depth | None = None) -> Limits:
        preset = PRESETS[depth or self.depth]
        own = {name: getattr(self, name) for name in vars(preset) if name != "depth"}
        return replace(preset, **{name: value for name, value in own.items() if value is not None})


class Budget(Section):
    max_cost: float | None = Field(None, gt=0, description="US dollars for a session.")
    max_tokens: int | None = Field(None, gt=0, description="Prompt and reply tokens for a session.")
    max_seconds: float | None = Field(None, gt=0, description="Running time for a session.")


class UserSettings(Section):
    name: str = Field("", description="Who the reports are written for.")
    preferences: str = Field("", description="Standing wishes that every writer is given.")

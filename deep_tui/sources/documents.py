"""What passes between the providers, the readers, the ranker and the engine."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from deep_tui.session.records import Evidence, Hit, Imprint, Link, Source, SourceKind, evidence_id

Notify = Callable[[str], None]
"""Tells the user about a wait or a fallback, in one sentence."""


@dataclass(frozen=True)
class Document:
    """A source as read.

    `text` is cleaned, light Markdown: "#" headings, "-" items, "|" tables and fenced code, with a blank line between
    blocks and no inline markup, so that any span of it reads as the source's own words.
    """

    title: str
    text: str
    kind: SourceKind = "web"
    final_url: str = ""
    imprint: Imprint = field(default_factory=Imprint)
    page_starts: list[int] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    abstract_only: bool = False


@dataclass(frozen=True)
class Found:
    hit: Hit
    text: str | None = None
    """The page or abstract, if the provider supplies it."""


class SearchProvider(Protocol):
    async def search(self, query: str, *, since: str, notify: Notify) -> list[Found]:
        """Best first. An empty list means that nothing matched; a failure raises SourceError."""


@dataclass(frozen=True)
class Passage:
    """A whole thought: text[start:end] of its document."""

    start: int
    end: int
    text: str
    headings: tuple[str, ...] = ()
    table_header: str = ""


@dataclass(frozen=True)
class Candidate:
    """A passage that was ranked for a topic."""

    source: Source
    passage: Passage
    score: float
    """Relevance from 0 to 1."""

    def as_evidence(self) -> Evidence:
        passage = self.passage
        return Evidence(
            id=evidence_id(self.source.text_hash, passage.start, passage.end),
            source_id=self.source.id,
            start=passage.start,
            end=passage.end,
            quote=passage.text,
            headings=list(passage.headings),
            table_header=passage.table_header,
            page=self.source.page_at(passage.start),
        )

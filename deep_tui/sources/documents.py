"""What passes between the providers, the readers and the engine."""

from dataclasses import dataclass, field
from typing import Protocol

from deep_tui.notices import Notify
from deep_tui.session.events.gathering import Validators
from deep_tui.session.records import Hit, Link, Publication, SourceKind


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
    publication: Publication = field(default_factory=Publication)
    page_starts: list[int] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    abstract_only: bool = False
    ocr_pages: list[int] = field(default_factory=list)
    """The pages, from 1, whose text was recognised from their image, and so may have wrong characters."""
    unread_pages: list[int] = field(default_factory=list)
    """The pages, from 1, that show something but gave no text."""
    validators: Validators | None = None
    whole_page: str = ""
    """When a page is read again: its words, with those that stand outside its main text."""


@dataclass(frozen=True)
class Found:
    hit: Hit
    text: str | None = None
    """The page or abstract, if the provider supplies it."""


class SearchProvider(Protocol):
    async def search(self, query: str, *, since: str, notify: Notify) -> list[Found]:
        """Best first. An empty list means that nothing matched; a failure raises SourceError."""

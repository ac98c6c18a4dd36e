"""One refresh: what it has read and searched so far, and how it ended."""

from dataclasses import dataclass, field

from deep_tui.session.events.gathering import NewPagesChosen, PageReread, PassageChange, RefreshAsked, Refreshed
from deep_tui.session.records import Hit


@dataclass
class Refresh:
    asked: RefreshAsked
    position: int
    """How many events precede it."""
    pages: dict[str, PageReread] = field(default_factory=dict)
    """By URL."""
    searches: dict[tuple[str, str], list[Hit]] = field(default_factory=dict)
    """By provider and query."""
    chosen: NewPagesChosen | None = None
    ended: Refreshed | None = None

    @property
    def id(self) -> str:
        return self.asked.id

    @property
    def changes(self) -> dict[str, PassageChange]:
        """By evidence id."""
        return {change.evidence_id: change for page in self.pages.values() for change in page.changes}

    def pages_that(self, outcome: str) -> list[PageReread]:
        return sorted((page for page in self.pages.values() if page.outcome == outcome), key=lambda page: page.url)

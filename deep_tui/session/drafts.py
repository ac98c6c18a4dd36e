"""The report while it is worked on: a first draft, and the drafts that patches make of it."""

from dataclasses import dataclass

from deep_tui.session.basis import Basis
from deep_tui.session.report import Section, Sentence, cited_in, sentences_in
from deep_tui.settings.model import NO_MODEL
from deep_tui.settings.research import Budget


@dataclass(frozen=True)
class Resources:
    """What the writer had to work with. When that changes, what was written in a model's place is written again."""

    model: str
    budget: Budget
    resumes: int


@dataclass(frozen=True)
class Draft:
    id: str
    basis: Basis | None
    """None for one that can't be carried on, such as a chapter that format 1 wrote apart."""
    sections: list[Section]
    by: str
    """The model that wrote the first draft."""
    resources: Resources
    position: int
    """How many events precede it."""
    stand_in: str = ""
    """Why the built-in analyst did some or all of this draft's work in the model's place."""
    short_of: Budget | None = None
    """The cap that had run short when the first draft was written, if one had."""
    base: "Draft | None" = None
    """The draft that was patched to make it."""
    checked: bool = False
    unchecked: frozenset[str] = frozenset()
    """The ids of the sentences that are new since the last check."""
    chased: frozenset[str] = frozenset()
    """The ids of the sentences that have had their one search for a source."""
    unjudged: str = ""
    """Why the last check was made without the checker model."""
    edits: frozenset[str] = frozenset()
    """The ids of the user's edits that it has."""

    @property
    def by_a_model(self) -> bool:
        return self.by != NO_MODEL

    @property
    def steers(self) -> list[str]:
        """The ids of those that it follows."""
        return self.basis.steers if self.basis else []

    @property
    def lineage(self) -> list["Draft"]:
        """It, and those before it back to the first draft."""
        drafts = [self]
        while base := drafts[-1].base:
            drafts.append(base)
        return drafts

    @property
    def unedited(self) -> "Draft":
        """The last in its lineage that has none of the user's edits."""
        return next(draft for draft in self.lineage if not draft.edits)

    @property
    def is_only_edited(self) -> bool:
        """All that it needs checked is what the user's edits have just brought."""
        return bool(self.base and self.base.checked and self.edits != self.base.edits)

    @property
    def is_remnant(self) -> bool:
        """It began empty, to hold the user's words when there was no evidence to write from."""
        return not self.lineage[-1].sections

    def sentences(self) -> list[Sentence]:
        return sentences_in(self.sections)

    def cited(self) -> list[str]:
        return cited_in(self.sections)

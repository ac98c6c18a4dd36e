"""A finished text that was written elsewhere, and what became of its citations."""

from typing import Literal

from pydantic import Field

from deep_tui.session.events.base import Stamped
from deep_tui.session.records import Record
from deep_tui.session.report import Section, sentences_in
from deep_tui.strings import counted


class Manuscript(Record):
    """Its sentences have no evidence yet."""

    title: str = ""
    sections: list[Section]
    cites: dict[str, list[str]] = Field(default_factory=dict)
    """By sentence id: addresses, and the names of works that have none."""
    addresses: list[str] = Field(default_factory=list)
    """All that it gives, whether a sentence cites them or only its list of references."""


class TextGiven(Stamped):
    """The session checks this text instead of researching a question."""

    type: Literal["text_given"] = "text_given"
    name: str
    url: str = ""
    """Its file, which is no source for itself."""
    text: str
    """As it was read, with its own citation marks."""
    manuscript: Manuscript

    @property
    def question(self) -> str:
        return f"Check {self.name}"

    @property
    def activity(self) -> str:
        claims = sum(each.kind == "claim" for each in sentences_in(self.manuscript.sections))
        addresses = counted(len(self.manuscript.addresses), "address", "addresses")
        return f"Checking {self.name}: {counted(claims, 'sentence')}, {addresses}"


class Trail(Record):
    """How a sentence's passages were found, which decides what a failed check of it means."""

    cited: list[str] = Field(default_factory=list)
    """The addresses that it cites itself, and that were read."""
    obstacle: str = ""
    """Why some of what it cites could not be looked through."""
    related: bool = True
    """Otherwise its passages were only worth a try, and go unless they bear it out."""
    close: bool = False
    """A passage has most of its words, so the two speak of the same thing."""
    evidence_ids: list[str] = Field(default_factory=list)
    """As they were found, before the check."""
    ruled_out: bool = False
    """It rests only on what the user's rules exclude."""


class Traced(Stamped):
    """It comes just before the draft that it names, if that is a new one."""

    type: Literal["traced"] = "traced"
    draft_id: str
    basis: str
    """A digest of the text, pages and rules that it was made from."""
    trails: dict[str, Trail]
    """By sentence id."""

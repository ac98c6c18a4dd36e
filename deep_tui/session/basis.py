"""What a draft was written for. Comparing it with the present shows what must change."""

from collections.abc import Iterable

from pydantic import Field

from deep_tui.session.operations import Constrain
from deep_tui.session.records import Record


class Purpose(Record):
    """What bears on the whole report, so that a change to it means writing anew."""

    goal: str
    brief: str
    language: str
    length: int


class Basis(Record):
    """Apart from the purpose, a change to any of this is made by patching."""

    purpose: Purpose
    constraints: list[Constrain] = Field(default_factory=list)
    chapters: list[str] = Field(default_factory=list)
    """The ids of those with evidence, in order."""
    titles: dict[str, str] = Field(default_factory=dict)
    """Of every chapter and topic, by id."""
    findings: list[str] = Field(default_factory=list)
    pinned: list[str] = Field(default_factory=list)
    """Evidence ids."""
    steers: list[str] = Field(default_factory=list)

    def following(self, steers: Iterable[str]) -> "Basis":
        """With these steers too, so that undoing one of them takes the draft back."""
        return self.model_copy(update={"steers": list(dict.fromkeys([*self.steers, *steers]))})

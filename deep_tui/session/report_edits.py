"""A change that the user makes to the report. It is kept apart from any draft, so that every draft can get it."""

import secrets
from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from deep_tui.errors import UsageError
from deep_tui.session.patches import Patch, apply_patch
from deep_tui.session.records import Evidence, Record
from deep_tui.session.report import Section, sentences_in


class UnmetWishError(UsageError):
    """Why the report is left as it was."""


class EditReport(Record):
    """An operation, so it is sent, listed and undone like any steer."""

    op: Literal["edit"] = "edit"
    id: str = Field(default_factory=lambda: secrets.token_hex(4))
    before: list[Section]
    after: list[Section]
    """The sections that it changes, as the user saw them and as the user left them."""
    order: dict[str, str] = Field(default_factory=dict)
    """The titles of all the sections by id, in order, if it adds or moves one."""
    evidence: list[Evidence] = Field(default_factory=list)
    """What it cites that may not be evidence yet."""
    checked: list[str] = Field(default_factory=list)
    """The ids of the sentences that it brings with their verdicts."""
    first_draft: str = ""
    """If given, it holds only for that draft and those patched from it, and so ends with a whole rewrite."""

    @classmethod
    def between(cls, old: list[Section], new: list[Section], evidence: Iterable[Evidence] = ()) -> "EditReport":
        if sentences_in(old) and not sentences_in(new):
            raise UnmetWishError("No sentence would be left of the report. Keep at least one.")
        order = {section.id: section.title for section in new}
        return cls(
            before=[section for section in old if section not in new],
            after=[section for section in new if section not in old],
            order={} if list(order) == [section.id for section in old if section.id in order] else order,
            evidence=list(evidence),
        )

    @classmethod
    def of(cls, sections: list[Section], patches: Iterable[Patch], evidence: Iterable[Evidence] = ()) -> "EditReport":
        """What a patch `by` the user brings becomes the user's words, which no model may change."""
        edited = sections
        for patch in patches:
            if (patched := apply_patch(edited, patch)) is None:
                raise UnmetWishError("That change has no place in the report as it stands. Select another part of it.")
            edited = patched
        return cls.between(sections, edited, evidence)

    @property
    def changes_nothing(self) -> bool:
        return not (self.before or self.after or self.order)

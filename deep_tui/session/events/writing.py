"""Drafting, patching, checking and publishing the report."""

from typing import Literal

from pydantic import Field

from deep_tui.session.basis import Basis
from deep_tui.session.events.base import Citing, Stamped, new_id
from deep_tui.session.patches import Patch
from deep_tui.session.records import Evidence
from deep_tui.session.report import Report, Section, Sentence, sentences_in
from deep_tui.strings import counted


class Drafted(Citing):
    """A first draft of the whole report."""

    type: Literal["drafted"] = "drafted"
    id: str = Field(default_factory=new_id)
    basis: Basis | None
    evidence: list[Evidence] = Field(default_factory=list)
    """What its citations made evidence."""
    sections: list[Section]
    by: str
    stand_in: str = ""
    """Why the built-in analyst wrote some or all of it in the model's place."""

    @property
    def activity(self) -> str:
        return f"Drafted: {' · '.join(section.title for section in self.sections)}" if self.sections else ""


class Patched(Citing):
    """A new draft, made from an earlier one."""

    type: Literal["patched"] = "patched"
    id: str = Field(default_factory=new_id)
    base_id: str
    basis: Basis
    patches: list[Patch]
    chase: bool = False
    """It is the one try at citing or correcting the sentences that had no source."""
    stand_in: str = ""
    edits: list[str] = Field(default_factory=list)
    """The ids of the user's edits that it puts in."""

    @property
    def activity(self) -> str:
        if self.edits:
            return f"Put {counted(len(self.edits), 'edit')} of yours into the report"
        changes = counted(len(self.patches), "change")
        if self.chase:
            return f"Looked for missing sources: {changes}"
        return f"Brought the report up to date: {changes}" if self.patches else "The text needed no further change"


class Judged(Stamped):
    """Some of a draft's sentences with their verdicts, before its check is done."""

    type: Literal["judged"] = "judged"
    draft_id: str
    sentences: list[Sentence]


class Checked(Citing):
    type: Literal["checked"] = "checked"
    draft_id: str
    sections: list[Section]
    stand_in: str = ""
    """Why the checker model took no part."""

    @property
    def activity(self) -> str:
        sentences = [sentence for sentence in sentences_in(self.sections) if sentence.has_verdict]
        return f"Checked {counted(len(sentences), 'sentence')}, {sum(each.doubtful for each in sentences)} doubtful"


class ReportPublished(Stamped):
    type: Literal["report_published"] = "report_published"
    report: Report
    draft_id: str = ""
    basis: str = ""
    """A digest of what was added to the draft, such as its limits."""
    written_for: Basis | None = None
    """Given instead of a draft, for a report that later patches must take as it stands."""

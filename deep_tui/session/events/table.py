"""Laying out a table and filling its cells."""

from typing import Literal

from pydantic import Field

from deep_tui.session.events.base import Citing, Stamped, new_id
from deep_tui.session.table_records import Column, Filling, Row
from deep_tui.settings.model import NO_MODEL
from deep_tui.strings import counted

PassReason = Literal["new", "reread", "lost", "deeper", "refresh", "retry"]
"""The most urgent first. A cell is reread, with no search, when its pages have changed or a model can now do what it
couldn't. A retry is the second try at one that stayed empty.
"""


class TableRequested(Stamped):
    """It makes the session a table, whose subject is the question."""

    type: Literal["table_requested"] = "table_requested"
    rows: list[Row] = Field(default_factory=list)
    """With none, they are the user's documents if there are any, and are otherwise found by research."""
    columns: list[Column] = Field(default_factory=list)
    """With none, they are proposed."""


class TableLaidOut(Stamped):
    type: Literal["table_laid_out"] = "table_laid_out"
    rows: list[Row] = Field(default_factory=list)
    columns: list[Column] = Field(default_factory=list)
    """Those that were found or proposed. They join the ones that are there."""
    wordings: dict[str, list[str]] = Field(default_factory=dict)
    """By column id, how a source might put what the column asks for."""
    row_kind: str = ""
    """What one row is, in words that narrow a search for its name."""
    prices: tuple[float, float] | None = None
    """Of a prompt token and a reply token, for the estimate."""

    @property
    def activity(self) -> str:
        named: dict[str, list[Row] | list[Column]] = {"row": self.rows, "column": self.columns}
        lists = (
            f"{counted(len(added), kind)}: {' · '.join(each.name for each in added[:12])}{' …' * (len(added) > 12)}"
            for kind, added in named.items()
            if added
        )
        return ". ".join(lists)


class RowOpened(Stamped):
    """The start of one pass of searching, reading and filling for some of a row's cells."""

    type: Literal["row_opened"] = "row_opened"
    id: str = Field(default_factory=new_id)
    row_id: str
    """Empty for the survey, whose pages are about the subject as a whole."""
    column_ids: list[str]
    queries: list[str] = Field(default_factory=list)
    pages: int = 0
    """How many it may read that the row has not."""
    reason: PassReason = "new"
    causes: list[str] = Field(default_factory=list)
    """The steers behind it. Undoing one takes back what the pass found."""
    lost: list[str] = Field(default_factory=list)
    """The evidence that it makes up for. If that comes back, so do the earlier values."""


class RowPagesChosen(Stamped):
    type: Literal["row_pages_chosen"] = "row_pages_chosen"
    pass_id: str
    urls: list[str]
    """A pass's latest choice is the whole, with the pages that turned out unreadable."""
    replaced: int = 0
    """How many of those have had another put in their place, or have none to take it."""


class RowFilled(Citing):
    type: Literal["row_filled"] = "row_filled"
    pass_id: str = ""
    """Empty for a review of format 1, which had no passes."""
    row: Row
    cells: dict[str, Filling]
    """By column id."""
    source_ids: list[str] = Field(default_factory=list)
    """The versions that it was filled from."""
    unused: str = ""
    """Why a document has no place in the table."""
    by: str = NO_MODEL
    stand_in: str = ""
    """Why the built-in analyst filled it in the model's place."""
    resources: str = ""
    """A digest of the model and budget at the time. When they change, a model gets another chance at it."""
    is_unchanged: bool = False
    """It was a further look, and left every value as it was."""

    @property
    def activity(self) -> str:
        if self.unused:
            return f"Left out {self.row.name}: {self.unused}"
        if self.is_unchanged:
            return f"{self.row.name}: looked further, and found nothing new"
        found = sum(bool(each.values) for each in self.cells.values())
        return f"{self.row.name}: {found} of {counted(len(self.cells), 'cell')} found"

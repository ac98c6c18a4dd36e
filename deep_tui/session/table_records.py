"""Rows, columns and values, and the operations that change a table."""

import re
from typing import Literal

from pydantic import Field

from deep_tui.session.records import Record
from deep_tui.session.report import Sentence
from deep_tui.strings import digest, one_line

_LONGEST_NAME = 300


def _id(prefix: str, name: str) -> str:
    """A name always has the same id, so one given twice is one, and one that is added again has its cells back."""
    return prefix + digest(one_line(name).casefold(), length=10)


def parted_names(text: str) -> list[str]:
    """Commas are common within a name, so semicolons, tabs and line ends part them."""
    return list(filter(None, map(one_line, re.split(r"[;；\t\r\n]", text))))


class Named(Record):
    id: str
    name: str


class Row(Named):
    url: str = ""
    """Set when the row is a document, which is then its only source."""
    aliases: list[str] = Field(default_factory=list)
    """Other names that the sources have for it."""

    @classmethod
    def named(cls, name: str, aliases: list[str] | None = None) -> "Row":
        return cls(id=_id("r", name), name=one_line(name, _LONGEST_NAME), aliases=aliases or [])

    @classmethod
    def of_document(cls, url: str, name: str) -> "Row":
        return cls(id="r" + digest(url, length=10), name=one_line(name, _LONGEST_NAME), url=url)


class Column(Named):
    @classmethod
    def named(cls, name: str) -> "Column":
        return cls(id=_id("c", name), name=one_line(name, _LONGEST_NAME))


class CellValue(Record):
    sentence: Sentence
    """As a report shows it, with its unit and date. It carries the quotes, the verdict and the author."""
    text: str
    """The value alone, with its unit: what a spreadsheet's cell holds."""
    unit: str = ""
    date: str = ""
    """The time that it is true of, in the source's words."""

    @classmethod
    def of(cls, sentence: Sentence) -> "CellValue":
        return cls(sentence=sentence, text=sentence.text)


class Filling(Record):
    """What one look at the sources gave for one cell."""

    values: list[CellValue] = Field(default_factory=list)
    disputed: bool = False
    """The values contradict each other."""
    note: str = ""
    """Why there is no value."""
    next_query: str = ""
    """A search that might find one."""


class TableChange(Record):
    """Like any operation, one that the user sends is a steer and can be undone. To rename, add and then drop."""


class AddRows(TableChange):
    op: Literal["add_rows"] = "add_rows"
    rows: list[Row]
    before: str = ""
    """The id of a row. Without one they go last. A row that is there already is moved."""


class AddColumns(TableChange):
    op: Literal["add_columns"] = "add_columns"
    columns: list[Column]
    before: str = ""


class DropFromTable(TableChange):
    op: Literal["drop_from_table"] = "drop_from_table"
    ids: list[str]
    """Of rows or columns."""


class SetCell(TableChange):
    op: Literal["set_cell"] = "set_cell"
    row_id: str
    column_id: str
    text: str
    """The user's own value. Empty leaves the cell empty."""


class DeepenCells(TableChange):
    op: Literal["deepen_cells"] = "deepen_cells"
    row_id: str = ""
    column_id: str = ""
    """Either may be empty, for all. A value that the user typed gives way only when both name its cell."""


TableOperation = AddRows | AddColumns | DropFromTable | SetCell | DeepenCells
_PARTS_OF_A_PAPER = {
    "Method": ["method design approach procedure we used measured"],
    "Sample": ["sample participants data set size population"],
    "Finding": ["results we found show conclusion"],
    "Limits": ["limitations caveats however future work"],
}
DESCRIPTION = Column.named("Description")
"""The column of a table that was given none, when no model or page proposes any."""
REVIEW_COLUMNS = [Column.named(name) for name in _PARTS_OF_A_PAPER]
REVIEW_WORDINGS = {column.id: _PARTS_OF_A_PAPER[column.name] for column in REVIEW_COLUMNS}

"""Adding, renaming and dropping rows and columns, which both of a table's panes offer."""

from collections.abc import Callable
from itertools import pairwise
from typing import ClassVar

from textual.binding import BindingType

from deep_tui.errors import UsageError
from deep_tui.session.cells import row_name
from deep_tui.session.operations import Operation
from deep_tui.session.table_records import AddColumns, AddRows, Column, DropFromTable, Row, parted_names
from deep_tui.ui.keys import Action, declare
from deep_tui.ui.widgets.dialogs import TextDialog
from deep_tui.ui.widgets.pane import Pane
from deep_tui.ui.widgets.table.names import NamesDialog

KEYS = declare(
    "table",
    Action("add_row", "a", "+Row", "Add a row, and research only that.", show=True),
    Action("add_column", "A", "+Column", "Add a column, and research only that.", show=True),
    Action("rename", "r", "Rename", "Change this row or column, which is then researched anew.", show=True),
    Action("drop", "d,delete", "Drop", "Take this row or column out of the table.", show=True),
    priority=True,
)


class TableEditor(Pane):
    BINDINGS: ClassVar[list[BindingType]] = KEYS

    @property
    def line(self) -> Row | Column | None:
        """The row or column whose name is under the cursor."""
        raise NotImplementedError

    def go_to(self, line: Row | Column) -> None:
        """Put the cursor on one that the table is about to have."""
        raise NotImplementedError

    def name_of(self, line: Row | Column) -> str:
        return row_name(self.view.session, line) if isinstance(line, Row) else line.name

    def can_add_column(self) -> bool:
        return self.view.past is None

    def can_add_row(self) -> bool:
        """A review's rows are the documents."""
        return self.view.past is None and not self.view.session.table.is_review

    def can_drop(self) -> bool:
        return self.view.past is None and self.line is not None

    def can_rename(self) -> bool:
        return self.can_drop() and not (isinstance(self.line, Row) and self.line.url)

    async def action_add_row(self) -> None:
        await self._add("New rows", "For several, put semicolons between them.", Row.named)

    async def action_add_column(self) -> None:
        await self._add("New columns", "Such as “Price per month, in USD”. For several, use semicolons.", Column.named)

    async def _add(self, title: str, hint: str, named: Callable[[str], Row | Column]) -> None:
        def add(text: str | None) -> None:
            if not (names := parted_names(text or "")):
                return
            try:
                added = self.view.session.table.layout.only_new(map(named, names))
            except UsageError as error:
                self.notify(str(error), markup=False)
            else:
                self.view.apply([_adding(added)], f"Add {'; '.join(each.name for each in added)}")
                self.go_to(added[0])

        await self.app.push_screen(NamesDialog(title, hint=hint), add)

    async def action_rename(self) -> None:
        def rename(name: str | None) -> None:
            if not old or not name or name == old.name:
                return
            new = Row.named(name) if isinstance(old, Row) else Column.named(name)
            layout = self.view.session.table.layout
            following = dict(pairwise(layout.rows if isinstance(old, Row) else layout.columns)).get(old.id, "")
            self.view.apply([DropFromTable(ids=[old.id]), _adding([new], following)], f"Rename {old.name} to {name}")
            self.go_to(new)

        if old := self.line:
            await self.app.push_screen(TextDialog("Rename", old.name), rename)

    def action_drop(self) -> None:
        if line := self.line:
            self.view.apply([DropFromTable(ids=[line.id])], f"Drop {self.name_of(line)}")


def _adding(lines: list[Row | Column], before: str = "") -> Operation:
    if rows := [each for each in lines if isinstance(each, Row)]:
        return AddRows(rows=rows, before=before)
    return AddColumns(columns=[each for each in lines if isinstance(each, Column)], before=before)

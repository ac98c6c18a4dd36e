"""A table's rows and columns, and what the user has done to its cells. It is replayed after an undo."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from deep_tui.errors import UsageError
from deep_tui.session.table_records import (
    AddColumns,
    AddRows,
    Column,
    DeepenCells,
    DropFromTable,
    Named,
    Row,
    SetCell,
    TableChange,
)

T = TypeVar("T", bound=Named)
CellKey = tuple[str, str]
"""The ids of a row and a column."""


@dataclass
class TableLayout:
    rows: dict[str, Row] = field(default_factory=dict)
    columns: dict[str, Column] = field(default_factory=dict)
    """Both in order, by id."""
    dropped: set[str] = field(default_factory=set)
    typed: dict[CellKey, str] = field(default_factory=dict)
    deepened: dict[CellKey, list[str]] = field(default_factory=dict)
    """The steers that each asked for one more look."""

    def apply(self, change: TableChange, steer_id: str) -> None:
        """Only the user brings back what the user dropped."""
        match change:
            case AddRows():
                self.rows = self._with(self.rows, change.rows, change.before, by_user=bool(steer_id))
            case AddColumns():
                self.columns = self._with(self.columns, change.columns, change.before, by_user=bool(steer_id))
            case DropFromTable():
                self.dropped.update(change.ids)
                for key in change.ids:
                    self.rows.pop(key, None)
                    self.columns.pop(key, None)
            case SetCell():
                self.typed[change.row_id, change.column_id] = change.text
            case DeepenCells():
                self.typed.pop((change.row_id, change.column_id), None)
                for row_id in [change.row_id] if change.row_id else self.rows:
                    for column_id in [change.column_id] if change.column_id else self.columns:
                        self.deepened.setdefault((row_id, column_id), []).append(steer_id)

    def only_new(self, lines: Iterable[T]) -> list[T]:
        """Those that the table lacks. Raises UsageError if it has them all."""
        lines = list(lines)
        if new := [each for each in lines if each.id not in self.rows and each.id not in self.columns]:
            return new
        raise UsageError(f"“{lines[0].name}” is in the table already.")

    def _with(self, present: dict[str, T], added: list[T], before: str, by_user: bool) -> dict[str, T]:
        new: dict[str, T] = {}
        for each in added:
            if by_user or each.id not in self.dropped:
                new.setdefault(each.id, each)
        if before not in present or before in new:
            return present | {key: each for key, each in new.items() if key not in present}
        kept = [(key, each) for key, each in present.items() if key not in new]
        place = kept.index((before, present[before]))
        return dict([*kept[:place], *new.items(), *kept[place:]])

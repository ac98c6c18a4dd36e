"""The fold of a session's table."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import unquote

from deep_tui.session import events as ev
from deep_tui.session.events.gathering import Refreshed
from deep_tui.session.events.table import RowFilled, RowOpened, RowPagesChosen, TableLaidOut, TableRequested
from deep_tui.session.table_layout import TableLayout
from deep_tui.session.table_records import (
    REVIEW_COLUMNS,
    REVIEW_WORDINGS,
    AddColumns,
    AddRows,
    Column,
    Row,
    TableChange,
)

T = TypeVar("T")


@dataclass
class RowPass:
    """One pass of searching, reading and filling for some of a row's cells."""

    opened: RowOpened
    chosen: RowPagesChosen | None = None
    filled: RowFilled | None = None


class Memos:
    """What has been worked out from a table, each for as long as what it was worked out from stays the same."""

    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[object, Any]] = {}

    def recall(self, key: Hashable, basis: object, work_out: Callable[[], T]) -> T:
        if key not in self._known or self._known[key][0] != basis:
            self._known[key] = basis, work_out()
        known: T = self._known[key][1]
        return known


@dataclass
class ResearchTable:
    request: TableRequested | None = None
    """Set when the table is what the session is for."""
    is_review: bool = False
    """It is part of a literature review."""
    laid_out: bool = False
    layout: TableLayout = field(default_factory=TableLayout)
    wordings: dict[str, list[str]] = field(default_factory=dict)
    row_kind: str = ""
    prices: tuple[float, float] | None = None
    survey: RowPass | None = None
    """The pass for the subject as a whole. Its pages give the rows, and every row may use them."""
    passes: dict[str, list[RowPass]] = field(default_factory=dict)
    """By row, oldest first."""
    searched_at: dict[tuple[str, str], float] = field(default_factory=dict)
    """By provider and query, when it was last answered."""
    first_hit_at: dict[str, float] = field(default_factory=dict)
    """By URL."""
    revision: int = 0
    """It grows whenever any row may have changed."""
    memos: Memos = field(default_factory=Memos, compare=False, repr=False)
    idle_rows: dict[str, tuple[int, int]] = field(default_factory=dict, compare=False, repr=False)
    """The version at which each row was last seen to need nothing."""

    _epoch: int = 0
    _row_revisions: Counter[str] = field(default_factory=Counter)
    _passes_by_id: dict[str, RowPass] = field(default_factory=dict)
    _changes: list[tuple[TableChange, str]] = field(default_factory=list)
    _undone: set[str] = field(default_factory=set)
    _read: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return self.request is not None or self.is_review

    @property
    def rows(self) -> list[Row]:
        return list(self.layout.rows.values())

    @property
    def columns(self) -> list[Column]:
        return list(self.layout.columns.values())

    def version(self, row_id: str) -> tuple[int, int]:
        """While it stays the same, so do the row's name and cells."""
        return self._epoch, self._row_revisions[row_id]

    def row_pass(self, pass_id: str) -> RowPass:
        return self._passes_by_id[pass_id]

    def fills(self) -> list[RowFilled]:
        """Those of the present rows that no undo has taken back."""
        passes = (each for key in self.layout.rows for each in self.passes.get(key, ()))
        return [each.filled for each in passes if each.filled and self._undone.isdisjoint(each.opened.causes)]

    def apply(self, event: ev.Event) -> None:
        match event:
            case TableRequested():
                self.request, self.is_review = event, False
                self._change([AddRows(rows=event.rows), AddColumns(columns=event.columns)])
            case ev.RunStarted() if event.research.review and not self:
                self.is_review, self.wordings = True, dict(REVIEW_WORDINGS)
                self._change([AddColumns(columns=REVIEW_COLUMNS)])
            case _ if not self:
                pass
            case TableLaidOut():
                self.laid_out = True
                self.wordings |= event.wordings
                self.row_kind, self.prices = self.row_kind or event.row_kind, event.prices or self.prices
                self._change([AddRows(rows=event.rows), AddColumns(columns=event.columns)])
            case ev.DocumentsListed() if event.urls:
                self._change([AddRows(rows=[document_row(url) for url in event.urls])])
            case RowOpened() | RowPagesChosen() | RowFilled():
                self._advance(event)
            case _:
                self._heed(event)

    def _advance(self, event: RowOpened | RowPagesChosen | RowFilled) -> None:
        if isinstance(event, RowOpened):
            current = self._open(event)
        elif isinstance(event, RowPagesChosen):
            current = self._passes_by_id[event.pass_id]
            current.chosen = event
        elif event.pass_id:
            current = self._passes_by_id[event.pass_id]
            current.filled = event
        else:
            self._change([AddRows(rows=[event.row])])
            key = f"{event.row.id}:{self.revision}"
            current = self._open(RowOpened(at=event.at, id=key, row_id=event.row.id, column_ids=list(event.cells)))
            current.filled = event
        self._touch(current.opened.row_id)

    def _open(self, opened: RowOpened) -> RowPass:
        current = self._passes_by_id[opened.id] = RowPass(opened)
        if opened.row_id:
            self.passes.setdefault(opened.row_id, []).append(current)
        else:
            self.survey = current
        return current

    def _heed(self, event: ev.Event) -> None:
        """What happens to the rest of the session, as far as it bears on cells."""
        match event:
            case ev.Steered():
                self._change(event.operations or [], event.id)
            case ev.Interpreted():
                self._change(event.operations, event.steer_id)
            case ev.Searched():
                self.searched_at[event.provider, event.query] = event.at
                for hit in event.hits:
                    self.first_hit_at.setdefault(hit.url, event.at)
            case ev.Undone():
                self._undone.add(event.steer_id)
                self.layout = TableLayout()
                self._replay(self._changes)
            case ev.PageRead() if event.source.url not in self._read:
                self._read.add(event.source.url)
                self._touch(document_row(event.source.url).id)
            case ev.PageRead() | Refreshed() | ev.UserAct() | ev.RunStarted() | ev.RunEnded() | ev.BudgetReached():
                self._touch()

    def _change(self, operations: Iterable[object], steer_id: str = "") -> None:
        changes = [(each, steer_id) for each in operations if isinstance(each, TableChange)]
        self._changes += changes
        self._replay(changes)

    def _replay(self, changes: list[tuple[TableChange, str]]) -> None:
        for change, steer_id in changes:
            if steer_id not in self._undone:
                self.layout.apply(change, steer_id)
        self._touch()

    def _touch(self, row_id: str = "") -> None:
        self.revision += 1
        if row_id:
            self._row_revisions[row_id] += 1
        else:
            self._epoch += 1


def document_row(url: str) -> Row:
    """A file goes by its name."""
    return Row.of_document(url, unquote(url.rpartition("/")[2]) if url.startswith("file:") else url)

"""The table as a grid that fills as the research goes on."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, ClassVar

from textual import events
from textual.binding import BindingType
from textual.content import Content

from deep_tui.export.quotations import excerpt
from deep_tui.session.cells import CellContent, cells_of, left_out, row_name
from deep_tui.session.table_records import Column, DeepenCells, Row, SetCell
from deep_tui.strings import counted, one_line
from deep_tui.ui.keys import Action, declare
from deep_tui.ui.typeset import BLANK, FAINT, MUTED, Paragraph, Piece, Span, Spans, heading, plain
from deep_tui.ui.view import Subject, View
from deep_tui.ui.widgets.dialogs import TextDialog
from deep_tui.ui.widgets.pane import Pane
from deep_tui.ui.widgets.sources import site_name
from deep_tui.ui.widgets.table.arrangement import sort_key
from deep_tui.ui.widgets.table.drawing import HEADER, GridPlace, GridRow, GridWindow, cut, titles_of
from deep_tui.ui.widgets.table.editing import TableEditor
from deep_tui.ui.widgets.table.marks import LEGEND, is_doubtful, mark_of

_KEYS = declare(
    "table",
    Action("edit", "E", "Edit", "Type your own value for this cell.", show=True),
    Action("deepen", "plus,equals_sign", "Deeper", "Look further for this cell, row or column.", show=True),
    Action("sort", "S", "Sort", "By this column: up, down, then as it was.", show=True),
    Action("filter", "ctrl+f", "Filter", "Show only the rows that hold some words.", show=True),
    Action("end_filter", "escape", "All rows", "Show every row again.", show=True),
    Action("next_doubtful", "n", "Doubtful", "Go to the next cell that failed its check or is disputed.", show=True),
    Action("next_quote", "N", "Next quote", "The cell's next source.", show=True),
    Action("right", "right,l", "Right", "The next column.", call="sideways(1)"),
    Action("left", "left,h", "Left", "The column before.", call="sideways(-1)"),
    priority=True,
)
_WHEEL_ROWS = 3


class GridPane(TableEditor):
    HELP = (
        "The cell under the cursor is shown in Evidence. On a row's name or a column's, the keys act on all of it. "
        f"A value bears its verdict, or one of these:\n{LEGEND}"
    )
    BINDINGS: ClassVar[list[BindingType]] = _KEYS
    DEFAULT_CSS = "GridPane { overflow-y: hidden; scrollbar-gutter: auto; }"
    MEASURE = 10_000

    cursor: GridPlace

    def __init__(self, view: View, **options: Any) -> None:
        super().__init__(view, **options)
        self.cursor, self._window = GridPlace(0, 1), GridWindow()
        self._rows: list[GridRow] = []
        self._columns: list[Column] = []
        self._known: dict[str, tuple[object, GridRow | None]] = {}
        """By id, with the version that it was made from. None for a document that is left out."""
        self._arranged: object = None
        self._order: tuple[str, bool] | None = None
        self._words = ""
        self._awaited = self._shown_position = ""

    @property
    def FEATURED(self) -> tuple[str, ...]:
        return ("run.resume", "session.export") if self.view.session.ending else ("run.resume",)

    @property
    def _grid_row(self) -> GridRow | None:
        return self._rows[self.cursor.y] if 0 <= self.cursor.y < len(self._rows) else None

    @property
    def _column(self) -> Column | None:
        return self._columns[self.cursor.x - 1] if 0 < self.cursor.x <= len(self._columns) else None

    @property
    def _cell(self) -> CellContent | None:
        return self._grid_row.cells[self.cursor.x - 1] if self._grid_row and self._column else None

    @property
    def line(self) -> Row | Column | None:
        return None if self._cell else self._grid_row.row if self._grid_row else self._column

    def go_to(self, line: Row | Column) -> None:
        self._awaited, self._words = line.id, ""

    def depends_on(self) -> object:
        view = self.view
        return self.cursor, self._order, self._words, self.has_focus, view.quote_id, view.shows_evidence

    def _arrange(self) -> None:
        """The cursor stays with its row and column while they move."""
        session, table = self.view.session, self.view.session.table
        if (state := (id(table), table.revision, self._order, self._words)) == self._arranged:
            return
        self._arranged, row, column, (y, x) = state, self._grid_row, self._column, self.cursor
        known, self._known, self._columns = self._known, {}, table.columns
        for each in table.rows:
            version = id(table), table.version(each.id)
            if each.id not in known or known[each.id][0] != version:
                shown = GridRow.of(each, row_name(session, each), list(cells_of(session, each).values()))
                known[each.id] = version, None if left_out(session, each) else shown
            self._known[each.id] = known[each.id]
        self._rows = self._sorted([each for _, each in self._known.values() if each and self._matches(each)])
        ys = {each.row.id: y for y, each in enumerate(self._rows)}
        xs = {each.id: x for x, each in enumerate(self._columns, 1)}
        y = ys.get(self._awaited, ys.get(row.row.id if row else "", min(y, max(0, len(ys) - 1))))
        x = xs.get(self._awaited, xs.get(column.id if column else "", min(x, max(1, len(xs)))))
        self.cursor = GridPlace(y, x)
        if self._awaited in ys | xs:
            self._awaited = ""

    def _matches(self, row: GridRow) -> bool:
        if not self._words:
            return True
        names = [mark_of(cell, self.view.is_live).name for cell in row.cells]
        text = " ".join([*row.texts, *row.row.aliases, *names]).casefold()
        return all(word in text for word in self._words.casefold().split())

    def _sorted(self, rows: list[GridRow]) -> list[GridRow]:
        """Empty cells come last either way."""
        ids = ["", *(column.id for column in self._columns)]
        if not self._order or self._order[0] not in ids:
            return rows
        x = ids.index(self._order[0])
        filled = sorted(
            (row for row in rows if row.texts[x]), key=lambda row: sort_key(row.texts[x]), reverse=self._order[1]
        )
        return [*filled, *(row for row in rows if not row.texts[x])]

    def pieces(self) -> Iterator[Piece]:
        self._arrange()
        if self.has_focus and self.view.subject != self._subject:
            self.view.subject, self.view.quote_id = self._subject, None
        if not self.size.height:
            return
        width, details = self.size.width - 1, [] if self.view.shows_evidence else self._details(self.size.width - 1)
        names = "Document" if self._rows and self._rows[0].row.url else "Name"
        titles, height = titles_of(self._columns, names, self._order), self.size.height - len(details)
        grid = list(self._window.draw(titles, self._rows, self.cursor, (width, height), self.view.is_live))
        if not self._rows:
            grid.append(plain(cut(f"No row holds “{self._words}”." if self._words else "No rows yet.", width), MUTED))
        yield from (*grid, *[BLANK] * (height - len(grid)), *details)
        if (position := self._position()) != self._shown_position:  # setting it repaints the whole pane
            self._shown_position, self.border_subtitle = position, Content(position)

    def _position(self) -> str:
        total, window = sum(each is not None for _, each in self._known.values()), self._window
        rows = (
            f"“{one_line(self._words, 20)}” in {len(self._rows)} of {total} rows"
            if self._words
            else counted(total, "row")
        )
        if len(self._rows) > window.rows_in_sight:
            rows += f" · {window.top + 1}–{window.top + window.rows_in_sight}"
        if total > window.rows_in_sight and not self._words:
            rows = f"{self.key('table.sort')} sorts · {self.key('table.filter')} filters · {rows}"
        before, after = window.left - 1, max(0, len(self._columns) - window.right)
        more = "‹" * bool(before), counted(before + after, "more column") * bool(before + after), "›" * bool(after)
        return " · ".join(filter(None, [rows, " ".join(filter(None, more))]))

    def _details(self, width: int) -> list[Piece]:
        """Where Evidence has no room: the whole value, and the words that it rests on."""
        session, cell, line = self.view.session, self._cell, self.line
        first: Spans = (Span(cut(self.name_of(line), width), "bold"),) if line else ()
        second = third = ""
        if cell:
            mark = mark_of(cell, self.view.is_live)
            name, value = f"{mark.symbol} {mark.name} ", " | ".join(each.sentence.text for each in cell.values)
            first = (
                Span(name, mark.look),
                Span(cut(one_line(f"{value or cell.note}"), width - len(name)), "bold" if value else MUTED),
            )
            key = self.view.quote if self.view.quote in cell.evidence_ids else next(iter(cell.evidence_ids), "")
            if evidence := session.evidence.get(key or ""):
                source = session.sources[evidence.source_id]
                second = f"“{one_line(excerpt(evidence.quote, [value]))}”"
                third = " · ".join(
                    filter(None, [site_name(source), f"page {evidence.page}" if evidence.page else "", source.title])
                )
        rule = heading(cut(self._place, width - 2), MUTED) if cell else Paragraph((Span("─" * width, FAINT),))
        return [rule, Paragraph(first), plain(cut(second, width), "$accent"), plain(cut(one_line(third), width), MUTED)]

    @property
    def _subject(self) -> Subject:
        if self._grid_row and self._column:
            return Subject(cell=(self._grid_row.row.id, self._column.id))
        source = self.view.session.source_at(self._grid_row.row.url) if self._grid_row else None
        return Subject(source_id=source.id) if source else Subject(cell=("", ""))

    def selected(self, target: Any) -> None:
        self.view.scope = None
        self.view.inspect(self._subject)
        self._paint_at_once()

    def _paint_at_once(self) -> None:
        """Textual takes six turns of the event loop to paint, and while rows are filled each turn is a long one."""
        with suppress(AttributeError):  # this is not its public interface, and without it the frame only comes later
            self.screen._dirty_widgets.update(pane for pane in self.screen.query(Pane) if pane._repaint_required)
            self.screen._on_timer_update()

    def _move(self, y: int, x: int) -> None:
        self.select(GridPlace(max(HEADER, min(y, len(self._rows) - 1)), max(0, min(x, len(self._columns)))))

    def reveal(self, target: object, at_top: bool = False) -> None:
        """The window follows the cursor as it is drawn."""

    def action_step(self, step: int) -> None:
        self._move(self.cursor.y + step, self.cursor.x)

    def action_sideways(self, step: int) -> None:
        self._move(self.cursor.y, self.cursor.x + step)

    def action_page(self, step: int) -> None:
        self._scroll(step * self._window.rows_in_sight)

    def action_edge(self, step: int) -> None:
        self._move(max(0, step * len(self._rows)), self.cursor.x)

    def _scroll(self, rows: int) -> None:
        self._window.top += rows
        self._move(max(0, self.cursor.y + rows), self.cursor.x)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._scroll(_WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._scroll(-_WHEEL_ROWS)

    def can_choose(self) -> bool:
        return bool(self._cell or self._subject.source_id)

    def chosen(self, target: Any) -> None:
        if self.can_choose():
            self.view.go("evidence")
        elif self.cursor.y == HEADER:
            self.action_sort()

    def action_sort(self) -> None:
        key = self._column.id if self._column else ""
        self._order = {(key, False): (key, True), (key, True): None}.get(self._order or ("-", False), (key, False))
        y = min(0, self.cursor.y)
        self._arrange()
        self._move(y, self.cursor.x)

    async def action_filter(self) -> None:
        hint = "Rows that hold all these words, in a value or a verdict: “MIT”, “not found”."
        await self.app.push_screen(TextDialog("Filter", self._words, hint), self._filter)

    def _filter(self, words: str | None) -> None:
        self._words = words or ""
        self.view.changed()

    def can_end_filter(self) -> bool:
        return bool(self._words)

    def action_end_filter(self) -> None:
        self._filter(None)

    def _doubtful(self) -> Iterator[GridPlace]:
        cells = ((y, x, cell) for y, row in enumerate(self._rows) for x, cell in enumerate(row.cells, 1))
        return (GridPlace(y, x) for y, x, cell in cells if is_doubtful(cell))

    def can_next_doubtful(self) -> bool:
        return any(row.has_doubts for row in self._rows)

    def action_next_doubtful(self) -> None:
        places = list(self._doubtful())
        self.select(next((place for place in places if place > self.cursor), places[0]))

    def can_next_quote(self) -> bool:
        return bool(self._cell and self._cell.evidence_ids[1:])

    def action_next_quote(self) -> None:
        keys, shown = self.view.quotes(), self.view.quote
        self.view.inspect(self._subject, keys[(keys.index(shown) + 1) % len(keys) if shown in keys else 0])

    def can_edit(self) -> bool:
        return self.view.past is None and self._cell is not None

    async def action_edit(self) -> None:
        def set_cell(text: str | None) -> None:
            if row and column and cell and text and text != cell.text:
                change = SetCell(row_id=row.row.id, column_id=column.id, text="" if text == "-" else text)
                self.view.apply([change], f"Set {place} to {text}")

        row, column, cell, place = self._grid_row, self._column, self._cell, self._place
        hint = "It is marked as yours, and no research overwrites it. A hyphen empties the cell."
        await self.app.push_screen(TextDialog(place, one_line(cell.text) if cell else "", hint), set_cell)

    @property
    def _place(self) -> str:
        names = [self._grid_row and self._grid_row.texts[0], self._column and self._column.name]
        return " › ".join(one_line(name, 48) for name in names if isinstance(name, str))

    def can_deepen(self) -> bool:
        return self.view.past is None and bool(self._grid_row or self._column)

    def action_deepen(self) -> None:
        ids = {
            "row_id": self._grid_row.row.id if self._grid_row else "",
            "column_id": self._column.id if self._column else "",
        }
        self.view.apply([DeepenCells.model_validate(ids)], f"Look further for {self._place}")

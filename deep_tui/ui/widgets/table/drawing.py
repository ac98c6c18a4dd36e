"""The lines of a grid that are in sight. Only those are ever laid out, however long the table is."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from deep_tui.session.cells import CellContent
from deep_tui.session.table_records import Column, Row
from deep_tui.strings import one_line
from deep_tui.ui.typeset import FAINT, MUTED, Paragraph, Piece, Span, Spans, wrap
from deep_tui.ui.widgets.table.arrangement import GAP, fitted
from deep_tui.ui.widgets.table.marks import is_doubtful, mark_of

HEADER = -1
_MOST_LINES, _HEADER_LINES = 4, 2
_LEAST_WIDTH = 11


class GridPlace(NamedTuple):
    y: int
    """Among the rows that are shown, or HEADER."""
    x: int
    """0 is the rows' names."""


class GridRow(NamedTuple):
    row: Row
    cells: list[CellContent]
    texts: list[str]
    """Its name, then each cell's value, each on one line."""
    widths: list[int]
    has_doubts: bool

    @classmethod
    def of(cls, row: Row, name: str, cells: list[CellContent]) -> "GridRow":
        texts = [one_line(name), *(one_line(cell.text) for cell in cells)]
        widths = [cell_len(text) + 2 * bool(x) for x, text in enumerate(texts)]
        return cls(row, cells, texts, widths, any(map(is_doubtful, cells)))


@dataclass
class GridWindow:
    """The part of the table that is in sight. It keeps its scroll between frames."""

    top: int = 0
    left: int = 1
    """The first column after the names, which always show."""
    right: int = 0
    rows_in_sight: int = 1
    _drawn: dict[int, tuple[object, list[Piece]]] = field(default_factory=dict)
    """Each row that was in sight, with all that it was drawn from."""

    def draw(
        self, titles: list[str], rows: list[GridRow], cursor: GridPlace, size: tuple[int, int], is_live: bool
    ) -> Iterator[Piece]:
        width, height = size
        widths = self._columns_in_sight(titles, rows, cursor.x, width)
        header = [_cell_lines(titles[x], each, _HEADER_LINES, "bold $primary") for x, each in widths.items()]
        head = list(_joined(header, widths, HEADER))
        yield from (*head, Paragraph((Span("─" * width, FAINT),)))
        room = max(1, height - len(head) - 1)
        lines = max(1, min(_MOST_LINES, room // max(1, len(rows))))
        self.rows_in_sight = room // lines
        self.top = max(
            0, min(self.top, max(0, cursor.y), len(rows) - self.rows_in_sight), cursor.y - self.rows_in_sight + 1
        )
        known, self._drawn = self._drawn, {}
        for y, row in enumerate(rows[self.top : self.top + self.rows_in_sight], self.top):
            basis = row, widths, lines, is_live
            if y not in known or known[y][0] != basis:
                cells = [_cell(row, x, each, lines, is_live) for x, each in widths.items()]
                known[y] = basis, list(_joined(cells, widths, y))
            self._drawn[y] = known[y]
            yield from known[y][1]

    def _columns_in_sight(self, titles: list[str], rows: list[GridRow], cursor: int, room: int) -> dict[int, int]:
        """Their widths. One that shows only in part is cut to what is left."""
        of_titles = [max(_LEAST_WIDTH, _on_two_lines(title)) for title in titles]
        widths = fitted([max(each) for each in zip(of_titles, *(row.widths for row in rows), strict=True)], room)

        def needed(first: int, last: int) -> int:
            return widths[0] + sum(GAP + each for each in widths[first : last + 1])

        self.left = min(self.left, cursor or self.left)
        while self.left > 1 and needed(self.left - 1, len(widths)) <= room:
            self.left -= 1
        while self.left < cursor and needed(self.left, cursor) > room:
            self.left += 1
        shown = {0: widths[0]}
        for x in range(self.left, len(widths)):
            if (width := min(widths[x], room - needed(self.left, x - 1) - GAP)) >= min(widths[x], _LEAST_WIDTH - 3):
                shown[x], self.right = width, x
            else:
                break
        return shown


def _on_two_lines(title: str) -> int:
    """The least width at which it fits."""
    words = title.split()
    return min(max(cell_len(" ".join(words[:n])), cell_len(" ".join(words[n:]))) for n in range(len(words) + 1))


def _cell(row: GridRow, x: int, width: int, lines: int, is_live: bool) -> list[Spans]:
    if not x:
        return _cell_lines(row.texts[0], width, lines, "bold")
    cell = row.cells[x - 1]
    mark = mark_of(cell, is_live)
    look = mark.look.removeprefix("bold ") if is_doubtful(cell) else "" if cell.values else MUTED
    text = "not found" if cell.state == "not_found" else row.texts[x]
    first, *rest = _cell_lines(text, width - 2, lines, look)
    return [(Span(f"{mark.symbol} ", mark.look), *first), *((Span("  "), *line) for line in rest)]


def _cell_lines(text: str, width: int, most: int, look: str) -> list[Spans]:
    """Each is exactly as wide as the column."""
    lines = []
    for line in islice(wrap((Span(text[: width * most]),), width), most - 1 if cell_len(text) > width else 0):
        lines.append("".join(span.text for span in line))
        text = text[len(lines[-1]) :].lstrip()
    if text or not lines:
        lines.append(cut(text, width))
    return [(Span(set_cell_size(line, width), look),) for line in lines]


def cut(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, max(0, width - 1)).rstrip() + "…"


def _joined(cells: list[list[Spans]], widths: dict[int, int], y: int) -> Iterator[Piece]:
    for number in range(max(map(len, cells))):
        spans: list[Span] = []
        for lines, (x, width) in zip(cells, widths.items(), strict=True):
            line = lines[number] if number < len(lines) else (Span(" " * width),)
            spans += [*(Span(text, look, GridPlace(y, x)) for text, look, _ in line), Span(" " * GAP)]
        yield Paragraph(tuple(spans[:-1]))


def titles_of(columns: list[Column], names: str, order: tuple[str, bool] | None) -> list[str]:
    """`order` is the id of the column that sorts the rows, or "" for their names, and whether it descends."""
    titles = {"": names} | {column.id: column.name for column in columns}
    return [f"{'↑↓'[order[1]]} {title}" if order and order[0] == key else title for key, title in titles.items()]

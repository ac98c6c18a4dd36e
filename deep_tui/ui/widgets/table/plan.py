"""A table's rows and columns to look over, with what filling them will cost, before anything more is spent."""

from collections.abc import Iterator
from typing import Any

from deep_tui.research.table.estimate import estimate
from deep_tui.session.table_records import Column, Row
from deep_tui.strings import counted
from deep_tui.ui.typeset import BLANK, KEY, MUTED, Paragraph, Piece, Span, heading, plain
from deep_tui.ui.widgets.table.editing import TableEditor


class TablePlanPane(TableEditor):
    HELP = "The columns and rows that will be researched, and an estimate of the cost. Change them, then start."
    FEATURED = ("dialogue.approve",)

    _place = 0
    """Where the cursor is in the list. When its line is dropped, the next one takes it."""
    _awaited = ""

    @property
    def _lines(self) -> dict[str, Row | Column]:
        layout = self.view.session.table.layout
        return {**layout.columns, **layout.rows}

    @property
    def line(self) -> Row | Column | None:
        return self._lines.get(str(self.cursor))

    def go_to(self, line: Row | Column) -> None:
        self._awaited = line.id

    def pieces(self) -> Iterator[Piece]:
        table = self.view.session.table
        if not table.laid_out:
            yield from (plain("Working out the rows and columns…", MUTED), BLANK)
        elif not (table.rows and table.columns):
            yield from (plain(f"Add a {'column' if table.rows else 'row'} before you start.", "$warning"), BLANK)
        else:
            yield plain(estimate(self.view.session).text, "bold")
            if self.view.awaits_approval:
                yield Paragraph((Span(self.key("dialogue.approve"), KEY), Span(" starts the research.", MUTED)))
            yield BLANK
        for kind, lines in (("column", table.columns), ("row", table.rows)):
            if lines:
                yield from (heading(counted(len(lines), kind)), *map(self._listed, lines), BLANK)

    def _listed(self, line: Row | Column) -> Piece:
        aliases = f"  also {', '.join(line.aliases)}" if isinstance(line, Row) and line.aliases else ""
        spans = Span(self.name_of(line), "", line.id), Span(aliases, MUTED, line.id)
        return Paragraph(spans, (Span("· ", MUTED, line.id),), fill=Span(" ", "", line.id))

    def redraw(self) -> None:
        super().redraw()
        if self._awaited in self.stops:
            self.cursor, self._awaited = self._awaited, ""
            self.select(self.cursor)
        elif self.stops and self.cursor not in self.stops:
            self.select(list(self.stops)[min(self._place, len(self.stops) - 1)])

    def selected(self, target: Any) -> None:
        self._place = list(self.stops).index(target)
        if not self._place:
            self.go_to_line(0)  # where the estimate is

    def can_choose(self) -> bool:
        return False

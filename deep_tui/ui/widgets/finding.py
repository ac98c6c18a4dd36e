"""Finding words in a reader's text."""

import re
from collections.abc import Hashable, Iterable, Iterator
from typing import ClassVar, NamedTuple

from textual.binding import BindingType

from deep_tui.ui import actions
from deep_tui.ui.typeset import Paragraph, Piece, Span, Spans, Table
from deep_tui.ui.widgets.dialogs import TextDialog
from deep_tui.ui.widgets.reader import Reader

_MATCH = "bold reverse $warning"


class FindMatch(NamedTuple):
    number: int


class Findable(Reader):
    """Each match becomes a target of its own, so the cursor shows which is the present one."""

    BINDINGS: ClassVar[list[BindingType]] = actions.FIND
    sought = ""
    _found: list[Span]
    """For each match, the span that it was cut from."""

    def show(self, pieces: Iterable[Piece]) -> None:
        self._whole, self._found = list(pieces), []
        super().show(map(self._marked, self._whole) if self.sought else self._whole)

    def _marked(self, piece: Piece) -> Piece:
        if isinstance(piece, Paragraph):
            return piece._replace(spans=tuple(self._split(piece.spans)))
        header = tuple(tuple(self._split(name)) for name in piece.header)
        return Table(header, tuple(tuple(tuple(self._split(cell)) for cell in row) for row in piece.rows))

    def _split(self, spans: Spans) -> Iterator[Span]:
        for span in spans:
            for index, part in enumerate(re.split(f"({re.escape(self.sought)})", span.text, flags=re.IGNORECASE)):
                if index % 2:
                    self._found.append(span)
                yield Span(part, _MATCH, FindMatch(len(self._found))) if index % 2 else span._replace(text=part)

    @property
    def under_cursor(self) -> Hashable:
        """At a match, the target that it lies in."""
        if isinstance(self.cursor, FindMatch):
            return self._found[self.cursor.number - 1].target if self.cursor.number <= len(self._found) else None
        return self.cursor

    async def action_find(self) -> None:
        await self.app.push_screen(TextDialog("Find", self.sought), self.find)

    def find(self, words: str | None) -> None:
        self.sought = words or ""
        self.show(self._whole)
        if self._found:
            self.action_match(1)
        elif words:
            self.notify(f"“{words}” isn't here.", markup=False, timeout=3)
            self.find(None)
        else:
            self.border_subtitle = None

    def can_match(self, step: int = 1) -> bool:
        return bool(self.sought and self._found)

    can_end_find = can_match

    def action_match(self, step: int) -> None:
        at = self.cursor.number if isinstance(self.cursor, FindMatch) else int(step < 0)
        number = (at + step - 1) % len(self._found) + 1
        if (holder := self._found[number - 1].target) is not None:
            self.selected(holder)
        self.select(FindMatch(number))
        self.border_subtitle = f"match {number} of {len(self._found)}"

    def action_end_find(self) -> None:
        self.cursor = self.under_cursor
        self.find(None)
        self.refresh_bindings()

"""How a cell's state and verdict are shown, in the grid and in the inspector."""

from collections.abc import Iterator
from typing import NamedTuple

from deep_tui.session.cells import CellContent
from deep_tui.session.report import Verdict
from deep_tui.ui.typeset import BLANK, MUTED, Paragraph, Piece, Span, heading, plain
from deep_tui.ui.view import View
from deep_tui.ui.widgets.prose import VERDICT_LOOKS, standing


class CellMark(NamedTuple):
    symbol: str
    name: str
    look: str


_MARKS = {
    "waiting": CellMark("·", "Not researched yet", MUTED),
    "working": CellMark("◔", "Being researched", "$primary"),
    "not_found": CellMark("–", "Not found", MUTED),
    "disputed": CellMark("≠", "Sources disagree", "bold $warning"),
    "typed": CellMark("✎", "Your own value", "$secondary"),
}
LEGEND = "  ".join(f"{mark.symbol} {mark.name.lower()}" for mark in _MARKS.values())


def mark_of(cell: CellContent, is_live: bool) -> CellMark:
    """Nothing is under way in a session that nobody is researching."""
    if cell.state == "working" and is_live:
        return _MARKS["working"]
    if cell.state in ("found", "working") and (verdict := cell.verdict):
        return CellMark(verdict.symbol, verdict.label.capitalize(), VERDICT_LOOKS[verdict])
    return _MARKS["waiting" if cell.state == "working" else cell.state]


def is_doubtful(cell: CellContent) -> bool:
    verdict = cell.verdict if cell.state != "typed" else None
    return verdict is not None and verdict.doubtful and verdict != Verdict.UNCHECKED


def described(view: View, place: str, cell: CellContent) -> Iterator[Piece]:
    """For the inspector. Of several values, the one whose quote is shown stands out."""
    mark = mark_of(cell, view.is_live)
    yield from (heading(f"{mark.symbol} {mark.name}", f"bold {mark.look}"), plain(place, MUTED))
    for value in cell.values:
        sentence, (name, look) = value.sentence, standing(value.sentence)
        is_shown = view.quote in sentence.evidence_ids or not sentence.evidence_ids
        lead = (Span(f"{name[0]} ", look),) if cell.values[1:] else ()
        yield Paragraph((Span(sentence.text, "bold" if is_shown else ""),), lead)
        if sentence.reason and is_shown:
            yield plain(sentence.reason, MUTED)
    if cell.note:
        yield plain(cell.note, MUTED)
    yield BLANK

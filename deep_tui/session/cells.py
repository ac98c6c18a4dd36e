"""What a table's cells hold now, after the user's edits, bans and undos."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from deep_tui.session.report import Sentence, Verdict
from deep_tui.session.state import Session
from deep_tui.session.table import RowPass
from deep_tui.session.table_records import CellValue, Filling, Row
from deep_tui.strings import digest

CellState = Literal["waiting", "working", "found", "disputed", "not_found", "typed"]
"""A cell that still waits or works when the run has ended was never looked into, which is not "not found"."""
_BEST_FIRST = (
    Verdict.QUOTED,
    Verdict.SUPPORTED,
    Verdict.INFERENCE,
    Verdict.UNCHECKED,
    Verdict.PARTLY_SUPPORTED,
    Verdict.UNCITED,
    Verdict.UNSUPPORTED,
)


@dataclass(frozen=True)
class CellContent:
    state: CellState
    values: tuple[CellValue, ...] = ()
    """A cell that was sent deeper keeps them while it works."""
    note: str = ""
    """Why there is none."""

    @property
    def is_open(self) -> bool:
        return self.state in ("waiting", "working")

    @property
    def text(self) -> str:
        return (" | " if self.state == "disputed" else " ").join(value.text for value in self.values)

    @property
    def evidence_ids(self) -> list[str]:
        return list(dict.fromkeys(key for value in self.values for key in value.sentence.evidence_ids))

    @property
    def verdict(self) -> Verdict | None:
        """Its weakest value's. Where sources disagree, the cell as a whole is at best partly supported."""
        verdicts = [value.sentence.verdict for value in self.values]
        verdicts += [Verdict.PARTLY_SUPPORTED] * (self.state == "disputed")
        return max(verdicts, key=_BEST_FIRST.index, default=None)

    def in_words(self, marks: Callable[[Sentence], str] = lambda _: "") -> str:
        """As a model is shown it."""
        by_user = self.state == "typed"
        said = (value.sentence for value in self.values)
        remarked = (
            each.text + (" {typed by the user}" if by_user else " {doubtful}" if each.doubtful else "") + marks(each)
            for each in said
        )
        return " BUT ".join(remarked) or ("not researched" if self.is_open else "not found")


def cells_of(session: Session, row: Row) -> dict[str, CellContent]:
    """By column id, in order. Asking again costs nothing until the row changes."""
    table = session.table
    return table.memos.recall(
        row.id, table.version(row.id), lambda: {key: _content(session, row, key) for key in table.layout.columns}
    )


def row_name(session: Session, row: Row) -> str:
    """A file goes by its own name, unless it is known as a paper or stands in a review."""
    source = session.source_at(row.url) if row.url else None
    if source is None or (row.url.startswith("file:") and not (session.table.is_review or source.publication.surnames)):
        return row.name
    authors, year = source.publication.cited_names(), source.publication.published[:4]
    if not authors:
        return f"{source.title} ({year})" if year else source.title
    by = f"{authors[0]} et al." if authors[2:] else " & ".join(authors)
    return f"{by} {year}".rstrip() + f": {source.title}"


def left_out(session: Session, row: Row) -> str:
    """Why a row that is a document has no place in the table, if it has none."""
    source = session.source_at(row.url) if row.url else None
    if row.url and not (session.allows_source(source) if source else session.allows_url(row.url)):
        return "Your rules on sites or dates exclude it."
    if any(cell.values for cell in cells_of(session, row).values()):
        return ""
    return next((each.filled.unused for each in reversed(standing_passes(session, row)) if each.filled), "")


def shown_rows(session: Session) -> list[Row]:
    return [row for row in session.table.rows if not left_out(session, row)]


def standing_passes(session: Session, row: Row) -> list[RowPass]:
    """Without those whose reason is gone: the steer was undone, or the evidence that was lost is back."""
    return [
        each
        for each in session.table.passes.get(row.id, [])
        if session.dialogue.undone.isdisjoint(each.opened.causes)
        and not (each.opened.lost and all(map(session.is_usable, each.opened.lost)))
    ]


def fillings(passes: list[RowPass], column_id: str) -> Iterator[tuple[RowPass, Filling]]:
    """The latest first."""
    for each in reversed(passes):
        if each.filled and column_id in each.filled.cells:
            yield each, each.filled.cells[column_id]


def table_evidence(session: Session) -> list[str]:
    """The ids of all that the cells cite."""
    return _totals(session)[0]


def table_digest(session: Session) -> str:
    """It changes when anything that a reader would see in the table does."""
    return _totals(session)[1]


def _totals(session: Session) -> tuple[list[str], str]:
    table = session.table

    def work_out() -> tuple[list[str], str]:
        cells = [cell for row in table.rows for cell in cells_of(session, row).values()]
        evidence = list(dict.fromkeys(key for cell in cells for key in cell.evidence_ids))
        shown = ((cell.state, cell.verdict, [value.sentence.text for value in cell.values]) for cell in cells)
        return evidence, digest(*table.layout.rows, *table.columns, *shown, *evidence)

    return table.memos.recall("totals", table.revision, work_out)


def _content(session: Session, row: Row, column_id: str) -> CellContent:
    if (typed := session.table.layout.typed.get((row.id, column_id))) is not None:
        own = Sentence(id=digest("typed", row.id, column_id), text=typed, by="user", verdict=Verdict.UNCITED)
        return CellContent("typed", (CellValue.of(own),) if typed else ())
    passes = standing_passes(session, row)
    filling = next((filling for _, filling in fillings(passes, column_id)), None)
    found = filling.values if filling else []
    values = tuple(each for each in found if all(map(session.is_usable, each.sentence.evidence_ids)))
    disputed = filling is not None and filling.disputed and len(values) > 1
    working = bool(passes) and passes[-1].filled is None and column_id in passes[-1].opened.column_ids
    if disputed or (values and not working):
        return CellContent("disputed" if disputed else "found", values)
    if working or filling is None:
        return CellContent("working" if working else "waiting", values)
    return CellContent("not_found", note="Its source was ruled out, or has changed." if found else filling.note)

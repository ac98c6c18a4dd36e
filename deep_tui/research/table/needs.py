"""Which of a row's cells need a pass, and why."""

from dataclasses import dataclass
from typing import get_args

from deep_tui.research.table.row_pages import pages_of
from deep_tui.research.table.shares import share_of
from deep_tui.session.cells import cells_of, fillings, left_out, standing_passes
from deep_tui.session.events.gathering import Refreshed
from deep_tui.session.events.table import PassReason, RowFilled
from deep_tui.session.report import Verdict
from deep_tui.session.state import Session
from deep_tui.session.table import RowPass
from deep_tui.session.table_records import Column, Filling, Row
from deep_tui.settings.model import NO_MODEL
from deep_tui.strings import digest


@dataclass(frozen=True)
class CellNeed:
    column: Column
    reason: PassReason
    causes: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()
    query: str = ""


def next_needs(session: Session, row: Row) -> list[CellNeed]:
    """Those that one pass can serve. They share their reason, so that an undo takes back only what it caused."""
    passes, excluded = standing_passes(session, row), left_out(session, row)
    source = session.source_at(row.url) if row.url else None
    if source and not session.allows_source(source):
        return []
    needs = [need for column in session.table.columns if (need := _need(session, row, column, passes))]
    needs = [need for need in needs if not excluded or need.reason in ("reread", "deeper")]
    first = min(needs, key=lambda need: get_args(PassReason).index(need.reason), default=None)
    return [need for need in needs if first and (need.reason, need.causes) == (first.reason, first.causes)]


def _need(session: Session, row: Row, column: Column, passes: list[RowPass]) -> CellNeed | None:
    cell = cells_of(session, row)[column.id]
    if cell.state == "typed":
        return None
    history = list(fillings(passes, column.id))
    if not history:
        return CellNeed(column, "new")
    last, filling = history[0]
    assert last.filled
    cited = (key for value in filling.values for key in value.sentence.evidence_ids if not cell.values)
    lost = tuple(key for key in cited if not session.is_usable(key))
    if _is_outdone(session, row, last.filled, is_empty=not cell.values):
        return CellNeed(column, "reread", _refresh_since(session, last.filled), lost)
    if filling.values and not cell.values:
        return CellNeed(column, "lost", lost=lost)
    served = {cause for each, _ in history for cause in each.opened.causes}
    if owed := [cause for cause in session.table.layout.deepened.get((row.id, column.id), ()) if cause not in served]:
        return CellNeed(column, "deeper", causes=tuple(owed), query=filling.next_query)
    searched = next((each.filled for each, _ in history if each.opened.queries), None)
    if not cell.values and searched and (refresh := _refresh_since(session, searched)):
        return CellNeed(column, "refresh", causes=refresh)
    if _is_worth_a_retry(session, row, last, filling):
        return CellNeed(column, "retry", lost=tuple(last.opened.lost), query=filling.next_query)
    return None


def _refresh_since(session: Session, filled: RowFilled) -> tuple[str, ...]:
    """The latest one's id, if there has been one."""
    ended = (each for each in session.events_of(Refreshed)[-1:] if each.at > filled.at)
    return tuple(each.refresh_id for each in ended if each.refresh_id not in session.dialogue.undone)


def _is_outdone(session: Session, row: Row, filled: RowFilled, is_empty: bool) -> bool:
    """A value whose quote still stands is kept, whatever else has changed."""
    if session.uses_model and filled.by == NO_MODEL and filled.resources != resources_of(session):
        return True
    if not is_empty:
        return False
    latest = {source.id for url in pages_of(session, row) if (source := session.source_at(url))}
    return not latest.issubset(filled.source_ids)


def _is_worth_a_retry(session: Session, row: Row, last: RowPass, filling: Filling) -> bool:
    if last.opened.reason == "retry" or last.opened.causes or not share_of(session).retries or session.reached():
        return False
    if filling.values:
        return all(value.sentence.verdict == Verdict.UNSUPPORTED for value in filling.values)
    # A model says whether another search is worth it. Without one, only a page can be searched for.
    return bool(filling.next_query) if last.filled and last.filled.by != NO_MODEL else not row.url


def resources_of(session: Session) -> str:
    return digest(session.resources)

"""The order of each row's steps: a pass opens, finds and reads its pages, and fills its cells."""

import math
from collections.abc import Iterator
from itertools import islice

from deep_tui.analysts.row_names import pattern_for
from deep_tui.research.gather.read import read_steps
from deep_tui.research.table.fill import fill_step
from deep_tui.research.table.needs import CellNeed, next_needs
from deep_tui.research.table.pages import page_steps
from deep_tui.research.table.row_pages import named_pages, own_pages
from deep_tui.research.table.shares import share_of
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.session.cells import standing_passes
from deep_tui.session.events.table import RowOpened
from deep_tui.session.state import Session
from deep_tui.session.table_records import Row
from deep_tui.strings import one_line

_ROWS_AT_ONCE = 16
"""So rows finish from the top, a budget that runs out leaves whole rows, and an event costs the same in any table."""
_LONGEST_QUERY = 200


def row_steps(session: Session, may_open: bool = True) -> list[Step]:
    if not session.cut and (reading := read_steps(session, named_pages(session))):
        return reading
    steps = (step for own in islice(_unfinished(session), _ROWS_AT_ONCE) for step in own)
    return [step for step in steps if may_open or step.kind != open_row.name]


def _unfinished(session: Session) -> Iterator[list[Step]]:
    """A row with nothing to do is not looked at again until something has happened to it."""
    table, idle = session.table, session.table.idle_rows
    for row in table.layout.rows.values():
        if idle.get(row.id) != (version := table.version(row.id)):
            if steps := unless_failed(session, needed_steps(session, row)):
                yield steps
            else:
                idle[row.id] = version


def needed_steps(session: Session, row: Row) -> list[Step]:
    """What the row waits for, failed steps included. When the run is cut short, pages already read still count."""
    passes = standing_passes(session, row)
    if passes and (current := passes[-1]).filled is None:
        if session.cut:
            has_a_page = current.chosen and any(map(session.source_at, current.chosen.urls))
            return [fill_step(session, row, current)] if row.url or has_a_page else []
        return page_steps(session, current, row.name) or [fill_step(session, row, current)]
    if session.cut:
        return []
    if row.url and not session.source_at(row.url):
        return read_steps(session, [row.url])
    if not next_needs(session, row):
        return []
    count = str(len(session.table.passes.get(row.id, ())))
    return [open_row.step(row.id, count, label=f"Starting on {one_line(row.name, 60)}")]


@step_type(on_failure="go_on")
async def open_row(context: Context) -> None:
    session, row = context.session, context.session.table.layout.rows[context.step.subject[0]]
    if needs := next_needs(session, row):
        queries, pages = planned_searches(session, row, needs)
        context.emit(
            RowOpened(
                row_id=row.id,
                column_ids=[need.column.id for need in needs],
                queries=queries,
                pages=pages,
                reason=needs[0].reason,
                causes=list(needs[0].causes),
                lost=list(dict.fromkeys(key for need in needs for key in need.lost)),
            )
        )


def planned_searches(session: Session, row: Row, needs: list[CellNeed]) -> tuple[list[str], int]:
    """The queries, and how many more pages they may lead to."""
    share, reason, table = share_of(session), needs[0].reason, session.table
    if row.url or reason == "reread":
        return [], 0
    if reason in ("new", "refresh"):
        size = math.ceil(len(needs) / share.queries)
        names = [need.column.name for need in needs]
        asked = [" ".join([table.row_kind, *names[at : at + size]]) for at in range(0, len(names), size)]
        if not any(each.chosen for each in standing_passes(session, row)):
            return _naming(row, [table.row_kind, *asked]), share.pages
    else:
        asked = [need.query or f"{table.row_kind} {need.column.name}" for need in needs][: 2 * share.queries]
    if reason == "deeper":
        asked += [each for need in needs for each in table.wordings.get(need.column.id, ())[:1]][: share.queries]
    pages = share.pages if reason == "deeper" else min(len(needs) + 1, share.pages)
    if session.run.research.max_pages and reason == "retry":
        pages = max(share.pages - len(own_pages(session, row)), 0)
    return _naming(row, asked) if pages else [], pages


def _naming(row: Row, queries: list[str]) -> list[str]:
    named = (each if pattern_for([row.name]).search(each) else f"{row.name} {each}" for each in queries)
    return list(dict.fromkeys(one_line(each)[:_LONGEST_QUERY].strip() for each in named))

"""Fill a pass's cells in one call, and check each value against its quotes."""

import asyncio

from deep_tui.analysts.protocol import quotes_by_id
from deep_tui.analysts.row_names import RowNames
from deep_tui.analysts.tables import FilledRow, RowTask
from deep_tui.llm.meter import Allowance
from deep_tui.research.table.check import checked_cells
from deep_tui.research.table.local_models import cross_encoder_loader, is_unrelated
from deep_tui.research.table.material import PageSections
from deep_tui.research.table.needs import resources_of
from deep_tui.research.table.pages import require_a_page
from deep_tui.research.table.row_pages import own_pages, pages_of
from deep_tui.research.table.shares import tokens_for
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, thinking_lane
from deep_tui.research.work.step_type import step_type
from deep_tui.session.cells import CellContent, cells_of, fillings, row_name, standing_passes
from deep_tui.session.events.table import RowFilled
from deep_tui.session.records import Source
from deep_tui.session.state import Session
from deep_tui.session.table import RowPass
from deep_tui.session.table_records import Column, Filling, Row
from deep_tui.settings.model import NO_MODEL
from deep_tui.strings import counted, one_line

TABLE_SHARE = 0.9
"""Of a cap. The rest is for the summary."""
_REVIEW_SHARE = 0.6
_FILLING_SHARE = 0.75
"""Of a row's part of the budget. The rest is for checking it."""


def fill_step(session: Session, row: Row, current: RowPass) -> Step:
    kind = fill_review_row if session.table.is_review else fill_row
    label = f"Filling in {one_line(row_name(session, row), 60)}"
    return kind.step(current.opened.id, label=label, lane=thinking_lane(session))


@step_type(on_failure="go_on", budget_share=TABLE_SHARE)
async def fill_row(context: Context) -> None:
    await _fill(context)


@step_type(on_failure="go_on", budget_share=_REVIEW_SHARE)
async def fill_review_row(context: Context) -> None:
    """It leaves more of the budget, since a whole report is still to be written."""
    await _fill(context)


async def _fill(context: Context) -> None:
    session, assignment = context.session, context.assignment()
    current, resources = session.table.row_pass(context.step.subject[0]), resources_of(session)
    row = session.table.layout.rows[current.opened.row_id]
    require_a_page(session, own_pages(session, row))
    sources = list(filter(None, map(session.source_at, pages_of(session, row))))
    task = await _task(context, row, current, sources)
    filled, by = FilledRow(), session.model
    if task.sections:
        filled, by = await context.consult(lambda analyst: analyst.fill_row(assignment, task)), context.consulted
    stand_in = context.stand_in
    picked = [value.text for cell in filled.cells.values() for value in cell.values]
    if by == NO_MODEL and task.unfitting and picked and await is_unrelated(context, sources[0], picked):
        filled = FilledRow(unused="It is about something else.")
    quotes = quotes_by_id(task.sections)
    cells = {column.id: filled.cells.get(column.id, Filling()) for column in task.columns}
    if by != NO_MODEL:  # otherwise they are the sources' own words
        cells = await checked_cells(context, task, cells, quotes)
    held, note = cells_of(session, row), _why_empty(sources)
    for key in [key for key, cell in cells.items() if not cell.values]:
        earlier = held.get(key) if current.opened.reason == "deeper" else None
        if earlier and earlier.values and earlier.state != "typed":
            cells[key] = Filling(values=list(earlier.values), disputed=earlier.state == "disputed")
        else:
            cells[key] = cells[key].model_copy(update={"note": note})
    cited = [key for cell in cells.values() for value in cell.values for key in value.sentence.evidence_ids]
    context.emit(
        RowFilled(
            pass_id=current.opened.id,
            row=row,
            cells=cells,
            evidence=[quotes[key].evidence for key in dict.fromkeys(cited) if key in quotes],
            source_ids=[source.id for source in sources],
            unused=filled.unused or ("It holds nothing on the question." if task.unfitting and not cited else ""),
            by=by,
            stand_in=stand_in,
            resources=resources,
            is_unchanged=current.opened.reason != "new" and _is_unchanged(cells, held),
        )
    )


def _why_empty(sources: list[Source]) -> str:
    return f"Not in the {counted(len(sources), 'source')} read." if sources else "No page was found."


def _is_unchanged(cells: dict[str, Filling], held: dict[str, CellContent]) -> bool:
    """A column may have been dropped meanwhile."""
    pairs = ((cell.values, held[key].values) for key, cell in cells.items() if key in held)
    return all([each.text for each in new] == [each.text for each in old] for new, old in pairs)


async def _task(context: Context, row: Row, current: RowPass, sources: list[Source]) -> RowTask:
    session, table, reason = context.session, context.session.table, current.opened.reason
    columns = [column for column in table.columns if column.id in current.opened.column_ids]
    held, names = cells_of(session, row), RowNames.of(table.rows)
    kept = [session.evidence[key] for column in columns for key in held[column.id].evidence_ids]
    queries = {column.id: _queries(session, row, column) for column in columns}
    tokens = tokens_for(session, len(columns) * (2 if reason in ("deeper", "retry") else 1))
    unfitting = table.is_review and not any(cell.values for cell in held.values()) and reason != "deeper"
    searched = [query for each in standing_passes(session, row) for query in each.opened.queries]
    has_news = reason != "refresh" or bool(current.chosen and current.chosen.urls)
    pages = PageSections(session, await context.documents(sources))
    sections = await asyncio.to_thread(pages.for_row, row, names, queries, tokens, kept) if columns and has_news else []
    loader = cross_encoder_loader(context)
    return RowTask(row, names, columns, sections, _share_of_the_budget(context), unfitting, searched, loader)


def _queries(session: Session, row: Row, column: Column) -> list[str]:
    """What the last look at the cell missed comes first."""
    suggested = [each.next_query for _, each in fillings(standing_passes(session, row), column.id) if each.next_query]
    asked = [session.goal] if session.table.is_review else []
    return [*suggested[:1], column.name, *session.table.wordings.get(column.id, ()), *asked]


def _share_of_the_budget(context: Context) -> Allowance:
    session, left = context.session, context.meter.allowance()
    if left.tokens is None and left.cost is None:
        return left
    unfilled = (any(cell.is_open for cell in cells_of(session, row).values()) for row in session.table.rows)
    part = _FILLING_SHARE / max(sum(unfilled), 1)
    return Allowance(left.tokens and int(left.tokens * part), left.cost and left.cost * part)

"""Lay a table out: find its rows, propose its columns, and learn how sources word them."""

import asyncio

from deep_tui.analysts.tables import LayoutTask, Sections
from deep_tui.research.gather.list_documents import listing_steps
from deep_tui.research.gather.read import read_steps
from deep_tui.research.table.material import PageSections
from deep_tui.research.table.pages import page_steps, require_a_page
from deep_tui.research.table.row_pages import named_pages
from deep_tui.research.table.shares import share_of
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, thinking_lane, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.session.events import Remarked
from deep_tui.session.events.table import RowOpened, TableLaidOut
from deep_tui.session.state import Session
from deep_tui.session.table_records import DESCRIPTION, REVIEW_COLUMNS, Column
from deep_tui.settings.model import NO_MODEL
from deep_tui.strings import digest
from deep_tui.text.references import without_references

_MORE_PAGES_FOR_ROWS = 3
_SAMPLED_DOCUMENTS = 3
_SAMPLE_TOKENS = 3000
_STANDARD_COLUMNS = "Without a model these are standard columns. Name your own with --column, or add them with /column."


def layout_steps(session: Session) -> list[Step]:
    """Failed steps are listed too, since no row can start without them."""
    table = session.table
    if session.cut:
        return []
    if listing := listing_steps(session):
        return listing
    if not _is_bare(session):
        return [_laying_out(session)] if session.uses_model and not session.held and _unworded(session) else []
    if _needs_a_survey(session):
        if table.survey is None:
            return [open_survey.step(label="Taking a first look")]
        reading = [*read_steps(session, named_pages(session)), *page_steps(session, table.survey, "the table")]
        if not _finds_its_rows(session):  # rows that are given can do without
            reading = unless_failed(session, reading)
        if reading:
            return reading
    return read_steps(session, _sampled(session)) or [_laying_out(session)]


def _is_bare(session: Session) -> bool:
    return not session.table.laid_out


def _finds_its_rows(session: Session) -> bool:
    return _is_bare(session) and not session.table.layout.rows and not session.gathering.documents


def _needs_a_survey(session: Session) -> bool:
    """Even when the rows are given: such things are often described together, in a page that no name leads to."""
    return _finds_its_rows(session) or any(not row.url for row in session.table.rows)


def _sampled(session: Session) -> list[str]:
    """Columns for documents are proposed from a look at the first few."""
    rows = [] if session.table.layout.columns else session.table.rows[:_SAMPLED_DOCUMENTS]
    return [row.url for row in rows if row.url]


def _unworded(session: Session) -> list[Column]:
    return [column for column in session.table.columns if column.id not in session.table.wordings]


def _laying_out(session: Session) -> Step:
    subject = "" if _is_bare(session) else digest(*(column.id for column in _unworded(session)))
    return lay_out.step(subject, label="Laying out the table", lane=thinking_lane(session))


@step_type(on_failure="end_run")
async def open_survey(context: Context) -> None:
    session = context.session
    subject = without_references(session.goal, session.goal)[:200]
    queries = [subject, " ".join([subject, *(each.name for each in session.table.columns[:4])])]
    pages = share_of(session).pages + _MORE_PAGES_FOR_ROWS * _finds_its_rows(session)
    context.emit(RowOpened(row_id="", column_ids=[], queries=list(dict.fromkeys(queries)), pages=pages))


@step_type(on_failure="end_run")
async def lay_out(context: Context) -> None:
    session, assignment, columns = context.session, context.assignment(), _unworded(context.session)
    task = LayoutTask(
        session.table.rows,
        columns,
        share_of(session).rows if _finds_its_rows(session) else 0,
        _is_bare(session) and not session.table.layout.columns,
        await _material(context) if _is_bare(session) else (),
    )
    proposed = await context.consult(lambda analyst: analyst.lay_out(assignment, task))
    if context.consulted == NO_MODEL and list(proposed.columns) in ([DESCRIPTION], REVIEW_COLUMNS):
        context.emit(Remarked(text=_STANDARD_COLUMNS))
    asked = [*columns, *proposed.columns] if session.uses_model else []
    context.emit(
        TableLaidOut(
            rows=list(proposed.rows),
            columns=list(proposed.columns),
            wordings={column.id: proposed.wordings.get(column.id, []) for column in asked},
            row_kind=proposed.row_kind,
            prices=await _prices(context) if session.uses_model else None,
        )
    )


async def _material(context: Context) -> Sections:
    session, survey = context.session, context.session.table.survey
    urls = [*named_pages(session), *survey.chosen.urls] if survey and survey.chosen else []
    if _finds_its_rows(session):
        require_a_page(session, urls)
    documents = await context.documents(filter(None, map(session.source_at, urls or _sampled(session))))
    tokens = session.limits.material if _finds_its_rows(session) or not session.uses_model else _SAMPLE_TOKENS
    return await asyncio.to_thread(PageSections(session, documents).for_subject, tokens) if documents else []


async def _prices(context: Context) -> tuple[float, float] | None:
    route = await (await context.services.client(context.session.model)).route("extractor")
    return (route.prices.prompt, route.prices.reply) if route.prices else None

"""A literature review's table. Its rows are the user's documents, or else the sources that gave evidence."""

from deep_tui.research.table.rows import row_steps
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.session.events.table import TableLaidOut
from deep_tui.session.state import Session
from deep_tui.session.table import document_row
from deep_tui.session.table_records import Row
from deep_tui.strings import digest


def review_table_steps(session: Session) -> list[Step]:
    if not session.table.is_review or session.scope is None:
        return []
    new = [] if session.cut else _unlisted(session)
    listing = [list_sources.step(digest(new), label="Adding sources to the review")] if new else []
    return [*unless_failed(session, listing), *row_steps(session)]


def _unlisted(session: Session) -> list[Row]:
    found, layout = [] if "docs" in session.run.providers else session.findings(), session.table.layout
    urls = dict.fromkeys(session.source_of(each.evidence_id).url for each in found)
    return [row for row in map(document_row, urls) if row.id not in layout.rows and row.id not in layout.dropped]


@step_type(on_failure="caveat")
async def list_sources(context: Context) -> None:
    context.emit(TableLaidOut(rows=_unlisted(context.session)))

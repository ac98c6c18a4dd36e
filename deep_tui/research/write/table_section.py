"""A session's table as a section of its report."""

from deep_tui.research.gather.read import unread
from deep_tui.session.cells import CellContent, cells_of, left_out, row_name
from deep_tui.session.report import Block, Cell, Section, Sentence, TableRow
from deep_tui.session.state import Session
from deep_tui.session.table_records import CellValue, Row
from deep_tui.strings import digest
from deep_tui.urls import place

_DISPUTED = "Sources disagree:"
_UNFINISHED = "Not researched."


def table_section(session: Session) -> Section:
    """Every document is a row of the table, or is listed with the reason that it isn't."""
    table, rows = session.table, []
    unused = unread(session) if session.gathering.documents and session.gathering.documents.urls else {}
    for row in table.rows:
        if reason := left_out(session, row) or unused.get(row.url) or _unreviewed(session, row):
            unused[row.url] = reason
        else:
            name = Sentence(id=digest("name", row.id), text=row_name(session, row), kind="note")
            cells = (_cell(digest(row.id, key), content) for key, content in cells_of(session, row).items())
            rows.append(TableRow(id=row.id, cells=[Cell(id=digest("cell", row.id), sentences=[name]), *cells]))
    first = "Document" if all(row.url for row in table.rows) else "Name"
    header = [first, *(column.name for column in table.columns)]
    blocks = [Block(id="the-table", kind="table", header=header, rows=rows)] if rows else []
    notes = (f"Not used: {place(url)}. {reason}" for url, reason in unused.items())
    blocks += [Block(id=digest(note), kind="note", text=note) for note in notes]
    key, title = ("table", "The table") if table.request else ("documents", "The documents")
    return Section(id=key, kind="documents", title=title, blocks=blocks)


def _unreviewed(session: Session, row: Row) -> str:
    if not session.table.is_review or not all(cell.is_open for cell in cells_of(session, row).values()):
        return ""
    passes = [[each.opened.id] for each in session.table.passes.get(row.id, [])]
    failures = (failure.message for failure in session.outcomes.failures if failure.subject in passes)
    return next(failures, "The run ended before it was reviewed.")


def _cell(key: str, content: CellContent) -> Cell:
    """One with no sentences is shown as not found, so one that was never looked into says so."""
    remark = _DISPUTED if content.state == "disputed" else _UNFINISHED if content.is_open and not content.values else ""
    sentences = [Sentence(id=digest("remark", key), text=remark, kind="note")] if remark else []
    for number, value in enumerate(content.values):
        if number and content.state == "disputed":
            sentences.append(Sentence(id=digest("or", key, number), text="or", kind="note"))
        sentences += _said(key, value)
    return Cell(id=key, sentences=sentences, blank=content.state == "typed" and not sentences)


def _said(key: str, value: CellValue) -> list[Sentence]:
    """A source's own words can't be added to, so the unit and date from its table's header stand after them."""
    lacking = "; ".join(each for each in (value.date, value.unit) if each and value.sentence.by == "source")
    notes = [Sentence(id=digest("header", key), text=f"({lacking})", kind="note")] if lacking else []
    return [value.sentence, *notes]

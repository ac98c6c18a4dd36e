"""A saved table about invented databases, made of events alone."""

from deep_tui import paths
from deep_tui.session import events as ev
from deep_tui.session.cells import cells_of
from deep_tui.session.events.table import RowFilled, RowOpened, TableLaidOut, TableRequested
from deep_tui.session.records import Evidence, Source, evidence_id, source_id
from deep_tui.session.report import Block, Cell, Report, Section, Sentence, StopReason, TableRow, Verdict
from deep_tui.session.state import Session
from deep_tui.session.store import Store
from deep_tui.session.table_records import CellValue, Column, Filling, Row
from tests.support.sessions import START, Sample

COLUMNS = ["Licence", "Funding", "Growth in 2024", "Version"]
ROWS = {
    "Quillbase": ["Apache 2.0", "$1.2 billion", "-3.2%", "3.10"],
    "Marlstone": ["MIT", "$900 million", "+5%", "3.9"],
    "Ondine": ["BSL 1.1 | Apache 2.0", "", "12.5%", "11.0"],
    "Tarn DB": ["MIT!", "$45 million", "0.4%", "2.1"],
}
"""An empty value was not found, two with a bar are disputed, and one that ends in ! failed its check."""


def saved_table(rows=ROWS, columns=COLUMNS, *, session_id="7ab1e000", finished=True) -> Sample:
    store = Store(paths.private_dir(paths.sessions_dir() / session_id))
    sample = Sample(Session(session_id), store, {})
    request = TableRequested(rows=list(map(Row.named, rows)), columns=list(map(Column.named, columns)))
    events = [ev.SessionCreated(question="Embedded databases"), request, ev.RunStarted(), TableLaidOut()]
    sample.add(*events, *(event for name, values in rows.items() for event in _filled(store, name, columns, values)))
    if finished:
        publish(sample)
    return sample


def _filled(store, name, columns, values):
    given = {column: list(filter(None, value.split(" | "))) for column, value in zip(columns, values, strict=True)}
    says = {(c, value): f"The {c.lower()} of {name} is {value.rstrip('!')}." for c in given for value in given[c]}
    text, row = "\n\n".join([f"# About {name}", *says.values()]), Row.named(name)
    url = f"https://vendors.example/{row.id}"
    source = Source(
        id=source_id(url, text), url=url, title=f"About {name}", text_hash=store.save_text(text), saved_at=START
    )
    evidence, cells = [], {}
    for column, found in given.items():
        cell = []
        for value in found:
            quote = says[column, value]
            span = {"start": text.index(quote), "end": text.index(quote) + len(quote)}
            key = evidence_id(source.id, *span.values())
            evidence.append(Evidence(id=key, source_id=source.id, quote=quote, **span))
            doubt = {"verdict": Verdict.UNSUPPORTED, "reason": "It is said of an older release."}
            check = doubt if value.endswith("!") else {"verdict": Verdict.SUPPORTED}
            cell.append(CellValue.of(Sentence(text=value.rstrip("!"), evidence_ids=[key], **check)))
        note = "" if cell else "No page states it."
        cells[Column.named(column).id] = Filling(values=cell, disputed=len(cell) > 1, note=note)
    opened = RowOpened(row_id=row.id, column_ids=list(cells))
    return opened, ev.PageRead(source=source), RowFilled(pass_id=opened.id, row=row, cells=cells, evidence=evidence)


def publish(sample) -> None:
    """A further version of the report, of the table as it stands."""
    session, rows = sample.session, []
    for row in session.table.rows:
        cells = [Cell(sentences=[value.sentence for value in each.values]) for each in cells_of(session, row).values()]
        rows.append(TableRow(id=row.id, cells=[Cell.naming(row.name), *cells]))
    table = Block(kind="table", header=["Name", *(column.name for column in session.table.columns)], rows=rows)
    summary = Block(kind="paragraph", sentences=[Sentence(text="They differ most in funding.", kind="note")])
    sections = [
        Section(kind="answer", title="Answer", blocks=[summary]),
        Section(id="table", kind="documents", title="The table", blocks=[table]),
    ]
    report = Report(version=len(session.reports) + 1, title=session.title, sections=sections, written_at=START)
    sample.add(
        ev.ReportPublished(basis=str(report.version), report=report),
        ev.RunEnded(status="completed", stop_reason=StopReason.PLAN_COMPLETED),
    )

"""A table as plain values, each with what it rests on. The formats differ only in how they write this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from deep_tui.errors import DeepTuiError
from deep_tui.export.citations import address_of, link_to, short_author, title_of, year_of
from deep_tui.session.cells import CellContent, cells_of, row_name, shown_rows
from deep_tui.session.events import ReportPublished, SourceCorrected
from deep_tui.session.fold import fold
from deep_tui.session.layout import column_names, inlines
from deep_tui.session.report import Block, Cell, Report, Sentence, Verdict
from deep_tui.session.state import Session
from deep_tui.session.table_records import CellValue
from deep_tui.strings import clean, one_line

_WITHOUT_VERDICT = {
    "waiting": "not researched", "working": "not researched", "not_found": "not found", "typed": "your own value",
}  # fmt: skip


@dataclass(frozen=True)
class Support:
    quote: str
    source: str
    """Its author, year and title, as far as they are known."""
    address: str
    link: str
    page: int | None

    @property
    def origin(self) -> str:
        address = "" if self.address == self.source else self.address
        return ", ".join(filter(None, [self.source, f"p. {self.page}" if self.page else "", address]))


@dataclass(frozen=True)
class SheetCell:
    value: str
    standing: str
    """Its verdict, or why it has none."""
    verdict: Verdict | None
    date: str
    remark: str
    supports: list[Support]


@dataclass(frozen=True)
class Sheet:
    title: str
    name_column: str
    columns: list[str]
    rows: list[tuple[str, list[SheetCell]]]


def sheets_of(session: Session, version: int | None = None) -> list[Sheet]:
    """There is at least one."""
    if session.table:
        return [_researched(as_published(session, version))]
    report = next((each for each in session.reports if each.version == version), session.report)
    if sheets := list(_in_report(session, report)) if report else []:
        return sheets
    raise DeepTuiError(
        f"Session {session.id} has no table to put in a spreadsheet. Export it as Markdown or JSON, "
        "or research a table with: deep-tui table SUBJECT"
    )


def as_published(session: Session, version: int | None) -> Session:
    """As it stood at an earlier version of its report, but with every correction of a source's details."""
    published = [each for each in session.events_of(ReportPublished)[:-1] if each.report.version == version]
    if not (published and session.table):
        return session
    end = next(index for index, event in enumerate(session.events, 1) if event is published[0])
    return fold(session.id, [*session.events[:end], *session.events_of(SourceCorrected)])


def _researched(session: Session) -> Sheet:
    rows, columns = shown_rows(session), [column.name for column in session.table.columns]
    names = ["Document", "File"] if rows and all(row.url for row in rows) else ["Name", "Row"]
    return Sheet(
        session.title,
        next((name for name in names if name.casefold() not in map(str.casefold, columns)), "#"),
        columns,
        [(row_name(session, row), [_cell(session, each) for each in cells_of(session, row).values()]) for row in rows],
    )


def _in_report(session: Session, report: Report) -> Iterator[Sheet]:
    for section in report.sections:
        for block in section.blocks:
            if block.kind == "table" and block.rows:
                yield _of_block(session, section.title, block)


def _of_block(session: Session, title: str, block: Block) -> Sheet:
    first, *columns = map(_plain, column_names(block))
    rows = []
    for row in block.rows:
        name, *cells = (cell for cell, _ in zip_longest(row.cells, [first, *columns], fillvalue=Cell(blank=True)))
        rows.append((" ".join(map(_plain, name.sentences)), [_cell(session, _content(cell)) for cell in cells]))
    return Sheet(title, first or "Name", columns, rows)


def _content(cell: Cell) -> CellContent:
    values = tuple(CellValue(sentence=each, text=_plain(each)) for each in cell.sentences)
    return CellContent("found" if values or cell.blank else "not_found", values)


def _cell(session: Session, content: CellContent) -> SheetCell:
    sentences = [value.sentence for value in content.values]
    verdict = content.verdict if content.state != "typed" and any(each.has_verdict for each in sentences) else None
    standing = verdict.label if verdict else _WITHOUT_VERDICT.get(content.state, "")
    doubts = [each.reason for each in sentences if each.doubtful]
    return SheetCell(
        value=clean(content.text),
        standing="sources disagree" if content.state == "disputed" else standing,
        verdict=verdict,
        date=_joined([value.date for value in content.values]),
        remark=_joined([content.note, *doubts]),
        supports=[_support(session, key) for key in content.evidence_ids],
    )


def _support(session: Session, evidence_id: str) -> Support:
    evidence = session.evidence[evidence_id]
    source = session.sources[evidence.source_id]
    header = "" if evidence.table_header in evidence.quote else f"{evidence.table_header} … "
    by = f"{short_author(source)} {year_of(source)}".strip() + ": " if source.publication.authors else ""
    quote = one_line(header + evidence.quote)
    return Support(quote, by + title_of(source), address_of(source), link_to(source), evidence.page)


def _plain(text: str | Sentence) -> str:
    return "".join(part.text for part in inlines(text))


def _joined(texts: Sequence[str]) -> str:
    return " | ".join(dict.fromkeys(filter(None, map(one_line, texts))))

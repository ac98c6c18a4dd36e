"""The formats of export. The flags and the dialog follow this table, so it imports a format's code only to use it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from deep_tui.export.edition import Edition, Rendered
    from deep_tui.export.tables.sheet import Sheet

Renderer = Callable[["Edition"], "Rendered"]
SheetWriter = Callable[[list["Sheet"]], "Rendered"]


@dataclass(frozen=True)
class Format:
    label: str
    suffix: str
    about: str
    load: Callable[[], Renderer] | None
    """Imports what sets a report in it. JSON has none: it is made from the whole session."""
    needs: tuple[str, str] | None = None
    """A module, and the extra that installs it."""
    shows_pages: bool = False
    """It is given the cited pages' text."""
    load_for_tables: Callable[[], SheetWriter] | None = None
    """In place of `load`, for a format that holds only tables."""
    binary: bool = False


def _markdown() -> Renderer:
    from deep_tui.export.markdown import to_markdown_file

    return to_markdown_file


def _note() -> Renderer:
    from deep_tui.export.notes import to_note

    return to_note


def _html() -> Renderer:
    from deep_tui.export.html import to_html

    return to_html


def _pdf() -> Renderer:
    from deep_tui.export.pdf import to_pdf

    return to_pdf


def _docx() -> Renderer:
    from deep_tui.export.docx import to_docx

    return to_docx


def _bibtex() -> Renderer:
    from deep_tui.export.bibtex import to_bibtex

    return to_bibtex


def _csv() -> SheetWriter:
    from deep_tui.export.tables.csv_file import to_csv

    return to_csv


def _xlsx() -> SheetWriter:
    from deep_tui.export.tables.xlsx_file import to_xlsx

    return to_xlsx


FORMATS = {
    "markdown": Format("Markdown", ".md", "For any editor, with the quotes behind each citation.", _markdown),
    "notes": Format("Markdown with front matter", ".md", "For notes apps: title, date, tags and session id.", _note),
    "html": Format(
        "HTML",
        ".html",
        "One file that needs no network. A citation shows its quote in context.",
        _html,
        shows_pages=True,
    ),
    "pdf": Format(
        "PDF", ".pdf", "Typeset, with contents, charts and each source's address.", _pdf, ("typst", "pdf"), binary=True
    ),
    "docx": Format("Word", ".docx", "For Word, with real footnotes.", _docx, binary=True),
    "json": Format("JSON", ".json", "Everything, for programs: sources with their text, evidence and verdicts.", None),
    "csv": Format(
        "CSV", ".csv", "The table's values, then their verdicts, sources and quotes.", None, load_for_tables=_csv
    ),
    "xlsx": Format(
        "Excel",
        ".xlsx",
        "The table, with each cell's quote and source in a note.",
        None,
        load_for_tables=_xlsx,
        binary=True,
    ),
    "bibtex": Format("BibTeX", ".bib", "The cited sources, for a reference manager.", _bibtex),
}

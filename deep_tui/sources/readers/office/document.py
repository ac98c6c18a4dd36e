"""An Office file's blocks, as anydoc finds them, in light Markdown. anydoc's hosted service is never used."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from zipfile import ZipFile

import anydoc
from lxml import etree

from deep_tui.errors import SourceError
from deep_tui.settings.reading import ReadingSettings
from deep_tui.sources.documents import Document
from deep_tui.sources.readers.archive import check_amount_of_text, xml_part
from deep_tui.sources.readers.lines import unwrapped
from deep_tui.sources.readers.maths import latex_text
from deep_tui.sources.readers.office.marking import marked_archive, unmarked
from deep_tui.sources.readers.office.rtf import marked_rtf
from deep_tui.sources.readers.publication import describe
from deep_tui.sources.readers.raised import note_mark
from deep_tui.sources.readers.raw import UNKNOWN_FORMAT, WithLinks, as_link, check_length
from deep_tui.sources.readers.tables import TableCell, grid_blocks, spread
from deep_tui.strings import count_words, one_line
from deep_tui.text.blocks import fenced, heading, indented, joined
from deep_tui.text.captions import NUMBERED_CAPTION
from deep_tui.text.passages import BIBLIOGRAPHY
from deep_tui.text.sentences import ends_sentence

_SHEETS = ("xlsx", "ods")


def read_office_archive(data: bytes, archive: ZipFile, settings: ReadingSettings) -> Document:
    check_amount_of_text(archive, settings)
    kind = anydoc.format_from_bytes(data)
    if kind not in ("docx", "pptx", "xlsx", "odt", "ods", "odp"):
        raise SourceError(UNKNOWN_FORMAT)
    if b"encryption-data" in etree.tostring(xml_part(archive, "META-INF/manifest.xml")):
        raise SourceError("It is protected by a password. Save a copy without it.")
    properties = xml_part(archive, "meta.xml" if kind.startswith("od") else "docProps/core.xml")
    document = _read(marked_archive(archive, kind), kind, settings, properties.findtext(".//{*}title") or "")
    # anydoc names sheets only where there are several.
    listed = xml_part(archive, "xl/workbook.xml").iter("{*}sheet")
    sheets = [sheet for sheet in listed if sheet.get("state", "visible") == "visible"]
    if len(sheets) == 1 and document.text and not document.text.startswith("# "):
        return replace(document, text=joined([heading(1, sheets[0].get("name")), document.text]))
    return document


def read_rtf(data: bytes, settings: ReadingSettings) -> Document:
    check_length(data.count(b" ") - data.count(b"\\"), settings)  # at least so many spaces are text
    return _read(marked_rtf(data), "rtf", settings, "")


def _read(data: bytes, kind: anydoc.Format, settings: ReadingSettings, recorded_title: str) -> Document:
    try:
        parsed = anydoc.to_document(data, kind)
    except anydoc.ResourceLimitError as error:
        raise SourceError(f"It is too large or too deeply nested to read: {error}") from error
    writer = _MarkdownWriter(parsed.notes, settings, is_sheet=kind in _SHEETS)
    blocks = [*writer.blocks(parsed.blocks), *writer.notes()]
    if kind in _SHEETS:  # a heading here is only a sheet's name
        return Document(one_line(recorded_title), joined(blocks))
    printed = next((block.lstrip("# ") for block in blocks[:1] if block.startswith("#")), "")
    return describe(Document(printed or one_line(recorded_title), joined(blocks)))


class _MarkdownWriter:
    def __init__(self, notes: list[anydoc.Note], settings: ReadingSettings, *, is_sheet: bool) -> None:
        self._notes = notes
        self._numbers = {note.id: str(number) for number, note in enumerate(notes, 1)}
        self._settings = settings
        self._is_sheet = is_sheet
        self._characters = 0

    def notes(self) -> Iterator[str]:
        if self._notes:
            yield heading(2, "Notes")
        for note in self._notes:
            number = self._numbers[note.id]
            mark = f"[^{number}]:" if isinstance(self._settings, WithLinks) else note_mark(number, "")
            yield f"{mark} {self._flat(note.blocks)}"

    def blocks(self, blocks: Iterable[anydoc.Block]) -> Iterator[str]:
        for block in blocks:
            if block.kind in ("heading", "paragraph"):
                yield from self._paragraph(block)
            elif found := block.list:
                yield from self._list(found)
            elif table := block.table:
                yield from self._table(table)
            elif block.kind == "code_block":
                yield fenced(self._counted(unmarked(block.text or "")))
            elif block.kind == "math":
                yield self._counted(latex_text(block.text or ""))
            else:
                yield from self.blocks(block.blocks or [])

    def _paragraph(self, block: anydoc.Block) -> list[str]:
        inlines = block.content or []
        text = self._text(inlines).strip()
        if not text or _is_contents_entry(inlines, text):
            return []
        if block.kind == "heading" or BIBLIOGRAPHY.fullmatch(text):
            return [heading(1 if self._is_sheet else block.level or 1, text)]
        # Many writers make a heading by hand, as a short line in bold.
        bold = all(inline.style and inline.style.bold for inline in inlines if (inline.text or "").strip())
        short = count_words(text) <= 15 and not ends_sentence(text) and not text.endswith(":") and "\n" not in text
        if bold and short and any(inline.text for inline in inlines) and not NUMBERED_CAPTION.match(text):
            return [heading(4, text)]
        return unwrapped(text.split("\n"))

    def _list(self, found: anydoc.List) -> Iterator[str]:
        for number, item in enumerate(found.items, found.start):
            first, *others = [*self.blocks(item.blocks)] or [""]
            label = item.marker_label or (f"{number}." if found.marker == "decimal" else "")
            marker = label if label[:-1].isdecimal() else f"- {label}".strip()
            if first.startswith(("|", "```", "- ")):
                others.insert(0, first)
            elif first:
                yield f"{marker} {first.removeprefix('#### ')}"
            yield from (indented(block, 1) for block in others)

    def _table(self, table: anydoc.Table) -> Iterator[str]:
        cells = [[cell for slot in row if (cell := slot.cell)] for row in table.grid]
        if not self._is_sheet and (table.kind == "layout" or len(cells) == 1):
            yield from self.blocks(block for row in cells for cell in row for block in cell.blocks)
            return
        rows = [[TableCell(self._flat(cell.blocks), cell.row_span, cell.col_span) for cell in row] for row in cells]
        yield from grid_blocks(spread(rows), table.header_rows if table.header_rows > 1 else None)

    def _flat(self, blocks: list[anydoc.Block]) -> str:
        texts = (self._text(block.content) if block.content else " ".join(self.blocks([block])) for block in blocks)
        return " ".join(" ".join(texts).split())

    def _text(self, inlines: list[anydoc.Inline]) -> str:
        text = ""
        for inline in inlines:
            kind = inline.kind
            if kind == "text":
                text += "" if inline.style and inline.style.strike else self._counted(inline.text or "")
            elif kind == "link":
                words, target = self._text(inline.content or []), inline.target
                is_kept = isinstance(self._settings, WithLinks) and target and target.kind == "external"
                text += as_link(words, target.value) if target and is_kept else words
            elif kind == "note_ref" and isinstance(self._settings, WithLinks):
                text += f"[^{self._numbers.get(inline.note_id or '', '*')}]"
            elif kind == "note_ref":
                text += note_mark(self._numbers.get(inline.note_id or "", "*"), text)
            elif kind == "math":
                text += " " * text[-1:].isdigit() + self._counted(latex_text(inline.text or ""))
            elif kind == "checkbox":
                text += "☒" if inline.checked else "☐"
            elif kind == "line_break":
                text += "\n"
        return unmarked(text)

    def _counted(self, text: str) -> str:
        self._characters += len(text)
        check_length(self._characters, self._settings)
        return text


def _is_contents_entry(inlines: list[anydoc.Inline], text: str) -> bool:
    """Nothing but a link into the document, ending in a page's number."""
    shown = [inline for inline in inlines if inline.kind != "anchor"]
    return text[-1].isdigit() and all(inline.target and inline.target.kind == "anchor" for inline in shown)

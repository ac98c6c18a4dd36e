"""A report as a Word document, with the quotes in real footnotes."""

import io
from itertools import chain, repeat

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.shared import Emu, Pt, RGBColor
from docx.text.paragraph import Paragraph

from deep_tui.export.citations import moment
from deep_tui.export.edition import Edition, Note, Rendered, Tone
from deep_tui.export.footnotes import Footnotes, add_link
from deep_tui.export.tables.wide import bands, is_wide, shares
from deep_tui.session.layout import Inset, ItemList, Node, column_names, inlines, nest
from deep_tui.session.report import Block, Sentence
from deep_tui.strings import clean, one_line

_CODE_FONT = "Consolas"
_LONGEST_PROPERTY = 255
_NARROW_MARGIN = Pt(43)
_INDENT = 18
"""In points, for each list or block quote that holds a paragraph."""
_COLOURS = {"good": "22713F", "background": "5D646E", "doubt": "8A5A00", "bad": "B3261E"}
_GREY = RGBColor.from_string(_COLOURS["background"])


def to_docx(edition: Edition) -> Rendered:
    writer = _Writer(edition)
    writer.opening()
    for section in edition.report.sections:
        writer.turn_page(bool(section.blocks) and is_wide(section.blocks[0]))
        writer.paragraph(edition.heading(section), "Heading 1")
        writer.nodes(nest(section.blocks))
    if edition.references or edition.about:
        writer.turn_page(sideways=False)
    writer.sources()
    writer.about()
    file = io.BytesIO()
    writer.document.save(file)
    return Rendered(file.getvalue())


class _Writer:
    def __init__(self, edition: Edition) -> None:
        self.document = docx.Document()
        self._edition = edition
        self._footnotes = Footnotes(self.document)
        self._noted: dict[int, int] = {}
        """The footnote of each citation that has one."""
        self._listed: set[int] = set()
        """The citations of wide tables. As footnotes they would leave room for three rows a page."""
        code = self.document.styles.add_style("Code", WD_STYLE_TYPE.PARAGRAPH).font
        code.name, code.size = _CODE_FONT, Pt(9)
        small = self.document.styles.add_style("Wide Table", WD_STYLE_TYPE.PARAGRAPH)
        small.font.size, self._small = Pt(8.5), small.style_id
        properties = self.document.core_properties
        properties.title, properties.language = one_line(edition.title, _LONGEST_PROPERTY), edition.language
        properties.author, properties.comments = "deep-tui", ""
        properties.created = properties.modified = moment(edition.report.written_at)

    def paragraph(self, text: str = "", style: str | None = None) -> Paragraph:
        return _write(self.document.add_paragraph(style=style), text)

    def turn_page(self, sideways: bool) -> None:
        """What follows is on pages of that kind. A wide table needs them on their side."""
        first, last = self.document.sections[0], self.document.sections[-1]
        if sideways != (last.orientation == WD_ORIENT.LANDSCAPE):
            width, height = last.page_height, last.page_width
            page = self.document.add_section()
            page.orientation = WD_ORIENT.LANDSCAPE if sideways else WD_ORIENT.PORTRAIT
            page.page_width, page.page_height = width, height
            page.left_margin = page.right_margin = _NARROW_MARGIN if sideways else first.left_margin

    def opening(self) -> None:
        edition = self._edition
        self.paragraph(edition.title, "Title")
        if edition.question:
            self.paragraph(edition.question)
        self.paragraph().add_run(f"{edition.byline}. {edition.caution}", "Subtle Emphasis")
        if edition.tally and not edition.legend:
            self.paragraph().add_run(edition.tally, "Subtle Emphasis")
        for line in edition.legend:
            paragraph = self.paragraph(style="No Spacing")
            _add_verdict(paragraph, f"{line.symbol} {line.count} {line.name}", line.tone)
            paragraph.add_run(f": {line.meaning}")

    def nodes(self, nodes: list[Node], depth: int = 0) -> None:
        for node in nodes:
            if not depth:
                self.turn_page(isinstance(node, Block) and is_wide(node))
            if isinstance(node, Inset):
                self.nodes(node.children, depth + 1)
            elif isinstance(node, ItemList):
                numbering = self._new_numbering(node.start) if node.numbered else None
                for item in node.items:
                    paragraph = self._indented("List Number" if numbering else "List Bullet", depth + 1)
                    if numbering:
                        paragraph.paragraph_format.element.pPr.get_or_add_numPr().get_or_add_numId().val = numbering
                    self._sentences(paragraph, item.block.sentences)
                    self.nodes(item.children, depth + 1)
            else:
                self._block(node, depth)

    def _block(self, block: Block, depth: int) -> None:
        match block.kind:
            case "heading":
                self.paragraph(block.text, f"Heading {block.level - 1}")
            case "code" | "math":
                for sentence in block.sentences:
                    self._indented("Code", depth).add_run(clean(sentence.text))
                    if sentence.evidence_ids or self._edition.mark(sentence):
                        self._marks(self._indented(None, depth), sentence)
            case "note":
                for run in self.paragraph(block.text).runs:
                    run.italic = True
            case "table":
                self._table(block)
            case "quote":
                for sentence in block.sentences:
                    self._quotation(sentence)
            case _:
                self._sentences(self._indented(None, depth), block.sentences)

    def _indented(self, style: str | None, depth: int) -> Paragraph:
        paragraph = self.paragraph(style=style)
        paragraph.paragraph_format.left_indent = Pt(_INDENT * depth) if depth else None
        return paragraph

    def sources(self) -> None:
        if self._edition.references:
            self.paragraph(self._edition.label("sources"), "Heading 1")
        for reference in self._edition.references:
            paragraph = self.document.add_paragraph(reference.before)
            paragraph.add_run(reference.title, "Emphasis")
            paragraph.add_run(reference.after)
            add_link(paragraph, reference.address, reference.link)
            paragraph.add_run(reference.remark)
        if self._listed:
            self.paragraph(self._edition.label("notes"), "Heading 1")
        for number in sorted(self._listed):
            _write_note(self.document.add_paragraph(f"[{number}] "), self._edition.notes[number - 1])

    def about(self) -> None:
        if self._edition.about:
            self.paragraph(self._edition.label("about"), "Heading 1")
        for name, text in self._edition.about:
            paragraph = self.paragraph()
            paragraph.add_run(f"{name} ", "Strong")
            _write(paragraph, text, maths=False)

    def _new_numbering(self, start: int) -> int:
        """Word would otherwise count on from the list before."""
        numbering = self.document.part.numbering_part.element
        shared = numbering.num_having_numId(self.document.styles["List Number"].element.pPr.numPr.numId.val)
        own = numbering.add_num(shared.abstractNumId.val)
        own.add_lvlOverride(0).add_startOverride(start)
        return int(own.numId)

    def _grid(self, rows: int, columns: int) -> list[list[Paragraph]]:
        table = self.document.add_table(rows, columns, "Light Grid Accent 1")
        self.paragraph(style="No Spacing")
        for row, kind in zip(table.rows, chain(["w:tblHeader"], repeat("w:cantSplit")), strict=False):
            row._tr.get_or_add_trPr().append(OxmlElement(kind))  # the header is repeated, and a row stays on one page
        return [[cell.paragraphs[0] for cell in row.cells] for row in table.rows]

    def _table(self, block: Block) -> None:
        header, wide, widths = column_names(block), is_wide(block), shares(block)
        for band in bands(block):
            top, *lines = grid = self._grid(len(block.rows) + 1, len(band))
            if wide:
                self._spread(grid, [widths[column] for column in band])
            for paragraph, column in zip(top, band, strict=True):
                _write(paragraph, header[column])
            for line, row in zip(lines, block.rows, strict=True):
                for paragraph, cell in zip(line, (row.cells[x] for x in band if x < len(row.cells)), strict=False):
                    self._sentences(paragraph, cell.sentences, footnotes=not wide)
                    if not cell.sentences and not cell.blank:
                        paragraph.add_run(self._edition.label("not_found"), "Subtle Emphasis")

    def _spread(self, grid: list[list[Paragraph]], widths: list[int]) -> None:
        table = self.document.tables[-1]
        table.autofit, whole = False, sum(column.width or 0 for column in table.columns)
        for x, column in enumerate(table.columns):
            column.width = Emu(whole * widths[x] // sum(widths))
            for line in grid:
                line[x]._p.style, line[x]._p.getparent().width = self._small, column.width

    def _quotation(self, sentence: Sentence) -> None:
        for piece in self._edition.quoted(sentence):
            if piece.kind == "code":
                self.document.add_paragraph(clean(piece.text), "Code")
            elif piece.kind == "table":
                for line, row in zip(self._grid(len(piece.rows), len(piece.rows[0])), piece.rows, strict=True):
                    for paragraph, cell in zip(line, row, strict=True):
                        _write(paragraph, cell, maths=False)
            else:
                text = f"• {piece.text}" if piece.kind == "item" else piece.text
                last = _write(self.paragraph(style="Quote"), text, maths=False)
        self._marks(last, sentence)

    def _sentences(self, paragraph: Paragraph, sentences: list[Sentence], footnotes: bool = True) -> None:
        for index, sentence in enumerate(sentences):
            if index:
                paragraph.add_run(" ")
            if lead_in := self._edition.lead_in(sentence):
                paragraph.add_run(f"{lead_in} ", "Subtle Emphasis")
            self._marks(_write(paragraph, sentence), sentence, footnotes)

    def _marks(self, paragraph: Paragraph, sentence: Sentence, footnotes: bool = True) -> None:
        citations = self._edition.citations
        if signal := self._edition.signal(sentence):
            paragraph.add_run(f" {signal}")
        if citations.style == "author-year" and sentence.evidence_ids:
            paragraph.add_run(f" {citations.label(*sentence.evidence_ids)}")
        numbers = citations.numbers_of(sentence.evidence_ids)
        if numbers and not footnotes:
            self._listed.update(numbers)
            paragraph.add_run(f" [{', '.join(map(str, numbers))}]").font.color.rgb = _GREY
        for index, number in enumerate(numbers if footnotes else ()):
            if index:
                paragraph.add_run(",").font.superscript = True
            if number in self._noted:
                self._footnotes.refer(paragraph, self._noted[number])
                continue
            self._noted[number] = len(self._noted) + 1
            _write_note(self._footnotes.add(paragraph, self._noted[number]), self._edition.notes[number - 1])
        if mark := self._edition.mark(sentence):
            text = mark.text
            _add_verdict(paragraph, f"\N{NO-BREAK SPACE}{text}", mark.tone)


def _write(paragraph: Paragraph, text: str | Sentence, *, maths: bool = True) -> Paragraph:
    """Maths stays LaTeX, which Word's equation editor accepts."""
    for part in inlines(text, maths=maths):
        font = paragraph.add_run(part.text).font
        font.bold, font.italic, font.strike = (style in part.styles or None for style in ("bold", "italic", "struck"))
        if part.kind != "text":
            font.name = _CODE_FONT
    return paragraph


def _write_note(paragraph: Paragraph, note: Note) -> None:
    _write(paragraph, note.quote, maths=False).add_run(note.quote and " — ")
    add_link(paragraph, note.title, note.link)
    paragraph.add_run(note.details)


def _add_verdict(paragraph: Paragraph, text: str, tone: Tone) -> None:
    font = paragraph.add_run(text).font
    font.color.rgb, font.bold, font.italic = RGBColor.from_string(_COLOURS[tone]), tone in ("doubt", "bad"), False

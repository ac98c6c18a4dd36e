"""A report as a Word document, with the quotes in real footnotes."""

import io

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph

from deep_tui.export.citations import moment
from deep_tui.export.edition import Edition, Rendered, Tone
from deep_tui.export.footnotes import Footnotes, add_link
from deep_tui.session.layout import Inset, ItemList, Node, column_names, inlines, nest
from deep_tui.session.report import Block, Sentence
from deep_tui.strings import clean, one_line

_CODE_FONT = "Consolas"
_LONGEST_PROPERTY = 255
_INDENT = 18
"""In points, for each list or block quote that holds a paragraph."""
_COLOURS = {"good": "22713F", "background": "5D646E", "doubt": "8A5A00", "bad": "B3261E"}


def to_docx(edition: Edition) -> Rendered:
    writer = _Writer(edition)
    writer.opening()
    for section in edition.report.sections:
        writer.paragraph(edition.heading(section), "Heading 1")
        writer.nodes(nest(section.blocks))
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
        self._noted: set[int] = set()
        code = self.document.styles.add_style("Code", WD_STYLE_TYPE.PARAGRAPH).font
        code.name, code.size = _CODE_FONT, Pt(9)
        properties = self.document.core_properties
        properties.title, properties.language = one_line(edition.title, _LONGEST_PROPERTY), edition.language
        properties.author, properties.comments = "deep-tui", ""
        properties.created = properties.modified = moment(edition.report.written_at)

    def paragraph(self, text: str = "", style: str | None = None) -> Paragraph:
        return _write(self.document.add_paragraph(style=style), text)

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
        return [[cell.paragraphs[0] for cell in row.cells] for row in table.rows]

    def _table(self, block: Block) -> None:
        header = column_names(block)
        top, *lines = self._grid(len(block.rows) + 1, len(header))
        for paragraph, name in zip(top, header, strict=True):
            _write(paragraph, name)
        for line, row in zip(lines, block.rows, strict=True):
            for paragraph, cell in zip(line, row.cells, strict=False):
                self._sentences(paragraph, cell.sentences)
                if not cell.sentences and not cell.blank:
                    paragraph.add_run(self._edition.label("not_found"), "Subtle Emphasis")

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

    def _sentences(self, paragraph: Paragraph, sentences: list[Sentence]) -> None:
        for index, sentence in enumerate(sentences):
            if index:
                paragraph.add_run(" ")
            if lead_in := self._edition.lead_in(sentence):
                paragraph.add_run(f"{lead_in} ", "Subtle Emphasis")
            self._marks(_write(paragraph, sentence), sentence)

    def _marks(self, paragraph: Paragraph, sentence: Sentence) -> None:
        citations = self._edition.citations
        if signal := self._edition.signal(sentence):
            paragraph.add_run(f" {signal}")
        if citations.style == "author-year" and sentence.evidence_ids:
            paragraph.add_run(f" {citations.label(*sentence.evidence_ids)}")
        for index, number in enumerate(citations.numbers_of(sentence.evidence_ids)):
            if index:
                paragraph.add_run(",").font.superscript = True
            if number in self._noted:
                self._footnotes.refer(paragraph, number)
                continue
            self._noted.add(number)
            note = self._edition.notes[number - 1]
            footnote = _write(self._footnotes.add(paragraph, number), note.quote, maths=False)
            footnote.add_run(note.quote and " — ")
            add_link(footnote, note.title, note.link)
            footnote.add_run(note.details)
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


def _add_verdict(paragraph: Paragraph, text: str, tone: Tone) -> None:
    font = paragraph.add_run(text).font
    font.color.rgb, font.bold, font.italic = RGBColor.from_string(_COLOURS[tone]), tone in ("doubt", "bad"), False

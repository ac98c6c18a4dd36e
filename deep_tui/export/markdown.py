"""A report as Markdown that reads well both raw and rendered."""

import re
from collections.abc import Iterator
from itertools import groupby

from deep_tui.export.citations import Reference
from deep_tui.export.edition import Edition, Marks, Note, Rendered, choose_report
from deep_tui.export.pandoc import PandocCitations, without_citations
from deep_tui.export.quotations import QuotePart
from deep_tui.own_exports import sign
from deep_tui.session.layout import Inline, code_span
from deep_tui.session.markdown import MarkdownWriter, code_block, escape, grid, guarded, prefixed
from deep_tui.session.report import Block, Cell, Report, Sentence, TableRow, Verdict
from deep_tui.session.state import Session
from deep_tui.settings.research import CitationStyle

_ADDRESS = re.compile(
    r"((?<![\w.+-])(?:[a-z][a-z0-9+.-]*://|www\.|[\w.+-]+@(?=[\w-]+\.\w))[!#-&(-;=?-_a-~]*[\w/=])",
    re.IGNORECASE | re.ASCII,
)


def to_markdown(
    session: Session,
    report: Report | None = None,
    *,
    marks: Marks = "doubts",
    citation_style: CitationStyle | None = None,
) -> str:
    return _written(Edition(session, report or choose_report(session), marks, citation_style))


def to_markdown_file(edition: Edition) -> Rendered:
    return Rendered(sign(_written(edition)).encode())


def _written(edition: Edition) -> str:
    return "\n\n".join(filter(None, _Document(edition).parts())) + "\n"


class _Document(MarkdownWriter):
    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._pandoc = PandocCitations(edition) if edition.citations.for_pandoc else None

    def parts(self) -> Iterator[str]:
        edition = self._edition
        yield self.heading(1, edition.title)
        yield self._words(edition.question)
        yield f"*{escape(edition.byline)}.* {edition.caution}".rstrip()
        if edition.legend:
            yield f"**{edition.label('tally')}**"
            yield "\n".join(f"- {line.symbol} {line.count} {line.name}: {line.meaning}" for line in edition.legend)
        elif edition.tally:
            yield f"*{edition.tally}*"
        for section in edition.report.sections:
            yield self.heading(2, edition.heading(section))
            yield self.blocks(section.blocks)
        if edition.notes and self._pandoc:  # it lists the sources itself, in that division
            yield from (self.heading(2, edition.label("sources")), "::: {#refs}\n:::", self._pandoc.metadata())
        elif edition.notes:
            yield from self._sources()
        if edition.about:
            yield self.heading(2, edition.label("about"))
            yield from self._folded(
                "about_summary", [f"**{self._words(name)}** {self._words(text)}" for name, text in edition.about]
            )
        if edition.citations.style != "numbered":
            yield from (f"[^{note.number}]: {self._note(note)}" for note in edition.notes)

    def _sources(self) -> Iterator[str]:
        """By default each page is linked once, with its numbers, and its quotes stand together."""
        edition, style = self._edition, self._edition.citations.style
        yield self.heading(2, edition.label("sources"))
        if style != "numbered" or edition.marks == "all":
            yield "\n".join(f"- {_reference(reference)}" for reference in edition.references)
            if style == "numbered":
                yield self.heading(2, edition.label("notes"))
                yield from (f"[{note.number}] {self._note(note)}" for note in edition.notes)
            return
        pages = [
            [note for note in edition.notes if note.evidence.source_id == each.id] for each in edition.citations.sources
        ]
        yield "\n".join(
            f"- [{_ranges([note.number for note in notes])}] {_reference(reference)}"
            for reference, notes in zip(edition.references, pages, strict=True)
        )
        if quotes := [text for notes in pages for text in self._quotes(notes)]:
            yield from self._folded("notes_summary", quotes)

    def _quotes(self, notes: list[Note]) -> list[str]:
        """Those of one page. Code and tables keep their lines."""
        items = []
        for note in notes:
            remarks = note.remarks and f" ({escape(note.remarks)})"
            if note.quote and any(piece.kind in ("code", "table") for piece in note.parts):
                items.append(f"[{note.number}]{remarks}\n{prefixed(self._pieces(note.parts), '> ', '> ')}")
            elif note.quote or remarks:
                items.append(
                    f"[{note.number}] {self._words(note.quote) or self._edition.label('quoted_above')}{remarks}"
                )
        if not items:
            return []
        return [f"**{escape(notes[0].title)}**", "\n".join(prefixed(item, "- ", "  ") for item in items)]

    def block(self, block: Block) -> str:
        if block.kind == "quote":
            quoted = (self._pieces(self._edition.quoted(each), self.marks(each)) for each in block.sentences)
            return prefixed("\n\n".join(quoted), "> ", "> ")
        return super().block(block)

    def label(self, part: Block | TableRow | Cell | Sentence) -> str:
        lead_in = self._edition.lead_in(part) if isinstance(part, Sentence) else ""
        return lead_in and f"*{lead_in}* "

    def cell(self, cell: Cell) -> str:
        return super().cell(cell) if cell.sentences or cell.blank else f"*{self._edition.label('not_found')}*"

    def inline(self, part: Inline) -> str:
        """An address is set as code, since viewers would make a link of it."""
        if part.kind != "text":
            return super().inline(part)
        parts = enumerate(_ADDRESS.split(part.text))
        return "".join(code_span(each) if n % 2 else self._uncited(escape(each)) for n, each in parts)

    def _uncited(self, markdown: str) -> str:
        return without_citations(markdown) if self._pandoc else markdown

    def marks(self, sentence: Sentence) -> str:
        citations, cited = self._edition.citations, sentence.evidence_ids
        text = ""
        if cited and citations.style != "footnotes" and not self._pandoc:
            label = citations.label(*cited)
            text += f" {label if citations.style == 'numbered' else escape(label)}"
        if citations.style != "numbered":
            text += "".join(f"[^{number}]" for number in citations.numbers_of(cited))
        signal = self._edition.signal(sentence)
        if cited and self._pandoc:  # before a footnote's brackets, it would be read as a link
            text += f" {self._pandoc.label(cited, signal)}"
        elif signal:
            is_set_apart = sentence.kind == "code" or citations.style != "numbered"
            text = f" {signal}{text}" if is_set_apart else f" ({signal}{text})"
        if mark := self._edition.mark(sentence):
            # That nothing vouches for a sentence is said more quietly than that it failed its check.
            unvouched = sentence.kind == "code" or sentence.verdict in (Verdict.UNCITED, Verdict.UNCHECKED)
            is_quiet = unvouched and self._edition.marks == "doubts"
            form = "{}" if mark.tone in ("good", "background") else "*({})*" if is_quiet else "**{}**"
            text += " " + form.format(escape(mark.text))
        return text

    def _words(self, text: str) -> str:
        return self.text(text, maths=False)

    def _folded(self, summary: str, paragraphs: list[str]) -> list[str]:
        if self._edition.marks == "all":
            return paragraphs
        return [f"<details>\n<summary>{self._edition.label(summary)}</summary>", *paragraphs, "</details>"]

    def _pieces(self, quote: list[QuotePart], marks: str = "") -> str:
        text, previous = "", ""
        for piece in quote:
            text += "\n" if piece.kind == previous == "item" else "\n\n"
            if piece.kind == "code":
                text += code_block(piece.text)
            elif piece.kind == "table":
                text += grid([[self._words(cell) for cell in row] for row in piece.rows])
            else:
                text += ("- " if piece.kind == "item" else "") + guarded(self._words(piece.text))
            previous = piece.kind
        return (text + (marks.lstrip() if text.endswith("\n") else marks)).lstrip()

    def _note(self, note: Note) -> str:
        return " — ".join(filter(None, [self._words(note.quote), self._uncited(_origin(note))]))


def _ranges(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0])]
    return ", ".join(f"{run[0]}–{run[-1]}" if run[2:] else ", ".join(map(str, run)) for run in runs)


def _origin(note: Note) -> str:
    # The angle brackets let an address hold parentheses.
    link = re.sub(r"&(?=#?\w+;)", "&amp;", f"<{note.link}>" if re.search(r"[()]", note.link) else note.link)
    words = "".join(f"\\{each}" if each in ("[", "]") else escape(each) for each in re.split(r"([\[\]])", note.title))
    return (f"[{words}]({link})" if link else f"*{escape(note.title)}*") + escape(note.details)


def _reference(reference: Reference) -> str:
    address = f"<{reference.link}>" if reference.link else code_span(reference.address)
    before = guarded(escape(reference.before))
    return f"{before}*{escape(reference.title)}*{escape(reference.after)}{address}{escape(reference.remark)}"

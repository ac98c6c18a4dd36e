"""A report as PDF, set by Typst from data."""

import json
import re
import tempfile
from dataclasses import asdict
from importlib.resources import files
from typing import Any, Literal, cast

import typst

from deep_tui.errors import DeepTuiError
from deep_tui.export.charts import charts_of
from deep_tui.export.edition import Edition, Rendered
from deep_tui.export.maths import parse_formula
from deep_tui.export.tables.wide import bands, is_wide, shares
from deep_tui.session.layout import Inset, ItemList, Node, column_names, inlines, nest
from deep_tui.session.report import Sentence
from deep_tui.strings import clean, one_line

_BUILT_IN_FONTS = ["Libertinus Serif", "New Computer Modern Math", "DejaVu Sans Mono"]
# One character is drawn differently in each of these languages, so any font that has it is not good enough.
_CJK_FONTS = {
    "zh": ["Noto Serif CJK SC", "Songti SC", "SimSun"],
    "ja": ["Noto Serif CJK JP", "Hiragino Mincho ProN", "Yu Mincho"],
    "ko": ["Noto Serif CJK KR", "AppleMyungjo", "Batang"],
}
_NO_GLYPH = re.compile(r"the text (.+?) could not be displayed")


def to_pdf(edition: Edition) -> Rendered:
    template = (files(__package__) / "templates" / "report.typ").read_bytes()
    with tempfile.TemporaryDirectory() as empty:  # Typst can read nothing outside its root
        inputs = {"report": json.dumps(_data(edition))}

        def typeset(*standards: Literal["a-2b"]) -> bytes:
            compiler = typst.Compiler(template, root=empty, sys_inputs=inputs)
            return cast(bytes, compiler.compile(pdf_standards=list(standards)))

        try:
            try:
                # Only the archival standard makes Typst tell of a character that no font has.
                return Rendered(typeset("a-2b"))
            except typst.TypstError as refusal:
                return Rendered(typeset(), _font_warnings(refusal))
        except typst.TypstError as error:
            raise DeepTuiError(
                f"The PDF can't be typeset: {one_line(str(error), 200)}. Export the report as HTML or DOCX instead."
            ) from error


def _font_warnings(refusal: typst.TypstError) -> list[str]:
    missing = dict.fromkeys(text.strip('`"') for text in _NO_GLYPH.findall(f"{refusal}\n{refusal.diagnostic}"))
    examples = one_line(" ".join(missing), 40)
    warning = (
        f"No installed font has some of the report's characters ({examples}), so the PDF shows boxes for them. "
        "Install a font for that script, such as one of the Noto fonts, and export again; or export as HTML or DOCX."
    )
    return [warning] if missing else []


def _data(edition: Edition) -> dict[str, Any]:
    met: set[int] = set()
    return {
        "title": edition.title,
        "question": edition.question,
        "byline": f"{edition.byline}. {edition.caution}",
        "language": edition.language,
        "fonts": [*_BUILT_IN_FONTS, *_CJK_FONTS.get(edition.language, _CJK_FONTS["zh"])],
        "style": edition.citations.style,
        "labels": {key: edition.label(key) for key in ("contents", "sources", "notes", "about", "chart", "not_found")},
        "tally": edition.tally,
        "legend": [asdict(line) for line in edition.legend],
        "about": [(name, _spans(text, maths=False)) for name, text in edition.about],
        "sections": [
            {"title": _spans(edition.heading(section)), "nodes": [_node(edition, n, met) for n in nest(section.blocks)]}
            for section in edition.report.sections
        ],
        "references": [asdict(reference) for reference in edition.references],
        "notes": [
            {"quote": _spans(note.quote, maths=False), "title": note.title, "link": note.link, "details": note.details}
            for note in edition.notes
        ],
    }


def _node(edition: Edition, node: Node, met: set[int]) -> dict[str, Any]:
    """`met` gathers the citations so far, since a footnote is set at the first and referred to after."""

    def cited(evidence_ids: list[str]) -> dict[str, Any]:
        numbers = edition.citations.numbers_of(evidence_ids)
        first = [number for number in numbers if number not in met]
        met.update(numbers)
        return {"numbers": numbers, "first": first, "citation": edition.citations.label(*evidence_ids)}

    def said(sentence: Sentence) -> dict[str, Any]:
        mark = edition.mark(sentence)
        return {
            "spans": _spans(sentence),
            "mark": mark and asdict(mark),
            "lead_in": edition.lead_in(sentence),
            "signal": edition.signal(sentence),
            **cited(sentence.evidence_ids),
        }

    def each(nodes: list[Node]) -> list[dict[str, Any]]:
        return [_node(edition, child, met) for child in nodes]

    if isinstance(node, Inset):
        return {"kind": "inset", "children": each(node.children)}
    if isinstance(node, ItemList):
        items = [each([item.block, *item.children]) for item in node.items]
        return {"kind": "list", "numbered": node.numbered, "start": node.start, "items": items}
    data: dict[str, Any] = {"kind": node.kind, "spans": _spans(node.text), "level": node.level}
    data["sentences"] = list(map(said, node.sentences))
    for sentence, shown in zip(node.sentences, data["sentences"], strict=True):
        if node.is_literal:
            formula = _formula(sentence.text, display=True) if node.kind == "math" else None
            shown |= {"text": clean(sentence.text), "language": node.language, "formula": formula}
        elif node.kind == "quote":
            shown["pieces"] = [
                asdict(piece)
                | {
                    "spans": _spans(piece.text, maths=False),
                    "rows": [[_spans(cell, maths=False) for cell in row] for row in piece.rows],
                }
                for piece in edition.quoted(sentence)
            ]
    if node.kind == "table":
        data["header"], data["align"] = list(map(_spans, column_names(node))), node.align
        data["rows"] = [
            [list(map(said, cell.sentences)) if cell.sentences or cell.blank else None for cell in row.cells]
            for row in node.rows
        ]
        data |= {"wide": is_wide(node), "bands": bands(node), "shares": shares(node)}
        charts = charts_of(node, edition.language)
        data["charts"] = [{"title": chart.title, "svg": chart.svg(), **cited(chart.evidence_ids)} for chart in charts]
    return data


def _spans(text: str | Sentence, *, maths: bool = True) -> list[dict[str, Any]]:
    return [
        part._asdict() | {"formula": _formula(part.text) if part.kind == "math" else None}
        for part in inlines(text, maths=maths)
    ]


def _formula(latex: str, display: bool = False) -> dict[str, Any] | None:
    formula = parse_formula(latex, display)
    return asdict(formula) if formula else None

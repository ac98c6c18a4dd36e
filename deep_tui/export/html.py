"""A report as one HTML file with no script, in which each citation opens its quote in context."""

import base64
import hashlib
import re
from importlib.resources import files

import jinja2

from deep_tui.export.charts import charts_of
from deep_tui.export.edition import Edition, Note, Rendered
from deep_tui.export.links import link_to_quote
from deep_tui.export.maths import parse_formula
from deep_tui.export.tables.wide import is_wide
from deep_tui.session.layout import Inset, ItemList, column_names, inlines, nest

_CONTEXT = 450
"""Characters shown on either side of a quote."""
_HEADING_MARKS = re.compile(r"(?:^|(?<=\n\n))#+ ")


def to_html(edition: Edition) -> Rendered:
    templates = files(__package__) / "templates"
    style = (templates / "report.css").read_text("utf-8")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals.update(
        nest=nest,
        inlines=inlines,
        column_names=column_names,
        parse_formula=parse_formula,
        charts_of=charts_of,
        is_wide=is_wide,
        deep_link=_deep_link,
    )
    environment.tests.update(
        inset=lambda node: isinstance(node, Inset), item_list=lambda node: isinstance(node, ItemList)
    )
    page = environment.from_string((templates / "report.html").read_text("utf-8")).render(
        edition=edition,
        style=style,
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        contexts={
            note.number: _context(note, edition.pages.get(note.evidence.source_id, "")) for note in edition.notes
        },
    )
    return Rendered(page.encode())


def _context(note: Note, text: str) -> tuple[str, str]:
    """What stands before and after the quote, cut at a space where there is one."""
    start, end = note.evidence.start, note.evidence.end
    if text[start:end] != note.evidence.quote:
        return "", ""
    before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
    if start > _CONTEXT:
        before = "… " + re.sub(r"^\S{0,30}\s+", "", before)
    if end + _CONTEXT < len(text):
        after = re.sub(r"\s+\S{0,30}$", "", after) + " …"
    return _HEADING_MARKS.sub("", before), _HEADING_MARKS.sub("", after)


def _deep_link(note: Note) -> str:
    return link_to_quote(note.link, note.evidence)

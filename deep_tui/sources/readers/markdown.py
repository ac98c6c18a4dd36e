"""Markdown, read as the page that it renders to, so that its inline markup is gone."""

import re
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from deep_tui.session.records import Publication
from deep_tui.sources.documents import Document
from deep_tui.sources.readers.html.blocks import blocks_of, links_of, nesting_of, parse_html
from deep_tui.sources.readers.maths import latex_text
from deep_tui.sources.readers.plain import read_plain
from deep_tui.sources.readers.raw import MarkdownDocument
from deep_tui.text.blocks import joined
from deep_tui.text.dates import iso_date

_FRONT_MATTER = re.compile(r"---\n((?:\w[\w-]*:.*\n(?:[ -] .*\n)*+)++)---\n")
_FIELD = re.compile(r"^(\w+): *[\"']?(.*?)[\"']?$", re.MULTILINE)
_HTML = re.compile(r"</(?:a|p|div|table|details|h\d|su[bp]|s|del|math)>|<(?:img|br)\b|<!--")
_PRODUCT = re.compile(r"(?<=[0-9A-Za-z)])\*(?=[0-9A-Za-z(])|(?<=[0-9A-Za-z)])\*\*(?=[0-9])")
_DEEPEST = 100
"""Anything that nests deeper was not written as Markdown."""


def read_markdown(text: str) -> Document:
    front = _FRONT_MATTER.match(text)
    fields = dict(_FIELD.findall(front[1])) if front else {}
    # Where there is no real HTML, <name> is a placeholder, and must stay.
    page = _renderer(html=bool(_HTML.search(text))).render(text[front.end() if front else 0 :])
    root = parse_html(f"<body>{page}")
    if nesting_of(root) > _DEEPEST:
        return read_plain(text)
    blocks = blocks_of(root)
    first_heading = next((block.text for block in blocks[:3] if block.kind == "heading"), "")
    return Document(
        fields.get("title") or first_heading,
        joined(block.markdown for block in blocks if not block.is_menu),
        publication=Publication(published=iso_date(fields.get("date", ""))),
        links=links_of(blocks, ""),
    )


def markdown_as_written(text: str) -> Document:
    front = _FRONT_MATTER.match(text)
    title = dict(_FIELD.findall(front[1])).get("title", "") if front else ""
    return MarkdownDocument(title, text[front.end() if front else 0 :])


def _renderer(*, html: bool) -> MarkdownIt:
    renderer = MarkdownIt("commonmark", {"html": html, "breaks": True, "maxNesting": _DEEPEST + 10})
    renderer.enable(["table", "strikethrough"]).use(footnote_plugin, inline=False)
    renderer.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True, allow_labels=False)
    for kind in ("math_inline", "math_inline_double", "math_block"):
        renderer.add_render_rule(kind, _formula)
    renderer.add_render_rule("list_item_open", _item)
    renderer.inline.ruler.before("emphasis", "product", _product)
    return renderer


def _formula(_renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    """Without a command or a power, it may be a shell's variables, and is plain enough as written."""
    token = tokens[index]
    written = f"{token.markup}{token.content}{token.markup}"
    text = escape(latex_text(token.content) if re.search(r"[\\^]", token.content) else written)
    return f"<p>{text}</p>" if token.block else text


def _item(_renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    """It keeps its written number, which may be a year. Writers who leave the counting to Markdown put 1 throughout."""
    number = tokens[index].info
    return "<li>" if number in ("", "0", "1") else f'<li value="{number}">'


def _product(state: StateInline, silent: bool) -> bool:
    """Read as emphasis, the stars of 2*3*4 would leave 234."""
    found = _PRODUCT.match(state.src, state.pos)
    if found:
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)

"""Every visible block of a page as light Markdown, each still tied to its element."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Literal
from urllib.parse import urljoin

from lxml import etree, html

from deep_tui.errors import SourceError
from deep_tui.session.records import Link
from deep_tui.settings.reading import ReadingSettings
from deep_tui.sources.readers.html.appearance import Element, apply_appearance
from deep_tui.sources.readers.html.citing import spell_out_links
from deep_tui.sources.readers.lines import unwrapped
from deep_tui.sources.readers.raw import WithLinks, check_length
from deep_tui.sources.readers.tables import TableCell, grid_blocks, is_figure, spread
from deep_tui.strings import one_line
from deep_tui.text.blocks import as_paragraph, fenced, heading, indented, joined
from deep_tui.text.sentences import ends_sentence
from deep_tui.urls import normalise_url

PageBlockKind = Literal["heading", "paragraph", "item", "term", "table", "code"]

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BLOCKS = _HEADINGS | {
    "address", "article", "aside", "blockquote", "body", "button", "caption", "center", "dd", "details", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "nav", "noscript", "ol",
    "p", "pre", "section", "summary", "hgroup", "dialog", "menu", "table", "td", "th", "tr", "ul",
}  # fmt: skip
_HEAD = frozenset({"base", "link", "meta", "noscript", "script", "style", "template", "title"})
_MOST_LINKS = 200
_MOST_NUMBERED_ITEMS = 999


@dataclass(eq=False)
class PageBlock:
    kind: PageBlockKind
    element: Element
    text: str
    markdown: str
    anchors: list[Element] = field(default_factory=list)

    @cached_property
    def is_menu(self) -> bool:
        if self.kind in ("heading", "term", "code") or not self.anchors:
            return False
        linked = sum(len(_letters(anchor.text_content())) for anchor in self.anchors)
        sentence = self.kind == "paragraph" and ends_sentence(self.text)
        return linked >= (0.9 if sentence or self.kind == "table" else 0.75) * len(_letters(self.text))


def parse_html(text: str) -> Element:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers show what follows a premature end tag, where lxml would drop it.
    unended = re.sub(r"(?i)</(?:body|html)\s*>", "", text)
    root = etree.fromstring(unended.encode(), parser)
    if root is None:
        return html.Element("html")
    _open_body(root)
    return root


def _open_body(root: Element) -> None:
    """A page may leave out <body>. lxml then keeps the newer elements, such as <article>, in the head."""
    if strays := [each for each in root.iterfind("head/*") if each.tag not in _HEAD]:
        body = root.find("body") if root.find("body") is not None else etree.SubElement(root, "body")
        strays[-1].tail, body.text = (strays[-1].tail or "") + (body.text or ""), None
        body[:0] = strays


def nesting_of(root: Element) -> int:
    return max(accumulate(1 if event == "start" else -1 for event, _ in etree.iterwalk(root, events=("start", "end"))))


def parse_page(text: str, settings: ReadingSettings) -> Element:
    root = parse_html(text)
    if nesting_of(root) > settings.max_nesting:
        raise SourceError(f"Its elements nest over {settings.max_nesting:,} deep (reading.max_nesting).")
    if isinstance(settings, WithLinks):
        spell_out_links(root)
    return root


def whole_text(text: str, settings: ReadingSettings, stylesheet: str = "") -> str:
    """For HTML that has no furniture to leave out, such as a letter or a book's chapter."""
    root = parse_page(text, settings)
    check_length(int(root.xpath("string-length(normalize-space(body))")), settings)
    return joined(block.markdown for block in blocks_of(root, stylesheet) if not block.is_menu)


def blocks_of(root: Element, stylesheet: str = "") -> list[PageBlock]:
    """Also removes from the tree whatever a reader would not see, or would see withdrawn."""
    apply_appearance(root, stylesheet)
    walker = _Walker()
    for body in root.iterchildren("body"):
        walker.visit(body, body)
    return walker.blocks


def links_of(blocks: list[PageBlock], base: str) -> list[Link]:
    own = base.partition("#")[0]
    links: dict[str, Link] = {}
    for anchor in (anchor for block in blocks for anchor in block.anchors):
        with suppress(ValueError):
            url = urljoin(base, anchor.get("href").strip()).partition("#")[0]
            text = one_line(anchor.text_content(), 120)
            translation = anchor.get("hreflang") and "alternate" in anchor.get("rel", "")
            if text and not translation and url != own and url not in links and url.startswith(("http://", "https://")):
                links[url] = Link(url=normalise_url(url), text=text)
        if len(links) == _MOST_LINKS:
            break
    return list({link.url: link for link in links.values()}.values())


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]+", "", text)


def _flat(element: Element, separator: str = " ") -> str:
    pieces = []
    for event, node in etree.iterwalk(element, events=("start", "end")):
        gap = separator if node is not element and (node.tag in _BLOCKS or node.tag == "br") else ""
        if event == "start":
            pieces += [gap, node.text or ""]
        elif node is not element:
            pieces += ["" if node.tag in ("br", "div") and separator == "\n" else gap, node.tail or ""]
    return "".join(pieces).replace("\xad", "")


class _Walker:
    def __init__(self) -> None:
        self.blocks: list[PageBlock] = []
        self._pieces: list[str] = []
        self._anchors: list[Element] = []
        self._marker = ""
        self._depth = 0

    def visit(self, element: Element, block: Element) -> None:
        tag = element.tag
        if tag not in _BLOCKS:
            self._pieces.append("\n" if tag == "br" else "")
            if tag == "a" and element.get("href") is not None:
                self._anchors.append(element)
            self._descend(element, block)
            return
        self._flush(block)
        if tag in _HEADINGS and element.find(".//p") is None:
            text = one_line(_flat(element))
            self.blocks += [PageBlock("heading", element, text, heading(int(tag[1]), text))] if text else []
        elif tag == "pre":
            code = _flat(element, "\n")
            self._add("code", element, code, fenced(code), [])
        elif tag == "p" and element.xpath("code[br] and normalize-space(code) = normalize-space()"):
            code = "\n".join(filter(None, map(one_line, _flat(element, "\0").split("\0"))))
            self._add("code", element, code, fenced(code), [])
        elif tag == "dt" and element.xpath("following-sibling::*[1][self::dd or self::dt]"):
            self._term(element)
        elif tag == "table" and _holds_data(element):
            self._table(element)
        else:
            self._container(element)

    def _term(self, element: Element) -> None:
        text = one_line(_flat(element))
        if self.blocks and self.blocks[-1].kind == "term" and self.blocks[-1].element is element.getprevious():
            text = f"{self.blocks.pop().text}, {text}"  # several terms share one description
        in_contents = element.xpath("(a | span/a)[@href] and not(../dd[not(dl)][1])")
        self._add("item" if in_contents else "term", element, text, f"- {text}", element.xpath(".//a[@href]"))

    def _container(self, element: Element) -> None:
        described = element.tag == "dd" and element.getprevious() is not None
        if element.tag == "li":
            self._marker = _marker(element)
        self._depth += described or element.tag == "li"
        self._descend(element, element)
        self._flush(element)
        self._depth -= described or element.tag == "li"
        if element.tag == "li":
            self._marker = ""

    def _descend(self, element: Element, block: Element) -> None:
        self._pieces.append((element.text or "").replace("\n", " "))
        for child in element:
            self.visit(child, block)
            self._pieces.append((child.tail or "").replace("\n", " "))

    def _flush(self, block: Element) -> None:
        text, anchors = "".join(self._pieces).replace("\xad", ""), self._anchors
        self._pieces, self._anchors = [], []
        if not text.strip():
            return
        paragraphs = [found for run in re.split(r"\n\s*\n", text) for found in unwrapped(run.split("\n"))]
        for paragraph in paragraphs:
            own = anchors if len(paragraphs) == 1 else [a for a in anchors if one_line(a.text_content()) in paragraph]
            own = own or block.xpath("ancestor::a[@href][1][string-length(normalize-space()) < 400]")
            markdown = indented(self._marker + as_paragraph(paragraph), self._depth - bool(self._marker))
            self.blocks.append(PageBlock("item" if self._marker else "paragraph", block, paragraph, markdown, own))
            self._marker = ""

    def _add(self, kind: PageBlockKind, element: Element, text: str, markdown: str, anchors: list[Element]) -> None:
        if text.strip():
            self.blocks.append(PageBlock(kind, element, text, indented(markdown, self._depth), anchors))

    def _table(self, element: Element) -> None:
        captions = element.xpath("caption | parent::figure/figcaption")
        rows = _rows(element)
        grid = spread([[_cell(cell, len(rows)) for cell in row.iterchildren("td", "th")] for row in rows])
        blocks = grid_blocks(grid, _header_rows(rows), one_line(" ".join(map(_flat, captions))))
        self._add("table", element, _flat(element), joined(blocks), element.xpath(".//a[@href]"))


def _marker(item: Element) -> str:
    """Text refers to numbered items by their numbers."""
    parent = item.getparent()
    if parent.tag != "ol" or parent.get("type", "1") != "1" or len(parent) > _MOST_NUMBERED_ITEMS:
        return "- "
    items = parent.findall("li")
    step, number = (-1, len(items)) if "reversed" in parent.attrib else (1, 1)
    number = _number(parent.get("start"), number) - step
    for each in items[: items.index(item) + 1]:
        number = _number(each.get("value"), number + step)
    return f"{number}. "


def _number(attribute: str | None, default: int) -> int:
    return int(attribute) if attribute and attribute.isdecimal() else default


def _rows(element: Element) -> list[Element]:
    """In the order shown, wherever the head and the foot were written."""
    parts = ("thead/tr", "(tr | tbody/tr | form/tr)", "tfoot/tr")
    return [row for part in parts for row in element.xpath(f"{part}[td or th]")]


def _holds_data(element: Element) -> bool:
    """Old pages use tables for layout, and their cells hold whole articles."""
    rows = _rows(element)
    if len(rows) < 2 or element.get("role") == "presentation" or not any(len(row) > 1 for row in rows):
        return False
    if any(row.xpath("count(th) > 1 or (th and td)") for row in rows):
        return not element.xpath(".//td//h1")
    if element.xpath(".//h1 | .//h2 | .//h3 | .//table"):
        return False
    return all(len(cell.text_content()) < 1000 for row in rows for cell in row)


def _header_rows(rows: list[Element]) -> int | None:
    """None where the markup doesn't say, but the table looks as if it had a header."""
    marked = 0
    for row in rows:
        named = row.xpath("th and not(td[normalize-space()])") and (not marked or len(row) > 1 or len(rows[0]) == 1)
        if row.getparent().tag != "thead" and not named:
            break
        marked += 1
    if marked:
        return marked if marked < len(rows) else 1
    if max(map(len, rows)) > 2:
        # An index links each entry, and so its first row is one too.
        entries = [row.xpath("*[1]//a[@href] and *[position() > 1][not(.//a)]") for row in rows if len(row) > 1]
        return 0 if all(entries) else None
    labels = [one_line(_flat(cell)) for cell in rows[0]]
    bold = rows[0].xpath("count(td[.//b or .//strong]) = 2")
    over_figures = not any(map(is_figure, labels)) and all(is_figure(one_line(_flat(row[-1]))) for row in rows[1:])
    return int(not rows[0].xpath("th") and (bold or (over_figures and len(rows) > 2)))


def _cell(cell: Element, rows: int) -> TableCell:
    height, width = (cell.get(name, "").strip() for name in ("rowspan", "colspan"))
    return TableCell(
        one_line(_flat(cell)),
        int(height) or rows if height.isdecimal() else 1,
        int(width) or 1 if width.isdecimal() else 1,
    )

"""A model's Markdown, read into the report's sections and blocks. Nothing changes but its citation marks."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, Literal

from markdown_it.tree import SyntaxTreeNode

from deep_tui.analysts.model.citations import MARK, SECTION_MARK, Citable
from deep_tui.analysts.model.marked_text import Habits, MarkedText
from deep_tui.analysts.model.syntax import parse, parse_inline
from deep_tui.session.report import Block, Cell, Section, Sentence, TableRow, Verdict
from deep_tui.strings import count_words

_BIBLIOGRAPHY = re.compile(
    r"(references|sources|bibliography|citations|works cited|quellen|références|fuentes|参考文献|参考资料)[:：]?",
    re.IGNORECASE,
)
_ADDRESS_OR_YEAR = re.compile(r"://|\bdoi\b|\b(?:19|20)\d\d\b", re.IGNORECASE)
_NOTHING_FOUND = re.compile(r"n/?a|unknown|not (found|stated|given|specified|available)|no data", re.IGNORECASE)
_SECTION_KINDS: dict[str, Literal["disagreements", "limits"]] = {"conflict": "disagreements", "limits": "limits"}
_LONGEST_LEAD_IN = 14


def read_sections(markdown: str, citable: Citable) -> list[Section]:
    """What precedes the first section is the answer, and so is the first section if nothing does. A title goes."""
    blocks = read_blocks(markdown, citable)
    levels = [block.level for block in blocks if block.kind == "heading" and not block.inside]
    if blocks and blocks[0].kind == "heading" and levels[:1] == [1] and levels.count(1) == 1:
        blocks, levels = blocks[1:], levels[1:]
    top = min([*levels, 3])
    parts: list[tuple[str, list[Block]]] = [("", [])]
    for block in blocks:
        if block.kind != "heading":
            parts[-1][1].append(block)
        elif block.level == top and not block.inside:
            parts.append((block.text, []))
        else:
            parts[-1][1].append(block.model_copy(update={"level": min(6, max(3, block.level + 2 - top))}))
    sections = [titled_section(heading, body) for heading, body in parts if body]
    if sections and sections[0].kind == "chapter":
        sections[0] = sections[0].model_copy(update={"kind": "answer", "title": sections[0].title or "Answer"})
    return sections


def titled_section(heading: str, blocks: list[Block]) -> Section:
    mark = SECTION_MARK.search(heading)
    kind = _SECTION_KINDS.get(mark[1].lower()) if mark else None
    return Section(kind=kind or "chapter", title=SECTION_MARK.sub("", heading).strip(), blocks=blocks)


def read_blocks(markdown: str, citable: Citable, *, keep_repeats: bool = False, tidy: bool = True) -> list[Block]:
    """A heading keeps its SECTION_MARK. `tidy` leaves out a bibliography and a column of nothing but citations, since
    code shows the real ones.
    """
    tree = parse(markdown)
    reader = _BlockReader(citable, Habits.of(tree), tidy)
    reader.read(tree, [])
    blocks = _with_lead_ins(reader.blocks)
    return list(blocks) if keep_repeats else _without_repeats(blocks)


def without_empty(blocks: list[Block]) -> list[Block]:
    """An item that holds other blocks stays, and a heading with nothing after it goes."""
    filled = [
        block
        for block, follower in zip(blocks, [*blocks[1:], None], strict=False)
        if block.text
        or block.sentences
        or block.rows
        or (block.is_item and follower and follower.inside > block.inside)
    ]
    while filled and filled[-1].kind == "heading":
        filled.pop()
    return filled


def plain_sentences(markdown: str, citable: Citable) -> list[Sentence]:
    tree = parse_inline(markdown)
    return MarkedText(citable, Habits.of(tree)).read(tree).sentences()


class _BlockReader:
    def __init__(self, citable: Citable, habits: Habits, tidy: bool) -> None:
        self._citable, self._habits, self._tidy = citable, habits, tidy
        self.blocks: list[Block] = []

    def read(self, parent: SyntaxTreeNode, inside: list[Any], skip: int = 0) -> None:
        nodes = parent.children[skip:]
        while nodes:
            node, *nodes = nodes
            if self._tidy and node.type in ("heading", "paragraph") and (entries := self._bibliography(node, nodes)):
                nodes = nodes[entries:]
            else:
                self._node(node, inside)

    def _node(self, node: SyntaxTreeNode, inside: list[Any]) -> None:
        match node.type:
            case "heading":
                text = self._text(node)
                mark = SECTION_MARK.search("".join(f"[{each.entries}]" for each in text.marks))
                title = text.text.strip() + (mark[0].lower() if mark else "")
                if title:
                    self.blocks.append(Block(kind="heading", text=title, level=int(node.tag[1]), inside=inside))
            case "code_block" if re.search(rf" {MARK.pattern}\.?$", node.content, re.MULTILINE):
                self.read(parse(node.content), inside)  # prose that was indented too far
            case "fence" | "code_block" | "math_block":
                self._literal(node, inside)
            case "table":
                self._table(node, inside)
            case "paragraph":
                self._paragraph(self._text(node), inside)
            case "blockquote":  # not a "quote": only code may present words as a source's own
                self.read(node, [*inside, "inset"])
            case "bullet_list" | "ordered_list":
                for item in node.children:
                    self._item(item, inside, node.type == "ordered_list", int(node.attrs.get("start", 1)))

    def _text(self, node: SyntaxTreeNode) -> MarkedText:
        return MarkedText(self._citable, self._habits).read(node)

    def _paragraph(self, text: MarkedText, inside: list[Any]) -> None:
        """Marks that stand alone belong to what is above them."""
        if text.marks and not text.text.strip(" .") and self.blocks:
            above = self.blocks[-1]
            self.blocks[-1] = above.map_sentences(lambda sentence: self._inheriting(sentence, text.entries))
        else:
            self.blocks += [Block(kind="paragraph", sentences=line, inside=inside) for line in text.lines()]

    def _inheriting(self, sentence: Sentence, entries: str) -> Sentence:
        if sentence.evidence_ids or sentence.kind not in ("claim", "code"):
            return sentence
        meaning = self._citable.meaning(entries)
        if sentence.kind == "code":
            verdict = Verdict.UNCITED if meaning.get("kind") == "background" else Verdict.UNCHECKED
            meaning = {"evidence_ids": meaning.get("evidence_ids", []), "verdict": verdict}
        return sentence.model_copy(update=meaning)

    def _item(self, item: SyntaxTreeNode, inside: list[Any], numbered: bool, start: int) -> None:
        has_text = bool(item.children) and item.children[0].type == "paragraph"
        first, *later = (self._text(item.children[0]).lines() if has_text else []) or [[]]
        if first or item.children[has_text:]:
            self.blocks.append(
                Block(kind="numbered" if numbered else "bullet", sentences=first, inside=inside, start=start)
            )
        self.blocks += [Block(kind="paragraph", sentences=line, inside=[*inside, "item"]) for line in later]
        self.read(item, [*inside, "item"], skip=has_text)

    def _literal(self, node: SyntaxTreeNode, inside: list[Any]) -> None:
        entries = ",".join(mark["entries"] for mark in MARK.finditer(node.info))
        language = "".join(MARK.sub("", node.info).split()[:1])
        is_math = node.type == "math_block" or language == "math"
        if node.content.strip():
            sentence = self._inheriting(Sentence(text=node.content.strip("\n").rstrip(), kind="code"), entries)
            kind: Literal["math", "code"] = "math" if is_math else "code"
            self.blocks.append(
                Block(kind=kind, sentences=[sentence], language="" if is_math else language, inside=inside)
            )

    def _table(self, table: SyntaxTreeNode, inside: list[Any]) -> None:
        """A cell without marks takes those of its row's first or last cell, or else of its column's name."""
        top, *lines = [row.children for part in table.children for row in part.children]
        header, rows = [self._text(cell) for cell in top], [[self._text(cell) for cell in line] for line in lines]
        below = rows.pop()[0] if rows and rows[-1][0].marks and not any(cell.text for cell in rows[-1]) else None
        cites = any(self._citable.resolve(row[-1].entries) for row in rows) and not any(row[-1].text for row in rows)
        width = len(header) - (self._tidy and cites and len(header) > 1)
        cells = [
            [
                _cell(cell, column, row[0].entries or self._shared(row[-1]) or header[column].entries)
                for column, cell in enumerate(row[:width])
            ]
            for row in rows
        ]
        align: list[Any] = [str(cell.attrs.get("style", "")).partition(":")[2] for cell in top[:width]]
        names = [name.text.strip() for name in header[:width]]
        table_rows = [TableRow(cells=row) for row in cells]
        self.blocks.append(Block(kind="table", header=names, rows=table_rows, align=align, inside=inside))
        if below:
            self._paragraph(below, inside)

    def _shared(self, last: MarkedText) -> str:
        """That one cell is a gap or a guess says nothing of its neighbours."""
        return last.entries if self._citable.resolve(last.entries) else ""

    def _bibliography(self, title: SyntaxTreeNode, later: list[SyntaxTreeNode]) -> int:
        """How many nodes under this title list works. A section on the sources of a river has none."""
        if not _BIBLIOGRAPHY.fullmatch(self._text(title).text.strip()):
            return 0
        body = list(takewhile(lambda node: node.type != "heading", later))
        entries = [(node, self._text(node)) for each in body for node in each.walk() if node.type == "paragraph"]

        def names_a_work(node: SyntaxTreeNode, text: MarkedText) -> bool:
            if MARK.match(node.children[0].content):
                return True
            return not text.marks and node.parent is not title.parent and bool(_ADDRESS_OR_YEAR.search(text.text))

        return len(body) if all(names_a_work(node, text) for node, text in entries) and entries else 0


def _cell(text: MarkedText, column: int, inherited: str) -> Cell:
    words = text.text.strip()
    if not words:
        return Cell(blank="gap" not in text.entries.lower())
    if text.marks:
        return Cell(sentences=text.sentences(text.entries))
    if not column or not words.strip("-–—"):
        return Cell(sentences=[_as_note(sentence) for sentence in text.sentences()])
    return Cell(sentences=text.sentences("gap" if _NOTHING_FOUND.fullmatch(words.rstrip(".")) else inherited))


def _as_note(sentence: Sentence) -> Sentence:
    return sentence.model_copy(update={"kind": "note"})


def _with_lead_ins(blocks: list[Block]) -> Iterator[Block]:
    """A few unmarked words that only introduce what follows claim nothing, so they get no verdict."""
    for block, follower in zip(blocks, [*blocks[1:], None], strict=False):
        last = block.sentences[-1] if block.sentences else None
        if last and follower and last.kind == "claim" and not last.evidence_ids:
            is_bold = any(each.style == "bold" and each.end - each.start == len(last.text) for each in last.emphasis)
            is_title = is_bold and len(block.sentences) == 1 and not last.text.endswith((".", "。"))
            introduces = last.text.endswith((":", "：")) and not re.search(r"\d", re.sub("`.*?`", "", last.text))
            if (is_title or introduces) and count_words(last.text) <= _LONGEST_LEAD_IN:
                block = block.model_copy(update={"sentences": [*block.sentences[:-1], _as_note(last)]})
        yield block


def _without_repeats(blocks: Iterator[Block]) -> list[Block]:
    """A weak model says the same cited sentence again and again. A list's steps may repeat with reason."""
    kept: list[Block] = []
    said: dict[str, Sentence] = {}
    for block in blocks:
        if block.kind == "heading":
            said = {}
        elif block.kind == "paragraph" and not block.inside:
            block = block.map_sentences(lambda s: s if not s.evidence_ids or said.setdefault(s.text, s) is s else None)  # noqa: B023
        if block.kind != "paragraph" or block.sentences:
            kept.append(block)
    return kept

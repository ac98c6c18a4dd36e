"""An edited report's Markdown, read back into sections whose parts keep their ids."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from markdown_it.tree import SyntaxTreeNode

from deep_tui.analysts.model.syntax import only_marks
from deep_tui.research.editing.markup import EditableMarkdown
from deep_tui.research.editing.sentences import Original, Typed, settle, source_key
from deep_tui.session.layout import column_names
from deep_tui.session.patches import path_to
from deep_tui.session.report import Block, Cell, Section, Sentence, TableRow, sentences_in
from deep_tui.session.word_changes import REWORDED_FROM, likeness
from deep_tui.strings import digest

_SECTION, _BLOCK, _ROW, _CELL = range(4)
"""Depths in the path to a sentence."""


class ReadBack:
    """The same text always reads the same, ids included, so two readings can be compared."""

    def __init__(self, markup: EditableMarkdown, sections: list[Section], tree: SyntaxTreeNode) -> None:
        self._markup, self._sections = markup, sections
        self._paths = {each.id: path_to(sections, each.id) for each in sentences_in(sections)}
        self._blocks = [block for section in sections for block in section.blocks]
        self._taken: set[str] = set()
        self._typed = dict(self._prose_in(tree))
        self.typed = list(self._typed.values())
        settle(markup, list(self._originals()), self.typed)
        self._literals = [node for node in tree.walk() if node.type in ("fence", "code_block", "math_block")]
        self.title = ""
        self.sections = self._divided(tree.children)

    def _originals(self) -> Iterator[Original]:
        for block in self._blocks:
            if block.sentences and not block.is_literal:
                yield Original(block.sentences)
            for row in block.rows:
                name = source_key(self._markup.cell(row.cells[0])) if row.cells else ""
                yield from (Original(c.sentences, f"{name}|{n}") for n, c in enumerate(row.cells) if c.sentences)

    def _prose_in(self, tree: SyntaxTreeNode) -> Iterator[tuple[SyntaxTreeNode, Typed]]:
        for node in tree.walk():
            if node.type == "paragraph" and not only_marks(node.children[0].content):
                is_aside = node.parent is not None and node.parent.type == "blockquote"
                yield node, Typed(node.children[0], uncited_kind="note" if is_aside else "claim")
            elif node.type == "tr" and node.children[0].type == "td":
                name = source_key(node.children[0].children[0].content)
                for column, cell in enumerate(node.children):
                    yield cell, Typed(cell.children[0], f"{name}|{column}", "claim" if column else "note")

    def _divided(self, nodes: list[SyntaxTreeNode]) -> list[Section]:
        parts: list[tuple[SyntaxTreeNode | None, list[Block]]] = [(None, [])]
        for node in nodes:
            if node.type == "heading" and node.tag == "h1" and not self.title and len(parts) == 1:
                self.title = self._words(node)
            elif node.type == "heading" and node.tag in ("h1", "h2"):
                parts.append((node, []))
            else:
                self._read(node, [], parts[-1][1])
        titled = [(heading, self._titled(heading), blocks) for heading, blocks in parts if heading or blocks]
        sections: list[Section] = []
        waiting: list[Block] = []
        for heading, known, blocks in titled:
            if heading is None and len(titled) > 1 and not self._is_a_section_of_its_own(blocks):
                waiting = blocks  # typed above the first heading
            elif blocks or waiting:
                sections.append(self._section(heading, known, [*waiting, *blocks]))
                waiting = []
            elif heading and not known and self._words(heading):  # a section without text would not be shown
                waiting = [self._heading(heading, [])]
        if waiting and sections:
            sections[-1] = sections[-1].model_copy(update={"blocks": [*sections[-1].blocks, *waiting]})
        return sections

    def _is_a_section_of_its_own(self, blocks: list[Block]) -> bool:
        """The user has deleted only the first heading."""
        return bool(self._holder([each for block in blocks for each in block.all_sentences()], _SECTION, take=False))

    def _titled(self, heading: SyntaxTreeNode | None) -> Section | None:
        titles = ((section, self._markup.heading(2, section.title)[3:]) for section in self._sections)
        known: Section | None = self._first_free(each for each, title in titles if heading and _holds(heading, title))
        return known

    def _section(self, heading: SyntaxTreeNode | None, known: Section | None, blocks: list[Block]) -> Section:
        if known:
            return known.model_copy(update={"blocks": blocks})
        renamed = self._holder([each for block in blocks for each in block.all_sentences()], _SECTION)
        title = self._words(heading) if heading else ""
        section: Section = renamed or Section(id=self._new_id(title), kind="chapter", title="", blocks=[])
        if not title:
            return section.model_copy(update={"blocks": blocks, "title": section.title or self._sections[0].title})
        return section.model_copy(update={"blocks": blocks, "title": title, "by": "user"})

    def _read(self, node: SyntaxTreeNode, inside: list[Any], blocks: list[Block]) -> None:
        match node.type:
            case "heading" if self._words(node):
                blocks.append(self._heading(node, inside))
            case "fence" | "code_block" | "math_block" if node.content.strip():
                blocks.append(self._literal(node, inside))
            case "table":
                blocks.append(self._table(node, inside))
            case "paragraph" if node in self._typed and self._typed[node].sentences:
                blocks.append(self._note(node, inside) or self._paragraph(self._typed[node].sentences, inside))
            case "blockquote":
                for child in node.children:
                    self._read(child, [*inside, "inset"], blocks)
            case "bullet_list" | "ordered_list":
                for item in node.children:
                    self._item(item, inside, blocks, node.type == "ordered_list", int(node.attrs.get("start", 1)))

    def _item(self, item: SyntaxTreeNode, inside: list[Any], blocks: list[Block], numbered: bool, start: int) -> None:
        typed = self._typed.get(item.children[0]) if item.children else None
        sentences, rest = typed.sentences if typed else [], item.children[bool(typed) :]
        if sentences or rest:
            kind: Literal["numbered", "bullet"] = "numbered" if numbered else "bullet"
            blocks.append(
                Block(id=self._id(sentences, _BLOCK), kind=kind, sentences=sentences, inside=inside, start=start)
            )
        for child in rest:
            self._read(child, [*inside, "item"], blocks)

    def _paragraph(self, sentences: list[Sentence], inside: list[Any]) -> Block:
        was: Block | None = self._holder(sentences, _BLOCK, take=False)
        if was and was.kind == "quote" and inside[-1:] == ["inset"]:
            return Block(id=self._id(sentences, _BLOCK), kind="quote", sentences=sentences, inside=inside[:-1])
        return Block(id=self._id(sentences, _BLOCK), kind="paragraph", sentences=sentences, inside=inside)

    def _note(self, node: SyntaxTreeNode, inside: list[Any]) -> Block | None:
        notes = (each for each in self._blocks if each.kind == "note")
        note: Block | None = self._first_free(each for each in notes if _holds(node, self._markup.block(each)))
        return note and note.model_copy(update={"inside": inside})

    def _heading(self, node: SyntaxTreeNode, inside: list[Any]) -> Block:
        headings = (each for each in self._blocks if each.kind == "heading")
        known = self._first_free(each for each in headings if _holds(node, self._markup.heading(2, each.text)[3:]))
        text = self._words(node)
        heading: Block = known or Block(id=self._new_id(text), kind="heading", text=text, by="user")
        return heading.model_copy(update={"level": max(3, int(node.tag[1])), "inside": inside})

    def _literal(self, node: SyntaxTreeNode, inside: list[Any]) -> Block:
        """Its citations stand alone in the paragraph below it."""
        below = node.next_sibling
        has_marks = below and below.type == "paragraph" and only_marks(below.children[0].content)
        cited = self._markup.citable.resolve(self._markup.read(below).entries) if below and has_marks else []
        kind: Literal["math", "code"] = "math" if node.type == "math_block" else "code"
        text, language = node.content.strip("\n").rstrip(), "".join(node.info.split()[:1]) if kind == "code" else ""
        alike = [each for each in self._blocks if each.kind == kind and each.sentences]
        same = (each for each in alike if _is_unchanged(each.sentences[0], text, kind))
        known: Block | None = self._first_free(each for each in same if each.sentences[0].evidence_ids == cited)
        if known:
            return known.model_copy(update={"language": language, "inside": inside})
        was = self._first_free(each for each in alike if self._became(each, node, text))
        key = was.sentences[0].id if was else self._new_id(text)
        code = Sentence(id=key, text=text, kind="code", by="user", evidence_ids=cited)
        return Block(
            id=was.id if was else self._new_id(key), kind=kind, sentences=[code], language=language, inside=inside
        )

    def _became(self, code: Block, node: SyntaxTreeNode, text: str) -> bool:
        """Whether this text is what the user has made of that code, which is nowhere else now."""
        old = code.sentences[0].text
        others = (each.content for each in self._literals if each is not node)
        is_elsewhere = any(_is_unchanged(code.sentences[0], each, code.kind) for each in others)
        return likeness(old, text) >= REWORDED_FROM and not is_elsewhere

    def _table(self, node: SyntaxTreeNode, inside: list[Any]) -> Block:
        top, *lines = [row.children for part in node.children for row in part.children]
        contents = [[self._typed[cell].sentences for cell in line] for line in lines]
        was: Block | None = self._holder([each for line in contents for cell in line for each in cell], _BLOCK)
        names = [self._markup.text(name) for name in column_names(was)] if was else []
        is_same = len(names) == len(top) and all(map(_holds, top, names))
        align: list[Any] = [str(cell.attrs.get("style", "")).partition(":")[2] for cell in top]
        return Block(
            id=was.id if was else self._new_id("table"),
            kind="table",
            header=was.header if was and is_same else list(map(self._words, top)),
            rows=[self._row(line) for line in contents if any(line)],
            align=align,
            inside=inside,
            by=was.by if was and is_same else "user",
        )

    def _row(self, line: list[list[Sentence]]) -> TableRow:
        was: TableRow | None = self._holder([each for cell in line for each in cell], _ROW)
        cells = []
        for column, sentences in enumerate(line):
            empty = self._first_free(
                c for c in (was.cells[column : column + 1] if was else ()) if not (c.text or sentences)
            )
            cells.append(empty or Cell(id=self._id(sentences, _CELL), sentences=sentences, blank=not sentences))
        return TableRow(id=was.id if was else self._new_id(cells[0].id), cells=cells)

    def _words(self, node: SyntaxTreeNode) -> str:
        """Of a title, in which nothing is a citation."""
        return self._markup.read(node, marks=False).text.strip()

    def _holder(self, sentences: list[Sentence], depth: int, take: bool = True) -> Any:
        """The section, block, row or cell that held one of them, unless it has been found already."""
        paths = (self._paths.get(each.id, []) for each in sentences)
        holders = (path[depth] for path in paths if len(path) > depth + 1)
        return self._first_free(holders) if take else next(holders, None)

    def _id(self, sentences: list[Sentence], depth: int) -> str:
        holder = self._holder(sentences, depth)
        return holder.id if holder else self._new_id(depth, *(each.id for each in sentences))

    def _first_free(self, parts: Iterable[Any]) -> Any:
        if part := next((each for each in parts if each.id not in self._taken), None):
            self._taken.add(part.id)
        return part

    def _new_id(self, *seed: object) -> str:
        key = digest(*seed, *self._paths)
        while key in self._taken:
            key = digest(key)
        self._taken.add(key)
        return key


def _holds(node: SyntaxTreeNode, markdown: str) -> bool:
    return source_key(node.children[0].content) == source_key(markdown)


def _is_unchanged(literal: Sentence, saved: str, kind: str) -> bool:
    """Editors trim the ends of lines and exchange tabs for spaces. In a formula no space matters."""
    if kind == "math":
        return "".join(literal.text.split()) == "".join(saved.split())
    tidy = str.split if "\t" in literal.text else str.rstrip
    old, new = ([tidy(line) for line in text.strip("\n").rstrip().split("\n")] for text in (literal.text, saved))
    return old == new

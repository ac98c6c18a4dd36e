"""Showing a report to a model with a label on each part, and reading the model's edits as patches."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from deep_tui.analysts.model.citations import Citable
from deep_tui.analysts.model.prose import plain_sentences, read_blocks, titled_section
from deep_tui.session.markdown import MarkdownWriter
from deep_tui.session.patches import Patch, ReportPart, path_to
from deep_tui.session.report import Block, Cell, Section, Sentence, TableRow

EditAction = Literal["replace", "insert_before", "insert_after", "delete", "move_before", "move_after"]

_LETTERS = {Section: "C", Block: "B", TableRow: "R", Cell: "S", Sentence: "S"}
_LABEL = re.compile(r"(?<![\w^$}\\])\{([CBRS]\d+)\} ?")


class LabelledEdit(NamedTuple):
    label: str
    action: EditAction
    text: str = ""
    """Markdown, or for a move the label of the part to go beside."""


class LabelledReport(MarkdownWriter):
    """A section is {C1}, a block {B1}, a table's row {R1}, and a sentence or an empty cell {S1}."""

    def __init__(self, sections: Sequence[Section], numbers: Mapping[str, int], *, labelled: bool = True) -> None:
        """`numbers` has the number that stands for each piece of evidence in the prompt."""
        self._sections, self._numbers, self._labelled = sections, numbers, labelled
        self._counts: Counter[str] = Counter()
        self.ids: dict[str, str] = {}
        """By label."""
        self.labels: dict[str, str] = {}
        """By id."""
        self.markdown = "\n\n".join(
            f"{self.heading(2, section.title, self.label(section))}\n\n{self.blocks(section.blocks)}"
            for section in sections
        )

    def label(self, part: ReportPart) -> str:
        if not self._labelled:
            return ""
        letter = _LETTERS[type(part)]
        self._counts[letter] += 1
        label = f"{letter}{self._counts[letter]}"
        self.ids[label], self.labels[part.id] = part.id, label
        if isinstance(part, Block) and part.is_literal:
            self.labels |= {sentence.id: label for sentence in part.sentences}
        return f"{{{label}}} "

    def marks(self, sentence: Sentence) -> str:
        marks: list[object] = [self._numbers[key] for key in sentence.evidence_ids if key in self._numbers]
        kind = "background" if sentence.is_background else sentence.kind
        if kind in ("reasoning", "background", "gap"):
            marks.append(kind)
        return " " + "".join(f"[{mark}]" for mark in marks) if marks else ""

    def cell(self, cell: Cell) -> str:
        return super().cell(cell) or self.label(cell) + ("" if cell.blank else "[gap]")

    def patches(self, edits: Iterable[LabelledEdit], citable: Citable) -> list[Patch]:
        """An edit with an unknown label or nothing to put in is dropped. Every label means the report as shown."""
        patches = []
        for label, action, text in edits:
            if path := path_to(self._sections, self._id(label)):
                verb: Any = action.partition("_")[0]
                content = {"to": self._id(text)} if verb == "move" else {}
                content |= _content(_LABEL.sub("", text), path, verb, citable) if verb in ("replace", "insert") else {}
                if verb == "delete" or any(content.values()):
                    fields = {"action": verb, "target": path[-1].id, "before": action.endswith("before"), **content}
                    patches.append(Patch.model_validate(fields))
        # Each insertion goes right after its target, so the last comes first. Targets are taken away only afterwards.
        after = [patch for patch in patches if patch.action == "insert" and not patch.before]
        others = sorted((patch for patch in patches if patch not in after), key=lambda patch: patch.action == "delete")
        return [*reversed(after), *others]

    def _id(self, label: str) -> str:
        return self.ids.get(label.strip(" {}[]").upper(), "")


def _content(text: str, path: list[ReportPart], verb: str, citable: Citable) -> dict[str, Any]:
    target = path[-1]
    table = next((part for part in path if isinstance(part, Block) and part.kind == "table"), None)
    if table and text.lstrip().startswith("|") and not re.search(r"^[ |:]*-[-| :]*$", text, re.MULTILINE):
        top = "|" * (len(table.header) + 1) + "\n" + "|-" * len(table.header) + "|\n"
        rows = [row for block in read_blocks(top + text.strip(), citable) for row in block.rows]
        return {"rows": rows} | ({"target": path[2].id} if rows and path[2:] else {})
    if table and isinstance(target, Cell | Sentence):
        return {"sentences": plain_sentences(text, citable)}
    blocks = read_blocks(text, citable)
    if not blocks:
        return {}
    if blocks[0].kind == "heading" and (blocks[0].level <= 2 or (isinstance(target, Section) and verb == "replace")):
        if verb == "insert":
            return {"sections": _sections(blocks)}
        if isinstance(target, Section):
            return {"title": titled_section(blocks[0].text, []).title, "blocks": _demoted(blocks[1:])}
    if len(blocks) == 1 and blocks[0].kind == "paragraph":
        return _paragraph(blocks[0], target, verb)
    return {"blocks": _demoted(blocks)}


def _paragraph(block: Block, target: ReportPart, verb: str) -> dict[str, Any]:
    """Bare words take the form of what they replace."""
    words = " ".join(sentence.text for sentence in block.sentences)
    if (
        verb == "replace"
        and isinstance(target, Section)
        and not words.endswith((".", "。"))
        and not block.sentences[0].evidence_ids
    ):
        return {"title": words}
    if verb == "replace" and isinstance(target, Block) and target.kind == "heading":
        return {"blocks": [Block(kind="heading", text=words, level=target.level)]}
    if isinstance(target, Block) and target.is_item:
        return {"blocks": [block.model_copy(update={"kind": target.kind})]}
    return {"sentences": block.sentences} if isinstance(target, Sentence) else {"blocks": [block]}


def _sections(blocks: list[Block]) -> list[Section]:
    starts = [index for index, block in enumerate(blocks) if block.kind == "heading" and block.level <= 2]
    spans = zip(starts, [*starts[1:], len(blocks)], strict=True)
    return [titled_section(blocks[start].text, blocks[start + 1 : end]) for start, end in spans if end > start + 1]


def _demoted(blocks: list[Block]) -> list[Block]:
    return [block.model_copy(update={"level": max(3, block.level)}) for block in blocks]

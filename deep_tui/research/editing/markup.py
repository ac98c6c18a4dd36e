"""The Markdown that the user edits: the report's words with their citation numbers, and nothing else."""

import re
from collections.abc import Mapping

from markdown_it.tree import SyntaxTreeNode

from deep_tui.analysts.model.citations import MARK, Citable
from deep_tui.analysts.model.marked_text import Habits, MarkedText
from deep_tui.session.layout import Inline
from deep_tui.session.markdown import MarkdownWriter
from deep_tui.session.report import Sentence

_NUMBERS = re.compile(r"\^?\d+(?: ?[-–,;，、] ?\d+)*")


class EditableMarkdown(MarkdownWriter):
    def __init__(self, numbers: Mapping[str, int]) -> None:
        """`numbers` are by evidence id."""
        self.numbers = numbers
        self.citable = Citable({number: key for key, number in numbers.items()})

    def marks(self, sentence: Sentence) -> str:
        return f" [{', '.join(str(self.numbers[key]) for key in sentence.evidence_ids)}]" * bool(sentence.evidence_ids)

    def inline(self, part: Inline) -> str:
        """A page's own footnote numbers must not be read back as citations."""
        text = super().inline(part)
        return MARK.sub(_escaped, text) if part.kind == "text" else text

    def read(self, node: SyntaxTreeNode, *, marks: bool = True) -> MarkedText:
        """Without `marks`, all brackets are text."""
        return (_TypedText if marks else _UnmarkedText)(self.citable, Habits(attached=1, detached=0)).read(node)


def _escaped(mark: re.Match[str]) -> str:
    is_escaped = mark.string[mark.start() - 1 : mark.start()] == "\\"
    return (
        f"\\{mark[0]}"
        if mark[0].startswith("[") and _NUMBERS.fullmatch(mark["entries"]) and not is_escaped
        else mark[0]
    )


class _TypedText(MarkedText):
    def is_text(self, node: SyntaxTreeNode) -> bool:
        """The words that a model puts in brackets mean nothing special from the user."""
        return not (node.markup.startswith("[") and _NUMBERS.fullmatch(node.content)) or super().is_text(node)


class _UnmarkedText(MarkedText):
    def is_text(self, node: SyntaxTreeNode) -> bool:
        return True

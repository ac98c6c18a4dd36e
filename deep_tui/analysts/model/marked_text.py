"""One paragraph, heading or cell of a model's Markdown, parted into cited sentences."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from markdown_it.tree import SyntaxTreeNode

from deep_tui.analysts.model.citations import Citable
from deep_tui.session.layout import code_span
from deep_tui.session.report import Emphasis, Sentence
from deep_tui.strings import clean
from deep_tui.text.sentences import sentence_spans, trimmed

_STYLES: dict[str, Literal["bold", "italic", "struck"]] = {"strong": "bold", "em": "italic", "s": "struck"}
_PLAIN_NUMBERS = re.compile(r"\[[\d, :–-]+\]")
_ENDS_CLAUSE = re.compile(r" ?(?:[.,;:!?)。，；：！？]|$)")
_NAME_END = re.compile(r"(?:[A-Za-z_][0-9]*|\])$")


class Mark(NamedTuple):
    position: int
    entries: str


@dataclass(frozen=True)
class Habits:
    """In levels[1] the brackets are an index, unless the writer sets its citations against the word as a rule."""

    attached: int
    """Marks that touch a word and end a clause."""
    detached: int

    @classmethod
    def of(cls, tree: SyntaxTreeNode) -> "Habits":
        firsts = [node for node in tree.walk() if node.type == "mark" and _type(node.previous_sibling) != "mark"]
        touching = [node for node in firsts if _touches_word(node)]
        return cls(sum(map(_ends_clause, touching)), len(firsts) - len(touching))


@dataclass
class MarkedText:
    citable: Citable
    habits: Habits
    text: str = ""
    marks: list[Mark] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)
    """Where the writer ended a line on purpose."""
    _emphasis: list[Emphasis] = field(default_factory=list)
    _literals: list[tuple[int, int]] = field(default_factory=list)

    @property
    def entries(self) -> str:
        return ",".join(mark.entries for mark in self.marks)

    def read(self, parent: SyntaxTreeNode) -> "MarkedText":
        for node in parent.children:
            start = len(self.text)
            if node.type == "mark":
                self._mark(node)
            elif node.type in ("code_inline", "math"):
                content = clean(node.content)
                self.text += code_span(content) if node.type == "code_inline" else rf"\({' '.join(content.split())}\)"
                self._literals.append((start, len(self.text)))
            elif node.type in ("softbreak", "hardbreak"):
                if node.type == "hardbreak":
                    self.breaks.append(start)
                self._words(" ")
            elif node.type == "text":
                between_marks = _type(node.previous_sibling) == _type(node.next_sibling) == "mark"
                self._words(
                    "" if between_marks and self._after_mark and not node.content.strip(" ,;") else node.content
                )
            else:
                self.read(node)
            if node.type in _STYLES:
                self._emphasis.append(Emphasis(style=_STYLES[node.type], start=start, end=len(self.text)))
            address = str(node.attrs.get("href") or node.attrs.get("src") or "#")
            if not address.startswith("#") and address not in self.text[start:]:
                self._words(f" ({address})")  # a writer's address is text, and never a link
        return self

    def lines(self, inherited: str = "") -> list[list[Sentence]]:
        """The sentences between line breaks. Those without marks take the `inherited` ones."""
        spans = self.spans()
        lines: list[list[Sentence]] = []
        for index, (start, end) in enumerate(spans):
            after, until = start if index else -1, spans[index + 1][0] if index + 1 < len(spans) else len(self.text)
            entries = ",".join(mark.entries for mark in self.marks if after < mark.position <= until) or inherited
            if not index or any(spans[index - 1][1] <= place <= start for place in self.breaks):
                lines.append([])
            lines[-1].append(self._sentence(start, end, entries))
        return lines

    def between(self, start: int, end: int) -> Sentence:
        """A stretch as one sentence, with the marks that stand in it or at its end."""
        marks = (mark for mark in self.marks if (start or -1) < mark.position <= end)
        return self._sentence(start, end, ",".join(mark.entries for mark in marks))

    def _sentence(self, start: int, end: int, entries: str) -> Sentence:
        emphasis = [
            Emphasis(style=each.style, start=max(each.start, start) - start, end=min(each.end, end) - start)
            for each in self._emphasis
            if max(each.start, start) < min(each.end, end)
        ]
        return Sentence(text=self.text[start:end], emphasis=emphasis, **self.citable.meaning(entries))

    def sentences(self, inherited: str = "") -> list[Sentence]:
        return [sentence for line in self.lines(inherited) for sentence in line]

    @property
    def _after_mark(self) -> bool:
        return bool(self.marks) and self.marks[-1].position == len(self.text)

    def _words(self, text: str) -> None:
        text = re.sub(r"[^\S\u00a0\u202f]+", " ", clean(text))
        if self._after_mark and self.text.endswith("(") and text.startswith(")"):  # the brackets held only marks
            self.text, text = self.text[:-1].rstrip(), text[1:]
            self.marks = [mark._replace(position=min(mark.position, len(self.text))) for mark in self.marks]
        self.text += text.lstrip(" ") if self.text.endswith(" ") or not self.text else text

    def _mark(self, node: SyntaxTreeNode) -> None:
        if self.is_text(node):
            self.text += node.markup
            return
        following = node.next_sibling
        opens_word = following and following.type == "text" and following.content[:1].isalnum()
        self.text = self.text if opens_word else self.text.rstrip()
        self.marks.append(Mark(len(self.text.rstrip()), node.content))

    def is_text(self, node: SyntaxTreeNode) -> bool:
        """An index, a list of values or a year may look like a mark."""
        if not _PLAIN_NUMBERS.fullmatch(node.markup) or self._after_mark:
            return False
        known = self.citable.resolve(node.content)
        if _NAME_END.search(self.text[-20:]):
            return not known or self.habits.attached + _ends_clause(node) <= self.habits.detached
        return not known and bool(self.text) and (not _ends_clause(node) or bool(re.search(r"\d{4}", node.content)))

    def spans(self) -> list[tuple[int, int]]:
        masked = self.text
        for start, end in self._literals:
            masked = masked[:start] + "x" * (end - start) + masked[end:]
        ends = {end for _, end in sentence_spans(masked)} | set(self.breaks) | {len(masked)}
        # A mark beside a full stop settles what an initial or an abbreviation leaves open: "vitamin D [1]. It".
        for position, _ in self.marks:
            stop = position + (masked[position : position + 1] == ".")
            if masked[stop - 1 : stop + 1] == ". " and masked[stop + 1 : stop + 2].isupper():
                ends.add(stop)
        spans: list[tuple[int, int]] = []
        position = 0
        for end in sorted(ends):
            start, end = trimmed(masked, position, end)
            if start >= end:
                continue
            joins = not any(map(str.isalnum, masked[start:end])) or (spans and self._is_run_in_label(*spans[-1]))
            if spans and joins:
                start = spans.pop()[0]
            spans.append((start, end))
            position = end
        return spans

    def _is_run_in_label(self, start: int, end: int) -> bool:
        """A few bold words that open a paragraph are checked with the sentence that they introduce."""
        is_bold = any(each.style == "bold" and each.start == 0 and each.end >= end - 1 for each in self._emphasis)
        is_marked = any(mark.position <= end for mark in self.marks)
        return start == 0 and is_bold and not is_marked and not any(end <= place <= end + 1 for place in self.breaks)


def _type(node: SyntaxTreeNode | None) -> str:
    return node.type if node else ""


def _touches_word(mark: SyntaxTreeNode) -> bool:
    before = mark.previous_sibling
    return before is not None and before.type == "text" and bool(_NAME_END.search(before.content[-20:]))


def _ends_clause(mark: SyntaxTreeNode) -> bool:
    following = mark.next_sibling
    while following and following.type == "mark":
        following = following.next_sibling
    if following is None or following.type != "text":
        return _type(following) in ("", "softbreak", "hardbreak")
    is_between_marks = following.content == " " and _type(following.next_sibling) == "mark"
    if following.content == " " and not (is_between_marks and not _touches_word(mark)):
        return False
    return bool(_ENDS_CLAUSE.match(following.content)) or bool(re.match(r" [A-Z]", following.content))

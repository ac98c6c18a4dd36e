"""Cited sentences with their verdicts, in the report and in the dialogue."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Any, NamedTuple

from deep_tui.session.events.tracing import TextGiven
from deep_tui.session.layout import Inset, ItemList, Node, inlines, nest
from deep_tui.session.redline import Redline
from deep_tui.session.report import BACKGROUND_SYMBOL, Block, Cell, Report, Sentence, Verdict
from deep_tui.session.word_changes import word_changes
from deep_tui.strings import counted
from deep_tui.ui.typeset import (
    BLANK,
    CODE,
    FAINT,
    GLUE,
    MUTED,
    Paragraph,
    Piece,
    Span,
    Spans,
    Table,
    close_up,
    width_of,
    with_code,
)
from deep_tui.ui.view import Subject, View
from deep_tui.ui.widgets.pane import Pane

VERDICT_LOOKS = {
    Verdict.QUOTED: "$success",
    Verdict.SUPPORTED: "$success",
    Verdict.INFERENCE: "$secondary",
    Verdict.PARTLY_SUPPORTED: "bold $warning",
    Verdict.UNSUPPORTED: "bold $error",
    Verdict.UNCITED: "bold $warning",
    Verdict.UNCHECKED: MUTED,
}
_TEXT_LOOKS = {Verdict.PARTLY_SUPPORTED: "$warning", Verdict.UNSUPPORTED: "$error", Verdict.UNCITED: "$warning"}
_STYLE_LOOKS = {"bold": "bold", "italic": "italic", "struck": "strike"}
_WITHOUT_VERDICT = {"gap": "Not found", "code": "Code", "note": "Note"}
YOURS = "✎"
_ADDED, _REMOVED = "underline $success", "strike $error 70%"
_SHORT_ITEM = 100
"""In characters. Longer items are set apart by a blank line."""


class SentenceTarget(NamedTuple):
    """A sentence, by its place in the pane, or with `source` one of its citations."""

    number: int
    source: int | None = None


class Prose(Pane):
    def __init__(self, view: View, **options: Any) -> None:
        super().__init__(view, **options)
        self.sentences: list[Sentence] = []
        """In reading order. `pieces` empties it, and `set_blocks` fills it."""
        self.all_marks = False
        """Otherwise only doubts and background are marked."""
        self.redline = Redline([])
        """What to show as changed."""

    def set_blocks(self, blocks: list[Block], marks: Mapping[str, str]) -> Iterator[Piece]:
        """`marks` has what stands for each piece of evidence in the text."""
        for node in nest(blocks):
            yield from (*self._node(node, marks, ()), BLANK)

    def _node(self, node: Node, marks: Mapping[str, str], margin: Spans) -> Iterator[Piece]:
        if isinstance(node, Inset):
            bar = (*margin, Span("│ ", FAINT))
            for index, child in enumerate(node.children):
                if index:
                    yield Paragraph((), bar)
                yield from self._node(child, marks, bar)
        elif isinstance(node, ItemList):
            for index, item in enumerate(node.items):
                before = node.items[index - 1]
                if index and (before.children or sum(len(s.text) for s in before.block.sentences) >= _SHORT_ITEM):
                    yield Paragraph((), margin)
                marker = Span(f"{node.start + index}. " if node.numbered else "• ", "$primary")
                inner = (*margin, Span(" " * width_of([marker])))
                yield Paragraph(self._spans(item.block.sentences, marks), (*margin, marker), inner)
                for child in item.children:
                    yield from self._node(child, marks, inner)
        elif node.kind == "table":
            rows = tuple(tuple(self._cell(cell, marks, not n) for n, cell in enumerate(r.cells)) for r in node.rows)
            yield Table(tuple(tuple(_styled(name, "bold $primary")) for name in node.header), rows)
        else:
            if node.is_literal or node.kind == "quote":
                margin = (*margin, Span("│ ", FAINT) if node.is_literal else Span("▎ ", "$accent 60%"))
            look = f"italic {MUTED}" if node.kind == "note" else "bold" if node.level <= 3 else "bold italic"
            yield Paragraph((*_styled(node.text, look), *self._spans(node.sentences, marks)), margin, margin)

    def _cell(self, cell: Cell, marks: Mapping[str, str], is_first: bool) -> Spans:
        if not cell.sentences and not cell.blank:
            return (Span("not found", f"italic {MUTED}"),)
        if is_first and all(sentence.kind == "note" and sentence.by != "user" for sentence in cell.sentences):
            return tuple(span for each in cell.sentences for span in (Span(" "), *self._words(each, "bold")))[1:]
        return self._spans(cell.sentences, marks)

    def _spans(self, sentences: list[Sentence], marks: Mapping[str, str]) -> Spans:
        spans: list[Span] = []
        for sentence in sentences:
            if sentence.id in self.redline.removed:
                spans += [*self._words(sentence, ""), Span(" ")]
                continue
            claim = SentenceTarget(len(self.sentences))
            self.sentences.append(sentence)
            spans += self._words(sentence, _TEXT_LOOKS.get(sentence.verdict, "") if sentence.doubtful else "", claim)
            is_marked = sentence.doubtful or sentence.is_background or (self.all_marks and sentence.has_verdict)
            # In a text that the user gave to be checked, every sentence is theirs.
            is_yours = sentence.by == "user" and not self.view.session.events_of(TextGiven)
            if is_marked or sentence.evidence_ids or is_yours:
                spans.append(Span("\n" if sentence.kind == "code" else GLUE, "", claim))
            for source, key in enumerate(sentence.evidence_ids):
                repeated = marks[key] in map(
                    marks.get, sentence.evidence_ids[:source]
                )  # two quotes of one author and year
                spans.append(Span("" if repeated else marks[key], "$accent", claim._replace(source=source)))
            name, look = standing(sentence)
            if is_marked:
                spans.append(Span(name[0], look, claim))
            if is_yours:
                spans.append(Span(YOURS, "$primary", claim))
            spans.append(Span(" "))
        return tuple(spans[:-1])

    def _words(self, sentence: Sentence, look: str, target: Hashable = None) -> Iterator[Span]:
        redline = self.redline
        if sentence.id in redline.removed:
            return (span._replace(look=_REMOVED) for span in _styled(sentence, ""))
        if was := redline.reworded.get(sentence.id):
            return with_changes("".join(span.text for span in _styled(was, "")), _styled(sentence, look, target))
        spans = _styled(sentence, look, target)
        return with_changes("", spans) if sentence.id in redline.added else spans

    def is_step(self, target: Hashable) -> bool:
        if not isinstance(target, SentenceTarget):
            return True
        return target.source is None and not self.is_lit(target)

    def is_lit(self, target: Hashable) -> bool:
        if isinstance(target, SentenceTarget) and isinstance(self.cursor, SentenceTarget):
            return target.number == self.cursor.number
        return target == self.cursor

    def selected(self, target: Any) -> None:
        if isinstance(target, SentenceTarget):
            sentence = self.sentences[target.number]
            self.reveal(SentenceTarget(target.number))
            self.view.scope = None
            self.view.inspect(Subject(sentence), next(iter(sentence.evidence_ids[target.source or 0 :]), None))

    def advance(self, targets: list[SentenceTarget], step: int) -> None:
        """To the nearest of these beyond the cursor, or from what shows if the cursor doesn't; around at the end."""
        if isinstance(self.cursor, SentenceTarget) and self.in_view(self.cursor):
            here = self.cursor.number, self.cursor.source or 0
            places = {target: (target.number, target.source or 0) for target in targets}
            ahead = [target for target, place in places.items() if (place > here if step > 0 else place < here)]
        else:
            ahead = [target for target in targets if (self.stops.get(target, (0,))[0] >= self.top) == (step > 0)]
        self.select((ahead or targets)[::step][0])

    def can_cite(self, step: int) -> bool:
        return any(sentence.evidence_ids for sentence in self.sentences)

    def action_cite(self, step: int) -> None:
        cited = enumerate(sentence.evidence_ids for sentence in self.sentences)
        self.advance([SentenceTarget(number, source) for number, keys in cited for source in range(len(keys))], step)


def standing(sentence: Sentence) -> tuple[str, str]:
    """What is known of it, as a symbol and a few words, and their look."""
    if sentence.is_background:
        return f"{BACKGROUND_SYMBOL} Background", "$secondary"
    if not sentence.has_verdict:
        return _WITHOUT_VERDICT[sentence.kind], MUTED
    return f"{sentence.verdict.symbol} {sentence.verdict.label.capitalize()}", VERDICT_LOOKS[sentence.verdict]


def tally(report: Report) -> Paragraph:
    judged = sorted(
        (s for s in report.sentences() if s.has_verdict), key=lambda s: (s.doubtful, list(Verdict).index(s.verdict))
    )
    spans = [Span(counted(len(judged), "sentence") + " ", MUTED)]
    for (name, look), count in Counter(map(standing, judged)).items():
        spans.append(Span(" " + f"{name[0]} {count} {name[2:].lower()}".replace(" ", GLUE) + " ", look))
    if 0 < (own := sum(sentence.by == "user" for sentence in report.sentences())) < len(report.sentences()):
        spans.append(Span(f" {YOURS}{GLUE}{own}{GLUE}yours", "$primary"))
    return Paragraph(tuple(spans))


def with_changes(was: str, now: Iterable[Span]) -> Iterator[Span]:
    """The new text, with its new words underlined and the words that went struck out among them."""
    spans = list(now)
    starts = list(accumulate((len(span.text) for span in spans), initial=0))
    text = "".join(span.text for span in spans)
    stretches = word_changes(was, text)
    for number, (kind, start, end) in enumerate(stretches):
        if kind == "removed":
            at = next((each.start for each in stretches[number:] if each.kind != "removed"), len(text))
            before = " " if text[:at][-1:].strip() and was[start - 1 : start].isspace() else ""
            after = " " if text[at : at + 1].isalnum() else ""
            target = spans[0].target if spans else None
            yield from (Span(before, "", target), Span(was[start:end], _REMOVED, target), Span(after, "", target))
            continue
        for span, offset in zip(spans, starts, strict=False):
            if part := span.text[max(0, start - offset) : max(0, end - offset)]:
                # A doubt's colour says more than that the words are new.
                look = f"{_ADDED} {span.look}".strip() if kind == "added" else span.look
                yield Span(part, look, span.target)


def _styled(text: str | Sentence, look: str, target: Hashable = None) -> Iterator[Span]:
    """Code and a source's words keep their lines. Maths is shown as its LaTeX."""
    if isinstance(text, Sentence) and text.kind == "code":
        yield Span(text.text.rstrip(), look or CODE, target)
    elif isinstance(text, Sentence) and ((text.by == "source" and not text.emphasis) or "\n" in text.text):
        yield from with_code(close_up(text.text), look, target)
    else:
        for part in inlines(text):
            looks = [look, *(_STYLE_LOOKS[style] for style in part.styles), "" if part.kind == "text" else CODE]
            yield Span(part.text, " ".join(filter(None, looks)), target)

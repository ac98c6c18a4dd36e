"""Which of the sentences in an edited text are the report's own, which are reworded, and which are new."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from deep_tui.analysts.model.marked_text import MarkedText
from deep_tui.analysts.model.syntax import parse_inline
from deep_tui.research.editing.markup import EditableMarkdown
from deep_tui.session.report import Sentence, SentenceKind, Verdict
from deep_tui.session.word_changes import REWORDED_FROM, likeness
from deep_tui.strings import digest, one_line
from deep_tui.text.sentences import ends_sentence, trimmed

_MOST_JOINED = 12
"""A quoted passage is one sentence of the report, however many full stops it has."""


class Original(NamedTuple):
    """A paragraph, a list's item or a cell, as it was given to the user."""

    sentences: list[Sentence]
    place: str = ""
    """A cell's row and column."""


class _Span(NamedTuple):
    start: int
    end: int


@dataclass
class Typed:
    """The same, as it came back."""

    inline: SyntaxTreeNode
    place: str = ""
    uncited_kind: SentenceKind = "claim"
    """What a new sentence is here, if it cites nothing."""
    text: MarkedText = field(init=False)
    settled: dict[int, Sentence] = field(default_factory=dict)
    """By where each starts."""
    open: list[_Span] = field(default_factory=list)

    @property
    def sentences(self) -> list[Sentence]:
        return [self.settled[start] for start in sorted(self.settled)]


def settle(markup: EditableMarkdown, originals: Sequence[Original], typed: Sequence[Typed]) -> None:
    """Gives each of `typed` its sentences. An untouched one is the report's very own, and a reworded one has its id."""
    _Matcher(markup, originals).settle(typed)


def unknown_marks(markup: EditableMarkdown, typed: Sequence[Typed]) -> list[str]:
    """The citation numbers that stand for nothing."""
    entries = (mark.entries for each in typed for mark in each.text.marks)
    numbers = (number.strip() for each in entries for number in each.split(","))
    return [f"[{number}]" for number in dict.fromkeys(numbers) if not markup.citable.resolve(number)]


def source_key(markdown: str) -> str:
    """It is the same however an editor has wrapped the lines, and in a table's cell."""
    return one_line(markdown.replace("\\|", "|"))


class _Matcher:
    def __init__(self, markup: EditableMarkdown, originals: Sequence[Original]) -> None:
        self._markup = markup
        self._places = {each.id: original.place for original in originals for each in original.sentences}
        self._unused = {each.id: each for original in originals for each in original.sentences}
        self._whole: defaultdict[str, list[Original]] = defaultdict(list)
        for original in originals:
            self._whole[source_key(markup.sentences(original.sentences))].append(original)
        # Markdown doesn't keep everything, such as a quote's line ends, so like is compared with like.
        texts = {key: markup.read(parse_inline(markup.sentences([each]))) for key, each in self._unused.items()}
        self._forms = {key: text.between(*trimmed(text.text, 0, len(text.text))) for key, text in texts.items()}

    def settle(self, typed: Sequence[Typed]) -> None:
        for each in typed:
            each.text = self._markup.read(each.inline)
        changed = [each for each in typed if not self._take_whole(each, in_place=True)]
        changed = [each for each in changed if not self._take_whole(each, in_place=False)]
        for each in changed:
            self._divide(each)
        self._pair_rewordings(changed)
        for number, each in enumerate(changed):
            for span in each.open:
                new = each.text.between(*span)
                kind = "claim" if new.evidence_ids else each.uncited_kind
                key = digest(new.text, number, span, *self._places)
                each.settled[span.start] = new.model_copy(update={"id": key, "by": "user", "kind": kind})

    def _take_whole(self, typed: Typed, in_place: bool) -> bool:
        for original in self._whole[source_key(typed.inline.content)]:
            if (original.place == typed.place or not in_place) and all(
                s.id in self._unused for s in original.sentences
            ):
                typed.settled = {at: self._unused.pop(each.id) for at, each in enumerate(original.sentences)}
                return True
        return False

    def _divide(self, typed: Typed) -> None:
        """The report's own sentences end where they did, whatever the splitter would make of them."""
        text = typed.text.text
        ends, marks = {end for _, end in typed.text.spans()}, {mark.position for mark in typed.text.marks}
        stops = {space.start() for space in re.finditer(" ", text) if ends_sentence(text[: space.start()])}
        ends |= (marks & stops) | {at for at in marks | stops if any(self._standing_at(typed, at))}
        start, last = trimmed(text, 0, len(text))
        while start < last:
            whole = (
                (end, key)
                for end, key in self._standing_at(typed, start)
                if end in ends or end in marks or any(self._standing_at(typed, end))
            )
            end, key = max(whole, key=lambda found: found[0], default=(0, ""))
            if key:
                typed.settled[start] = self._unused.pop(key)
            else:
                end = min((each for each in ends if each > start), default=last)
                typed.open.append(_Span(start, end))
            start = trimmed(text, end, len(text))[0]

    def _standing_at(self, typed: Typed, position: int) -> Iterator[tuple[int, str]]:
        """The end and the id of each of the report's sentences that could begin here, with the same citations."""
        text = typed.text.text
        start = trimmed(text, position, len(text))[0]
        for key in self._unused:
            form = self._forms[key]
            if form.text and text.startswith(form.text, start):
                found = typed.text.between(start, start + len(form.text))
                if (set(found.evidence_ids), found.emphasis) == (set(form.evidence_ids), form.emphasis):
                    yield start + len(form.text), key

    def _pair_rewordings(self, changed: list[Typed]) -> None:
        """The likest first. The same citations, or the same cell, make up for other words."""
        pairs = []
        for typed in changed:
            for spans in _stretches(typed):
                new = typed.text.between(spans[0].start, spans[-1].end)
                for key, old in self._unused.items():
                    score = likeness(self._forms[key].text, new.text)
                    cites_the_same = bool(old.evidence_ids) and set(old.evidence_ids) == set(new.evidence_ids)
                    hints = cites_the_same + (bool(typed.place) and typed.place == self._places[key])
                    if score >= REWORDED_FROM or (hints and len(spans) == 1):
                        pairs.append((score + hints * REWORDED_FROM, key, typed, spans, new))
        for _, key, typed, spans, new in sorted(pairs, key=lambda pair: -pair[0]):
            if key in self._unused and all(span in typed.open for span in spans):
                typed.open = [span for span in typed.open if span not in spans]
                typed.settled[spans[0].start] = _reworded(self._unused.pop(key), new, typed.uncited_kind)


def _stretches(typed: Typed) -> Iterator[list[_Span]]:
    """Each open span, and each run of them that no citation or settled sentence interrupts."""
    for first in range(len(typed.open)):
        run: list[_Span] = []
        for span in typed.open[first : first + _MOST_JOINED]:
            if run and (typed.text.text[run[-1].end : span.start].strip() or typed.text.between(*run[-1]).evidence_ids):
                break
            run = [*run, span]
            yield run


def _reworded(old: Sentence, new: Sentence, uncited_kind: SentenceKind) -> Sentence:
    """Advice stays advice, and a note a note. Anything else is the user's claim, and is checked as one."""
    stays_a_note = old.kind == "note" and (old.by == "user" or new.text.endswith((":", "：")))
    if old.kind == "reasoning":
        return new.model_copy(update={"id": old.id, "by": "user", "kind": old.kind, "verdict": Verdict.INFERENCE})
    kind = "claim" if new.evidence_ids else old.kind if stays_a_note or old.kind == "gap" else uncited_kind
    return new.model_copy(update={"id": old.id, "by": "user", "kind": kind})

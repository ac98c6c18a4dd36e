"""Finding a quote in another version of its source: moved or set differently it stands, and otherwise it has changed.

This is exact, and asks no model. Whether a sentence survives a change to its passage is for the check to say.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, pairwise

from deep_tui.session.events.gathering import PassageChange
from deep_tui.session.records import Evidence, Source
from deep_tui.strings import CJK, one_line
from deep_tui.text.captions import NUMBERED_CAPTION
from deep_tui.text.passages import Passage, split_passages
from deep_tui.text.sentences import sentence_spans

_TOKEN = re.compile(
    rf"""(?P<layout>^[^\S\n]*(?:[-*+•>]|\d{{1,3}}[.)]|\#+)[ ]|^```.*$|[-=]{{3,}}
        |(?<=[\s.,;:)\]”"])(?:\[\d{{1,3}}\]|[⁰¹²³⁴-⁹]+))
    |(?P<figure>(?:(?<![\w.,%)–-])[-−–]|(?<![\w.])\.)?
        (?:\d{{1,3}}(?:[,'’\ \u00a0\u2009\u202f]\d{{3}})+(?!\d)|\d+)(?:[.,]\d+)*)
    |(?P<word>[{CJK}]|[^\W\d_{CJK}]+)
    |(?P<sign>!=|[^\w\s])""",
    re.MULTILINE | re.VERBOSE,
)
_GROUPING = re.compile(r"[,'’ ](?=\d{3}(?!\d))")
_SHORT_WORD = 3
"""Up to this length case can be meaning, as in mW and MW."""
_ALIKE = 0.5
"""The share of a quote's words that its successor has."""

Span = tuple[int, int]


def _spelling(token: re.Match[str]) -> str:
    """Nothing for what only sets the text: punctuation, list marks and footnote marks."""
    text = unicodedata.normalize("NFKC", token[0])
    match token.lastgroup:
        case "figure":  # the bounds keep 1 and 23 apart from 12 and 3
            return f"({_GROUPING.sub('', text).replace('−', '-').replace('–', '-')})"
        case "word":
            return text.casefold() if len(text) > _SHORT_WORD or (text[1:] and text.istitle()) else text
        case "sign" if text in ("%", "‰", "°", "!=") or unicodedata.category(text[0]) in ("Sm", "Sc", "Mn", "Mc"):
            return text.strip("|~")
    return ""


def _tokens(text: str) -> list[tuple[int, str]]:
    return [(token.start(), spelled) for token in _TOKEN.finditer(text) if (spelled := _spelling(token))]


def wording(text: str) -> str:
    """Equal for two texts that differ only in how they are set."""
    return unicodedata.normalize("NFD", "".join(spelled for _, spelled in _tokens(text)))


class Version:
    """One text of a source, in which wording can be looked up. Its methods block."""

    def __init__(self, text: str) -> None:
        self.text = text
        tokens = [(start, unicodedata.normalize("NFD", spelled)) for start, spelled in _tokens(text)]
        self._starts = [start for start, _ in tokens]
        self.words = [spelled for _, spelled in tokens]
        self._offsets = [0, *accumulate(map(len, self.words))]
        self._wording = "".join(self.words)

    def span(self, start: int, end: int) -> Span:
        """From offsets in the text to positions among its words."""
        return bisect_left(self._starts, start), bisect_left(self._starts, end)

    def wording(self, span: Span) -> str:
        return "".join(self.words[span[0] : span[1]])

    def find(self, wanted: str) -> Iterator[Span]:
        at = self._wording.find(wanted) if wanted else -1
        while at >= 0:
            first, last = bisect_left(self._offsets, at), bisect_left(self._offsets, at + len(wanted))
            if self._offsets[first] == at and self._offsets[last] == at + len(wanted):
                yield first, last
            at = self._wording.find(wanted, at + 1)

    def has(self, wanted: str) -> bool:
        return not wanted or any(self.find(wanted))

    def sentences(self, start: int, end: int) -> list[tuple[str, Span]]:
        own = ((start + first, start + last) for first, last in sentence_spans(self.text[start:end]))
        spans = ((self.text[first:last], self.span(first, last)) for first, last in own)
        return [(sentence, span) for sentence, span in spans if span[0] < span[1]]

    @cached_property
    def breaks(self) -> set[int]:
        """The positions at which a sentence begins or ends."""
        return {edge for _, span in self.sentences(0, len(self.text)) for edge in span}

    @cached_property
    def passages(self) -> list[tuple[Passage, Span]]:
        return [(passage, self.span(passage.start, passage.end)) for passage in split_passages(self.text)]

    def passage_at(self, position: int) -> Passage | None:
        return next((passage for passage, (first, last) in self.passages if first <= position < last), None)

    def header_at(self, position: int) -> str:
        """Of the table there, without the table's number."""
        passage = self.passage_at(position)
        return NUMBERED_CAPTION.sub("", passage.table_header) if passage else ""

    def says(self, text: str) -> bool:
        """Whether it has every sentence of another text."""
        return all(self.has(wording(text[start:end])) for start, end in sentence_spans(text))


def changed_passages(earlier: Sequence[tuple[str, list[Evidence]]], source: Source, text: str) -> list[PassageChange]:
    """`earlier` is each older text with the evidence that was taken from it, and `text` is the source's. It blocks."""
    new = Version(text)
    versions = ((Version(old), evidence) for old, evidence in earlier)
    changed = ((old, item) for old, evidence in versions for item in evidence if not _stands(item, old, new))
    return [_change(item, old, new, source) for old, item in changed]


def _stands(item: Evidence, old: Version, new: Version) -> bool:
    whole = old.span(item.start, item.end)
    if whole[0] == whole[1]:
        return one_line(item.quote) in one_line(new.text)
    if _places(whole, old, new):
        return True
    # Its sentences may have been parted or reordered, but a new one among them may limit what they say.
    places = [_places(span, old, new) for _, span in old.sentences(item.start, item.end)]
    if not all(places):
        return False
    found = sorted(min(own, key=lambda span: abs(span[0] - places[0][0][0])) for own in places)
    between = (_sentences_between(new, before[1], after[0]) for before, after in pairwise(found))
    return all(old.has(new.wording(span)) for spans in between for span in spans)


def _sentences_between(version: Version, first: int, last: int) -> list[Span]:
    """Those in the passage of either neighbour. The rest is only what the sentences have moved across."""
    edges = sorted(edge for edge in version.breaks if first <= edge <= last)
    beside = {version.passage_at(first - 1), version.passage_at(last)} - {None}
    return [span for span in pairwise(edges) if version.passage_at(span[0]) in beside]


def _places(span: Span, old: Version, new: Version) -> list[Span]:
    """Where the new text has these words of the old, with nothing added to their sentence or changed over their row."""
    wanted = old.wording(span)

    def ends_alike(then: int, now: int, side: int) -> bool:
        neighbours = (version.words[max(at + side, 0) : at + side + 1] for version, at in ((old, then), (new, now)))
        return now in new.breaks or next(neighbours) == next(neighbours)

    places = [at for at in new.find(wanted) if ends_alike(span[0], at[0], -1) and ends_alike(span[1], at[1], 0)]
    if places and (header := old.header_at(span[0])):
        places = [at for at in places if _header_holds(header, new.header_at(at[0]))]
    # Where a page repeats itself and one of the repeats has gone, the others don't stand in for it.
    if places and len(list(new.find(wanted))) < len(list(old.find(wanted))):
        places = [at for at in places if _surroundings(new, at) == _surroundings(old, span)]
    return places


def _header_holds(then: str, now: str) -> bool:
    """A table may gain a caption, or cease to be set as a table."""
    return not now or wording(now).endswith(wording(then))


def _surroundings(version: Version, span: Span) -> tuple[str, ...]:
    passage = version.passage_at(span[0])
    return tuple(map(wording, passage.headings[-1:])) if passage else ()


def _change(item: Evidence, old: Version, new: Version, source: Source) -> PassageChange:
    successor = _successor(item, old, new)
    if successor is None:
        return PassageChange(evidence_id=item.id, was=one_line(item.quote))
    then = {old.wording(span): text for text, span in old.sentences(item.start, item.end)}
    now = {new.wording(span): text for text, span in new.sentences(successor.start, successor.end)}
    was = " ".join(text for key, text in then.items() if key not in now)
    added = " ".join(text for key, text in now.items() if key not in then and not _is_whole_in(old, key))
    if not (was or added):
        was, added = item.table_header, successor.table_header
    return PassageChange(
        evidence_id=item.id,
        was=one_line(was),
        now=one_line(added),
        of_figures=bool(_figures(was) - _figures(added) and _figures(added) - _figures(was)),
        successor=Evidence.of(source, successor),
    )


def _is_whole_in(version: Version, sentence: str) -> bool:
    return any(version.breaks.issuperset(span) for span in version.find(sentence))


def _figures(text: str) -> set[str]:
    return {_spelling(token) for token in _TOKEN.finditer(text) if token.lastgroup == "figure"}


def _successor(item: Evidence, old: Version, new: Version) -> Passage | None:
    """The most alike of the new text's passages, apart from those that the old text had elsewhere."""
    first, last = old.span(item.start, item.end)
    words = old.words[first:last]
    elsewhere = {
        (old.wording(span), passage.headings[-1:])
        for passage, span in old.passages
        if span[1] <= first or span[0] >= last
    }
    kept = [at[0] for _, span in old.sentences(item.start, item.end) for at in _places(span, old, new)]
    matcher, best, most = SequenceMatcher(b=words, autojunk=False), None, 0.0
    for passage, span in new.passages:
        own = new.words[span[0] : span[1]]
        keeps_a_sentence = any(span[0] <= at < span[1] for at in kept)
        if not keeps_a_sentence and len(set(own).intersection(words)) < _ALIKE * len(set(words)):
            continue
        matcher.set_seq1(own)
        shared = sum(block.size for block in matcher.get_matching_blocks())
        is_alike = shared >= _ALIKE * len(words) or keeps_a_sentence
        if is_alike and matcher.ratio() > most and (new.wording(span), passage.headings[-1:]) not in elsewhere:
            best, most = passage, matcher.ratio()
    return best

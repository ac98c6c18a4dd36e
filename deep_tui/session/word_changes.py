"""How one wording became another, word by word."""

import re
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from deep_tui.strings import CJK

REWORDED_FROM = 0.5
"""With this share of their words in common and in order, two sentences are wordings of one."""
_TOKEN = re.compile(rf"[{CJK}]|\d+(?:[.,]\d+)+|[^\W{CJK}]+(?:['’][^\W{CJK}]+)?|\S")


class Stretch(NamedTuple):
    kind: Literal["kept", "removed", "added"]
    start: int
    end: int
    """In the old text if it was removed, and otherwise in the new."""


def word_list(text: str) -> list[str]:
    """A figure is one word, and so is each character of a script without spaces."""
    return [token.casefold() for token in _TOKEN.findall(text) if token[0].isalnum()]


def likeness(old: str, new: str) -> float:
    return SequenceMatcher(None, word_list(old), word_list(new), autojunk=False).ratio()


def word_changes(old: str, new: str) -> list[Stretch]:
    """In reading order. The kept and the added stretches make up the whole new text."""
    before, after = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    matcher = SequenceMatcher(None, [each[0] for each in before], [each[0] for each in after], autojunk=False)
    stretches, position = [], 0
    for tag, old_first, old_last, first, last in matcher.get_opcodes():
        if tag == "equal":
            continue
        start = after[first].start() if first < len(after) else len(new)
        stretches.append(Stretch("kept", position, start))
        if old_first < old_last:
            stretches.append(Stretch("removed", before[old_first].start(), before[old_last - 1].end()))
        position = after[last - 1].end() if first < last else start
        stretches.append(Stretch("added", start, position))
    return [each for each in (*stretches, Stretch("kept", position, len(new))) if each.start < each.end]

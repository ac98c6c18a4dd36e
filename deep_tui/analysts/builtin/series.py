"""Things that a clause names side by side. Where their edges are unclear there is none, and the clause stays whole."""

import re
from dataclasses import dataclass

from deep_tui.analysts.builtin.wording import is_content, words_of
from deep_tui.strings import CJK
from deep_tui.text.words import names_in

_CONJUNCTIONS = ("and", "or", "vs", "versus", "und", "oder", "et", "ou", "y", "и", "или")
_MARKS = {",": ",", **dict.fromkeys(_CONJUNCTIONS, "&"), **dict.fromkeys(["to", "that", "who", "i", "we"], "v")}
_SHAPE = re.compile(
    r"N+(?:,N+)*,?&-?N+"
    r"|(?![Nw]*w,N+&-?N)[Nw]{1,4}(?:,[Nw]{1,4})+,?&-?[Nw]{1,4}"
    r"|(?<![Nwv,])w{1,3}&-?w{1,3}(?![Nwv])"
)
"""Names, a list, or a pair with clear edges.

N is a name, w another content word, & a conjunction, v a word that a verb follows, and - any other.
"""
_OPENS_A_NOUN = re.compile(r"(?:\b(?:of|on|in|for|about|between)|\bdo(?:es)? (?:[A-Z]\S* |and )+[a-z]+) $")
"""After a preposition, or a name's verb, "air" in "air pollution, noise and heat" belongs to the first item."""
_QUOTATION = re.compile(r"""(?<!\w)["'“‘]\w[^"'”’]*""")
_COMPARING = re.compile(r"\b(?:differ\w*|compar\w*|versus|vs|between|better|or|oder|ou)\b|比较|对比|区别|差异", re.I)
_CJK_ITEM = r"(?:(?![的和与及或在等])[\w+#/.-])"
_CJK_LIST = re.compile(rf"{_CJK_ITEM}+(?:、{_CJK_ITEM}+)+(?:(?:以及|[和与及或]){_CJK_ITEM}+)?")
_CJK_PAIR = re.compile(r"([A-Za-z][\w+#.-]*) ?[和与及或、] ?([A-Za-z][\w+#.-]*)", re.ASCII)


@dataclass(frozen=True)
class Series:
    items: tuple[str, ...]
    text: str
    """As it stands in the clause, such as "A, B and C"."""


def series_in(clause: str, language: str) -> tuple[Series, ...]:
    if re.search(f"[{CJK}]", clause):
        return _unspaced(clause)
    words = words_of(_QUOTATION.sub(lambda quoted: '"'.ljust(len(quoted[0])), clause))
    shape = "".join(_mark(word[0], language) for word in words).replace("N0", "NN").replace("0", "w")
    if "w" not in shape and not _COMPARING.search(clause):  # in a title, capitals mark no names
        return ()
    found = []
    for match in _SHAPE.finditer(shape):
        runs = [words[slice(*run.span())] for run in re.compile("[Nw]+").finditer(shape, *match.span())]
        # Only the outer items have no mark where they end, so they take their length from the others.
        ending = [word[0] for word in runs[-1]]
        if len(runs) > 2 and "w" in match[0]:
            longest = max(map(len, runs[1:-1]))
            has_modifier = len(runs[0]) > longest and _OPENS_A_NOUN.search(clause, 0, runs[0][-longest - 1].start())
            del runs[0][: -longest - bool(has_modifier)], runs[-1][longest + (longest > 1) :]
        elif runs[0][-1][0] in ending:
            del runs[-1][ending.index(runs[0][-1][0]) + 1 :]
        items = tuple(clause[run[0].start() : run[-1].end()] for run in runs)
        found.append(Series(items, clause[runs[0][0].start() : runs[-1][-1].end()]))
    return tuple(found)


def compared(clause: str, found: tuple[Series, ...]) -> Series | None:
    """Names first, then what a comparing clause lists, then items that share a word, as "hash joins, merge joins"."""
    named = [series for series in found if all(names_in(f"of {item}") for item in series.items)]
    parallel = [series for series in found if set.intersection(*(set(item.split()) for item in series.items))]
    return next(iter([*named, *(found if _COMPARING.search(clause) else ()), *parallel]), None)


def _mark(word: str, language: str) -> str:
    """A number is 0 at first, since it is part of a name that it follows."""
    if word.lower() in _MARKS or not is_content(word, language):
        return _MARKS.get(word.lower(), "-")
    return "0" if word.isdigit() else "w" if word == word.lower() else "N"


def _unspaced(clause: str) -> tuple[Series, ...]:
    found = []
    for match in _CJK_LIST.finditer(clause):
        items = re.split("以及|[、和与及或]", match[0])
        if len(items) > 2 and all(items):
            longest = max(map(len, items[1:-1]))
            first, last = items[0][-longest:], items[-1][: longest + 2]
            text = match[0][len(items[0]) - len(first) : len(match[0]) - len(items[-1]) + len(last)]
            found.append(Series((first, *items[1:-1], last), text))
    return tuple(found) or tuple(Series(pair.groups(), pair[0]) for pair in _CJK_PAIR.finditer(clause))

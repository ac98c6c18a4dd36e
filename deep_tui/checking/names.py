"""Names of people, places, products and pieces of code."""

import re
from dataclasses import dataclass

from deep_tui.checking.units import CARDINALS, MONTHS, UNITS
from deep_tui.sources.words import stop_words, terms
from deep_tui.text import CJK

_WORD = re.compile(rf"[^\W\d{CJK}][^\W{CJK}]*")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:\n|•*-] |[\"“(\n]| ')[\"“'(]?$")
_SHORTEST_ROOT = 5


@dataclass(frozen=True)
class Name:
    word: str
    start: int
    end: int
    certain: bool
    """False if it may owe its capital to its place in the sentence."""


def find_names(text: str) -> list[Name]:
    """Each word that has a capital or an underscore in it."""
    names = []
    for match in _WORD.finditer(text):
        word, lower = match[0], match[0].lower()
        if len(word) < 2 or (word == lower and "_" not in word):
            continue
        if any(lower in ordinary for ordinary in (stop_words(), MONTHS, UNITS, CARDINALS)):
            continue
        opens = _OPENS_SENTENCE.search(text[max(0, match.start() - 4) : match.start()] if match.start() else "")
        before_name = text[match.end() : match.end() + 1] == " " and text[match.end() + 1 : match.end() + 2].isupper()
        names.append(Name(word, *match.span(), certain=not opens or not word.istitle() or "_" in word or before_name))
    return names


def missing_names(claim: str, text: str) -> list[Name]:
    """Those that the text has in no form: not inflected, abbreviated or spelled out."""
    words = _WORD.findall(text)
    spellings = {word.lower() for word in words}
    roots = {word[:_SHORTEST_ROOT] for word in spellings}
    stems, initials = set(terms(text)), _initials(words)
    names = find_names(claim)
    abbreviated = _abbreviated(names, {word for word in _WORD.findall(text.replace(".", "")) if word.isupper()})

    def present(name: Name) -> bool:
        lower = name.word.lower()
        if lower in spellings or name in abbreviated:
            return True
        if name.word.removesuffix("s").isupper():
            return name.word.removesuffix("s") in initials or lower.removesuffix("s") in spellings
        if "_" in lower or not name.word.istitle():
            return False
        return stems.issuperset(terms(lower)) or (lower[:_SHORTEST_ROOT] in roots and _derived(lower, spellings))

    return [name for name in names if not present(name)]


def takes_another_names_place(name: Name, claim: str, text: str) -> bool:
    """Whether the text goes on as the claim does, but from another name."""
    following = terms(claim[name.end :])[:2]
    return len(following) == 2 and any(
        other.word not in claim and terms(text[other.end : other.end + 80])[:2] == following
        for other in find_names(text)
    )


def _derived(word: str, spellings: set[str]) -> bool:
    """As Italian is from Italy: one is the other with an ending."""
    pairs = (sorted((word, other), key=len) for other in spellings if len(other) >= _SHORTEST_ROOT)
    return any(re.fullmatch(rf"{short.rstrip('aeoy')}(?:[aeoy]?n?|ian|ese|ish|ic|i)s?", long) for short, long in pairs)


def _initials(words: list[str]) -> str:
    return "".join(word[0].upper() for word in words if word.lower() not in stop_words())


def _abbreviated(names: list[Name], acronyms: set[str]) -> set[Name]:
    """Runs of names whose initials are among the acronyms."""
    initials = "".join(name.word[0] for name in names)
    found: set[Name] = set()
    for acronym in acronyms:
        if len(acronym) > 1 and (start := initials.find(acronym)) >= 0:
            found.update(names[start : start + len(acronym)])
    return found

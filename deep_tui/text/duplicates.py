"""Telling when two passages say the same."""

import re
from functools import lru_cache
from typing import NamedTuple

from deep_tui.text.words import terms, tokens

_NEGATION = re.compile(
    r"\b(?:no|not|never|none|neither|nor|cannot|without|nicht|kein\w*|nie|ohne|pas|jamais|sans|nunca|sin|não|sem|non"
    r"|niet|geen|не|нет|ни|без|никогда)\b|n['’]t\b|[不没無无未非]|ない|ません|않|없",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?:(?<!\w)[-−])?\d+(?:[.,]\d+)*|[零〇一二两三四五六七八九十百千万亿%$€£¥<>]")
_CONTRASTS = frozenset(
    {"before", "after", "above", "below", "over", "under", "more", "most", "few", "all", "some", "only", "on", "off"}
    | {"up", "down", "may", "must", "and", "or"}
)
"""Stop words that change what a sentence claims."""


class _Gist(NamedTuple):
    terms: tuple[str, ...]
    numbers: tuple[str, ...]
    negations: int
    contrasts: frozenset[str]


@lru_cache(maxsize=4096)
def _gist(text: str) -> _Gist:
    return _Gist(
        tuple(terms(text)),
        tuple(_NUMBER.findall(text)),
        len(_NEGATION.findall(text)),
        _CONTRASTS.intersection(tokens(text)),
    )


def says_the_same(a: str, b: str) -> bool:
    """Whether one is a copy of the other, give or take punctuation, inflection and an added word.

    A wrong merge hides a fact while a missed one only repeats it, so a word that is swapped or moved keeps them apart,
    as does a different number or a negation.
    """
    short, long = sorted((_gist(a), _gist(b)), key=lambda gist: len(gist.terms))
    if not short.terms:
        return a.split() == b.split()
    if short[1:] != long[1:] or len(short.terms) < 0.85 * len(long.terms):
        return False
    remaining = iter(long.terms)
    return all(term in remaining for term in short.terms)


def adds_no_figure(a: str, b: str) -> bool:
    """Every number in a is in b too."""
    return set(_gist(a).numbers) <= set(_gist(b).numbers)


def overlap(a: str, b: str) -> float:
    """The share of a's terms that b has too: how little a adds for someone who has read b."""
    own = set(_gist(a).terms)
    return len(own.intersection(_gist(b).terms)) / len(own) if own else 0

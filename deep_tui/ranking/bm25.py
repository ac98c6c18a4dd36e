"""BM25 over pages that are each indexed once. A library would index them all again whenever one is added."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from deep_tui.ranking.pages import Page
from deep_tui.text.words import forms_of

Numbers = NDArray[np.float64]
_SATURATION, _BY_LENGTH = 1.2, 0.5
"""Its k1 and b."""
_IN_THE_NAME = 2


def term_counts(pages: Sequence[Page], terms: Sequence[str], language: str) -> Numbers:
    """A row for each term and a column for each passage, page after page. A page's name counts alike in each."""
    counts = np.zeros((len(terms), sum(len(page.passages) for page in pages)))
    start = 0
    for page in pages:
        size = len(page.passages)
        for row, term in zip(counts[:, start : start + size], terms, strict=True):
            for form in forms_of(term, page.places, language):
                row += np.bincount(page.places[form], minlength=size)
            if forms_of(term, page.name_terms, language):
                row[:] = _IN_THE_NAME
        start += size
    return counts


def passage_lengths(pages: Sequence[Page]) -> Numbers:
    return np.array([length for page in pages for length in page.lengths], dtype=np.float64)


def bm25(counts: Numbers, lengths: Numbers) -> Numbers:
    """What each term adds to each text's score."""
    holders = (counts > 0).sum(axis=1, keepdims=True)
    rarity = np.log1p((len(lengths) - holders + 0.5) / (holders + 0.5))
    usual = _SATURATION * (1 - _BY_LENGTH + _BY_LENGTH * lengths / (lengths.mean() or 1))
    scores: Numbers = rarity * counts / (counts + usual)
    return scores

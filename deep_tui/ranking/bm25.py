"""BM25 over pages that are each indexed once. A library would index them all again whenever one is added."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from deep_tui.ranking.pages import Page
from deep_tui.text.words import forms_of

Numbers = NDArray[np.float64]
_K1, _B = 1.2, 0.5


def term_counts(pages: Sequence[Page], terms: Sequence[str], language: str) -> Numbers:
    """A row for each term and a column for each passage, page after page. A page's name is one use in each."""
    counts = np.zeros((len(terms), sum(len(page.passages) for page in pages)))
    # The name says as much of a long passage as of a short one, so this undoes what BM25 will make of their lengths.
    one_use = _length_factors(passage_lengths(pages))
    start = 0
    for page in pages:
        size = len(page.passages)
        for row, term in zip(counts[:, start : start + size], terms, strict=True):
            for form in forms_of(term, page.places, language):
                row += np.bincount(page.places[form], minlength=size)
            if forms_of(term, page.name_terms, language):
                row += one_use[start : start + size]
        start += size
    return counts


def passage_lengths(pages: Sequence[Page]) -> Numbers:
    return np.array([length for page in pages for length in page.lengths], dtype=np.float64)


def bm25(counts: Numbers, lengths: Numbers) -> Numbers:
    """What each term adds to each text's score."""
    holders = (counts > 0).sum(axis=1, keepdims=True)
    rarity = np.log1p((len(lengths) - holders + 0.5) / (holders + 0.5))
    scores: Numbers = rarity * counts / (counts + _K1 * _length_factors(lengths))
    return scores


def _length_factors(lengths: Numbers) -> Numbers:
    factors: Numbers = 1 - _B + _B * lengths * len(lengths) / (lengths.sum() or 1)
    return factors

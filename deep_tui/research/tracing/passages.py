"""Finding the passages of given pages that a sentence rests on. All of this blocks."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from deep_tui.checking.premises import roots
from deep_tui.session.records import Evidence, Source
from deep_tui.text.passages import split_passages
from deep_tui.text.words import language_of

_MOST_PASSAGES = 3
_CONTEXT = 0.3
"""What a word counts for in the text around the sentence, or above the passage, against one in both themselves."""
_WORTH_ADDING = 0.12
"""The share of a sentence's weight that a further passage must bring."""


@dataclass(frozen=True)
class Match:
    evidence: list[Evidence]
    share: float
    """Of the sentence's words, weighed by their rarity, in the best passage."""


@dataclass(frozen=True)
class _Candidate:
    evidence: Evidence
    own: frozenset[str]
    above: frozenset[str]


class PassageFinder:
    def __init__(self, documents: Iterable[tuple[Source, str]], language: str) -> None:
        self._language = language
        self._pages: dict[str, list[_Candidate]] = {}
        self.foreign: set[str] = set()
        """The addresses of long pages in another language, where shared words are a poor guide."""
        for source, text in documents:
            self._pages[source.url] = [
                _Candidate(
                    Evidence.of(source, passage),
                    roots(f"{passage.table_header} {passage.text}", language),
                    roots(" ".join([source.title, *passage.headings]), language),
                )
                for passage in split_passages(text)
            ]
            if len(self._pages[source.url]) > _MOST_PASSAGES and language_of(text[:4000]) != language:
                self.foreign.add(source.url)
        self._holders = Counter(root for page in self._pages.values() for each in page for root in each.own)
        self._total = sum(map(len, self._pages.values()))

    @property
    def urls(self) -> list[str]:
        return list(self._pages)

    def find(self, claim: str, around: str, urls: Iterable[str], allows: Callable[[Evidence], bool]) -> Match:
        """The best passage, its closest rival, and any that add what these lack."""
        claimed = roots(claim, self._language)
        weights = {root: self._rarity(root) for root in claimed}
        context = roots(around, self._language) - claimed
        candidates = [each for url in urls for each in self._pages.get(url, []) if allows(each.evidence)]
        whole = sum(weights.values()) or 1

        def held(each: _Candidate, wanted: frozenset[str]) -> float:
            above = math.fsum(weights[root] for root in wanted & each.above - each.own)
            return math.fsum(weights[root] for root in wanted & each.own) + _CONTEXT * above

        def fit(each: _Candidate) -> float:
            return held(each, claimed) / whole + _CONTEXT * len(context & each.own) / max(len(context), 1)

        ranked = sorted(candidates, key=fit, reverse=True)
        if not ranked:
            return Match([], 0)
        chosen, missing = ranked[:1], claimed - ranked[0].own
        while len(chosen) < _MOST_PASSAGES:
            best = max(ranked, key=lambda each: held(each, missing) + _CONTEXT * held(each, claimed))
            if best in chosen or held(best, missing) < _WORTH_ADDING * whole:
                break
            chosen.append(best)
            missing -= best.own
        # A sentence that changes one word may share more with the wrong passage than with the right one.
        rivals = [each for each in ranked[1:_MOST_PASSAGES] if fit(each) >= fit(ranked[0]) * (1 - _CONTEXT)]
        chosen += [each for each in rivals if each not in chosen][:1]
        return Match([each.evidence for each in chosen], held(ranked[0], claimed) / whole)

    def _rarity(self, root: str) -> float:
        """A word that no page has may be a paraphrase, so it weighs no more than a common one."""
        return math.log(1 + self._total / self._holders[root]) if root in self._holders else math.log(4)

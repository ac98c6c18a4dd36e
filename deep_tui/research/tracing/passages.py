"""Finding the passages of given pages that a sentence rests on. All of this blocks."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from deep_tui.checking.premises import roots
from deep_tui.session.records import Evidence, Source
from deep_tui.text.passages import split_passages
from deep_tui.text.words import language_of

_RIVAL = 0.3
"""How near to the best another passage must come."""
_CONTEXT = 0.3
"""What a word counts for in the text around the sentence, or above the passage, against one in both themselves."""
_WORTH_ADDING = 0.12
"""The share of a sentence's weight that a further passage must bring."""


@dataclass(frozen=True)
class Match:
    evidence: list[Evidence]
    shared: int
    """How many of the sentence's words the best passage has."""
    words: int

    @property
    def is_related(self) -> bool:
        return self.shared >= max(3, self.words / 3)

    @property
    def has_half(self) -> bool:
        """That is close enough in a page that the text cites nearby."""
        return self.shared >= max(4, self.words / 2)

    @property
    def is_close(self) -> bool:
        """The two speak of the very same thing."""
        return self.shared >= max(5, self.words * 2 / 3)


@dataclass(frozen=True)
class _Candidate:
    evidence: Evidence
    own: frozenset[str]
    above: frozenset[str]


class PassageFinder:
    def __init__(self, documents: Iterable[tuple[Source, str]], language: str, most: int) -> None:
        """`most` is how many passages a sentence may get."""
        self._language, self._most = language, most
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
            if len(self._pages[source.url]) > most and language_of(text[:4000]) != language:
                self.foreign.add(source.url)
        self._holders = Counter(root for page in self._pages.values() for each in page for root in each.own)
        self._total = sum(map(len, self._pages.values()))

    @property
    def urls(self) -> list[str]:
        return list(self._pages)

    def find(self, claim: str, around: str, urls: Iterable[str], allows: Callable[[Evidence], bool]) -> Match:
        """The best passage, any that add what it lacks, and its close rivals."""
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
            return Match([], 0, len(claimed))
        chosen, missing = ranked[:1], claimed - ranked[0].own
        while len(chosen) < self._most - 1:
            best = max(
                ranked, key=lambda each: bool(missing & each.own) * (held(each, missing) / whole + fit(each) / 2)
            )
            has_a_figure = any(root[0].isdigit() for root in missing & best.own)
            if best in chosen or not (has_a_figure or held(best, missing) >= _WORTH_ADDING * whole):
                break
            chosen.append(best)
            missing -= best.own
        # A sentence that changes one word may share more with the wrong passage than with the right one.
        rivals = [each for each in ranked[: self._most] if each not in chosen and fit(each) > fit(ranked[0]) * _RIVAL]
        shared = len(claimed & ranked[0].own)
        return Match([each.evidence for each in [*chosen, *rivals][: self._most]], shared, len(claimed))

    def _rarity(self, root: str) -> float:
        """A word that no page has may be a paraphrase, so it weighs no more than a common one."""
        return math.log(1 + self._total / self._holders[root]) if root in self._holders else math.log(4)

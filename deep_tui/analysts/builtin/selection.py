"""Which quotes a brief holds, and in what order."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from deep_tui.analysts.builtin.chains import chain, is_settled
from deep_tui.analysts.builtin.question import Reading
from deep_tui.analysts.builtin.steering import left_out
from deep_tui.analysts.protocol import Assignment
from deep_tui.checking.entailment import EntailmentModel
from deep_tui.ranking.quotes import Quote
from deep_tui.strings import count_words
from deep_tui.text.duplicates import adds_no_figure, overlap, says_the_same
from deep_tui.text.words import terms

Judge = Callable[[str], EntailmentModel | None]
"""Loads the entailment model for a language, if there is one."""

_CONCLUSION = re.compile(
    r"[\W\d]*(?:(?:in|we|authors['’]) )?(?:conclu\w+|interpretation"
    r"|fazit|schlussfolgerung|вывод|заключение|结论|結論|الخلاصة)",
    re.IGNORECASE,
)
_FAINT = 0.25
"""Below this score a quote only pads the brief."""
_MOST_FOR_A_FACT, _STEPS = 7, 12
_MOST_JUDGED = 6
"""Pairs that the entailment model reads, for the sides of a claim and again for paraphrases."""
_LIKELY, _SURE = 0.5, 0.9
_ALIKE = 0.6
"""The share of its words that a quote must have in common with another to be taken for a possible paraphrase."""


def select(
    assignment: Assignment, reading: Reading, quotes: Sequence[Quote], parts: list[set[str]], words: int, judge: Judge
) -> tuple[list[list[Quote]], list[Quote]]:
    """The quotes that open the answer to each part, which is a set of topics' ids, and the best of the rest."""
    waiting = _distinct(assignment, reading.language, quotes)
    openings: list[list[Quote]] = []
    for ids in parts:
        own = [replace(quote, score=_score_in(quote, ids)) for quote in waiting if _score_in(quote, ids) >= 0]
        openings.append(_opening(reading, sorted(own, key=lambda quote: -quote.score), len(parts) == 1, judge))
        taken = {quote.evidence.id for quote in openings[-1]}
        waiting = [quote for quote in waiting if quote.evidence.id not in taken]
    shown = [quote for opening in openings for quote in opening]
    ordered = _in_turns([quote for quote in waiting if quote.score >= _FAINT])
    if reading.wants_fact and len(parts) == 1:
        is_direct = is_settled(reading.asked, quotes, reading.language)
        few = (
            ordered[:_MOST_FOR_A_FACT] if is_direct else chain(reading.asked, shown, waiting, reading.language, _STEPS)
        )
        # A figure that is asked for may have to be worked out from several rows.
        ordered = [*few, *(quote for quote in ordered if quote.evidence.table_header and quote not in few)]
    required = [quote for quote in waiting if quote.pinned or quote.kept]
    words -= sum(count_words(quote.evidence.quote) for quote in (*shown, *required))
    rest: list[Quote] = []
    repeats = _Paraphrases(judge, reading.language)
    for quote in (*ordered, *(quote for quote in required if quote not in ordered)):
        size = count_words(quote.evidence.quote)
        if quote in required or not (shown or rest) or (size <= words and not repeats(quote, [*shown, *rest])):
            rest.append(quote)
            words -= 0 if quote in required else size
    return openings, _with_neighbours_together(rest)


def _score_in(quote: Quote, topic_ids: set[str]) -> float:
    """-1 if none of these topics found it."""
    scores = quote.scores or {quote.topic_id: quote.score}
    return max((scores[key] for key in topic_ids & scores.keys()), default=-1)


def _distinct(assignment: Assignment, language: str, quotes: Sequence[Quote]) -> list[Quote]:
    """Best first, each once and under the topic that it answers best, without what the user asked to leave out."""
    unwanted = [own for steer in assignment.constraints if (own := left_out(steer, language))]
    homes = (
        max(quote.scores.items(), key=lambda pair: pair[1], default=(quote.topic_id, quote.score)) for quote in quotes
    )
    placed = [replace(quote, topic_id=key, score=score) for quote, (key, score) in zip(quotes, homes, strict=True)]
    placed.sort(key=lambda quote: (not quote.pinned, -quote.score, quote.source.url, quote.evidence.start))
    kept: list[Quote] = []
    for quote in placed:
        text = quote.evidence.quote
        repeated = any(text in other.evidence.quote or says_the_same(text, other.evidence.quote) for other in kept)
        if quote.pinned or not (repeated or any(own.issubset(terms(text, language)) for own in unwanted)):
            kept.append(quote)
    return kept or placed[:1]


def _opening(reading: Reading, quotes: list[Quote], alone: bool, judge: Judge) -> list[Quote]:
    """The best quote. A study gives its conclusion instead, and a disputed claim gets the other side too."""
    if not quotes:
        return []
    best = quotes[0]
    if reading.claim or not reading.wants_fact:
        conclusion = next((each for each in quotes if each.source == best.source and _concludes(each)), best)
        best = replace(conclusion, score=best.score)
    others = [each for each in quotes if each.source != best.source and each.answers][: _MOST_JUDGED - 1]
    if not (alone and reading.claim and others and (model := judge(reading.language))):
        return [best]

    def stance(quote: Quote) -> int:
        read = model.read(quote.evidence.quote, reading.claim)
        return (read.entailment > _LIKELY) - (read.contradiction > _LIKELY)

    sides = {stance(each): each for each in reversed([best, *others])}
    return [best, *(each for side, each in sides.items() if side and each is not best)]


def _concludes(quote: Quote) -> bool:
    return any(map(_CONCLUSION.match, [quote.evidence.quote, *quote.evidence.headings[-1:]]))


def _in_turns(quotes: Sequence[Quote]) -> list[Quote]:
    """Each topic's best, then each one's second, so that a short brief still hears them all."""
    turns: Counter[str] = Counter()
    numbered = []
    for quote in quotes:
        numbered.append((turns[quote.topic_id], quote))
        turns[quote.topic_id] += count_words(quote.evidence.quote)
    return [quote for _, quote in sorted(numbered, key=lambda pair: pair[0])]


class _Paraphrases:
    """Whether an earlier quote says all that a later one does. Without the model none does."""

    def __init__(self, judge: Judge, language: str) -> None:
        self._judge, self._language, self._reads_left = judge, language, _MOST_JUDGED

    def __call__(self, quote: Quote, earlier: Sequence[Quote]) -> bool:
        text = quote.evidence.quote
        texts = (each.evidence.quote for each in earlier if each.source != quote.source)
        nearest = max(texts, key=lambda other: overlap(text, other), default="")
        if not self._reads_left or quote.evidence.table_header or overlap(text, nearest) < _ALIKE:
            return False
        if not adds_no_figure(text, nearest) or not (model := self._judge(self._language)):
            return False
        self._reads_left -= 1
        return model.read(nearest, text).entailment > _SURE


def _with_neighbours_together(quotes: list[Quote]) -> list[Quote]:
    """Quotes under one heading keep the page's order, since each may build on the last."""
    runs: dict[tuple[str, ...], list[Quote]] = {}
    for quote in quotes:
        section = quote.evidence.headings[1:] or [quote.evidence.id]
        runs.setdefault((quote.topic_id, quote.source.id, *section), []).append(quote)
    return [quote for run in runs.values() for quote in sorted(run, key=lambda quote: quote.evidence.start)]

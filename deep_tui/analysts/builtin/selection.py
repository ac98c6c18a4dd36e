"""Which quotes a brief holds, and in what order."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from deep_tui.analysts.builtin.chains import chain, is_settled
from deep_tui.analysts.builtin.question import Reading
from deep_tui.analysts.builtin.steering import left_out, skips_in
from deep_tui.analysts.protocol import Assignment
from deep_tui.checking.entailment import EntailmentModel
from deep_tui.ranking.quotes import ANSWERS, Quote
from deep_tui.ranking.standing import supersedes
from deep_tui.strings import count_words
from deep_tui.text.duplicates import adds_no_figure, overlap, says_the_same
from deep_tui.text.words import terms

Judge = Callable[[str], EntailmentModel | None]
"""Loads the entailment model for a language, if there is one."""

_CONCLUSION = re.compile(
    r"[\W\d]*(?:(?:in|we|authors['’]) )?(?:conclu\w+|interpretation|taken together"
    r"|fazit|schlussfolgerung|вывод|заключение|结论|結論|الخلاصة)",
    re.IGNORECASE,
)
_AUXILIARY = re.compile(r"^(?:do|does|did) ", re.IGNORECASE)
"""Without it, a question reads as a statement."""
_FAINT = 0.25
"""Below this score a quote only pads the brief."""
_MOST_FOR_A_FACT, _BEFORE_THE_STEPS, _STEPS = 9, 5, 13
_MOST_JUDGED = 6
"""Pairs that the entailment model reads, for the sides of a claim and again for paraphrases."""
_LIKELY, _SURE = 0.5, 0.9
_ALIKE = 0.6
"""The share of its words that a quote must have in common with another to be taken for a possible paraphrase."""


def select(
    assignment: Assignment, reading: Reading, quotes: Sequence[Quote], parts: list[set[str]], words: int, judge: Judge
) -> tuple[list[list[Quote]], list[Quote]]:
    """The quotes that open the answer to each part, which is a set of topics' ids, and the best of the rest."""
    waiting = distinct = _distinct(assignment, reading.language, quotes)
    openings: list[list[Quote]] = []
    for ids in parts:
        # A passage that answers two parts is given twice, if the second would get no answer otherwise.
        pool = waiting if any(_score_in(quote, ids) >= ANSWERS for quote in waiting) else distinct
        own = [replace(quote, score=_score_in(quote, ids)) for quote in pool if _score_in(quote, ids) >= 0]
        openings.append(_opening(reading, sorted(own, key=lambda quote: -quote.score), len(parts) == 1, judge))
        taken = {quote.evidence.id for quote in openings[-1]}
        waiting = [quote for quote in waiting if quote.evidence.id not in taken]
    shown = [quote for opening in openings for quote in opening]
    # An explanation, or what speaks against a claim, sounds less like an answer than a fact does.
    faint = _FAINT if reading.only_looks_up and not reading.claim else _FAINT / 2
    ordered = _in_turns([quote for quote in waiting if quote.score >= faint])
    if (reading.wants_fact or reading.claim) and len(parts) == 1:
        few = ordered[: _STEPS if reading.claim else _MOST_FOR_A_FACT]
        if not (reading.claim or is_settled(reading.asked, quotes, reading.language)):
            # Steps lead on from a passage that answers. Without one, the nearest are the better guess.
            has_footing = any(quote.answers for quote in shown)
            steps = [quote for quote in few[:_BEFORE_THE_STEPS] if quote.answers or not has_footing]
            others = [quote for quote in waiting if quote not in steps]
            steps += chain(reading.asked, [*shown, *steps], others, reading.language, _STEPS)
            few = [*steps, *(quote for quote in few[: max(_MOST_FOR_A_FACT - len(steps), 0)] if quote not in steps)]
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
    return max((score for key, score in _scores(quote).items() if key in topic_ids), default=-1)


def _scores(quote: Quote) -> dict[str, float]:
    return quote.scores or {quote.topic_id: quote.score}


def _distinct(assignment: Assignment, language: str, quotes: Sequence[Quote]) -> list[Quote]:
    """Best first, each once and under the topic that it answers best, without what the user asked to leave out."""
    unwanted = [own for steer in (*assignment.constraints, *skips_in(assignment)) if (own := left_out(steer, language))]
    homes = (max(_scores(quote).items(), key=lambda pair: pair[1]) for quote in quotes)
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
    """The best quote and its later edition. A study gives its conclusion instead, and a disputed claim both sides."""
    if not quotes:
        return []

    def speaking_for(quote: Quote) -> Quote:
        conclusions = (each for each in quotes if each.source == quote.source and _concludes(each))
        return replace(next(conclusions, quote), score=quote.score)

    is_a_detail = reading.wants_fact and not reading.claim
    best = quotes[0] if is_a_detail else speaking_for(quotes[0])
    later = [each for each in quotes if supersedes(each.source, best.source)][:1]
    others = {each.evidence.id: each for each in map(speaking_for, quotes[:_MOST_JUDGED]) if each.score >= _FAINT}
    others.pop(best.evidence.id, None)
    if later or not (alone and reading.claim and others and (model := judge(reading.language))):
        return [best, *later]

    def stance(quote: Quote) -> int:
        read = model.read(quote.evidence.quote, _AUXILIARY.sub("", reading.claim).rstrip("?"))
        return (read.entailment > _LIKELY) - (read.contradiction > _LIKELY)

    sides: dict[int, Quote] = {}
    for each in (best, *others.values()):
        sides.setdefault(stance(each), each)
    # What takes no side, such as a study's aim, only repeats the question.
    return [each for side, each in sides.items() if side or (each is best and _concludes(best))] or [best]


def _concludes(quote: Quote) -> bool:
    return any(map(_CONCLUSION.match, [quote.evidence.quote, *quote.evidence.headings[-1:]]))


def _in_turns(quotes: Sequence[Quote]) -> list[Quote]:
    """Each topic's best, then each one's second, so that a short brief still hears them all."""
    scored = [(score, key, each) for each in quotes for key, score in _scores(each).items()]
    words: Counter[str] = Counter()
    turns: dict[str, int] = {}
    for _, key, quote in sorted(scored, key=lambda each: -each[0]):
        turns[quote.evidence.id] = min(turns.get(quote.evidence.id, words[key]), words[key])
        words[key] += count_words(quote.evidence.quote)
    return sorted(quotes, key=lambda quote: turns[quote.evidence.id])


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

"""The few words that say what a question is about, which each of its parts needs in order to stand alone."""

import re
from itertools import groupby

from deep_tui.analysts.builtin.question import Reading
from deep_tui.analysts.builtin.wording import heading_of, is_content, title_of, trim, words_of
from deep_tui.ranking.embedding import load_embedder
from deep_tui.settings.ranking import RankingSettings
from deep_tui.strings import count_words
from deep_tui.text.sentences import sentence_spans
from deep_tui.text.words import terms

_PRICES = (0, 0.04, 0.17)
"""Of a phrase of one, two and three words. Any added word brings it nearer to the whole, even a stray verb."""
_VERB = re.compile(r"\b(?:(?:to|I|[Ww]e) [a-z]+|(?:am|is|are|\w+['’](?:m|re)) [a-z]+ing)\b")
_MOST_CANDIDATES = 80
_LONGEST_SHOWN = 10


def key_phrase(reading: Reading, ranking: RankingSettings | None) -> str:
    """Of the phrases in the question's opening, the nearest in meaning to the whole. A lone part needs none.

    Without the embedding, it is the situation's first sentence, or the longest phrase of the first part.
    """
    if len(reading.parts) == 1 and not reading.situation:
        return ""
    first = reading.parts[0].text
    is_told_first = bool(reading.situation) and reading.situation[:20] in reading.asked.partition(first[1:20])[0]
    opening = (
        reading.situation if is_told_first else first.replace(reading.things.text, ",") if reading.things else first
    )
    words = (word[0] for word in words_of(_VERB.sub(",", opening)))
    runs = [list(run) for kept, run in groupby(words, key=lambda word: is_content(word, reading.language)) if kept]
    embedder = None
    if ranking and runs and reading.language == "en":
        embedder = load_embedder(ranking.embeddings, download=False, name=ranking.embedding_model)
    if not embedder and is_told_first:
        return trim(opening[: sentence_spans(opening)[0][1]])
    if not embedder:
        return " ".join(max(reversed(runs), key=lambda run: len("".join(run)), default=[])[-len(_PRICES) :])
    spans = (run[at : at + size + 1] for run in runs for at in range(len(run)) for size in range(len(_PRICES)))
    phrases = list(dict.fromkeys(map(" ".join, spans)))[:_MOST_CANDIDATES]
    whole, *vectors = embedder.embed([reading.asked, *phrases])
    worths = {own: vector @ whole - _PRICES[own.count(" ")] for own, vector in zip(phrases, vectors, strict=True)}
    return max(worths, key=worths.__getitem__)


def standing_alone(clause: str, phrase: str, language: str, longest: int = 100) -> str:
    """As in "Sepsis: how is it treated?"."""
    heading = heading_of(clause, longest)
    if set(terms(phrase, language)) <= set(terms(clause, language)) or count_words(phrase) > _LONGEST_SHOWN:
        return heading
    first = heading.partition(" ")[0]
    is_name = first.isupper() or (clause.startswith(first) and is_content(first, language))
    return f"{title_of(phrase)}: {heading if is_name else heading[0].lower() + heading[1:]}"

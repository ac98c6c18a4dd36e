"""The few words that say what a question is about, which each of its parts needs in order to stand alone."""

import re
from itertools import groupby

from deep_tui.analysts.builtin.question import Reading
from deep_tui.analysts.builtin.wording import heading_of, is_content, title_of, trim, words_of
from deep_tui.ranking.embedding import Embedder, load_embedder
from deep_tui.settings.ranking import RankingSettings
from deep_tui.strings import count_words
from deep_tui.text.sentences import sentence_spans
from deep_tui.text.words import terms

_PRICES = (0, 0.04, 0.17)
"""Of a phrase of one, two and three words. Any added word brings it nearer to the whole, even a stray verb."""
_VERB = re.compile(r"\b(?:(?:to|I|[Ww]e) [a-z]+|(?:am|is|are|been|\w+['’](?:m|re)) [a-z]+ing)\b")
_MOST_CANDIDATES = 80
_OCCASIONS = ("a question", "an assignment", "my manager", "some help")
"""A situation whose best phrase is like one of these tells why someone asks, and not about what."""
_ALIKE = 0.44
_LONGEST_SHOWN = 10


def key_phrase(reading: Reading, ranking: RankingSettings | None) -> str:
    """Of the phrases in the question's opening, the nearest in meaning to the whole. A lone part needs none.

    Without the embedding, it is the situation's first sentence, or the longest phrase of the first part.
    """
    if len(reading.parts) == 1 and not reading.situation:
        return ""
    first, language = reading.parts[0].text, reading.language
    told = reading.situation if reading.situation[:20] in reading.asked.partition(first[1:20])[0] else ""
    runs = _runs(first.replace(reading.things.text, ",") if reading.things else first, language)
    embedder = None
    if ranking and language == "en":
        embedder = load_embedder(ranking.embeddings, download=False, name=ranking.embedding_model)
    if embedder:
        phrase = _nearest(_runs(told, language), reading.asked, embedder)
        own, *occasions = embedder.embed([phrase, *_OCCASIONS])
        is_subject = phrase and all(own @ other < _ALIKE for other in occasions)
        return phrase if is_subject else _nearest(runs, reading.asked, embedder)
    if told:
        return trim(told[: sentence_spans(told)[0][1]])
    return " ".join(max(reversed(runs), key=lambda run: len("".join(run)), default=[])[-len(_PRICES) :])


def standing_alone(clause: str, phrase: str, language: str, longest: int = 100) -> str:
    """As in "Sepsis: how is it treated?"."""
    heading = heading_of(clause, longest)
    if set(terms(phrase, language)) <= set(terms(clause, language)) or count_words(phrase) > _LONGEST_SHOWN:
        return heading
    first = heading.partition(" ")[0]
    is_name = first.isupper() or (clause.startswith(first) and is_content(first, language))
    return f"{title_of(phrase)}: {heading if is_name else heading[0].lower() + heading[1:]}"


def _runs(text: str, language: str) -> list[list[str]]:
    """Content words that stand together, without those that their place shows to be verbs."""
    words = (word[0] for word in words_of(_VERB.sub(",", text)))
    return [list(run) for kept, run in groupby(words, key=lambda word: is_content(word, language)) if kept]


def _nearest(runs: list[list[str]], question: str, embedder: Embedder) -> str:
    spans = (run[at : at + size + 1] for run in runs for at in range(len(run)) for size in range(len(_PRICES)))
    phrases = list(dict.fromkeys(map(" ".join, spans)))[:_MOST_CANDIDATES]
    whole, *vectors = embedder.embed([question, *phrases])
    worths = {own: vector @ whole - _PRICES[own.count(" ")] for own, vector in zip(phrases, vectors, strict=True)}
    return re.sub("['’]s .*", "", max(worths, key=worths.__getitem__, default=""))  # the owner is the subject

"""Which passages are worth a model's reading, going by their words and by what is known of their pages."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from deep_tui.ranking.pages import Page, page_of, search_terms
from deep_tui.ranking.standing import standings
from deep_tui.session.records import Source
from deep_tui.strings import count_words
from deep_tui.text.passages import Passage
from deep_tui.text.sentences import ends_sentence, sentence_spans
from deep_tui.text.words import shared_terms

_MOST_CANDIDATES = 600
_MOST_TERMS = 64
_WORDS = 10
_WORDS_AFTER_READING = 3
_SUBJECT = 4
"""In log odds: what the best match of words is worth before and after reading, and the right page's name."""
_SLIGHT = 3
"""What a passage loses that has little of its own to say, and twice that where a subject is to be explained."""
_WHOLE_THOUGHT = 15
"""Words, and twice as many where a subject is to be explained."""
_CONTEXT = 0.3
"""The weight of the other queries' words."""
_PASSAGES_A_MENTION = 10
_UNTITLED = 0.8
_LONG_FILE = 200
"""Passages."""
_ENOUGH_TERMS = 0.45
_USUAL_TERMS = 7
_NAME_OR_NUMBER = re.compile(r"\w*[A-ZÀ-ÞА-Я\d]\w*")


@dataclass(frozen=True, eq=False, slots=True)
class Candidate:
    source: Source
    page: Page
    passage: Passage
    words: float
    """BM25, as a share of the best."""
    coverage: float
    """The share of the question's terms that it and its page have, the rare ones counting more."""
    absent: float
    """The share of them that is nowhere on its page."""
    slightness: float
    standing: float
    """Log odds for its page's subject, date and publisher, and against its being slight."""

    @property
    def is_in_a_long_file(self) -> bool:
        return self.source.kind == "file" and len(self.page.passages) > _LONG_FILE

    @property
    def promise(self) -> float:
        return _WORDS * self.words + self.standing

    @property
    def prior(self) -> float:
        return _WORDS_AFTER_READING * self.words + self.standing

    @property
    def log_odds_by_words(self) -> float:
        return _WORDS * (self.coverage - _ENOUGH_TERMS)


def find_candidates(
    queries: Sequence[str],
    question: str,
    documents: Sequence[tuple[Source, str]],
    language: str,
    trusted: Sequence[str],
    broad: bool,
) -> list[Candidate]:
    """The most promising first. Those that share no word with the queries come last."""
    import numpy as np

    from deep_tui.ranking.bm25 import bm25, passage_lengths, term_counts

    documents = sorted(documents, key=lambda document: document[0].url)  # ties must not go by which came first
    pages = [page_of(source, text, language) for source, text in documents]
    wanted = list(dict.fromkeys(search_terms(queries[0], language)))[:_MOST_TERMS]
    passages = [(at, passage) for at, page in enumerate(pages) for passage in page.passages]
    if not wanted or not passages:
        return []
    context = [term for term in dict.fromkeys(search_terms(" ".join(queries[1:]), language)) if term not in wanted]
    counts = term_counts(pages, [*wanted, *context[:_MOST_TERMS]], language)
    own, others = np.split(bm25(counts, passage_lengths(pages)), [len(wanted)])
    words = own.sum(axis=0) + others.sum(axis=0) * min(_CONTEXT, len(wanted) / (2 * len(others) or 1))
    words /= words.max() or 1
    known = standings([source for source, _ in documents], question, trusted)
    standing = np.array(known) + _SUBJECT * np.array(_named(queries[0], pages, language, broad))
    page_at = np.array([at for at, _ in passages])
    standing = standing[page_at]
    if broad:
        standing += [odds for page in pages for odds in _focus(page, wanted, context)]
    best = (-_WORDS * words - standing).argsort(kind="stable")[:_MOST_CANDIDATES]

    held = own > 0
    rarity = 1 + np.log((len(passages) + 2) / (held.sum(axis=1) + 2)) / 2
    shared = np.isin(wanted, list(shared_terms(queries[0], language)))
    coverage, absent = np.zeros(len(passages)), []
    for at, page in enumerate(pages):
        # A page in another language can match only the words that languages share.
        weights = rarity * shared if page.language != language and shared.any() else rarity
        # No passage holds every word of a long request.
        whole = weights.sum() * min(_USUAL_TERMS / np.count_nonzero(weights), 1) ** 0.5
        here = held[:, page_at == at]
        is_asked_about = page.name_terms and documents[at][0].title.split(" (")[0] in queries[0]
        found = (weights @ here + weights @ here.any(axis=1)) / 2 / whole
        coverage[page_at == at] = found.clip(_ENOUGH_TERMS if is_asked_about else 0, 1) * here.any(axis=0)
        absent.append(float(rarity @ ~here.any(axis=1) / rarity.sum()) if page.language == language else 0)
    candidates = []
    for n in best:
        at, passage = passages[n]
        slightness = _slightness(passage, set(wanted) - pages[at].name_terms, language, broad)
        odds = float(standing[n]) - _SLIGHT * (1 + broad) * slightness
        numbers = float(words[n]), float(coverage[n]), absent[at], slightness
        candidates.append(Candidate(documents[at][0], pages[at], passage, *numbers, odds))
    promises = {each: each.promise for each in candidates}
    if broad:
        promises = spread(promises, 2)
    return [each for each in sorted(promises, key=lambda each: -promises[each]) if not _is_navigation(each, broad)]


def spread(worth: Mapping[Candidate, float], weight: float) -> dict[Candidate, float]:
    """Each further passage of a page is worth less, so that one page can't crowd out the others."""
    taken: Counter[Page] = Counter()
    lowered = {}
    for each in sorted(worth, key=lambda each: -worth[each]):
        lowered[each] = worth[each] - weight * math.log1p(taken[each.page])
        taken[each.page] += not each.is_in_a_long_file
    return lowered


def _slightness(passage: Passage, wanted: set[str], language: str, broad: bool) -> float:
    """From 0 to 1. A fragment, or a row that names nothing asked for, matches only through its page and headings."""
    if passage.table_header:
        return not any(term.isalpha() for term in wanted.intersection(search_terms(passage.text, language)))
    return max(1 - count_words(passage.text) / (_WHOLE_THOUGHT * (1 + broad)), 0)


def _named(asked: str, pages: Sequence[Page], language: str, broad: bool) -> list[float]:
    """From 0 to 1, how far each page is about the names and years in the question. The rare ones count more."""

    def share(name: str, page: Page) -> float:
        dwelling = min(len(page.places.get(name, ())) / (1 + len(page.passages) / _PASSAGES_A_MENTION), 1)
        return 1 if name in page.name_terms else _UNTITLED * dwelling

    names = dict.fromkeys(search_terms(" ".join(_NAME_OR_NUMBER.findall(asked)), language))
    shares = [own for name in names if any(own := [share(name, page) for page in pages])]
    # A name that no page is about must not water down the others.
    weights = [max(own) * math.log((len(pages) + 1) / max(sum(own), 1)) for own in shares]
    whole = sum(weights) or 1
    if broad and shares:
        # Where every page speaks of a product, the one that repeats its name explains a feature no better.
        mentions = min(sum(map(bool, own)) for own in shares)
        whole /= min(math.log((len(pages) + 1) / mentions), 1)
    return [sum(w * own[at] for w, own in zip(weights, shares, strict=True)) / whole for at in range(len(pages))]


def _focus(page: Page, wanted: list[str], context: list[str]) -> list[float]:
    """Log odds for each passage. A subject is best explained by a page that is all about it, and near its start."""
    named = [term for term in page.name_terms if not term[0].isdigit()]
    titled = sum(term in wanted or term in context for term in named) / max(len(named), 1)
    uses = [len(page.places.get(term, ())) for term in wanted]
    dwelling = sum(count / (count + 1 + len(page.passages) / _PASSAGES_A_MENTION) for count in uses) / len(uses)
    return [_SUBJECT * (titled + dwelling) * (1 + 1 / (1 + place / 5)) for place in range(len(page.passages))]


def _is_navigation(candidate: Candidate, broad: bool) -> bool:
    """It has no sentence, and is mostly the words of links or a row of short labels.

    Links with a few words on each may hold a fact. Where a subject is to be explained, they are a table of contents.
    """
    text = candidate.passage.text
    if candidate.passage.table_header or "```" in text:
        return False
    if any(ends_sentence(text[start:end]) for start, end in sentence_spans(text)):
        return False
    linked = {link.text for link in candidate.source.links if link.text in text}
    entries = [line.lstrip("- ") for line in text.splitlines()]
    if broad and len(entries) > 2 and all(entry.startswith(tuple(filter(None, linked))) for entry in entries):
        return True
    labels = re.split(r" [|·•›»>] ", text)
    return 2 * sum(map(len, linked)) > len(text) or (len(labels) > 3 and not re.search(r"\d", text))

"""Following a question from one page to the next by the names in them, when no page answers it alone."""

from collections.abc import Sequence
from functools import lru_cache

from deep_tui.analysts.builtin.wording import keywords
from deep_tui.ranking.quotes import Quote
from deep_tui.text.words import names_in, terms

_CONFIDENT = 0.75


def is_settled(question: str, quotes: Sequence[Quote], language: str) -> bool:
    """Two sources each answer it well, and speak of most of what it asks. Then there are no steps to take."""
    wanted = set(terms(keywords(question, language), language))
    full = (quote for quote in quotes if 2 * len(wanted & said_in(quote, language)) > len(wanted))
    return len({quote.source.id for quote in full if quote.score >= _CONFIDENT}) > 1


def chain(question: str, first: Sequence[Quote], quotes: Sequence[Quote], language: str, most: int) -> list[Quote]:
    """What follows the `first` quotes: each answers well, or tells of a name in the question or an earlier quote."""
    wanted = frozenset(terms(keywords(question, language, most=60), language))
    chosen, waiting = list(first), list(quotes)

    def worth(quote: Quote) -> float:
        """Nothing, if it neither answers nor leads anywhere."""
        ties = (_tie(quote, each, wanted, language) / (1 + place / 2) for place, each in enumerate(chosen))
        named = bool(title := _title(quote, language)) and title <= wanted
        lead = max(ties, default=0) + named / 2
        news = (said_in(quote, language) & wanted).difference(*(said_in(each, language) for each in chosen))
        return quote.score + (lead + len(news) / max(len(wanted), 1)) / 2 if quote.answers or lead or not chosen else 0

    while waiting and len(chosen) < most and worth(best := max(waiting, key=worth)):
        waiting.remove(best)
        chosen.append(best)
    return chosen[len(first) :]


def said_in(quote: Quote, language: str) -> frozenset[str]:
    return _terms(f"{quote.source.title} {quote.evidence.quote}", language)


def _title(quote: Quote, language: str) -> frozenset[str]:
    return _terms(quote.source.title.split(" (")[0], language)


def _tie(quote: Quote, earlier: Quote, wanted: frozenset[str], language: str) -> float:
    """1 if the page of one is about something that the other brings in, and less if both only bring in one name."""
    if earlier.source.title == quote.source.title:
        return 0
    pairs = (quote, earlier), (earlier, quote)
    if any((title := _title(one, language)) - wanted and title <= said_in(other, language) for one, other in pairs):
        return 1
    shared = _names(earlier.evidence.quote) & _names(quote.evidence.quote)
    return any(_terms(name, language) - wanted for name in shared) / 2


@lru_cache(maxsize=1024)
def _terms(text: str, language: str) -> frozenset[str]:
    return frozenset(terms(text, language))


@lru_cache(maxsize=256)
def _names(text: str) -> frozenset[str]:
    return frozenset(names_in(text))

"""Following a question from one page to the next by the names in them, when no page answers it alone."""

from collections.abc import Sequence
from functools import lru_cache

from deep_tui.analysts.builtin.wording import keywords
from deep_tui.ranking.quotes import ANSWERS, Quote
from deep_tui.text.words import names_in, terms

_CONFIDENT = 0.75


def is_settled(question: str, quotes: Sequence[Quote], language: str) -> bool:
    """Two sources each answer it well, and speak of most of what it asks. Then there are no steps to take."""
    wanted = set(terms(keywords(question, language), language))
    full = (quote for quote in quotes if 2 * len(wanted & said_in(quote, language)) > len(wanted))
    return len({quote.source.id for quote in full if quote.score >= _CONFIDENT}) > 1


def chain(question: str, first: Sequence[Quote], quotes: Sequence[Quote], language: str, most: int) -> list[Quote]:
    """What follows the `first` quotes: each answers well, covers more of the question, or tells of an earlier name."""
    wanted = frozenset(terms(keywords(question, language, most=60), language))
    chosen, waiting = list(first), list(quotes)

    def worth(quote: Quote) -> float:
        """Nothing, if it neither answers nor leads anywhere."""
        news = (said_in(quote, language) & wanted).difference(*(said_in(each, language) for each in chosen))
        ties = (_is_about(quote, each, wanted, language) / (1 + place / 2) for place, each in enumerate(chosen))
        named = bool(title := _title(quote, language)) and title <= wanted
        gain = (max(ties, default=0) + len(news) / max(len(wanted), 1) + named / 2) / 2
        leads_on = gain or (
            quote.score >= ANSWERS / 2 and any(_share_a_name(quote, each, wanted, language) for each in chosen[:3])
        )
        return quote.score + gain if quote.answers or leads_on else 0

    while waiting and len(chosen) < most and worth(best := max(waiting, key=worth)):
        waiting.remove(best)
        chosen.append(best)
    return chosen[len(first) :]


def said_in(quote: Quote, language: str) -> frozenset[str]:
    return _terms(f"{quote.source.title} {quote.evidence.quote}", language)


def _title(quote: Quote, language: str) -> frozenset[str]:
    return _terms(quote.source.title.split(" (")[0], language)


def _is_about(quote: Quote, earlier: Quote, wanted: frozenset[str], language: str) -> bool:
    """The page of one is about something that the other brings in."""
    pairs = () if earlier.source.title == quote.source.title else ((quote, earlier), (earlier, quote))
    return any((title := _title(one, language)) - wanted and title <= said_in(other, language) for one, other in pairs)


def _share_a_name(quote: Quote, earlier: Quote, wanted: frozenset[str], language: str) -> bool:
    shared = _names(earlier.evidence.quote) & _names(quote.evidence.quote)
    return any(_terms(name, language) - wanted for name in shared)


@lru_cache(maxsize=1024)
def _terms(text: str, language: str) -> frozenset[str]:
    return frozenset(terms(text, language))


@lru_cache(maxsize=256)
def _names(text: str) -> frozenset[str]:
    return frozenset(names_in(text))

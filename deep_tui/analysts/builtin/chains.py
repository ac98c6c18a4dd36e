"""Following a question from one page to the next, when no page answers it alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from deep_tui.analysts.builtin.wording import FRAME_WORDS
from deep_tui.analysts.protocol import Quote
from deep_tui.sources.words import names_in, terms

Terms = frozenset[str]


@dataclass
class Step:
    """A quote as a step toward the answer."""

    quote: Quote
    terms: Terms
    title: Terms
    names: dict[str, Terms]
    """Those that it brings in, which the question doesn't have."""
    worth: float = 0


def chain(question: str, quotes: Sequence[Quote], language: str, most: int) -> list[Step]:
    """Order quotes so that each covers more of the question, or tells of something that an earlier one brought in."""
    wanted = frozenset(terms(question, language)) - frozenset(terms(" ".join(FRAME_WORDS)))
    waiting = [_step(quote, wanted, language) for quote in quotes]
    holders = {term: sum(term in step.terms for step in waiting) for term in wanted}
    weights = {term: (1 + count) ** -0.5 for term, count in holders.items() if count}
    whole = sum(weights.values()) or 1
    chosen: list[Step] = []

    def share(covered: Terms) -> float:
        return sum(weights.get(term, 0) for term in covered) / whole

    def worth(step: Step) -> float:
        own = step.terms & wanted
        news = own.difference(*(earlier.terms for earlier in chosen))
        named = bool(step.title) and step.title <= wanted
        links = (
            _link(earlier, step, wanted) * (0.3 + share(own - earlier.terms)) * min(earlier.worth, 1)
            for earlier in chosen[:4]
        )
        value = 0.6 * step.quote.score + 0.3 * share(own) + 0.5 * share(news) + 0.2 * named + max(links, default=0)
        again = any(earlier.quote.source.id == step.quote.source.id for earlier in chosen)
        return value * (0.7 if again else 1) + step.quote.pinned

    while waiting and len(chosen) < most:
        for step in waiting:
            step.worth = worth(step)
        chosen.append(waiting.pop(max(range(len(waiting)), key=lambda index: waiting[index].worth)))
    return chosen


def _step(quote: Quote, wanted: Terms, language: str) -> Step:
    title = quote.source.title.split(" (")[0]
    names = {name: frozenset(terms(name, language)) for name in (title, *names_in(quote.evidence.quote))}
    said = frozenset(terms(f"{quote.source.title} {quote.evidence.quote}", language))
    return Step(quote, said, names[title], {name: own for name, own in names.items() if own - wanted})


def _link(earlier: Step, step: Step, wanted: Terms) -> float:
    """Strong when one's page is about a name in the other, and weak when they only share a name."""
    if earlier.quote.source.id == step.quote.source.id or earlier.title == step.title:
        return 0
    if step.title - wanted and step.title <= earlier.terms:
        return 1
    if earlier.title - wanted and earlier.title <= step.terms:
        return 0.7
    return 0.5 if any(name in step.names.values() for name in earlier.names.values()) else 0

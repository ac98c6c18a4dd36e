"""What a refresh finds that the session has never seen: hits, and passages that bear on its topics."""

import asyncio
from functools import partial

from deep_tui.ranking.quotes import Quote
from deep_tui.ranking.ranker import in_ranking_thread
from deep_tui.research.gather.rounds import searches_of
from deep_tui.research.gather.versions import Version
from deep_tui.research.work.context import Context
from deep_tui.session.direction import Node
from deep_tui.session.records import Evidence, Hit
from deep_tui.session.refresh import Refresh
from deep_tui.session.state import Session
from deep_tui.text.duplicates import overlap, says_the_same

_AMONG_THE_BEST = 8
"""A new passage counts if it ranks this high for a topic, against all that the session holds."""
_FOR_A_TOPIC = 3


def searches_to_repeat(session: Session) -> list[tuple[str, str]]:
    """Each topic's opening searches. Its later ones chased leads of their day."""
    topics = [*([session.first_look] if session.goal == session.question else []), *session.topics()]
    rounds = (each for topic in topics for each in session.rounds_of(topic.id)[:1])
    return list(dict.fromkeys(search for each in rounds for search in searches_of(session, each)))


def unseen(session: Session, refresh: Refresh) -> list[tuple[str, list[Hit]]]:
    """By query, the hits that no earlier search gave. A file that was passed over counts again once it is edited."""
    earlier = [each for each in session.gathering.refreshes.values() if each.ended]
    lists = [*session.gathering.searches.values(), *(hits for each in earlier for hits in each.searches.values())]

    def identity(hit: Hit) -> tuple[str, str]:
        return hit.url, hit.snippet if hit.url.startswith("file:") else ""

    seen = {identity(hit) for hits in lists for hit in hits}
    missed = {page.url for each in earlier[-1:] for page in each.pages_that("unreachable")}

    def is_new(hit: Hit) -> bool:
        is_open = not session.source_at(hit.url) and session.allows_url(hit.url)
        return is_open and (identity(hit) not in seen or hit.url in missed)

    return [(query, list(filter(is_new, hits))) for (_, query), hits in sorted(refresh.searches.items())]


async def new_quotes(context: Context, refresh: Refresh) -> dict[str, list[Quote]]:
    """By topic. A passage is new if it has a sentence that no page of the session had."""
    session = context.session
    held = await context.documents()
    fresh = await context.documents(page.source for page in refresh.pages.values() if page.source)
    if not fresh:
        return {}
    known = await asyncio.to_thread(Version, "\n\n".join(text for _, text in held))
    fresh_ids = {source.id for source, _ in fresh}
    replaced = {page.url for page in refresh.pages.values() if page.source or page.outcome == "gone"}
    documents = [*(each for each in held if each[0].url not in replaced), *fresh]
    successors = (change.successor for change in refresh.changes.values() if change.successor)
    taken, rules = [*session.standing_evidence(), *successors], session.rules

    def is_new(item: Evidence, subject: str) -> bool:
        if item.source_id not in fresh_ids or not rules.allows_words(item):
            return False
        paragraphs = item.quote.split("\n\n")
        # A dateline or a counter that stands beside an old paragraph is no news.
        telling = (each for each in paragraphs if len(paragraphs) == 1 or overlap(each, subject))
        as_full = (other.quote for other in taken if len(other.quote) >= len(item.quote))
        return not all(map(known.says, telling)) and not any(says_the_same(item.quote, each) for each in as_full)

    def best_for(topic: Node) -> list[Quote]:
        queries = [topic.intent or topic.title, topic.title, *topic.queries, session.goal]
        ranked = context.services.ranker.rank(
            queries,
            documents,
            limit=_AMONG_THE_BEST,
            trusted=session.trusted_domains,
            since=session.since,
            question=session.goal,
        )
        quotes = [quote for quote in ranked if is_new(quote.evidence, " ".join(queries))][:_FOR_A_TOPIC]
        taken.extend(quote.evidence for quote in quotes)
        return quotes

    topics = [topic for topic in session.topics() if topic.queries or topic.links or topic.by_user]
    return {topic.id: await in_ranking_thread(partial(best_for, topic)) for topic in topics}

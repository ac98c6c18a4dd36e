"""What the saved pages have on a question, or on a fact that a wish needs."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from deep_tui.analysts.protocol import QuotedSection
from deep_tui.ranking.quotes import Quote
from deep_tui.ranking.ranker import in_ranking_thread
from deep_tui.ranking.sections import in_turns
from deep_tui.research.gather.material import SectionPool
from deep_tui.research.work.context import Context

_SHORTLIST = 12
_FOR_A_QUERY = 6


async def nearest_quotes(context: Context, queries: list[str], *, strict: bool) -> list[Quote]:
    """Unless `strict`, the best passages are given even if none answers."""
    rules, trusted, documents = context.session.rules, context.session.trusted_domains, await context.documents()
    rank = partial(context.services.ranker.rank, queries, documents, limit=_SHORTLIST, trusted=trusted, strict=strict)
    ranked = await in_ranking_thread(rank)
    return [replace(context.quote(q.evidence), score=q.score) for q in ranked if rules.allows_words(q.evidence)]


async def best_sections(
    context: Context, queries: list[str], cited: Iterable[str], *, longest: int, tokens: int
) -> list[QuotedSection]:
    """The pages of the `cited` evidence get a turn of their own, since a stray page may share more words."""
    pages = {context.session.evidence[key].source_id for key in cited}
    nearest, pool = await nearest_quotes(context, queries, strict=False), await SectionPool.of(context, longest)

    def choose() -> list[QuotedSection]:
        matches = [pool.matching(query, limit=len(pool.index.sections)) for query in queries]
        in_cited = [[each for each in ranking if each[1].source.id in pages] for ranking in matches]
        by_words = (ranking[:_FOR_A_QUERY] for ranking in (*in_cited, *matches))
        return pool.quoted(in_turns([pool.holding(quote.evidence for quote in nearest), *by_words]), tokens)

    return await asyncio.to_thread(choose)

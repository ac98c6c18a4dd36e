"""Search without a key, through the ddgs library."""

import asyncio
import math

import ddgs
from ddgs.exceptions import DDGSException, TimeoutException

from deep_tui.settings.web import SearchSettings
from deep_tui.sources.documents import Found
from deep_tui.sources.fetching.failures import BusyError, quoted
from deep_tui.sources.fetching.service import ServiceClient
from deep_tui.sources.search import hits
from deep_tui.sources.search.query import Query

_ALWAYS_MATCHES = "weather"
_REMEDY = "Check your connection and try again later, or choose another search with --search."


async def search(client: ServiceClient, query: Query) -> list[Found | None]:
    settings = client.settings.search
    results = await asyncio.to_thread(_ask, settings, query.text_with_sites, query.period and query.period[0])
    # ddgs reports a throttled search as an empty one. A query that can't be empty tells them apart.
    if not results and not await asyncio.to_thread(_ask, settings, _ALWAYS_MATCHES, None):
        raise BusyError("DuckDuckGo is turning searches away", _REMEDY)
    return [hits.page(result.get("href", ""), result.get("title", ""), result.get("body", "")) for result in results]


def _ask(settings: SearchSettings, text: str, period: str | None) -> list[dict[str, str]]:
    engines = settings.duckduckgo_engines
    # Its thread can't be cancelled and may wait for each engine in turn, so each gets a share of the time.
    searcher = ddgs.DDGS(timeout=math.ceil(settings.timeout / len(engines)))
    try:
        return searcher.text(text, max_results=settings.results, timelimit=period, backend=",".join(engines))
    except TimeoutException:
        raise TimeoutError from None
    except DDGSException as error:
        if str(error) == "No results found.":
            return []
        raise BusyError(f"DuckDuckGo can't be searched ({quoted(error)})", _REMEDY) from None

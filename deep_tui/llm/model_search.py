"""The search provider `model`: the chosen model's own web search, used only for the addresses that it finds."""

from dataclasses import replace
from functools import partial

from deep_tui.failures import Cause
from deep_tui.llm import gateway
from deep_tui.llm.client import ModelClient
from deep_tui.llm.failures import explain
from deep_tui.llm.meter import Meter, Spend
from deep_tui.llm.prices import TokenCount
from deep_tui.llm.routes import Route
from deep_tui.llm.search import as_hits, search_request
from deep_tui.llm.sizing import greatest_spend
from deep_tui.settings.model import why_no_search
from deep_tui.sources.documents import Found
from deep_tui.sources.fetching.service import ServiceClient
from deep_tui.sources.search.errors import SearchGoneError
from deep_tui.sources.search.provider import Adapter
from deep_tui.sources.search.query import Query

_REPLY_TOKENS = 1000
_THINKING_TOKENS = 2000
_RESULT_TOKENS = 15_000
"""Reserved for the results that the provider shows its model, and charges as prompt."""
_SEARCHES_RESERVED = 2
_LISTED_FEES = {"anthropic": 0.01, "deepseek": 0.00075}
"""US dollars a search, for models whose row in litellm's table has none."""
_DEEPSEEK_CHARACTERS = 128
_ANOTHER = "Choose another search with --search."


def model_adapter(client: ModelClient | None, meter: Meter) -> Adapter:
    """For one step. `client` is None in a run without a model."""
    return partial(_search, client, meter)


async def _search(client: ModelClient | None, meter: Meter, service: ServiceClient, query: Query) -> list[Found | None]:
    if client is None:
        raise SearchGoneError(f'The search "model" needs a model. Give one with --model. {_ANOTHER}')
    route = await client.route("planner")
    if reason := why_no_search(route.model):
        raise SearchGoneError(f"{reason} {_ANOTHER}")
    fee = route.facts.search_prices.get("low", _LISTED_FEES.get(route.provider, 0))
    await route.cooldown.wait(meter.notify)
    read, written = (0, 0) if route.provider == "deepseek" else (_RESULT_TOKENS, _limit(route))
    await meter.reserve(_with_fees(greatest_spend(route, read, written), _SEARCHES_RESERVED * fee))
    spent = _with_fees(route.spend(TokenCount(read, 0)), fee)  # if it is cancelled, or never answers
    try:
        results, used, fault = await _ask(route, query, service.settings.model.timeout)
        spent = _with_fees(route.spend(used), max(1, used.searches) * fee if used.cost is None else 0)
    except gateway.GatewayError as cause:
        remedies = {**route.endpoint.remedies, Cause.BAD_REQUEST: f"It may have no web search. {_ANOTHER}"}
        error = explain(cause, replace(route.endpoint, remedies=remedies))
        if error.failure.cause is Cause.RATE_LIMIT:  # the limit is the model's, so its other calls wait too
            route.cooldown.begin(error.failure)
        spent = spent if error.failure.cause is Cause.TIMEOUT else Spend(0, 0, 0)
        raise SearchGoneError(str(error)) if error.failure.cause is Cause.BAD_REQUEST else error from None
    finally:
        meter.settle("planner", route.model, spent)
    if not results and fault:
        raise route.endpoint.error(Cause.SERVER_ERROR, f"in its web search: {fault}")
    if not results and not used.searches:
        raise route.endpoint.error(Cause.GARBLED, "it answered without searching; it may have no web search")
    return as_hits([gateway.SearchResult(*map(route.without_secrets, result)) for result in results])


async def _ask(route: Route, query: Query, seconds: float) -> gateway.SearchReply:
    place = {"api_base": route.api_base, "api_key": route.api_key}
    if route.provider == "deepseek":  # its search is an API of its own
        short = replace(query, text=query.text[:_DEEPSEEK_CHARACTERS], domains=[])
        request = search_request("deepseek", short, route.key) | {"api_base": route.api_base}
        return gateway.SearchReply(await gateway.search(request, seconds), TokenCount(0, 0, searches=1))
    if _searches_by_responses(route):
        request = {
            "model": route.model,
            "input": _instruction(query),
            "tools": [{"type": "web_search", "search_context_size": "low"}],
            "include": ["web_search_call.action.sources"],
            "max_tool_calls": _SEARCHES_RESERVED,
            "max_output_tokens": _limit(route),
            "reasoning": {"effort": "low"} if route.thinking_room else None,
            "store": False,
        }
        return await gateway.model_search(request | place, seconds)
    request = {
        "model": route.model,
        "messages": [{"role": "user", "content": _instruction(query)}],
        "max_tokens": _limit(route),
        "web_search_options": {"search_context_size": "low"},
        **({"reasoning_effort": "low"} if route.thinking_room else {}),
        **place,
    }
    if route.provider == "openrouter":  # its plugin searches for any model, with or without a search of its own
        request["extra_body"] = {"plugins": [{"id": "web", "max_results": query.limit}]}
    return await gateway.model_search(request, seconds)


def _searches_by_responses(route: Route) -> bool:
    """OpenAI's models search only through its Responses API, but for those that are named after search."""
    is_openais = route.provider == "openai" and (route.facts.window or not route.api_base)
    return bool(is_openais) and "search" not in route.model


def _instruction(query: Query) -> str:
    since = f" Prefer pages from {query.since} or later." if query.since else ""
    return (
        f"Search the web once for the query below. Then name up to {query.limit} of the most useful pages, one short "
        f"line each, and cite every one. Prefer primary sources.{since}\n\nQuery: {query.text_with_sites}"
    )


def _limit(route: Route) -> int:
    return _REPLY_TOKENS + (_THINKING_TOKENS if route.thinking_room else 0)


def _with_fees(spend: Spend, fees: float) -> Spend:
    return spend if spend.cost is None else replace(spend, cost=spend.cost + fees)

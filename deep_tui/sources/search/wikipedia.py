"""Wikipedia's own search. The articles are then read like any page."""

from pydantic import Field

from deep_tui.sources.documents import Found
from deep_tui.sources.fetching.failures import BusyError, quoted
from deep_tui.sources.fetching.service import Reply, ServiceClient
from deep_tui.sources.fetching.transport import AGENT
from deep_tui.sources.search import hits
from deep_tui.sources.search.query import Query


class _Article(Reply):
    fullurl: str = ""
    title: str = ""
    extract: str = ""
    index: int = 0


class _Matches(Reply):
    pages: dict[str, _Article] = Field(default_factory=dict)


class _Error(Reply):
    info: str = "it gave no reason"


class _Answer(Reply):
    query: _Matches = _Matches()
    error: _Error | None = None


async def search(client: ServiceClient, query: Query) -> list[Found | None]:
    params = {
        "action": "query",
        "format": "json",
        "generator": "search",
        "gsrsearch": query.text,
        "gsrlimit": query.limit,
        "prop": "extracts|info",
        "exintro": 1,
        "explaintext": 1,
        "inprop": "url",
    }
    contact = client.settings.search.contact_email
    headers = {"User-Agent": f"{AGENT}/1 ({contact})"} if contact else {}
    reply = await client.ask(_Answer, "GET", "/w/api.php", params=params, headers=headers)
    if reply.error:
        raise BusyError(f"Wikipedia could not search ({quoted(reply.error.info)})")
    articles = sorted(reply.query.pages.values(), key=lambda article: article.index)
    return [hits.page(article.fullurl, article.title, article.extract) for article in articles]

"""Small real uses of search and reading, for `deep-tui doctor`. Each says what it found, or raises SourceError."""

import asyncio
import time
from contextlib import aclosing
from functools import partial

import httpx

from deep_tui.errors import SourceError
from deep_tui.notices import ignore
from deep_tui.settings import Settings, override
from deep_tui.settings.web import READER_SERVICES
from deep_tui.sources.fetching import guard
from deep_tui.sources.fetching.chain import ADAPTERS
from deep_tui.sources.fetching.proxies import proxy_for
from deep_tui.sources.fetching.service import ServiceClient
from deep_tui.sources.fetching.transport import named_certificates, ssl_context, unusable_proxy
from deep_tui.sources.search.provider import Adapter
from deep_tui.sources.web import Web
from deep_tui.strings import counted
from deep_tui.urls import without_passwords

QUERY = "write-ahead logging"
PAGE = "https://example.com/"


async def search(name: str, settings: Settings, adapter: Adapter | None = None) -> str:
    started = time.monotonic()
    async with aclosing(Web(settings)) as web:
        found = await web.provider(name, adapter=adapter).search(QUERY, since="", notify=ignore)
    if not found:
        raise SourceError(f'It answered, but found nothing for "{QUERY}". Check its engines, or use another search.')
    engines = ""
    if name == "duckduckgo":
        from deep_tui.sources.search.duckduckgo import engines_since

        answered, silent = engines_since(started)
        engines = f" {', '.join(answered)} answered" + (f"; {', '.join(silent)} did not." if silent else ".")
    return f'{counted(len(found), "result")} for "{QUERY}".{engines}'


async def direct_reader(settings: Settings, url: str = PAGE) -> str:
    """A page goes through the name service, the guard, the proxy, the certificates and the parser."""
    own = {"fetch.readers": ["direct"], "fetch.obey_robots": False, "reading.min_characters": 1}
    async with aclosing(Web(override(settings, own))) as web:
        await web.read(url, allows_url=lambda url: True, notify=ignore)
    faked = url == PAGE and await guard.every_name_is_faked()
    return f"It read {url}." + " Names resolve to a proxy's own range, which is allowed for." * faked


async def wikipedia_pages(settings: Settings) -> str:
    found = await direct_reader(settings, f"{settings.search.wikipedia_url.rstrip('/')}/wiki/Write-ahead_logging")
    return found if settings.search.contact_email else f"{found} Set search.contact_email, or it may refuse later."


async def remote_reader(name: str, settings: Settings) -> str:
    client = await asyncio.to_thread(ServiceClient, READER_SERVICES[name], settings, settings.fetch)
    await client.call(partial(ADAPTERS[name], client, PAGE), ignore)
    return f"It read {PAGE}."


async def network(settings: Settings) -> str:
    """Contacts nothing."""
    context, proxy = await asyncio.to_thread(ssl_context), proxy_for(PAGE)
    try:
        await httpx.AsyncHTTPTransport(context, proxy=proxy).aclose()
    except (ValueError, httpx.InvalidURL) as error:
        raise unusable_proxy(error) from None
    route = f"The proxy is {without_passwords(proxy)}" if proxy else "No proxy is set"
    return f"{route}. Certificates are checked against {named_certificates() or 'the system store and certifi'}."

"""The web as the engine sees it: pages to read and providers to search."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from deep_tui.errors import UsageError
from deep_tui.notices import Notify
from deep_tui.session.events.gathering import Validators
from deep_tui.settings import Settings
from deep_tui.settings.web import SEARCH_SERVICES
from deep_tui.sources.documents import Document, Found, SearchProvider
from deep_tui.sources.fetching.policy import DomainPolicy, PageRequest

if TYPE_CHECKING:
    from deep_tui.sources.fetching.chain import ReaderChain
    from deep_tui.sources.search.provider import Adapter, WebSearch

T = TypeVar("T")


class Web:
    """Creating one is instant: the HTTP libraries and certificates load in a thread, when first needed."""

    def __init__(self, settings: Settings) -> None:
        self._chain = _Lazy(partial(_load_chain, settings))
        self._searches = {name: _Lazy(partial(_load_search, name, settings)) for name in SEARCH_SERVICES}

    async def read(
        self,
        url: str,
        *,
        allows_url: DomainPolicy,
        notify: Notify,
        language: str = "",
        snippet: str = "",
        question: str = "",
        again: bool = False,
        validators: Validators | None = None,
    ) -> Document:
        """Raises SourceError. `allows_url` is asked about every redirect too. PageRequest explains the rest."""
        request = PageRequest(allows_url, notify, language, snippet, question, again, validators)
        return await (await self._chain.get()).read(url, request)

    def provider(self, name: str, *, language: str = "", adapter: "Adapter | None" = None) -> SearchProvider:
        """`language` is the question's. A service that goes through litellm needs its `adapter`."""
        if name not in self._searches:
            raise UsageError(f'"{name}" is not a web search. Choose among {", ".join(self._searches)}.')
        return _DeferredProvider(self._searches[name], language, adapter)

    async def warm_up(self, providers: list[str]) -> None:
        """Load what searching needs, and then, while the first search is under way, reading. It contacts nothing."""
        for name in self._searches.keys() & providers:
            await self._searches[name].get()
        await self._chain.get()

    async def aclose(self) -> None:
        if self._chain.value:
            await self._chain.value.aclose()


class _Lazy(Generic[T]):
    def __init__(self, load: Callable[[], T]) -> None:
        self._load = load
        self._lock = asyncio.Lock()
        self.value: T | None = None

    async def get(self) -> T:
        async with self._lock:
            if self.value is None:
                self.value = await asyncio.to_thread(self._load)
            return self.value


@dataclass(frozen=True)
class _DeferredProvider:
    web_search: "_Lazy[WebSearch]"
    language: str
    adapter: "Adapter | None"

    async def search(self, query: str, *, since: str, notify: Notify) -> list[Found]:
        return await (await self.web_search.get()).search(query, since, self.language, notify, self.adapter)


def _load_chain(settings: Settings) -> "ReaderChain":
    from deep_tui.sources.fetching.chain import ReaderChain

    return ReaderChain(settings)


def _load_search(name: str, settings: Settings) -> "WebSearch":
    from deep_tui.sources.search.provider import WebSearch

    return WebSearch(name, settings)

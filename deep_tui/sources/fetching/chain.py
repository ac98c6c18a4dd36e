"""The readers in the user's order: the first that gets the page wins."""

from deep_tui.errors import SourceError
from deep_tui.settings import Settings
from deep_tui.settings.web import READER_SERVICES
from deep_tui.sources.documents import Document
from deep_tui.sources.fetching import firecrawl, jina
from deep_tui.sources.fetching.direct import DirectReader
from deep_tui.sources.fetching.europepmc import FullTextReader
from deep_tui.sources.fetching.policy import ClosedPageError, GoneError, OffLimitsError, PageRequest, allowed_url
from deep_tui.sources.fetching.remote import RemoteReader

ADAPTERS = {"firecrawl": firecrawl.render, "jina": jina.render}


class ReaderChain:
    """Create it in a thread."""

    def __init__(self, settings: Settings) -> None:
        self._direct = DirectReader(settings)
        self._full_texts = FullTextReader(settings)
        self._readers = [
            self._direct if name == "direct" else RemoteReader(READER_SERVICES[name], ADAPTERS[name], settings)
            for name in dict.fromkeys(settings.fetch.readers)
        ]

    async def read(self, url: str, request: PageRequest) -> Document:
        url = allowed_url(url, request.allows_url)
        if self._full_texts.serves(url):
            return await self._full_texts.read(url, request)
        failures: list[SourceError] = []
        for reader in self._readers:
            if failures:
                request.notify(f"Trying another reader for {url}: {failures[-1]}")
            try:
                return await reader.read(url, request)
            except SourceError as failure:
                failures.append(failure)
                if isinstance(failure, OffLimitsError):
                    break
        causes = " ".join(dict.fromkeys(map(str, failures)))
        refused = any(isinstance(failure, ClosedPageError) for failure in failures)
        kind = ClosedPageError if refused and not isinstance(failures[-1], OffLimitsError) else SourceError
        if isinstance(failures[-1], GoneError):
            kind = GoneError
        raise kind(causes, temporary=any(failure.temporary for failure in failures))

    async def aclose(self) -> None:
        await self._direct.aclose()

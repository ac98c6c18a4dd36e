"""The outside services that search or read for us: what each needs, and how often it may be asked."""

from dataclasses import dataclass
from operator import attrgetter

from deep_tui.settings import Settings, find_key
from deep_tui.urls import normalise_url


@dataclass(frozen=True)
class Rate:
    at_once: int
    calls: int = 1
    seconds: float = 0
    """At most `calls` start within this time."""


@dataclass(frozen=True)
class Service:
    label: str
    url_setting: str = ""
    key_variable: str = ""
    key_optional: bool = False
    rate: Rate = Rate(16)
    known_rate: Rate | None = None
    """The higher rate for callers who say who they are, by a contact address or an optional key."""

    def url(self, settings: Settings) -> str:
        return (attrgetter(self.url_setting)(settings) or "").strip().rstrip("/") if self.url_setting else ""

    def key(self) -> str:
        """It may ask the keyring, so call it from a thread."""
        return (find_key(self.key_variable) or "").strip() if self.key_variable else ""

    def problem(self, settings: Settings) -> str | None:
        """What must be set before it can be used, if anything. Contacts nothing, but call it from a thread."""
        try:
            if self.url_setting:
                normalise_url(self.url(settings))
        except ValueError:
            variable = "DEEP_TUI_" + self.url_setting.upper().replace(".", "__")
            return (
                f"{self.label} needs a whole address, with http:// or https://. Set {self.url_setting} or {variable}."
            )
        key = self.key()
        if self.key_variable and not key and not self.key_optional:
            return (
                f"{self.label} needs a key. Set {self.key_variable} in the environment, "
                "or in a .env file in the config folder."
            )
        if not (key.isascii() and key.isprintable()):
            return f"{self.key_variable} holds characters that no key has. Copy the key again."
        return None


SEARCH_SERVICES = {
    "duckduckgo": Service("DuckDuckGo", rate=Rate(3, 3, 1)),
    "tavily": Service("Tavily", "search.tavily_url", "TAVILY_API_KEY"),
    "searxng": Service("SearXNG", "search.searxng_url"),
    "serper": Service("Serper", "search.serper_url", "SERPER_API_KEY"),
    "wikipedia": Service("Wikipedia", "search.wikipedia_url", rate=Rate(3, 10, 60), known_rate=Rate(3, 200, 60)),
    "arxiv": Service("arXiv", "search.arxiv_url", rate=Rate(1, 1, 3)),
    "crossref": Service("Crossref", "search.crossref_url", rate=Rate(1, 1, 1), known_rate=Rate(3, 3, 1)),
}
READER_SERVICES = {
    "firecrawl": Service("Firecrawl", "fetch.firecrawl_url", "FIRECRAWL_API_KEY", rate=Rate(2)),
    "jina": Service(
        "Jina Reader", "fetch.jina_url", "JINA_API_KEY", key_optional=True, rate=Rate(4, 20, 60), known_rate=Rate(8)
    ),
}
SERVICES = SEARCH_SERVICES | READER_SERVICES


def services_in_use(settings: Settings) -> list[Service]:
    return [SERVICES[name] for name in [*settings.search.active, *settings.fetch.readers] if name in SERVICES]

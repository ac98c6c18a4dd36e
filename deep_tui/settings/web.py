"""Searching and fetching: the services that there are, and their settings."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from deep_tui.errors import UsageError
from deep_tui.settings.base import CommaList, Section, split_commas
from deep_tui.settings.web_service import Rate, Service
from deep_tui.urls import parse_domain

SEARCH_SERVICES = {
    "duckduckgo": Service("DuckDuckGo", rate=Rate(2, interval=2), falsely_empty=True),
    "tavily": Service("Tavily", "search.tavily_url", "TAVILY_API_KEY"),
    "searxng": Service("SearXNG", "search.searxng_url", rate=Rate(8), falsely_empty=True),
    "serper": Service("Serper", "search.serper_url", "SERPER_API_KEY"),
    "wikipedia": Service(
        "Wikipedia", "search.wikipedia_url", rate=Rate(3, interval=8, burst=3), known_rate=Rate(3, 0.35, burst=10)
    ),
    "arxiv": Service("arXiv", "search.arxiv_url", rate=Rate(1, interval=3), scholarly=True),
    "crossref": Service(
        "Crossref", "search.crossref_url", rate=Rate(1, interval=1), known_rate=Rate(3, interval=0.35), scholarly=True
    ),
    "europepmc": Service("Europe PMC", "search.europepmc_url", rate=Rate(4, interval=0.2), scholarly=True),
    "model": Service("Model search", rate=Rate(3), through_litellm=True, patience=4),
    "brave": Service("Brave", key_variable="BRAVE_API_KEY", rate=Rate(1, interval=1), through_litellm=True),
    "exa": Service("Exa", key_variable="EXA_API_KEY", rate=Rate(5, interval=0.2), through_litellm=True),
    "perplexity": Service(
        "Perplexity", key_variable="PERPLEXITYAI_API_KEY", rate=Rate(3, interval=0.35), through_litellm=True
    ),
    **{
        name: Service(label, key_variable=variable, rate=Rate(4), through_litellm=True)
        for name, label, variable in (
            ("parallel", "Parallel", "PARALLEL_API_KEY"),
            ("linkup", "Linkup", "LINKUP_API_KEY"),
            ("you", "You.com", "YOUCOM_API_KEY"),
            ("searchapi", "SearchApi", "SEARCHAPI_API_KEY"),
            ("google_pse", "Google Programmable Search", "GOOGLE_PSE_API_KEY"),
            ("seltz", "Seltz", "SELTZ_API_KEY"),
            ("apiserpent", "APISerpent", "APISERPENT_API_KEY"),
            ("tinyfish", "TinyFish", "TINYFISH_API_KEY"),
            ("nimble", "Nimble", "NIMBLE_API_KEY"),
            ("webiq", "Web IQ", "WEBIQ_API_KEY"),
            ("fastcrw", "fastCRW", "CRW_API_KEY"),
        )
    },
}
"""Each has an adapter of its name in sources/search/, unless it goes through litellm."""
READER_SERVICES = {
    "firecrawl": Service("Firecrawl", "fetch.firecrawl_url", "FIRECRAWL_API_KEY", rate=Rate(2)),
    "jina": Service(
        "Jina Reader",
        "fetch.jina_url",
        "JINA_API_KEY",
        key_optional=True,
        rate=Rate(4, interval=4, burst=5),
        known_rate=Rate(8),
    ),
}
SCHOLARLY = frozenset(name for name, service in SEARCH_SERVICES.items() if service.scholarly)
WIKIPEDIA_URL = "https://en.wikipedia.org"

if TYPE_CHECKING:
    Provider = str
else:
    Provider = Literal[*SEARCH_SERVICES, "library", "none"]
Reader = Literal["direct", "firecrawl", "jina"]


def _as_domains(names: list[str]) -> list[str]:
    try:
        return [parse_domain(name) for name in names]
    except UsageError as error:
        raise ValueError(str(error)) from None


Domains = Annotated[CommaList, AfterValidator(_as_domains)]


class SearchSettings(Section):
    providers: Annotated[list[Provider] | None, BeforeValidator(split_commas)] = Field(
        None, description='Searched side by side. Unset: ["duckduckgo"], or none when documents are given.'
    )
    docs: CommaList = Field([], description="Files and folders to research.")
    sessions: CommaList = Field([], description="The ids of sessions whose sources a run starts from.")
    results: int = Field(10, ge=1, le=20, description="Results a query.")
    allowed_domains: Domains = Field([], description="If any are given, nothing else is read.")
    blocked_domains: Domains = Field(["reddit.com", "quora.com"], description="Never read.")
    trusted_domains: Domains = Field([], description="Preferred among equally relevant sources.")
    timeout: float = Field(20, gt=0, description="Seconds for one search.")
    retries: int = Field(2, ge=0, le=10, description="Further tries after a temporary failure.")
    retry_wait: float = Field(
        1, ge=0, description="Seconds before the first retry. Each later one waits twice as long."
    )
    contact_email: str | None = Field(
        None,
        pattern=r"^[!-~]+@[!-~]+$",
        description="Sent to every site that is read. Wikipedia may refuse to be read without it.",
    )
    duckduckgo_engines: CommaList = Field(
        ["duckduckgo", "brave", "mojeek", "startpage", "yahoo"],
        min_length=1,
        description="The engines that a duckduckgo search asks in turn. One that fails is rested.",
    )
    searxng_url: str | None = Field(None, description="Your SearXNG, with the json format turned on.")
    tavily_url: str = Field("https://api.tavily.com", description="Its key is TAVILY_API_KEY.")
    serper_url: str = Field("https://google.serper.dev", description="Its key is SERPER_API_KEY.")
    wikipedia_url: str = Field(WIKIPEDIA_URL, description="As it stands, the edition follows the question's language.")
    arxiv_url: str = Field("https://export.arxiv.org", description="arXiv's API.")
    crossref_url: str = Field("https://api.crossref.org", description="Crossref's API.")
    europepmc_url: str = Field("https://www.ebi.ac.uk/europepmc/webservices/rest", description="Europe PMC's API.")

    @property
    def active(self) -> list[str]:
        """The providers of a run. Documents turn the web off by default, so that private names stay out of queries."""
        chosen = self.providers if self.providers is not None else [] if self.docs else ["duckduckgo"]
        return [*(["docs"] if self.docs else []), *dict.fromkeys(name for name in chosen if name != "none")]


class FetchSettings(Section):
    readers: Annotated[list[Reader], BeforeValidator(split_commas)] = Field(
        ["direct"], min_length=1, description="Tried in turn for each page: direct (this machine), firecrawl, jina."
    )
    allow_private_hosts: bool = Field(False, description="Read pages on loopback and private networks.")
    obey_robots: bool = Field(True, description="Skip the pages that a site's robots.txt closes to programs.")
    per_host: int = Field(8, ge=1, description="Requests to one host at once.")
    timeout: float = Field(20, gt=0, description="Seconds for one page.")
    retries: int = Field(1, ge=0, le=10, description="Further tries after a temporary failure other than a timeout.")
    retry_wait: float = Field(0.5, ge=0, description="Seconds before the first retry.")
    max_megabytes: float = Field(50, gt=0, description="A download that is larger, once decompressed, is refused.")
    firecrawl_url: str = Field("https://api.firecrawl.dev", description="Its key is FIRECRAWL_API_KEY.")
    jina_url: str = Field("https://r.jina.ai", description="Jina Reader. Its key, JINA_API_KEY, is optional.")

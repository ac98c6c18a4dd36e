"""Searching and fetching."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from deep_tui.settings.base import CommaList, Section, split_commas

Provider = Literal["duckduckgo", "tavily", "searxng", "serper", "wikipedia", "arxiv", "crossref", "library", "none"]
SCHOLARLY = frozenset({"arxiv", "crossref"})


class SearchSettings(Section):
    providers: Annotated[list[Provider] | None, BeforeValidator(split_commas)] = Field(
        None, description='Searched side by side. Unset: ["duckduckgo"], or none when documents are given.'
    )
    docs: CommaList = Field([], description="Files and folders to research.")
    results: int = Field(10, ge=1, le=20, description="Results a query.")
    allowed_domains: CommaList = Field([], description="If any are given, nothing else is read.")
    blocked_domains: CommaList = Field(["reddit.com", "quora.com"], description="Never read.")
    trusted_domains: CommaList = Field([], description="Preferred among equally relevant sources.")
    timeout: float = Field(20, gt=0, description="Seconds for one search.")
    retries: int = Field(2, ge=0, le=10, description="Further tries after a passing failure.")
    searxng_url: str | None = Field(None, description="Your SearXNG, with the json format turned on.")
    tavily_url: str = Field("https://api.tavily.com", description="Its key is TAVILY_API_KEY.")

    @property
    def active(self) -> list[str]:
        """The providers of a run. Documents turn the web off by default, so that private names stay out of queries."""
        chosen = self.providers if self.providers is not None else [] if self.docs else ["duckduckgo"]
        return [*(["docs"] if self.docs else []), *dict.fromkeys(name for name in chosen if name != "none")]


class FetchSettings(Section):
    allow_private_hosts: bool = Field(False, description="Read pages on loopback and private networks.")
    timeout: float = Field(20, gt=0, description="Seconds for one page.")

"""Which addresses, sources and quotes the user's rules leave in use."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from deep_tui.session.records import Evidence, Source, passes, within


@dataclass(frozen=True)
class SourceRules:
    """A value, so that what was worked out under equal rules can be kept."""

    steered_domains: tuple[tuple[str, str], ...]
    """Each domain with its rule, oldest first."""
    allowed_domains: list[str]
    blocked_domains: list[str]
    since: str
    rejected_quotes: frozenset[str]
    """It is the words that the user rejects, whichever source has them."""
    outdated: frozenset[str]
    gone: frozenset[str] = frozenset()

    @property
    def of_the_user(self) -> "SourceRules":
        """Without what later readings found, for an old version, which rests on its sources as they were."""
        return replace(self, outdated=frozenset(), gone=frozenset())

    def allows_url(self, url: str) -> bool:
        """The user's latest rule wins over older ones and over the settings."""
        if not url.startswith(("http:", "https:")):
            return True
        for domain, rule in reversed(self.steered_domains):
            if within(url, [domain]):
                return rule != "ban"
        return passes(url, self.allowed_domains, self.blocked_domains)

    def allows_source(self, source: Source, evidence: Mapping[str, Evidence], sources: Mapping[str, Source]) -> bool:
        """A source with no date is allowed, since most pages state none. A calculation falls with any of its inputs."""
        inputs = (evidence.get(key) for key in source.inputs)
        return self._allows_origin(source) and all(
            item and self.allows_words(item) and self._allows_origin(sources[item.source_id]) for item in inputs
        )

    def allows_words(self, evidence: Evidence) -> bool:
        return evidence.quote not in self.rejected_quotes and evidence.id not in self.outdated

    def _allows_origin(self, source: Source) -> bool:
        published = source.publication.published
        too_old = bool(published) and published < self.since[: len(published)]
        if too_old or source.url in self.gone:
            return False
        return self.allows_url(source.url) and self.allows_url(source.final_url)

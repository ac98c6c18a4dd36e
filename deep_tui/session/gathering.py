"""What a run has planned, searched and read."""

from collections.abc import Container
from dataclasses import dataclass, field

from deep_tui.session import events as ev
from deep_tui.session.events.gathering import Validators
from deep_tui.session.records import Finding, Hit
from deep_tui.session.refresh import Refresh
from deep_tui.strings import digest


@dataclass
class Round:
    """One pass of searching, reading and ranking for one topic."""

    opened: ev.RoundOpened
    position: int
    """How many events precede it."""
    chosen: ev.PagesChosen | None = None
    found: ev.EvidenceFound | None = None
    judged: ev.CoverageJudged | None = None
    """The latest verdict on it."""
    turns: list[ev.ToolChosen] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.opened.id

    @property
    def done(self) -> bool:
        return self.found is not None and not self.found.salvaged


@dataclass(frozen=True)
class LastRead:
    source_id: str
    position: int
    """How many events precede it."""
    outdated: frozenset[str] = frozenset()
    """Evidence from the same address, whose words this reading lacks."""
    gone: bool = False
    cause: str = ""
    """The refresh that made it, whose undoing brings the reading before it back."""


@dataclass
class Job:
    started: ev.JobStarted
    sequence: int = 0
    ended: ev.JobEnded | None = None

    @property
    def key(self) -> str:
        return digest(self.started.id)

    @property
    def status(self) -> str:
        return self.ended.status if self.ended else "running"


@dataclass
class Gathering:
    scopes: dict[str, ev.Scoped] = field(default_factory=dict)
    planned: set[str] = field(default_factory=set)
    """The planning steps that have reported."""
    documents: ev.DocumentsListed | None = None
    rounds: dict[str, Round] = field(default_factory=dict)
    topic_rounds: dict[str, list[Round]] = field(default_factory=dict)
    restarted_at: int = 0
    """A run that found nothing starts again when it is resumed. Rounds before this position no longer count."""
    searches: dict[tuple[str, str], list[Hit]] = field(default_factory=dict)
    """By provider and query."""
    stale_searches: set[tuple[str, str]] = field(default_factory=set)
    """Those that were empty at a restart. A throttled search engine can look like an empty one."""
    hits: dict[str, Hit] = field(default_factory=dict)
    """The fullest hit for each URL."""
    last_read: dict[str, LastRead] = field(default_factory=dict)
    """By URL."""
    outdated: frozenset[str] = frozenset()
    """Evidence whose words are missing from the latest version of its source."""
    gone: frozenset[str] = frozenset()
    """The addresses at which a refresh found the page gone."""
    readings: list[tuple[str, LastRead]] = field(default_factory=list)
    """Every one, with its URL, undone or not."""
    validators: dict[str, Validators] = field(default_factory=dict)
    """By source id."""
    refreshes: dict[str, Refresh] = field(default_factory=dict)
    """Those that were not undone."""
    tool_calls: dict[str, ev.ToolChosen] = field(default_factory=dict)
    tool_results: dict[str, ev.ToolReturned] = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)
    coverage: dict[str, ev.CoverageJudged] = field(default_factory=dict)

    @property
    def current_rounds(self) -> list[Round]:
        return [each for each in self.rounds.values() if each.position >= self.restarted_at]

    @property
    def job(self) -> Job | None:
        return self.jobs[-1] if self.jobs else None

    def results(self, provider: str, query: str) -> list[Hit] | None:
        """None if it has yet to be asked."""
        return None if (provider, query) in self.stale_searches else self.searches.get((provider, query))

    def record(self, url: str, reading: LastRead) -> None:
        self.readings.append((url, reading))
        earlier, self.last_read[url] = self.last_read.get(url), reading
        if earlier or reading.outdated:
            self._gather_losses()

    def forget(self, undone: Container[str]) -> None:
        """Take back the refreshes that were undone."""
        self.refreshes = {key: each for key, each in self.refreshes.items() if key not in undone}
        self.last_read = {url: reading for url, reading in self.readings if reading.cause not in undone}
        self._gather_losses()

    def _gather_losses(self) -> None:
        self.outdated = frozenset(key for reading in self.last_read.values() for key in reading.outdated)
        self.gone = frozenset(url for url, reading in self.last_read.items() if reading.gone)

    def refreshed_findings(self, topic_id: str) -> list[Finding]:
        ended = (each.ended for each in self.refreshes.values() if each.ended)
        return [finding for event in ended for finding in event.findings.get(topic_id, [])]

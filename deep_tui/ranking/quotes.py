"""A passage as it travels from the ranker to an analyst."""

from dataclasses import dataclass, field

from deep_tui.session.records import Evidence, Source

ANSWERS = 0.5
"""From this score up, a passage answers what it was ranked for."""


@dataclass(frozen=True)
class Quote:
    """Evidence with what a reader needs to weigh it."""

    evidence: Evidence
    source: Source
    score: float = 0
    """Relevance from 0 to 1."""
    topic_id: str = ""
    copies: tuple[str, ...] = ()
    """Evidence that says the same in other sources."""
    pinned: bool = False
    """The user wants it used."""
    kept: bool = False
    """The brief that is being replaced had it."""
    trusted: bool = False
    scores: dict[str, float] = field(default_factory=dict, compare=False)
    """Its score for each topic that found it, by the topic's id."""

    @property
    def answers(self) -> bool:
        return self.score >= ANSWERS

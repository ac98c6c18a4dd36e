"""What only reaches whoever is listening, and is not stored."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Token:
    """Prose as the model writes it."""

    step: str
    node_id: str
    text: str
    into: Literal["report", "reply"] = "report"


@dataclass(frozen=True)
class Notice:
    """A wait, a retry or a download."""

    step: str
    text: str


@dataclass(frozen=True)
class Tick:
    """Steps started or ended, or the run did."""


Signal = Token | Notice | Tick

"""A provider's job that does the research."""

from typing import Literal

from pydantic import Field

from deep_tui.session.events.base import Stamped
from deep_tui.session.records import Record

HOSTED = "hosted"
"""The id of the chapter, and of its one round, that holds a hosted job's report."""


class JobStarted(Stamped):
    """The job events that follow belong to this job."""

    type: Literal["job_started"] = "job_started"
    id: str
    model: str
    basis: str
    """A digest of what it was asked."""


class JobProgressed(Stamped):
    type: Literal["job_progressed"] = "job_progressed"
    sequence: int
    """The place in the job's stream from which a resume goes on."""
    kind: Literal["search", "page", "decision"]
    text: str


class Citation(Record):
    url: str
    start: int
    end: int


class JobEnded(Stamped):
    type: Literal["job_ended"] = "job_ended"
    status: Literal["completed", "cancelled", "failed"]
    text: str = ""
    """Its report as it wrote it, in Markdown."""
    citations: list[Citation] = Field(default_factory=list)
    shortfall: str = ""
    """Why the report is missing or cut short."""

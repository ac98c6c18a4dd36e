"""A session's runs: how they start and end, what they spend and what goes wrong."""

from typing import Literal

from pydantic import Field

from deep_tui.session.events.base import Stamped
from deep_tui.session.operations import Adjust
from deep_tui.session.report import StopReason
from deep_tui.settings.model import NO_MODEL
from deep_tui.settings.research import Budget, ResearchSettings

FORMAT = 2

Ending = Literal["completed", "stopped", "no_evidence", "failed", "interrupted"]


class SessionCreated(Stamped):
    type: Literal["session_created"] = "session_created"
    format: int = FORMAT
    question: str


class Forked(Stamped):
    """What precedes this event is shared with the parent."""

    type: Literal["forked"] = "forked"
    parent: str


class RunStarted(Stamped):
    """The settings that steer this run. Keys, endpoints and folders are never among them."""

    type: Literal["run_started"] = "run_started"
    research: ResearchSettings = Field(default_factory=ResearchSettings)
    budget: Budget = Field(default_factory=Budget)
    model: str = NO_MODEL
    providers: list[str] = Field(default_factory=list)
    from_sessions: list[str] = Field(default_factory=list)
    """The ids of those whose sources it starts from."""
    allowed_domains: list[str] = Field(default_factory=list)
    blocked_domains: list[str] = Field(default_factory=list)
    trusted_domains: list[str] = Field(default_factory=list)
    tool_servers: list[str] = Field(default_factory=list)
    """Their names. What a name stands for is in the settings alone."""
    calculator: bool = False
    max_tool_calls: int = 0
    hosted: str = ""
    """The model of the hosted job, if one does the research."""
    interactive: bool = False
    """Whether anyone is there to answer."""
    resumed: bool = False
    """The user asked to go on, so pauses, stops and temporary failures are cleared."""
    flags: Adjust | None = None
    """What the user typed for this run, which wins over earlier steers."""


class RunEnded(Stamped):
    type: Literal["run_ended"] = "run_ended"
    status: Ending
    stop_reason: StopReason | None = None
    message: str = ""


class Reserved(Stamped):
    """Under a cap, the most that a call may cost. A crash leaves it charged in full."""

    type: Literal["reserved"] = "reserved"
    step: str
    tokens: int
    cost: float | None


class ModelCalled(Stamped):
    type: Literal["model_called"] = "model_called"
    step: str
    role: str
    model: str
    prompt_tokens: int
    completion_tokens: int
    cached_tokens: int = 0
    """Those of the prompt's tokens that the provider read from its cache."""
    cost: float | None
    request_hash: str = ""
    reply: str | None = None


class BudgetReached(Stamped):
    type: Literal["budget_reached"] = "budget_reached"
    budget: Budget
    """It holds only while this is still the budget."""
    what: Literal["spend", "research_time", "time"]


class StoodIn(Stamped):
    """The built-in analyst did a step that the model could not."""

    type: Literal["stood_in"] = "stood_in"
    step: str
    label: str
    reason: str


class StepFailed(Stamped):
    type: Literal["step_failed"] = "step_failed"
    step: str
    kind: str
    subject: list[str]
    label: str
    message: str
    temporary: bool = Field(validation_alias="passing", serialization_alias="passing")


class Remarked(Stamped):
    """Something that the user should know, shown in the dialogue."""

    type: Literal["remarked"] = "remarked"
    text: str
    lost_search: str = ""
    """The provider, if this says that one is blocked, dead, or lacks its key or credit."""

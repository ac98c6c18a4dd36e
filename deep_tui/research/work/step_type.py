"""Declaring a kind of step: its work, its part of the budget, and what its failure means."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from deep_tui.research.work.context import Context
from deep_tui.research.work.ledger import GATHERING_SHARE
from deep_tui.research.work.step import Lane, Step, step_key
from deep_tui.session.events import StepFailed
from deep_tui.session.state import Session

OnFailure = Literal["end_run", "caveat", "go_on"]
"""Every failure is shown in Activity. It may also end the run, resumably, or be named among the report's limits."""
Work = Callable[[Context], Awaitable[None]]


@dataclass(frozen=True)
class StepType:
    perform: Work
    """It emits the event that makes its step no longer due."""
    on_failure: OnFailure
    budget_share: float
    """How much of the session's cap may be spent by the time that its calls end."""

    @property
    def name(self) -> str:
        return self.perform.__name__

    def step(self, *subject: str, label: str, node_id: str = "", lane: Lane = "local") -> Step:
        return Step(self.name, subject, label, node_id, lane)

    def failure(self, session: Session, *subject: str) -> StepFailed | None:
        return session.outcomes.failure(step_key(self.name, subject))

    def failures(self, session: Session) -> list[StepFailed]:
        return [failure for failure in session.outcomes.failures if failure.kind == self.name]


STEP_TYPES: dict[str, StepType] = {}


def step_type(on_failure: OnFailure, budget_share: float = GATHERING_SHARE) -> Callable[[Work], StepType]:
    """The function's name is the step's kind, which sessions store."""

    def declare(perform: Work) -> StepType:
        if perform.__name__ in STEP_TYPES:
            raise ValueError(f"There is a step called {perform.__name__} already. Give this one another name.")
        declared = STEP_TYPES[perform.__name__] = StepType(perform, on_failure, budget_share)
        return declared

    return declare


def failures_that(session: Session, on_failure: OnFailure) -> list[StepFailed]:
    kinds = {name for name, declared in STEP_TYPES.items() if declared.on_failure == on_failure}
    return [failure for failure in session.outcomes.failures if failure.kind in kinds]

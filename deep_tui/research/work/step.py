"""A unit of work, and when it may start."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from deep_tui.session.events import StepFailed
from deep_tui.session.state import Session
from deep_tui.settings import redact
from deep_tui.strings import one_line

Lane = Literal["user", "model", "search", "page", "local"]
"""Steps in one lane share its slots."""


@dataclass(frozen=True)
class Step:
    kind: str
    subject: tuple[str, ...]
    """What names the work: never a prompt, a model or a constraint, or one new constraint would redo everything."""
    label: str
    node_id: str = ""
    lane: Lane = "local"
    model: str = ""
    """Who does it, in the model's lane. When that changes, the step starts again under the same key."""

    @property
    def key(self) -> str:
        return step_key(self.kind, self.subject)

    def failed(self, message: str, *, temporary: bool) -> StepFailed:
        return StepFailed(
            step=self.key,
            kind=self.kind,
            subject=list(self.subject),
            label=self.label,
            message=one_line(redact(message), 600),
            temporary=temporary,
        )


def step_key(kind: str, subject: tuple[str, ...]) -> str:
    """It is only ever compared. Events that need its parts carry them."""
    return ":".join((kind, *subject))


def thinking_lane(session: Session) -> Lane:
    return "model" if session.uses_model and session.cut != "stop" else "local"


def unless_failed(session: Session, steps: Iterable[Step]) -> list[Step]:
    """For steps that the run can go on without. One that failed is settled, until a resume lifts the failure."""
    return [step for step in steps if not session.outcomes.failure(step.key)]


def first_failure(session: Session, steps: Iterable[Step]) -> str:
    """The message of the first of them that failed, if any did."""
    failures = (session.outcomes.failure(step.key) for step in steps)
    return next((failure.message for failure in failures if failure), "")


def may_start(session: Session, step: Step) -> bool:
    """A due step still waits during a pause, for the user's consent, and while a steer that may bear on it is read."""
    if step.lane == "user":
        return True
    consents = session.dialogue.consents
    awaited = (consents[asked.id].step for asked in session.open_questions if asked.id in consents)
    if session.direction.paused or step.key in awaited:
        return False
    lineage = session.direction.lineage
    return not any(
        steer.scope is None
        or not step.node_id
        or steer.scope in (node.id for node in lineage(step.node_id))
        or step.node_id in (node.id for node in lineage(steer.scope))
        for steer in session.dialogue.uninterpreted.values()
        if not session.outcomes.failure(step_key("interpret", (steer.id,)))
    )

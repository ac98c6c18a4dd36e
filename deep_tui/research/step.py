"""A unit of work, and the keys that name work."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "interpret", "reply", "list_documents", "scope", "plan", "supervise", "follow_up", "search", "choose", "read",
    "extract", "salvage", "coverage", "audit", "appraise", "draft", "synthesise", "check", "report",
    "connect", "think", "call", "calculate", "plan_job", "job", "cancel_job", "ask_restart", "trace", "check_traced",
]  # fmt: skip
Lane = Literal["user", "model", "search", "page", "local"]


@dataclass(frozen=True)
class Step:
    kind: Kind
    subject: tuple[str, ...]
    """What names the work: never a prompt, a model or a constraint, or one new constraint would redo everything."""
    label: str
    node_id: str = ""
    lane: Lane = "local"
    model: str = ""
    """Who does it, in the model's lane. When that changes, the step starts again under the same key."""

    @property
    def key(self) -> str:
        return step_key(self.kind, *self.subject)


def step_key(kind: Kind, *subject: str) -> str:
    return ":".join((kind, *subject))

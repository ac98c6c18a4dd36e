"""The steps that should be running now: a pure function of the session."""

from dataclasses import replace

from deep_tui.research.methods import method_of
from deep_tui.research.steering.interpret import interpret_steps
from deep_tui.research.steering.reply import reply_steps
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.research.write.changes import edits_in_force
from deep_tui.research.write.edits import edit_steps
from deep_tui.session.state import Session


def due_steps(session: Session) -> list[Step]:
    """Most urgent first: the user's own requests, then the earliest chapter. Each key comes once."""
    unique: dict[str, Step] = {}
    method = method_of(session)
    editing = edit_steps(session, method.draft(session)) if edits_in_force(session) else []
    for step in unless_failed(
        session, [*editing, *interpret_steps(session), *reply_steps(session), *method.steps(session)]
    ):
        unique.setdefault(step.key, replace(step, model=session.model) if step.lane == "model" else step)
    return list(unique.values())

"""The steps that should be running now: a pure function of the session."""

from dataclasses import replace

from deep_tui.research.gather.inherit import inheriting_steps
from deep_tui.research.gather.refresh.steps import refresh_steps
from deep_tui.research.methods import method_of
from deep_tui.research.steering.interpret import interpret_steps
from deep_tui.research.steering.reply import reply_steps
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.research.write.changes import edits_in_force
from deep_tui.research.write.edits import edit_steps
from deep_tui.research.write.recite import recite_steps
from deep_tui.session.state import Session


def due_steps(session: Session) -> list[Step]:
    """Most urgent first: the user's own requests, then the earliest chapter. Each key comes once."""
    unique: dict[str, Step] = {}
    editing = edit_steps(session, method_of(session).draft(session)) if edits_in_force(session) else []
    steps = [*editing, *interpret_steps(session), *reply_steps(session), *research_steps(session)]
    for step in unless_failed(session, steps):
        unique.setdefault(step.key, replace(step, model=session.model) if step.lane == "model" else step)
    return list(unique.values())


def research_steps(session: Session) -> list[Step]:
    """A refresh comes before any method's own steps, which then follow from what it changed."""
    method = method_of(session)
    return inheriting_steps(session) or refresh_steps(session) or recite_steps(session, method) or method.steps(session)

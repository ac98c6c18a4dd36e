"""Turn a free-text steer into typed operations."""

from deep_tui.analysts.builtin.steering import unheeded
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.session import operations as op
from deep_tui.session.events import Interpreted, new_id
from deep_tui.session.state import Session
from deep_tui.settings.model import NO_MODEL
from deep_tui.text.words import language_of

_AS_FOCUS = "Without a model, free text can skip a subject or set a year, and is otherwise taken as a new focus."


def interpret_steps(session: Session) -> list[Step]:
    """One steer at a time, since each is read against the plan that the last one left."""
    steers = (
        interpret.step(key, label="Interpreting your steer", lane="user") for key in session.dialogue.uninterpreted
    )
    return unless_failed(session, steers)[:1]


@step_type(on_failure="go_on", budget_share=1)
async def interpret(context: Context) -> None:
    steer, assignment = (
        context.session.dialogue.steers[context.step.subject[0]],
        context.assignment(each.text for each in context.session.direction.constraints),
    )
    proposed = await context.consult(lambda analyst: analyst.interpret(assignment, steer.text, steer.scope))
    ids = {each.id: new_id() for each in proposed if isinstance(each, op.AddNode)}
    operations: list[op.Operation] = []
    for operation in proposed:
        # Only a typed command may stop the run: "focus on nonstop flights" must not.
        if not isinstance(operation, op.Control):
            renamed = {
                name: ids[value] for name, value in operation if name in ("id", "parent", "scope") and value in ids
            }
            operations.append(operation.model_copy(update=renamed))
    context.emit(
        Interpreted(
            steer_id=steer.id,
            operations=operations or [op.Constrain(text=steer.text, scope=steer.scope)],
            remark=_remark(steer.text) if context.consulted == NO_MODEL else "",
        )
    )


def _remark(steer: str) -> str:
    undone = ", ".join(f"“{clause}”" for clause in unheeded(steer, language_of(steer)))
    return f"Not done: {undone}. {_AS_FOCUS}" if undone else _AS_FOCUS

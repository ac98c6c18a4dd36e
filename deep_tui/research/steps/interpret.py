"""Turn a free-text steer into typed operations."""

from deep_tui.research.context import Context
from deep_tui.session import operations as op
from deep_tui.session.events import Interpreted, new_id
from deep_tui.settings.model import NO_MODEL

_AS_FOCUS = "Without a model, free text can skip a subject or set a year, and is otherwise taken as a new focus."


async def perform(context: Context) -> None:
    steer, assignment = context.session.steers[context.step.subject[0]], context.assignment(every_constraint=True)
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
            remark=_AS_FOCUS if context.consulted == NO_MODEL else "",
        )
    )

"""Plan the chapters and their topics, or plan them again after a steer."""

from deep_tui.research.context import Context
from deep_tui.research.outline import revision
from deep_tui.session.events import PlanChanged
from deep_tui.session.state import FIRST_LOOK


async def perform(context: Context) -> None:
    session, assignment = context.session, context.assignment()
    glimpses = await context.quotes(session.findings(FIRST_LOOK))
    proposed = await context.consult(lambda analyst: analyst.plan(assignment, glimpses))
    own = {chapter.id for chapter in assignment.outline if chapter.by_user}
    chapters = [chapter for chapter in proposed if chapter.id not in own][: assignment.limits.max_chapters]
    cause = context.step.subject[0]
    context.emit(PlanChanged(step=context.step.key, operations=revision(session, chapters), cause=cause))

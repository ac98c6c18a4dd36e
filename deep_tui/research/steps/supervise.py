"""Read the chapters' first findings together, and add, merge or drop chapters."""

from deep_tui.research.context import Context
from deep_tui.research.outline import additions, protected
from deep_tui.session.events import PlanChanged
from deep_tui.session.operations import DropNode, MoveNode, Operation


async def perform(context: Context) -> None:
    session, assignment = context.session, context.assignment()
    findings = {chapter.id: session.findings(chapter.id) for chapter in assignment.outline}
    dossiers = {key: await context.quotes(found) for key, found in findings.items()}
    change = await context.consult(lambda analyst: analyst.supervise(assignment, dossiers))

    chapters = {chapter.id: chapter for chapter in session.direction.children(None)}
    operations: list[Operation] = []
    for merged, into in change.merge:
        if merged != into and {merged, into} <= chapters.keys() and not protected(session, chapters[merged]):
            del chapters[merged]
            operations.append(MoveNode(id=merged, parent=into, position=len(chapters[into].children)))
    for key in change.drop:
        # Evidence is never thrown away on a model's word, and an empty chapter stays to be named as a gap.
        own = {item.evidence_id for item in session.findings(key)} if key in chapters else set()
        elsewhere = {item.evidence_id for other in chapters if other != key for item in session.findings(other)}
        if own and len(own & elsewhere) * 2 >= len(own) and not protected(session, chapters[key]):
            del chapters[key]
            operations.append(DropNode(id=key))
    titles = {node.title.casefold() for node in session.direction.walk()}
    new = [chapter for chapter in change.add if chapter.title.casefold() not in titles]
    operations += additions(session, new[: max(0, assignment.limits.max_chapters - len(chapters))], None)
    context.emit(PlanChanged(step=context.step.key, operations=operations, reason=change.reason))

"""A devil's advocate looks for gaps and counter-evidence, and may send the chapter back."""

from deep_tui.research.context import Context
from deep_tui.research.outline import additions
from deep_tui.session.events import Audited

_MOST_TOPICS = 2


async def perform(context: Context) -> None:
    session, assignment = context.session, context.assignment()
    chapter = context.topic(session.node(context.step.node_id))
    titles = {node.title.casefold() for node in session.direction.walk(chapter.id)}
    quotes = await context.quotes(session.findings(chapter.id))
    audit = await context.consult(lambda analyst: analyst.audit(assignment, chapter, quotes))
    topics = [topic for topic in audit.topics if topic.title.casefold() not in titles][:_MOST_TOPICS]
    operations = additions(session, topics, chapter.id, level=1)
    context.emit(Audited(chapter_id=chapter.id, doubts=list(audit.doubts), operations=operations))

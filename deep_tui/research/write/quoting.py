"""Quotes in place of a model's prose, so that a weak model or a spent budget does no worse than no model."""

from deep_tui.ranking.quotes import Quote
from deep_tui.research.work.context import Context
from deep_tui.research.write.changes import findings_to_write_from
from deep_tui.session.report import Block, Section, Sentence
from deep_tui.session.state import Session

_ANSWER_WORDS = 150


def is_direct(session: Session) -> bool:
    """A quick run's one chapter is the answer itself."""
    one_chapter = session.limits.depth == "quick" and len(session.direction.children(None)) <= 1
    return one_chapter or session.first_look.id in findings_to_write_from(session)


def quote_block(quote: Quote) -> Block:
    return Block(kind="quote", sentences=[Sentence.quoting(quote.evidence)])


async def quoted_chapter(context: Context, chapter_id: str) -> Section:
    session, assignment = context.session, context.assignment(context.session.constraints(chapter_id))
    chapter = context.topic(session.direction.nodes[chapter_id])
    quotes = await context.quotes(session.findings(chapter_id))
    blocks = await context.services.builtin.quote_chapter(assignment, chapter, quotes)
    return Section(kind="chapter", title=chapter.title, blocks=blocks, chapter_id=chapter_id)


async def quotes_for(context: Context, section: Section) -> list[Block]:
    """What the built-in analyst would have given under this section's title."""
    session, assignment = context.session, context.assignment()
    if section.kind == "chapter" and session.direction.is_live(section.chapter_id):
        return (await quoted_chapter(context, section.chapter_id)).blocks
    quotes = await context.quotes(each for own in findings_to_write_from(session).values() for each in own)
    words = assignment.limits.length if is_direct(session) else _ANSWER_WORDS
    question = assignment.question if section.kind == "answer" else section.title
    return await context.services.builtin.answer(assignment, question, [(quote,) for quote in quotes], words)

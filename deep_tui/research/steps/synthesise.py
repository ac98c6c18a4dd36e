"""Make one argument of the chapters, with the answer first."""

from deep_tui.analysts.protocol import Analyst
from deep_tui.research.caveats import doubts, gaps
from deep_tui.research.context import Context
from deep_tui.research.steps import draft
from deep_tui.research.steps.appraise import documents_section
from deep_tui.research.writing import Part, chapter_parts, current_draft, means, sections_of, synthesis_part
from deep_tui.session.events import Drafted
from deep_tui.session.operations import MoveNode
from deep_tui.session.report import Section


async def perform(context: Context) -> None:
    session, at_hand = context.session, means(context.session)
    parts = chapter_parts(session)
    if whole := synthesis_part(session, parts):
        chapters = await chapter_sections(context, parts)
        sections = await context.consult(lambda analyst: write(context, whole, chapters, analyst))
        context.emit(
            Drafted(
                part=whole.id,
                instructions=whole.instructions,
                offered=whole.evidence_ids,
                sections=sections,
                by=context.consulted,
                means=at_hand,
            )
        )


async def chapter_sections(context: Context, parts: list[Part]) -> list[Section]:
    """A chapter that was not drafted, after a stop or a failure, is given as its quotes."""
    sections = []
    for part, drafted in [(part, current_draft(context.session, part)) for part in parts]:
        if drafted:
            sections += sections_of(context.session, drafted)
        else:
            sections.append(await draft.write(context, part, context.services.builtin))
    return sections


async def write(context: Context, whole: Part, chapters: list[Section], analyst: Analyst) -> list[Section]:
    session, assignment = context.session, context.assignment()
    missing = [*gaps(session), *doubts(session)]
    edits = (edit for edit in session.edits if edit.by_user and edit.cause not in session.undone)
    ordered_by_user = any(
        isinstance(each, MoveNode) and each.parent is None for edit in edits for each in edit.operations
    )
    # A model draws its conclusions from a review's table too. The report step gives the table its place.
    table = [] if analyst is context.services.builtin else [documents_section(session)]
    read = [*chapters, *(section for section in table if section.cited())]
    synthesis = await analyst.synthesise(assignment, read, await context.quotes(whole.findings), missing)
    edited = [section for section in synthesis.chapters if section.kind == "chapter"]
    if ordered_by_user:
        order = [chapter.chapter_id for chapter in chapters]
        edited.sort(key=lambda chapter: order.index(chapter.chapter_id))
    return [*synthesis.lead, *edited, *synthesis.closing]

"""Write the first draft of the whole report."""

from dataclasses import replace

from deep_tui.analysts.protocol import Material
from deep_tui.research.gather.material import evidence_in, report_material
from deep_tui.research.gather.review import open_doubts
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, thinking_lane
from deep_tui.research.work.step_type import step_type
from deep_tui.research.write.caveats import unanswered_topics
from deep_tui.research.write.changes import current_draft, edits_in_force, findings_to_write_from
from deep_tui.research.write.quoting import is_direct, quote_block, quotes_for
from deep_tui.session.drafts import Draft
from deep_tui.session.events import Drafted
from deep_tui.session.operations import MoveNode
from deep_tui.session.patches import carry_over
from deep_tui.session.report import Block, Section, cited_in, sentences_in
from deep_tui.session.state import Session
from deep_tui.settings.model import NO_MODEL
from deep_tui.strings import digest, one_line

_WRITING_SHARE = 0.85
"""The rest of a cap is for checking what was written."""
_LONGEST_WISH = 2000
_NO_ANSWER = "The model found no answer in the evidence. These are the nearest quotes."


def draft_step(session: Session) -> Step:
    """Titles and order are no part of its key, so renaming or moving a chapter doesn't cancel it."""
    basis = session.basis
    subject = digest(
        basis.purpose,
        basis.constraints,
        sorted(basis.titles),
        sorted(basis.findings),
        basis.pinned,
        session.cut == "stop",
    )
    return write.step(subject, label="Writing the report", lane=thinking_lane(session))


@step_type(on_failure="end_run", budget_share=_WRITING_SHARE)
async def write(context: Context) -> None:
    session, assignment, basis = context.session, context.whole_assignment(), context.session.basis
    if context.may_ask_a_model:  # a model's revisions end with the draft that they were made to
        wishes = (*session.dialogue.revisions, *_edits_as_wishes(session))
        assignment = replace(assignment, constraints=(*wishes, *assignment.constraints))
    earlier = current_draft(session)
    material = await _material(context, earlier)
    sections = await context.consult(lambda analyst: analyst.write(assignment, material))
    if context.consulted != NO_MODEL and not cited_in(sections):
        context.consulted = NO_MODEL
        first, *rest = await context.services.builtin.write(assignment, material)
        sections = [first.model_copy(update={"blocks": [Block(kind="note", text=_NO_ANSWER), *first.blocks]}), *rest]
    sections = [section if section.blocks else await _in_its_place(context, section) for section in sections]
    sections = _with_pinned(_as_the_user_arranged(session, sections), material)
    last = earlier or next(reversed(session.drafts.values()), None)
    context.emit(
        Drafted(
            basis=basis,
            evidence=evidence_in(material.sections, cited_in(sections)),
            sections=carry_over(last.unedited.sections, sections) if last else sections,
            by=context.consulted,
            stand_in=context.stand_in,
        )
    )


def _edits_as_wishes(session: Session) -> list[str]:
    """Code puts the edits back, but can't tell a sentence that a writer says again in other words."""
    written: dict[str, str] = {}
    deleted: dict[str, str] = {}
    for edit in (each for each in edits_in_force(session).values() if not each.first_draft):
        before, after = ({each.id: each for each in sentences_in(side)} for side in (edit.before, edit.after))
        deleted |= {key: each.text for key, each in before.items() if key not in after and each.kind != "note"}
        written |= {key: each.text for key, each in after.items() if each.by == "user" and each.kind != "note"}
    lists = {
        "The user wrote these sentences, and they will be added to your text, so don't repeat them": [
            text for key, text in written.items() if key not in deleted
        ],
        "The user deleted these sentences, so leave out what they say": list(deleted.values()),
    }
    return [f"{wish}: {one_line(' | '.join(texts), _LONGEST_WISH)}" for wish, texts in lists.items() if texts]


async def _material(context: Context, earlier: Draft | None) -> Material:
    session, found = context.session, findings_to_write_from(context.session)
    if is_direct(session) and not session.direction.dropped_by_user:
        [(key, own)] = found.items()
        keys = {finding.evidence_id for finding in own}
        found = {key: [*own, *(finding for finding in session.first_findings() if finding.evidence_id not in keys)]}
    # A brief of quotes is made anew after a steer, around the quotes that it had.
    unsteered = earlier and earlier.basis and earlier.basis.constraints == session.direction.constraints
    quoted = earlier.unedited.sentences() if earlier and unsteered else ()
    kept = {each.evidence_ids[0] for each in quoted if each.evidence_ids}
    chapters = {
        key: [replace(quote, kept=quote.evidence.id in kept) for quote in await context.quotes(own)]
        for key, own in found.items()
    }
    material = Material(chapters, is_direct(session), doubts=open_doubts(session), gaps=unanswered_topics(session))
    if not context.may_ask_a_model:
        return material
    return replace(material, sections=(await report_material(context, session.limits.material))[1])


async def _in_its_place(context: Context, unwritten: Section) -> Section:
    context.stand_in_for(f"The model wrote nothing for “{unwritten.title}”.")
    return unwritten.model_copy(update={"blocks": await quotes_for(context, unwritten)})


def _as_the_user_arranged(session: Session, sections: list[Section]) -> list[Section]:
    """A writer may retitle and reorder the plan's chapters, except where the user has."""
    nodes, order = session.direction.nodes, session.direction.chapter_ids
    titles = {key: node.title for key, node in nodes.items() if node.renamed}
    sections = [
        each.model_copy(update={"title": titles.pop(each.chapter_id, each.title)}) if each.kind == "chapter" else each
        for each in sections
    ]
    steered = (each for edit in session.dialogue.edits_in_force if edit.by_user for each in edit.operations)
    if not any(isinstance(each, MoveNode) and each.parent is None for each in steered):
        return sections
    places = [place for place, each in enumerate(sections) if each.kind == "chapter" and each.chapter_id in order]
    ordered = iter(sorted((sections[place] for place in places), key=lambda each: order.index(each.chapter_id)))
    return [next(ordered) if place in places else each for place, each in enumerate(sections)]


def _with_pinned(sections: list[Section], material: Material) -> list[Section]:
    """What the user pinned and the writer passed over is quoted, in its chapter if that has a section."""
    cited = set(cited_in(sections))
    chapter_of = {quote.evidence.id: key for key, quotes in material.chapters.items() for quote in quotes}
    quotes = (quote for quotes in (*material.chapters.values(), *material.sections) for quote in quotes)
    sections = list(sections)
    for key, quote in {quote.evidence.id: quote for quote in quotes if quote.pinned}.items():
        if key not in cited:
            place = next((at for at, each in enumerate(sections) if each.chapter_id == chapter_of.get(key)), 0)
            sections[place] = sections[place].model_copy(
                update={"blocks": [*sections[place].blocks, quote_block(quote)]}
            )
    return sections

"""Bring a model's draft up to date after a steer or new evidence. Only what the change bears on is touched."""

import asyncio
from dataclasses import replace
from itertools import pairwise

from deep_tui.analysts.protocol import QuotedSection, Revision
from deep_tui.ranking.sections import in_turns
from deep_tui.research.gather.copies import copies_of, standing_citations
from deep_tui.research.gather.material import SectionPool, evidence_in, need_of
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, thinking_lane
from deep_tui.research.work.step_type import step_type
from deep_tui.research.write.changes import Changes, changes_since, evidence_under
from deep_tui.research.write.chase import chase_steps
from deep_tui.research.write.check import check_steps
from deep_tui.research.write.quoting import quote_block, quoted_chapter
from deep_tui.research.write.reach import within_scope
from deep_tui.session.drafts import Draft
from deep_tui.session.events import Patched
from deep_tui.session.patches import Patch, apply_patches
from deep_tui.session.records import Evidence
from deep_tui.session.report import Section, Sentence, cited_in, sentences_in
from deep_tui.session.state import Session
from deep_tui.strings import digest

_CAUSE = "steer"
_NO_MODEL_CHOSEN = "No model was chosen when the report was updated."
_FOR_A_SENTENCE = 2
_MATERIAL_SHARE = 0.35


def patch_steps(session: Session, draft: Draft, changes: Changes) -> list[Step]:
    """A renamed or moved chapter waits for the check and the chase, whose calls would otherwise be paid for twice."""
    if not changes or (not changes.of_substance and (check_steps(session, draft) or chase_steps(session, draft))):
        return []
    subject = draft.id, digest(changes.of_substance, session.cut == "stop")
    return [patch.step(*subject, label="Updating the report", lane=thinking_lane(session))]


@step_type(on_failure="end_run", budget_share=0.95)
async def patch(context: Context) -> None:
    session, basis = context.session, context.session.basis
    draft = session.drafts[context.step.subject[0]]
    changes = changes_since(session, draft, basis)
    copies = await copies_of(context, changes.lost)
    patches = [*_rearranged(session, draft, changes), *_recited(draft, changes.lost, copies)]
    sections = apply_patches(draft.sections, patches)
    lost = [each for each in sentences_in(sections) if set(each.evidence_ids) & set(changes.lost)]
    revision = _revision(context, draft, changes, sections, lost)
    # If no citation is left, the report is about to be written again, so mending it would be paid for in vain.
    if revision.is_needed and revision.cited:
        revision = replace(revision, material=await _material(context, changes, lost))
        assignment = context.whole_assignment()
        edits = await context.consult(lambda analyst: analyst.revise(assignment, revision))
        if not session.uses_model:
            context.stand_in = _NO_MODEL_CHOSEN  # so that a model which is chosen later makes this change properly
        patches += within_scope(session, changes, revision, edits)
        patches += await _unwritten_chapters(context, changes, revision, apply_patches(draft.sections, patches))
    patches += _floor(context, changes, apply_patches(draft.sections, patches), lost)
    cited = cited_in(apply_patches(draft.sections, patches))
    context.emit(
        Patched(
            base_id=draft.id,
            basis=basis,
            evidence=[*copies.values(), *evidence_in(revision.material, cited)],
            patches=[each.model_copy(update={"cause": _CAUSE}) for each in patches],
            stand_in=context.stand_in,
        )
    )


def _rearranged(session: Session, draft: Draft, changes: Changes) -> list[Patch]:
    """Dropping, renaming and moving a chapter that has a section of its own take no model."""
    nodes, order = session.direction.nodes, session.direction.chapter_ids
    chapters = [section for section in draft.sections if section.kind == "chapter" and section.chapter_id]
    patches = [Patch(action="delete", target=each.id) for each in chapters if each.chapter_id in changes.dropped]
    # Of several sections on one chapter, only the first takes its new title.
    renamed = {each.chapter_id: each for each in reversed(chapters) if each.chapter_id in changes.renamed}.values()
    patches += [Patch(action="replace", target=each.id, title=nodes[each.chapter_id].title) for each in renamed]
    placed = [each for each in chapters if each.chapter_id in order and each.chapter_id not in changes.dropped]
    if changes.reordered and placed:
        ordered = sorted(placed, key=lambda each: order.index(each.chapter_id))
        if ordered[0] != placed[0]:
            patches.append(Patch(action="move", target=ordered[0].id, to=placed[0].id, before=True))
        patches += [Patch(action="move", target=later.id, to=earlier.id) for earlier, later in pairwise(ordered)]
    return patches


def _recited(draft: Draft, lost: list[str], copies: dict[str, Evidence]) -> list[Patch]:
    """A sentence that has other evidence keeps its words, and is checked against that."""
    standing = ((each, standing_citations(each, lost, copies)) for each in draft.sentences())
    return [
        Patch(action="replace", target=sentence.id, sentences=[sentence.citing(keys)])
        for sentence, keys in standing
        if keys and keys != sentence.evidence_ids
    ]


def _revision(
    context: Context, draft: Draft, changes: Changes, sections: list[Section], lost: list[Sentence]
) -> Revision:
    session, titles = context.session, {**(draft.basis.titles if draft.basis else {}), **context.session.basis.titles}
    nodes = session.direction.nodes
    dropped = [key for key in changes.dropped if key not in nodes or nodes[key].parent not in changes.dropped]
    has_new_evidence = not set(evidence_under(session, changes.added)).issuperset([*changes.found, *changes.pinned])
    return Revision(
        sections,
        [key for key in cited_in(sections) if key not in changes.lost],
        lost=lost,
        added=[context.topic(nodes[key]) for key in changes.added],
        dropped=[titles[key] for key in dropped],
        instructions=[each.worded(titles) for each in changes.instructions],
        withdrawn=[each.worded(titles) for each in changes.withdrawn],
        has_new_evidence=has_new_evidence,
    )


async def _material(context: Context, changes: Changes, lost: list[Sentence]) -> list[QuotedSection]:
    if not context.may_ask_a_model:
        return []
    session = context.session
    found = {*changes.found, *evidence_under(session, changes.added)}
    needs = [need_of(session, topic) for topic in session.topics()]
    fresh = [replace(need, found=new) for need in needs if (new := [item for item in need.found if item.id in found])]
    pinned = [session.evidence[key] for key in changes.pinned]
    wishes = [constraint.text for constraint in changes.instructions]
    tokens = round(session.limits.material * _MATERIAL_SHARE)
    pool = await SectionPool.of(context)

    def choose() -> list[QuotedSection]:
        rankings = [pool.matching(sentence.text, limit=_FOR_A_SENTENCE) for sentence in lost]
        rankings += [pool.matching(wish, limit=4 * _FOR_A_SENTENCE) for wish in wishes]
        return pool.quoted([*pool.holding(pinned), *in_turns([*rankings, pool.for_topics(fresh)])], tokens)

    return await asyncio.to_thread(choose)


async def _unwritten_chapters(
    context: Context, changes: Changes, revision: Revision, sections: list[Section]
) -> list[Patch]:
    """A new chapter that the model gave no section, and wrote nothing new from, is given as its quotes."""
    session = context.session
    newly_cited = set(cited_in(sections)).difference(revision.cited)
    used = (quote for section in revision.material for quote in section if quote.evidence.id in newly_cited)
    written = {*(section.chapter_id for section in sections), *(session.chapter_of(each.topic_id) for each in used)}
    unwritten = (key for key in changes.added if key not in written)
    chapters = [await quoted_chapter(context, key) for key in unwritten]
    body = [section for section in sections if not section.is_closing]
    return [Patch(action="insert", target=body[-1].id, sections=chapters)] if chapters and body else []


def _floor(context: Context, changes: Changes, sections: list[Section], lost: list[Sentence]) -> list[Patch]:
    """Whatever the model did, nothing rests on removed evidence or lingers as its own knowledge, and pins are cited."""
    were_lost = {sentence.id for sentence in lost}
    unfounded = [
        sentence
        for sentence in sentences_in(sections)
        if set(sentence.evidence_ids) & set(changes.lost)
        or (sentence.id in were_lost and not sentence.evidence_ids and sentence.kind != "gap")
    ]
    cited = set(cited_in(sections))
    pins = [context.quote(context.session.evidence[key]) for key in changes.pinned if key not in cited]
    quotes = [
        Patch(action="insert", target=_home_of(context.session, pin.evidence.id, sections), blocks=[quote_block(pin)])
        for pin in pins
        if sections
    ]
    return [*quotes, *(Patch(action="delete", target=sentence.id) for sentence in unfounded)]


def _home_of(session: Session, key: str, sections: list[Section]) -> str:
    """The id of the section for the chapter that found this evidence, or else of the first."""
    own = (each for each in sections if each.chapter_id and key in evidence_under(session, [each.chapter_id]))
    return next(own, sections[0]).id

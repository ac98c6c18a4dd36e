"""Keep the user's edits in whichever draft the report is made of. It calls no model."""

from functools import reduce

from deep_tui.research.gather.copies import copies_of, standing_citations
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step
from deep_tui.research.work.step_type import step_type
from deep_tui.research.write.changes import edits_in_force
from deep_tui.session.drafts import Draft
from deep_tui.session.events import Judged, Patched
from deep_tui.session.merging import merged
from deep_tui.session.patches import WHOLE_REPORT, Patch, apply_patches
from deep_tui.session.records import Evidence
from deep_tui.session.report import Section, Sentence, Verdict, cited_in, sentences_in
from deep_tui.session.report_edits import EditReport
from deep_tui.session.state import Session
from deep_tui.strings import digest, one_line
from deep_tui.urls import place

_CAUSE = "edit"
_QUOTED = 200


def edit_steps(session: Session, draft: Draft | None) -> list[Step]:
    """Due while the draft lacks an edit, or the evidence for a sentence of the user's has gone or come back."""
    if draft is None:
        return []
    missing = [edit.id for edit in _missing(session, draft)]
    lost = _lost(session, [sentence for sentence in draft.sentences() if sentence.by == "user"])
    back = [key for sentence in draft.sentences() for key in _regained(session, sentence)]
    step = put_in_edits.step(draft.id, digest(missing, lost, *back), label="Putting in your edits", lane="user")
    return [step] if missing or lost or back else []


def edited_sections(session: Session, draft: Draft) -> list[Section]:
    """The draft's text with the edits that are still to be put in, so that one more can build on them."""
    return reduce(merged, _missing(session, draft), draft.sections)


def _missing(session: Session, draft: Draft) -> list[EditReport]:
    waiting = (edit for key, edit in edits_in_force(session).items() if key not in draft.edits)
    return [edit for edit in waiting if edit.first_draft in ("", draft.lineage[-1].id)]


def _lost(session: Session, sentences: list[Sentence]) -> list[str]:
    cited = dict.fromkeys(key for sentence in sentences for key in sentence.evidence_ids)
    return [key for key in cited if key in session.evidence and not session.is_usable(key)]


def _regained(session: Session, sentence: Sentence) -> list[str]:
    return [] if sentence.evidence_ids else list(filter(session.is_usable, sentence.lost_ids))


@step_type(on_failure="end_run")
async def put_in_edits(context: Context) -> None:
    session = context.session
    draft, steers = session.drafts[context.step.subject[0]], session.dialogue.changes_of_course
    missing, sections = _missing(session, draft), edited_sections(session, draft)
    written = {sentence.id: sentence for sentence in draft.sentences()}
    brought = [each for each in sentences_in(sections) if each.by == "user" or written.get(each.id) != each]
    lost = _lost(session, brought)
    copies = await copies_of(context, lost)
    mended = {each.id: _without(session, each, lost, copies) for each in brought}
    regained = {each.id: each.citing(keys) for each in brought if (keys := _regained(session, each))}
    mended |= regained
    sections = [section.map_sentences(lambda each: mended.get(each.id) or each) for section in sections]
    sections = apply_patches(sections, [Patch(action="delete", target=key) for key in mended if not mended[key]])
    basis, cited = draft.basis or session.basis, cited_in(sections)
    if lost or regained:  # so that undoing the steer that took the evidence away brings the citation back
        basis = basis.following(steers)
    evidence = [*copies.values(), *(item for edit in missing for item in edit.evidence)]
    patched = Patched(
        base_id=draft.id,
        basis=basis,
        evidence=[item for item in evidence if item.id in cited],
        patches=[Patch(action="replace", target=WHOLE_REPORT, sections=sections, by="user", cause=_CAUSE)],
        edits=[edit.id for edit in missing],
    )
    context.emit(patched)
    checked = [each for edit in missing for each in sentences_in(edit.after) if each.id in edit.checked]
    if judged := [each for each in sentences_in(sections) if each in checked]:
        context.emit(Judged(draft_id=patched.id, sentences=judged))


def _without(session: Session, sentence: Sentence, lost: list[str], copies: dict[str, Evidence]) -> Sentence | None:
    """With no evidence left, the user's sentence is flagged, and anyone else's goes."""
    gone = [key for key in sentence.evidence_ids if key in lost]
    if not gone:
        return sentence
    if keys := standing_citations(sentence, lost, copies):
        return sentence.citing(keys)
    if sentence.by != "user":
        return None
    reason = _why_uncited(session, session.evidence[gone[0]])
    kind = "code" if sentence.kind == "code" else "claim"
    flagged = {"evidence_ids": [], "lost_ids": gone, "kind": kind, "verdict": Verdict.UNCITED, "reason": reason}
    return sentence.model_copy(update=flagged)


def _why_uncited(session: Session, lost: Evidence) -> str:
    cited = f"It cited “{one_line(lost.quote, _QUOTED)}” ({place(session.sources[lost.source_id].url)})"
    changes = [each.changes[lost.id] for each in session.gathering.refreshes.values() if lost.id in each.changes]
    if changes and (successor := changes[-1].successor):
        return f"{cited}, which now reads “{one_line(successor.quote, _QUOTED)}”."
    is_gone = changes or lost.id in session.gathering.outdated
    return f"{cited}, but {'its source no longer says so' if is_gone else 'your steers rule that out'}."

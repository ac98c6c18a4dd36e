"""Search once for what the writer could not cite or got wrong. Each sentence is cited, corrected or left marked."""

import asyncio
from collections.abc import Sequence

from deep_tui.analysts.protocol import QuotedSection, Revision
from deep_tui.ranking.sections import in_turns
from deep_tui.research.gather.allowance import pages_left
from deep_tui.research.gather.material import SectionPool, evidence_in
from deep_tui.research.gather.rounds import new_queries
from deep_tui.research.gather.topics import page_steps
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.session.drafts import Draft
from deep_tui.session.events import Patched, RoundOpened
from deep_tui.session.patches import Patch, apply_patches
from deep_tui.session.report import Sentence, Verdict, cited_in
from deep_tui.session.state import Session
from deep_tui.strings import counted
from deep_tui.text.code_names import is_named_in, names_in_block, names_in_prose

FAILING = (Verdict.UNCITED, Verdict.UNSUPPORTED, Verdict.PARTLY_SUPPORTED)
_CAUSE = "chase"
_UNCITED, _REFUTED = "uncited", "refuted"
"""The two searches for a draft: for what cites nothing, and for what its check found unsupported."""
_MOST_SEARCHES = 6
_FOR_A_SENTENCE = 3
_SECTION_CHARACTERS = 1000
_MATERIAL_SHARE = 0.2


def unsourced(draft: Draft) -> list[Sentence]:
    """The model's sentences that have no source, or failed their check, and have not been chased."""
    written = (each for each in draft.sentences() if each.by == "model" and each.id not in draft.chased)
    return [each for each in written if each.has_verdict and each.verdict in FAILING]


def chase_steps(session: Session, draft: Draft, checking: Sequence[Step] = ()) -> list[Step]:
    """With the steps of the draft's check among them, since the search for what cites nothing need not wait for it."""
    has_code = bool(_new_names(draft))
    first = _search_steps(session, draft, _UNCITED, has_code or bool(_to_search_for(draft, _UNCITED)))
    if checking:
        # A name in code is checked against every page, so it waits for the pages that may hold it.
        return (first or [*checking]) if has_code else [*checking, *first]
    if not (draft.checked and _may_chase(session, draft) and unsourced(draft)):
        return _removing_steps(session, draft)
    looking = [*first, *_search_steps(session, draft, _REFUTED, bool(_to_search_for(draft, _REFUTED)))]
    mending = [chase.step(draft.id, label="Citing and correcting sentences", lane="model")]
    return looking or unless_failed(session, mending) or _removing_steps(session, draft)


def _may_chase(session: Session, draft: Draft) -> bool:
    return draft.by_a_model and session.uses_model and session.cut != "stop"


def _search_steps(session: Session, draft: Draft, stage: str, is_wanted: bool) -> list[Step]:
    if session.cut or not (session.run.providers and _may_chase(session, draft)):
        return []
    if current := session.gathering.rounds.get(_round_id(session, draft, stage)):
        return unless_failed(session, page_steps(session, session.chase, current))
    opening = open_chase.step(draft.id, stage, label="Choosing searches for missing sources")
    return unless_failed(session, [opening] if is_wanted and pages_left(session) > 0 else [])


def _to_search_for(draft: Draft, stage: str) -> list[Sentence]:
    """A sentence that only strays from its own source needs no search."""
    facts = (each for each in draft.sentences() if each.by == "model" and each.kind in ("claim", "background"))
    unchased = [each for each in facts if each.id not in draft.chased]
    if stage == _UNCITED:
        return [each for each in unchased if not each.evidence_ids]
    return [each for each in unchased if each.evidence_ids and each.verdict == Verdict.UNSUPPORTED]


def _new_names(draft: Draft) -> list[str]:
    """The options and settings in code that has been neither checked nor chased."""
    ids = draft.unchecked - draft.chased
    new = (each for each in draft.sentences() if each.by == "model" and each.id in ids)
    named = (names_in_block(each.text) if each.kind == "code" else names_in_prose(each.text) for each in new)
    return list(dict.fromkeys(name for names in named for name in names))


def _removing_steps(session: Session, draft: Draft) -> list[Step]:
    """With sources only, background goes however its chase ended: in vain, in a failure or in a stop."""
    if not (session.sources_only and _background(draft)):
        return []
    return [remove_background.step(draft.id, label="Removing what has no source")]


def _background(draft: Draft) -> list[Sentence]:
    return [each for each in draft.sentences() if each.by == "model" and each.is_background]


def _round_id(session: Session, draft: Draft, stage: str) -> str:
    return f"{session.chase.id}.{draft.id}.{stage}"


@step_type(on_failure="go_on")
async def open_chase(context: Context) -> None:
    """What the report opens with matters most."""
    session, (draft_id, stage) = context.session, context.step.subject
    draft = session.drafts[draft_id]
    sought = [each.text for each in _to_search_for(draft, stage)]
    names = _new_names(draft)
    texts = [text for _, text in await context.documents()] if names else []
    unknown = await asyncio.to_thread(lambda: [name for name in names if not is_named_in(name, texts)])
    wanted = await context.services.builtin.searches_for(context.assignment(), sought[:_MOST_SEARCHES])
    reason = f"{counted(len(sought), 'sentence')} without a source." if sought else ""
    context.emit(
        RoundOpened(
            id=_round_id(session, draft, stage),
            topic_id=session.chase.id,
            queries=new_queries(session, [*unknown[: _MOST_SEARCHES // 2], *wanted]),
            reason=reason,
        )
    )


@step_type(on_failure="go_on", budget_share=0.95)
async def chase(context: Context) -> None:
    session, assignment = context.session, context.whole_assignment()
    draft = session.drafts[context.step.subject[0]]
    sentences = unsourced(draft)
    cited = {each.id: [session.evidence[key] for key in each.evidence_ids] for each in sentences}
    tokens = round(session.limits.material * _MATERIAL_SHARE)
    pool = await SectionPool.of(context, _SECTION_CHARACTERS)

    def choose() -> list[QuotedSection]:
        rankings = (
            [*pool.holding(cited[each.id]), *pool.matching(each.text, limit=_FOR_A_SENTENCE)] for each in sentences
        )
        return pool.quoted(in_turns(rankings), tokens)

    revision = Revision(draft.sections, draft.cited(), await asyncio.to_thread(choose), unsourced=sentences)
    patches = await context.consult(lambda analyst: analyst.revise(assignment, revision))
    sections = apply_patches(draft.sections, patches)
    context.emit(
        Patched(
            base_id=draft.id,
            basis=draft.basis or session.basis,
            evidence=evidence_in(revision.material, cited_in(sections)),
            patches=[each.model_copy(update={"cause": _CAUSE}) for each in patches],
            chase=True,
        )
    )


@step_type(on_failure="end_run")
async def remove_background(context: Context) -> None:
    draft = context.session.drafts[context.step.subject[0]]
    patches = [Patch(action="delete", target=each.id, cause=_CAUSE) for each in _background(draft)]
    context.emit(Patched(base_id=draft.id, basis=draft.basis or context.session.basis, patches=patches))

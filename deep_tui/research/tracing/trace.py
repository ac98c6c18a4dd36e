"""Make a draft of a finished text that cites passages of the pages as we read them, and keep it up to date."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from deep_tui.research.gather.read import unread
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step
from deep_tui.research.work.step_type import step_type
from deep_tui.research.write.changes import standing_drafts
from deep_tui.session import events as ev
from deep_tui.session.drafts import Draft
from deep_tui.session.events.tracing import Manuscript, TextGiven, Traced, Trail
from deep_tui.session.patches import Patch, apply_patches
from deep_tui.session.records import Finding
from deep_tui.session.report import Sentence, cited_in
from deep_tui.session.state import Session
from deep_tui.strings import digest

if TYPE_CHECKING:  # it imports much that opening a saved session doesn't need
    from deep_tui.research.tracing.tracer import TracedSentence

_CAUSE = "trace"


def given_text(session: Session) -> TextGiven | None:
    return next(iter(session.events_of(TextGiven)), None)


def cited_urls(session: Session) -> list[str]:
    if given := given_text(session):
        return given.manuscript.addresses
    job = session.gathering.job
    return list(dict.fromkeys(citation.url for citation in job.ended.citations)) if job and job.ended else []


def traced_draft(session: Session) -> Draft | None:
    """The latest of the present text that follows the fewest undone steers."""
    job, undone = session.gathering.job, session.dialogue.undone
    since = job.ended.at if job and job.ended else 0 if job is None else float("inf")
    drafts = (each for each in standing_drafts(session) if session.events[each.position].at >= since)
    return min(drafts, key=lambda each: len(undone.intersection(each.steers)), default=None)


def last_trace(session: Session, draft: Draft) -> Traced | None:
    lineage = {each.id for each in draft.lineage}
    return next((each for each in reversed(session.events_of(Traced)) if each.draft_id in lineage), None)


def tracing_steps(session: Session, topic_id: str) -> list[Step]:
    draft, basis = traced_draft(session), _basis(session)
    last = last_trace(session, draft) if draft else None
    # A report that an earlier release traced has no record of it, and stands until its evidence goes.
    if draft and (last.basis == basis if last else all(map(session.is_usable, draft.cited()))):
        return []
    return [trace.step(draft.id if draft else "", basis, label="Finding the cited passages", node_id=topic_id)]


def _basis(session: Session) -> str:
    job, rules = session.gathering.job, session.rules
    pages = sorted(each.id for each in session.latest_sources(with_snippets=True) if session.allows_source(each))
    excluded = [url for url in cited_urls(session) if not rules.allows_url(url)]
    return digest(job and job.key, pages, excluded, sorted(rules.rejected_quotes), sorted(rules.outdated))


def _manuscript(session: Session) -> Manuscript:
    from deep_tui.research.tracing.manuscript import read_manuscript

    if given := given_text(session):
        return given.manuscript
    ended = session.gathering.jobs[-1].ended
    assert ended, "only a job that has ended is traced"
    manuscript = read_manuscript(ended.text, by="model", citations=ended.citations)
    sections = [each.model_copy(update={"chapter_id": ev.HOSTED}) for each in manuscript.sections]
    return manuscript.model_copy(
        update={"sections": [each.model_copy(update={"title": "Answer"}) for each in sections[:1]] + sections[1:]}
    )


@step_type(on_failure="end_run")
async def trace(context: Context) -> None:
    from deep_tui.ranking.cross_encoder import load_cross_encoder
    from deep_tui.research.tracing.tracer import Tracer

    session, (draft_id, basis), topic_id = context.session, context.step.subject, context.step.node_id
    given, urls, rules, causes = given_text(session), cited_urls(session), session.rules, unread(session)
    read = filter(None, map(session.source_at, urls))
    ruled_out = {url for url in urls if not rules.allows_url(url)} | {
        s.url for s in read if not session.allows_source(s)
    }
    documents = [each for each in await context.documents() if not (given and each[0].url == given.url)]
    has_a_judge = context.may_ask_a_model
    notify, download = context.model_loading
    load_reader = partial(load_cross_encoder, context.settings.ranking, notify=notify, download=download)

    def find_passages() -> tuple[Manuscript, list["TracedSentence"]]:
        manuscript = _manuscript(session)
        tracer = Tracer(manuscript, documents, rules, causes, ruled_out, has_a_judge, load_reader)
        return manuscript, list(tracer.sentences())

    manuscript, traced = await asyncio.to_thread(find_passages)
    draft = _to_carry_on(session, session.drafts.get(draft_id), traced)
    if draft:
        patches, trails = _updates(session, draft, traced)
        after = apply_patches(draft.sections, patches)
    else:
        found, trails = {each.sentence.id: each.sentence for each in traced}, {e.sentence.id: e.trail for e in traced}
        patches = [_patch(session, each) for each in traced if _is_cut(session, each.trail)]
        sections = [section.map_sentences(lambda each: found.get(each.id, each)) for section in manuscript.sections]
        after = apply_patches(sections, patches)
    cited = set(cited_in(after))
    evidence = list({item.id: item for each in traced for item in each.evidence if item.id in cited}.values())
    if not session.rounds_of(topic_id):
        context.emit(ev.RoundOpened(id=topic_id, topic_id=topic_id, queries=[]))
    findings = [Finding(evidence_id=key, score=1) for key in cited_in(after)]
    context.emit(ev.PagesChosen(round_id=topic_id, urls=urls))
    context.emit(ev.EvidenceFound(round_id=topic_id, evidence=evidence, findings=findings))
    new_id = ev.new_id()
    context.emit(Traced(draft_id=draft.id if draft and not patches else new_id, basis=basis, trails=trails))
    if draft is None:
        writer = given.name if given else session.gathering.jobs[-1].started.model
        context.emit(ev.Drafted(id=new_id, basis=session.basis, sections=after, by=writer))
    elif patches:
        steered = (draft.basis or session.basis).following(session.dialogue.changes_of_course)
        context.emit(ev.Patched(id=new_id, base_id=draft.id, basis=steered, patches=patches))


def _to_carry_on(session: Session, draft: Draft | None, traced: list["TracedSentence"]) -> Draft | None:
    """A job's report is drafted anew when something that was cut from it may come back."""
    if draft is None or given_text(session):
        return draft
    last, allowed = last_trace(session, draft), {each.sentence.id for each in traced if not each.trail.ruled_out}
    return draft if last and not any(trail.ruled_out and key in allowed for key, trail in last.trails.items()) else None


def _updates(session: Session, draft: Draft, traced: list["TracedSentence"]) -> tuple[list[Patch], dict[str, Trail]]:
    """A sentence that has been edited cites what its editor chose, and is left alone."""
    last, standing = last_trace(session, draft), {each.id: each for each in draft.sentences()}
    patches, trails = [], {each.sentence.id: each.trail for each in traced if _is_cut(session, each.trail)}
    for each in traced:
        key = each.sentence.id
        if key not in standing or standing[key].text != each.sentence.text:
            continue
        earlier = last.trails.get(key) if last and key not in trails else None
        if earlier and _stands(session, standing[key], earlier, each.trail):
            trails[key] = earlier
        else:
            trails[key] = each.trail
            patches.append(_patch(session, each))
    return patches, trails


def _is_cut(session: Session, trail: Trail) -> bool:
    """What a job wrote from a source that the user excludes goes. The user's own text loses nothing."""
    return trail.ruled_out and not given_text(session)


def _patch(session: Session, traced: "TracedSentence") -> Patch:
    if _is_cut(session, traced.trail):
        return Patch(action="delete", target=traced.sentence.id, cause=_CAUSE)
    return Patch(action="replace", target=traced.sentence.id, sentences=[traced.sentence], cause=_CAUSE)


def _stands(session: Session, sentence: Sentence, earlier: Trail, now: Trail) -> bool:
    """A sentence that was borne out is not looked at again for the sake of a new page, unless it cites that page."""
    if not all(map(session.is_usable, sentence.evidence_ids)) or earlier.obstacle != now.obstacle:
        return False
    return earlier.evidence_ids == now.evidence_ids or not sentence.doubtful

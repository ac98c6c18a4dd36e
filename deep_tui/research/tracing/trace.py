"""Make a draft of a finished text that cites passages of the pages as we read them, and keep it up to date."""

import asyncio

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
from deep_tui.session.report import Sentence, cited_in, sentences_in
from deep_tui.session.state import Session
from deep_tui.strings import digest

_CAUSE = "trace"
_PASSAGES, _PASSAGES_FOR_A_JUDGE = 3, 5
"""A chat model reads more without being misled, and drops the passages that add nothing."""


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
    return min(drafts, key=lambda each: len(undone.intersection(each.basis.steers if each.basis else ())), default=None)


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
    from deep_tui.research.tracing.tracer import TracedSentence, Tracer

    session, (draft_id, basis), topic_id = context.session, context.step.subject, context.step.node_id
    given, urls, rules, causes = given_text(session), cited_urls(session), session.rules, unread(session)
    read = filter(None, map(session.source_at, urls))
    ruled_out = {url for url in urls if not rules.allows_url(url)} | {
        s.url for s in read if not session.allows_source(s)
    }
    documents = [each for each in await context.documents() if not (given and each[0].url == given.url)]
    most = _PASSAGES_FOR_A_JUDGE if session.uses_model else _PASSAGES

    def find_passages() -> tuple[Manuscript, list[TracedSentence]]:
        manuscript = _manuscript(session)
        return manuscript, list(Tracer(manuscript, documents, rules, causes, ruled_out, most).sentences())

    manuscript, traced = await asyncio.to_thread(find_passages)
    draft = session.drafts.get(draft_id)
    last = last_trace(session, draft) if draft else None
    trails = {each.sentence.id: each.trail for each in traced}
    # What a job wrote from a source that the user excludes is cut. The user's own text loses nothing.
    cut = set() if given else {key for key, trail in trails.items() if trail.ruled_out}
    if not given and (last is None or any(trail.ruled_out and key not in cut for key, trail in last.trails.items())):
        draft = None
    sections = draft.sections if draft else manuscript.sections
    standing = {each.id: each for each in sentences_in(sections)}
    patches = []
    for each in traced:
        key, earlier = each.sentence.id, last.trails.get(each.sentence.id) if draft and last else None
        if key not in standing or standing[key].text != each.sentence.text:
            del trails[key]  # it has been edited, and cites what its editor chose
        elif key in cut:
            patches.append(Patch(action="delete", target=key, cause=_CAUSE))
        elif earlier and _stands(session, standing[key], earlier, each.trail):
            trails[key] = earlier
        else:
            patches.append(Patch(action="replace", target=key, sentences=[each.sentence], cause=_CAUSE))
    trails |= {each.sentence.id: each.trail for each in traced if each.sentence.id in cut}
    evidence = list({item.id: item for each in traced for item in each.evidence}.values())
    if draft:
        after = apply_patches(sections, patches)
    else:
        found = {each.sentence.id: each.sentence for each in traced}
        after = [section.map_sentences(lambda each: found.get(each.id, each)) for section in sections]
        after = apply_patches(after, (patch for patch in patches if patch.action == "delete"))
    cited = set(cited_in(after))
    evidence = [item for item in evidence if item.id in cited]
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
        steered = (draft.basis or session.basis).model_copy(update={"steers": _steers(session, draft)})
        context.emit(ev.Patched(id=new_id, base_id=draft.id, basis=steered, patches=patches))


def _steers(session: Session, draft: Draft) -> list[str]:
    return list(dict.fromkeys([*(draft.basis.steers if draft.basis else ()), *session.dialogue.changes_of_course]))


def _stands(session: Session, sentence: Sentence, earlier: Trail, now: Trail) -> bool:
    """A sentence that was borne out is not looked at again for the sake of a new page, unless it cites that page."""
    if not all(map(session.is_usable, sentence.evidence_ids)) or earlier.obstacle != now.obstacle:
        return False
    return earlier.evidence_ids == now.evidence_ids or not sentence.doubtful

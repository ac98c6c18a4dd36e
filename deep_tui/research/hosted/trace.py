"""Make a draft of a hosted job's report, citing passages of the pages as we read them."""

import asyncio

from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step
from deep_tui.research.work.step_type import step_type
from deep_tui.research.write.changes import standing_drafts
from deep_tui.session import events as ev
from deep_tui.session.drafts import Draft
from deep_tui.session.gathering import Job
from deep_tui.session.patches import carry_over
from deep_tui.session.records import Evidence, Finding
from deep_tui.session.report import Section
from deep_tui.session.state import Session
from deep_tui.strings import digest


def cited_urls(job: Job) -> list[str]:
    return list(dict.fromkeys(citation.url for citation in job.ended.citations)) if job.ended else []


def traced_draft(session: Session) -> Draft | None:
    """The last, unless the job, its pages or the user's rules have changed since."""
    draft, job = next(iter(standing_drafts(session)), None), session.gathering.job
    if not (draft and draft.basis and job and job.ended) or session.events[draft.position].at < job.ended.at:
        return None
    reads = filter(None, map(session.gathering.last_read.get, cited_urls(job)))
    unchanged = draft.basis.steers == session.dialogue.changes_of_course and all(map(session.is_usable, draft.cited()))
    return draft if unchanged and all(read.position < draft.position for read in reads) else None


def trace_step(session: Session) -> Step:
    subject = digest(len(session.drafts), session.dialogue.changes_of_course, len(session.sources))
    return trace.step(subject, label="Finding the cited passages", node_id=ev.HOSTED)


@step_type(on_failure="end_run")
async def trace(context: Context) -> None:
    session, job = context.session, context.session.gathering.jobs[-1]
    urls, rules = cited_urls(job), session.rules
    read = list(filter(None, map(session.source_at, urls)))
    ruled_out = {url for url in urls if not rules.allows_url(url)} | {
        s.url for s in read if not session.allows_source(s)
    }
    documents = await context.documents(read)

    def find_passages() -> tuple[list[Section], list[Evidence]]:
        from deep_tui.research.hosted.tracer import Tracer, sections_in

        tracer = Tracer(documents, ruled_out, rules.allows_words)
        return tracer.trace(sections_in(job.ended) if job.ended else []), list(tracer.evidence.values())

    sections, evidence = await asyncio.to_thread(find_passages)
    if not session.rounds_of(ev.HOSTED):
        context.emit(ev.RoundOpened(id=ev.HOSTED, topic_id=ev.HOSTED, queries=[]))
    findings = [Finding(evidence_id=item.id, score=1) for item in evidence]
    context.emit(ev.PagesChosen(round_id=ev.HOSTED, urls=urls))
    context.emit(ev.EvidenceFound(round_id=ev.HOSTED, evidence=evidence, findings=findings))
    last = next(reversed(session.drafts.values()), None)
    sections = carry_over(last.unedited.sections, sections) if last else sections
    context.emit(ev.Drafted(basis=session.basis, sections=sections, by=job.started.model))

"""The order of hosted research's steps: the job, the pages that it cites, and the passages behind its sentences."""

from deep_tui.research.gather.read import read_steps, unread
from deep_tui.research.gather.scope import scope_steps
from deep_tui.research.hosted.job import job_steps, preparing_steps
from deep_tui.research.tracing.trace import cited_urls, traced_draft, tracing_steps
from deep_tui.research.tracing.weigh import weighing_steps
from deep_tui.research.work.method import TopicState
from deep_tui.research.work.step import Step
from deep_tui.research.work.step_type import failures_that
from deep_tui.research.write.publish import publish_steps
from deep_tui.session.direction import Node
from deep_tui.session.drafts import Draft
from deep_tui.session.events import HOSTED
from deep_tui.session.report import StopReason
from deep_tui.session.state import Session
from deep_tui.strings import counted


class HostedResearch:
    has_depths = False
    mends_its_drafts = False

    def steps(self, session: Session) -> list[Step]:
        # The hosted chapter comes before the brief, which would otherwise bring a quick run's plan with it.
        if preparing := preparing_steps(session):
            return preparing
        scoping = [] if session.cut or session.awaits_clarification else scope_steps(session)
        briefed = not scoping and not session.awaits_clarification
        job = session.gathering.job
        steps = [*scoping, *job_steps(session, briefed)]
        if not (job and job.status == "completed" and session.direction.is_live(HOSTED)):
            return steps
        if session.dialogue.agreed(session.restart_id):
            return steps
        pages = [url for url in cited_urls(session) if url.startswith(("http:", "https:"))]
        if session.cut != "stop" and (reading := read_steps(session, pages, HOSTED)):
            return [*steps, *reading]
        if (tracing := tracing_steps(session, HOSTED)) or (draft := traced_draft(session)) is None:
            return [*steps, *tracing]
        if steps or not briefed or not draft.cited():
            return steps
        return weighing_steps(session, draft) or publish_steps(session, self, draft)

    def draft(self, session: Session) -> Draft | None:
        draft = traced_draft(session) if session.direction.is_live(HOSTED) else None
        return draft if draft and draft.cited() else None

    def has_a_writer(self, session: Session) -> bool:
        return True

    def topic_state(self, session: Session, topic: Node) -> TopicState:
        job = session.gathering.job
        if failures_that(session, "end_run"):
            return "failed"
        if job is None or job.ended is None:
            return "searching" if job else "waiting"
        if job.status == "completed" and not session.gathering.rounds:
            return "reading"
        return "covered" if session.findings() else "exhausted"

    def stop_reason(self, session: Session) -> StopReason:
        if reason := session.why_cut_short:
            return reason
        return StopReason.PLAN_COMPLETED if session.findings() else StopReason.STUCK_NO_SOURCES

    def caveats(self, session: Session) -> list[str]:
        job = session.gathering.job
        if job is None or job.ended is None:
            return []
        notes = [
            f"A hosted job of {job.started.model} did the research and wrote the text. "
            "Its sentences were then checked against the sources that it cites."
        ]
        if job.ended.shortfall:
            notes.append(f"The job was cut short: {job.ended.shortfall}.")
        if session.restart_id:
            notes.append("The job was not restarted after a steer, so it follows the earlier brief.")
        if ruled_out := [url for url in cited_urls(session) if not session.allows_url(url)]:
            notes.append(
                f"It cited {counted(len(ruled_out), 'page')} that your rules exclude. What rests on that is cut."
            )
        return notes

    def failure_to_gather(self, session: Session) -> str:
        return ""

    def why_empty(self, session: Session) -> str:
        if session.gathering.job and session.gathering.job.status == "cancelled":
            return f"The hosted job was cancelled. To start a new one: deep-tui resume {session.id}"
        cause = next(iter(unread(session).values()), "")
        return f"Nothing that the hosted job cites could be read. Its text is kept in events.jsonl. {cause}".strip()

"""One call of `deep_research`: carry a run on to the next point where the assistant has something to do."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Literal

from pydantic import BaseModel, Field

from deep_tui.errors import UsageError
from deep_tui.export.markdown import to_markdown
from deep_tui.research.engine.run import Run
from deep_tui.research.engine.watching import is_over, until
from deep_tui.research.progress import progress
from deep_tui.serve.watching import FINISHED, give_answer
from deep_tui.session.state import Session
from deep_tui.strings import counted

ReportProgress = Callable[[float, float, str], Awaitable[None]]
_PROGRESS_SECONDS = 0.25
_HEARTBEAT_SECONDS = 5
"""Clients give up on a call that stays silent."""


class ClarifyingQuestion(BaseModel):
    text: str
    options: list[str] = Field(description="Suggestions. Any other answer will do.")


class Outcome(BaseModel):
    kind: Literal["report", "clarifying_questions", "problem", "in_progress"]
    session_id: str | None = None
    report: str | None = Field(None, description="Markdown, with citations.")
    clarifying_questions: list[ClarifyingQuestion] | None = None
    problem: str | None = Field(None, description="The cause and the remedy.")
    next_step: str | None = None


async def carry_on(run: Run, answers: list[str] | None) -> None:
    """Gives the answers, and resumes a run that broke off."""
    session = run.session
    waiting = session.open_questions if answers is not None else []
    asked = [question.id for question in waiting if question.kind == "clarify"]
    if asked and len(answers or []) > len(asked):
        raise UsageError(f"There are more answers than the {counted(len(asked), 'question')}. Give one for each.")
    given = dict(zip(asked, answers or [], strict=False))
    for question in waiting:
        # Only the user can consent, so here such a question is always skipped.
        await give_answer(run, question.id, given.get(question.id, ""))
    if await is_over(run) and session.status not in FINISHED:
        await run.resume()


async def see_through(run: Run, report_progress: ReportProgress, seconds: float | None) -> Outcome:
    session, deadline = run.session, time.monotonic() + (float("inf") if seconds is None else seconds)
    percent, said, said_at = 0.0, "", 0.0
    while session.status == "running" and (left := deadline - time.monotonic()) > 0 and not await is_over(run):
        if (line := _progress_line(session)) != said or time.monotonic() - said_at > _HEARTBEAT_SECONDS:
            # The protocol wants a figure that always rises, though a plan that grows sets a run back.
            percent = max(percent + (100 - percent) / 1000, round(100 * progress(session).fraction))
            said, said_at = line, time.monotonic()
            await report_progress(percent, 100, line)
        await until(run, lambda: session.status != "running", min(left, _PROGRESS_SECONDS))
    return await _outcome(run)


def _progress_line(session: Session) -> str:
    found = (
        f"{counted(len(session.standing_evidence()), 'quote')} from {counted(len(session.latest_sources()), 'source')}"
    )
    return f"Session {session.id}: {progress(session).label}, {found}"


async def _outcome(run: Run) -> Outcome:
    session, again = run.session, "Call deep_research again with this session_id"
    if await is_over(run):
        if session.report and session.status in ("completed", "stopped"):
            report = await asyncio.to_thread(to_markdown, session, session.report)
            return Outcome(kind="report", session_id=session.id, report=report)
        problem = session.damage or (session.ending.message if session.ending else "The run was interrupted.")
        remedy = None if session.status == "no_evidence" else f"{again} to go on, once the cause is mended."
        return Outcome(kind="problem", session_id=session.id, problem=problem, next_step=remedy)
    if asked := [question for question in session.open_questions if question.kind == "clarify"]:
        return Outcome(
            kind="clarifying_questions",
            session_id=session.id,
            clarifying_questions=[ClarifyingQuestion(text=each.text, options=each.options) for each in asked],
            next_step=f"Ask the user, unless you know. {again} and the answers, in order.",
        )
    if session.open_questions:
        return Outcome(
            kind="problem",
            session_id=session.id,
            problem=f"Only the user can consent to this: {session.open_questions[0].text}",
            next_step=f"They can in deep-tui open {session.id}. {again} then, or with answers=[] to decline.",
        )
    if session.status != "running":
        return Outcome(
            kind="problem",
            session_id=session.id,
            problem="The run is paused." if session.status == "paused" else "The plan is waiting for approval.",
            next_step=f"If the user wants it to go on, send /resume with steer_research. {again} then.",
        )
    return Outcome(kind="in_progress", session_id=session.id, next_step=f"{_progress_line(session)}. {again}.")

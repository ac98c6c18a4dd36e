"""Asking about a report, revising it and refreshing it, for HTTP and MCP alike."""

from typing import Annotated

from pydantic import BaseModel, Field

from deep_tui.errors import UsageError
from deep_tui.export.plain import answer_text, response_to
from deep_tui.research.engine.run import Run
from deep_tui.research.engine.watching import is_over, until
from deep_tui.research.gather.refresh.check import check_sources
from deep_tui.research.gather.refresh.telling import asking, outcome_of
from deep_tui.research.steering import commands
from deep_tui.serve.limits import WHOLE_RUN
from deep_tui.session import events as ev
from deep_tui.strings import one_line

USUAL_WAIT = 120
WaitSeconds = Annotated[
    float, Field(ge=0, le=3600, description="Return after this long at the latest. The work goes on regardless.")
]


class UnknownCommandError(UsageError):
    """The session has no command with that id."""


class CommandResult(BaseModel):
    command_id: str = Field(description="By which to ask again, if it is not done.")
    done: bool
    text: str | None = Field(description="The answer, or what changed. Null while there is neither.")
    problem: str | None = Field(description="Why the work failed or broke off, with the remedy.")
    report_version: int | None = Field(description="The latest.")


class SourceStatus(BaseModel):
    changed: bool = Field(description="Whether a cited passage has changed or gone.")
    reached: bool = Field(description="False if not one source could be reached, so that nothing is known.")
    text: str


async def ask(run: Run, question: str, seconds: float) -> CommandResult:
    command = commands.parse(f"/ask {commands.user_text(question, 'question')}", None, run.session)
    return await result_of(run, await run.send(command), seconds)


async def revise(run: Run, wish: str, scope: str, seconds: float) -> CommandResult:
    """Always free text, so it can be neither a command nor the answer to a question that only the user may give."""
    session, wish = run.session, commands.user_text(wish, "wish")
    if session.report is None:
        raise UsageError("There is no report to revise yet. Wait for it, or steer the research.")
    if wish.startswith("/") or session.open_questions:
        problem = "Answer the run's question first." if session.open_questions else "Send a command as a steer."
        raise UsageError(f"A revision is a wish in plain words. {problem}")
    command = commands.parse(wish, None if scope == WHOLE_RUN else scope, session)
    return await result_of(run, await run.send(command.model_copy(update={"of_text": True})), seconds)


async def refresh(run: Run, seconds: float) -> CommandResult:
    return await result_of(run, await run.send(asking(run.session)), seconds)


async def source_status(run: Run) -> SourceStatus:
    found = await check_sources(run.session, run.store, run.settings)
    return SourceStatus(changed=found.changed, reached=not found.failed, text=found.text)


async def earlier_result(run: Run, command_id: str, seconds: float) -> CommandResult:
    if command_id not in run.session.dialogue.command_ids:
        raise UnknownCommandError(f'The session has no command "{one_line(command_id, 40)}". Give the id that you got.')
    return await result_of(run, command_id, seconds)


async def result_of(run: Run, command_id: str, seconds: float) -> CommandResult:
    """An answer is done when it is given, and a change when the report that has it is out."""
    session = run.session

    def since_sent() -> list[ev.Event]:
        sent = (n for n, each in enumerate(session.events) if isinstance(each, ev.UserAct) and each.id == command_id)
        return session.events[next(sent, len(session.events)) :]

    def ending() -> ev.RunEnded | None:
        return next((each for each in since_sent() if isinstance(each, ev.RunEnded)), None)

    def is_answered() -> bool:
        return command_id not in session.dialogue.steers and command_id in session.dialogue.replies

    def is_held_up() -> bool:
        return command_id in session.dialogue.steers and session.status in ("paused", "waiting")

    await until(
        run,
        lambda: is_answered() or ending() or (is_held_up() and response_to(command_id, session, 0)),
        seconds,
        after=command_id,
    )
    over = command_id in session.dialogue.command_ids and await is_over(run)
    text, ended = response_to(command_id, session, 0), ending()
    failures = (each for each in since_sent() if isinstance(each, ev.StepFailed) and each.subject == [command_id])
    problem = next(
        (f"{each.label} failed: {each.message}" for each in failures if text is None or each.message in text), None
    )
    problem = problem or session.dialogue.unmet.get(command_id)
    changes, unreached = outcome_of(session, command_id)
    if changes:
        text = answer_text(session, changes)
    if unreached:
        problem = unreached
    elif not is_answered() and not problem:
        if over and session.status not in ("completed", "stopped"):
            problem = session.ending.message if session.ending else "The run was interrupted. Resume it."
        elif not ended and is_held_up():
            problem = "The run is paused, or waits for an answer. Resume or answer it."
    return CommandResult(
        command_id=command_id,
        done=bool(is_answered() or ended or over),
        text=text,
        problem=problem,
        report_version=session.report.version if session.report else None,
    )

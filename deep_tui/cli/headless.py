"""Sees a run through without the workstation: the answer on stdout, all else on stderr."""

import asyncio
import signal
from contextlib import suppress

import click

from deep_tui.cli.delivery import check_outputs, deliver
from deep_tui.cli.display import figures, showing
from deep_tui.cli.options import Invocation
from deep_tui.errors import UsageError
from deep_tui.export import answer_text
from deep_tui.research.run import Run
from deep_tui.session import events as ev

_EXIT_STATUS = {"completed": 0, "stopped": 0, "no_evidence": 3, "interrupted": 130}
_POLL_SECONDS = 0.02


async def research(question: str, invocation: Invocation) -> int:
    check_outputs(invocation)
    if invocation.settings.model.name is None and invocation.verbosity:
        click.echo("No model is set, so the built-in analyst will write a brief of quotes. See --model.", err=True)
    run = await Run.create(question, invocation.settings, interactive=False)
    if invocation.verbosity:
        click.echo(f"Session {run.session.id}", err=True)
    return await _see_through(run, invocation, 0, writes_by_default=True)


async def resume(session_id: str, invocation: Invocation) -> int:
    check_outputs(invocation)
    run = await Run.open(session_id, invocation.settings, invocation.overrides, interactive=False)
    since = len(run.session.events)
    await run.resume()
    return await _see_through(run, invocation, since, writes_by_default=True)


async def steer(session_id: str, text: str, scope: str | None, invocation: Invocation) -> int:
    """A running session takes the steer itself. A saved one is carried on here, to a new version of its report."""
    check_outputs(invocation)
    run = await Run.open(session_id, invocation.settings, invocation.overrides, interactive=False)
    session, since = run.session, len(run.session.events)
    try:
        command_id = await run.steer(text, scope)
        while not (response := _response(run, command_id, since)) and not run.error:
            if command_id in session.command_ids and not run.is_live and session.ending:
                break
            if command_id in session.command_ids and not run.store.has_writer():
                response = f"The steer is saved, but the run was interrupted: deep-tui resume {session.id}"
                break
            await asyncio.sleep(_POLL_SECONDS)
        if response and not invocation.events:
            click.echo(response)
        if (run.is_writer and session.status != "paused") or session.status == "failed" or invocation.files:
            return await _see_through(run, invocation, len(session.events), writes_by_default=False, answers=False)
        if run.error:
            raise run.error
    finally:
        await run.close()
    return 0


def _response(run: Run, command_id: str, since: int) -> str:
    for event in run.session.events[since:]:
        match event:
            case ev.Receipt() if event.command_id == command_id:
                return event.text
            case ev.Answered() if event.id == command_id:
                return f"Answered: {run.session.questions[event.question_id].text}"
            case ev.Replied() if event.asked_id == command_id:
                unanswered = "The saved pages don't hold the answer. To research it: /add QUESTION"
                return answer_text(run.session, event.section) if event.section else unanswered
    return ""


async def _see_through(
    run: Run, invocation: Invocation, since: int, writes_by_default: bool, answers: bool = True
) -> int:
    waiting = asyncio.create_task(run.wait())
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        # Windows has no such handlers; there Ctrl-C cancels this task instead.
        with suppress(AttributeError, NotImplementedError, RuntimeError):
            asyncio.get_running_loop().add_signal_handler(getattr(signal, name), waiting.cancel)
    with showing(run, invocation.verbosity, invocation.events, since):
        with suppress(asyncio.CancelledError):
            await waiting
        await run.close()
    session = run.session
    delivered = await deliver(session, run.store, invocation, by_default=writes_by_default)
    status = 2 if isinstance(run.error, UsageError) else _EXIT_STATUS.get(session.status, 1) if session.ending else 0
    if status == 0 and answers and not invocation.events:
        click.echo(answer_text(session))
    if session.ending and status:
        click.echo(f"deep-tui: {session.ending.message}", err=True)
    elif session.ending and invocation.verbosity:
        click.echo(f"{session.ending.message} {figures(run)}. To read it: deep-tui open {session.id}", err=True)
    return status or int(not delivered)

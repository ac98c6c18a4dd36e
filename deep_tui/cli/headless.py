"""Sees a run through without the workstation: the answer on stdout, all else on stderr."""

import asyncio
import math
import os
import signal
import sys
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import NoReturn

import click

from deep_tui.cli.delivery import check_outputs, deliver, deliver_failure
from deep_tui.cli.display import figures, showing
from deep_tui.cli.options import Invocation
from deep_tui.cli.streams import complain, say
from deep_tui.errors import DeepTuiError, UsageError
from deep_tui.export.plain import answer_text, response_to
from deep_tui.research.engine.run import Run
from deep_tui.research.engine.watching import until
from deep_tui.research.steering.commands import user_text
from deep_tui.session.events import Event

_EXIT_STATUS = {"completed": 0, "stopped": 0, "no_evidence": 3, "interrupted": 130}


def run_and_exit(work: Coroutine[None, None, int], invocation: Invocation, question: str = "") -> NoReturn:
    """Run one of this file's coroutines and exit with its status."""
    with asyncio.Runner() as runner:
        try:
            status = runner.run(work)
        except (DeepTuiError, OSError, KeyboardInterrupt) as error:
            runner.run(deliver_failure(question, error, invocation))
            raise
        if status == _EXIT_STATUS["interrupted"]:
            os._exit(status)  # all is saved and printed, and a thread may be seconds from the end of an import
    sys.exit(status)


async def research(question: str, invocation: Invocation, request: Event | None = None) -> int:
    check_outputs(invocation)
    if invocation.settings.model.name is None and invocation.verbosity:
        say("No model is set, so the built-in analyst will write a brief of quotes. See --model.")
    run = await Run.create(question, invocation.settings, interactive=False, request=request)
    if invocation.verbosity:
        say(f"Session {run.session.id}")
    return await see_through(run, invocation, 0)


async def open_run(session_id: str, invocation: Invocation) -> Run:
    check_outputs(invocation)
    return await Run.open(session_id, invocation.settings, invocation.overrides, interactive=False)


async def resume(session_id: str, invocation: Invocation) -> int:
    run = await open_run(session_id, invocation)
    since = len(run.session.events)
    await run.resume()
    return await see_through(run, invocation, since)


async def steer(session_id: str, text: str, scope: str | None, invocation: Invocation) -> int:
    """A running session takes the steer itself. A saved one is carried on here, to a new version of its report."""
    async with _steerable(session_id, invocation) as run:
        steer_id, response = await _say(run, text, scope, invocation)
        if response and not invocation.events:
            click.echo(response, err=not invocation.prints_answer)
        return await _finish(run, invocation) or int(steer_id in run.session.dialogue.unmet)


async def ask(session_id: str, question: str, then: list[str], invocation: Invocation) -> int:
    """`then` are commands to give once there is an answer."""
    async with _steerable(session_id, invocation) as run:
        asked_id, response = await _say(run, f"/ask {user_text(question, 'question')}", None, invocation)
        reply = run.session.dialogue.replies.get(asked_id)
        if not (reply and reply.section):
            if response:
                complain(response)
            return await _finish(run, invocation) or (_EXIT_STATUS["no_evidence"] if reply else 1)
        if not invocation.events:
            click.echo(response, err=not invocation.prints_answer)
        if reply.stand_in:
            complain(reply.stand_in)
        for command in then:
            _, receipt = await _say(run, command, None, invocation)
            if receipt and invocation.verbosity:
                say(receipt)
        return await _finish(run, invocation)


@asynccontextmanager
async def _steerable(session_id: str, invocation: Invocation) -> AsyncIterator[Run]:
    run = await open_run(session_id, invocation)
    try:
        if run.is_live and (invocation.overrides or invocation.files or invocation.discord):
            raise UsageError("A running session takes no flags. Steer it with /model or /budget, and export it later.")
        yield run
    finally:
        await run.close()


async def _say(run: Run, text: str, scope: str | None, invocation: Invocation) -> tuple[str, str | None]:
    """The command's id, and what it was answered with."""
    session, since = run.session, len(run.session.events)
    with showing(run, 0, invocation.events, since):
        command_id = await run.steer(text, scope)
        await until(run, lambda: response_to(command_id, session, since) or run.error, math.inf, after=command_id)
    response = response_to(command_id, session, since)
    if not response and not run.error:
        response = f"The steer is saved, but the run ended before it acted: deep-tui resume {session.id}"
    return command_id, response


async def _finish(run: Run, invocation: Invocation) -> int:
    session = run.session
    if (run.is_writer and session.status != "paused") or session.status == "failed" or invocation.files:
        return await see_through(run, invocation, len(session.events), answers=False)
    if run.error:
        raise run.error
    return 0


async def see_through(run: Run, invocation: Invocation, since: int, answers: bool = True) -> int:
    """Unless it `answers`, only what the flags ask for is printed or written."""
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
    delivered = await deliver(session, run.store, invocation, by_default=answers)
    status = 2 if isinstance(run.error, UsageError) else _EXIT_STATUS.get(session.status, 1) if session.ending else 0
    if status == 0 and answers and invocation.prints_answer:
        click.echo(answer_text(session))
    if session.ending and status:
        complain(session.ending.message)
    elif session.ending and invocation.verbosity:
        say(f"{session.ending.message} {figures(run)}. To read it: deep-tui open {session.id}")
    return status or int(not delivered)

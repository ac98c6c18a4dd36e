"""The command that keeps a report current."""

import sys
from typing import Any

import click

from deep_tui.cli.help import Command
from deep_tui.cli.options import EFFORT, METHOD, WRITING, Invocation, run_flags, session_argument
from deep_tui.cli.streams import complain, is_terminal, say
from deep_tui.errors import UsageError

_CHANGED = 4


@click.command(
    cls=Command, short_help="Read and search again, and say what has changed.", unlisted=(*METHOD, *WRITING, *EFFORT)
)
@session_argument
@click.option("--check", is_flag=True, help="Only say whether a cited passage has changed or gone. Nothing is saved.")
@run_flags
def refresh(session_id: str, check: bool, **flags: Any) -> None:
    """Read a report's sources and search again. If anything has changed, a new version begins by saying what.

    Exit status: as for run, and 1 if no source was reached. With --check, 4 if a cited passage has changed or gone.
    """
    from deep_tui.cli import headless

    invocation = Invocation.of(flags)
    headless.run_and_exit((_check if check else _refresh)(session_id, invocation), invocation)


async def _check(session_id: str, invocation: Invocation) -> int:
    from deep_tui.cli.delivery import deliver
    from deep_tui.cli.headless import open_run
    from deep_tui.research.gather.refresh.check import check_sources

    def notify(message: str) -> None:
        if invocation.verbosity > 1:
            say(message)

    run = await open_run(session_id, invocation)
    await run.close()
    found = await check_sources(run.session, run.store, run.settings, notify)
    if found.failed:
        complain(found.text)
    elif found.changed or invocation.verbosity:
        click.echo(found.text, err=not invocation.prints_answer)
    delivered = await deliver(run.session, run.store, invocation, by_default=False)
    return _CHANGED if found.changed else int(found.failed or not delivered)


async def _refresh(session_id: str, invocation: Invocation) -> int:
    from deep_tui.cli.headless import open_run, see_through
    from deep_tui.export.plain import answer_text
    from deep_tui.research.gather.refresh.telling import asking, outcome_of

    run = await open_run(session_id, invocation)
    session, since = run.session, len(run.session.events)
    try:
        if run.is_live or session.direction.paused:
            raise UsageError(f"Session {session.id} has not finished. Let it end first, or look with --check.")
        refresh_id = await run.send(asking(session))
    except BaseException:
        await run.close()
        raise
    status = await see_through(run, invocation, since, answers=False)
    done = session.gathering.refreshes.get(refresh_id)
    if status or not (done and done.ended):
        return status
    changes, problem = outcome_of(session, refresh_id)
    if problem:
        complain(f"{problem} To see why: deep-tui refresh {session.id} --check")
        return 1
    if invocation.prints_answer and changes:
        click.echo(answer_text(session, changes))
    elif invocation.prints_answer and invocation.verbosity and not is_terminal(sys.stdout):
        click.echo(done.ended.summary)  # a terminal has shown it among the progress
    return 0

"""The command that opens a report in the user's editor."""

import asyncio
from typing import Any

import click

from deep_tui.cli.help import Command
from deep_tui.cli.options import EFFORT, METHOD, WRITING, Invocation, run_flags, session_argument
from deep_tui.cli.streams import complain, say
from deep_tui.strings import counted, one_line


@click.command(
    cls=Command,
    short_help="Edit the report in your editor.",
    unlisted=(*METHOD, *WRITING, *EFFORT, "search", "docs", "from_sessions", "language"),
)
@session_argument
@run_flags
def edit(session_id: str, **flags: Any) -> None:
    """Edit the report in $VISUAL or $EDITOR, and save it as a new version.

    What you change is checked again and marked as yours, and no later steer or refresh overwrites it.
    """
    from deep_tui.cli import headless

    invocation = Invocation.of(flags)
    headless.run_and_exit(_edit(session_id, invocation), invocation)


async def _edit(session_id: str, invocation: Invocation) -> int:
    from deep_tui.cli.delivery import deliver
    from deep_tui.cli.headless import open_run, see_through
    from deep_tui.errors import SessionError
    from deep_tui.research.editing.edit_file import EditFile

    run = await open_run(session_id, invocation)
    session, tell = run.session, say if invocation.verbosity else lambda _: None
    try:
        if session.damage:
            raise SessionError(session.damage)
        edit_file = EditFile(session)
        revised = await asyncio.to_thread(edit_file.edit)
        if edit_file.is_taken_up_again:
            tell("That was the text of your last edit, which had not been applied.")
        if revised is None:
            tell(edit_file.why_unchanged)
            return int(not await deliver(session, run.store, invocation, by_default=False))
        since = len(session.events)
        await edit_file.hand_in(run, revised)
        for remark in revised.remarks:
            complain(remark)
        if revised.edit.changes_nothing:
            tell("Only the title was changed.")
            return int(not await deliver(session, run.store, invocation, by_default=False))
        if run.is_writer and session.status == "paused":
            tell(f"The edit is saved, and the research is paused: deep-tui resume {session.id}")
            return 0
        status = await see_through(run, invocation, since, answers=False)
    finally:
        await run.close()
    if status:
        complain("Your edit is saved in the session, and will be in its next report.")
    elif invocation.prints_answer and session.report and session.ending:
        own = [each for each in session.report.sentences() if each.by == "user"]
        click.echo(f"Version {session.report.version} has {counted(len(own), 'sentence')} of yours.")
        for each in filter(lambda each: each.doubtful, own):
            click.echo(f"{each.verdict.symbol} {each.verdict.label}: {one_line(each.text, 200)} ({each.reason})")
    return status

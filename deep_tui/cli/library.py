"""The commands that list, find, rename and delete saved sessions, offline."""

import asyncio
import json
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from deep_tui.cli.checking import check
from deep_tui.cli.options import Invocation, config_flag, session_argument
from deep_tui.cli.streams import say, text_of
from deep_tui.errors import DeepTuiError
from deep_tui.strings import counted, one_line

if TYPE_CHECKING:
    from deep_tui.session.summary import Summary
    from deep_tui.settings import Settings

_json_flag = click.option("--json", "as_json", is_flag=True, help="Print an array of {id, title, status, ...}.")


def _line(summary: "Summary") -> str:
    date = time.strftime("%Y-%m-%d %H:%M", time.localtime(summary.created_at))
    return f"{summary.id}  {date}  {summary.status:<11}  {counted(summary.sources, 'source'):>11}  {summary.title}"


def _print_json(items: list[dict[str, Any]]) -> None:
    click.echo(json.dumps(items, ensure_ascii=False, indent=2))


@click.command("list")
@_json_flag
@config_flag
def list_command(as_json: bool, **_: Any) -> None:
    """List the saved sessions, newest first."""
    from deep_tui.library.sessions import list_sessions

    summaries = list_sessions()
    if as_json:
        _print_json([summary.model_dump() for summary in summaries])
    elif summaries:
        click.echo("\n".join(map(_line, summaries)))
    else:
        say("No sessions yet. Try: deep-tui demo")


@click.command()
@click.argument("words", nargs=-1, required=True)
@_json_flag
@config_flag
def find(words: tuple[str, ...], as_json: bool, **_: Any) -> None:
    """Search the saved sessions' titles, reports, quotes and pages. Exits 1 if none holds all the WORDS."""
    from deep_tui.library import index
    from deep_tui.library.sessions import list_sessions

    typed = text_of(words)
    index.refresh()
    places = index.search(typed)
    found = sorted((each for each in list_sessions() if each.id in places), key=lambda each: places[each.id])
    matches = []
    for summary in found:
        excerpt = next(iter(index.excerpts(typed, summary.id, most=1)), None)
        where, text = (excerpt.place, excerpt.plain) if excerpt else (places[summary.id], summary.question)
        matches.append({**summary.model_dump(), "found_in": where.name.lower(), "excerpt": text})
        if not as_json:
            click.echo(_line(summary) + (f"\n    {where.name.lower()}: {one_line(text)}" if excerpt else ""))
    if as_json:
        _print_json(matches)
    if not found:
        say(f'No saved session holds "{one_line(typed, 60)}". To research it: deep-tui new WORDS')
        sys.exit(1)


@click.command()
@session_argument
@click.argument("title", nargs=-1, required=True)
@config_flag
def rename(session_id: str, title: tuple[str, ...], **flags: Any) -> None:
    """Give a saved or running session another TITLE."""
    say(asyncio.run(_rename(session_id, text_of(title), Invocation.of(flags).settings)))


async def _rename(session_id: str, title: str, settings: "Settings") -> str:
    from deep_tui.research.engine.run import Run

    run = await Run.open(session_id, settings, interactive=False)
    try:
        await run.rename(title)  # a running session takes it from its inbox
    finally:
        await run.close()
    return f'Renamed {run.session.id} to "{one_line(title, 200)}".'


@click.command()
@session_argument
@config_flag
def delete(session_id: str, **_: Any) -> None:
    """Move a session to the trash, from which the workstation's library can restore it."""
    from deep_tui.library import index, sessions

    session_id = sessions.find_session(session_id).id
    sessions.delete_session(session_id)
    with suppress(DeepTuiError):  # old trash and the index are seen to again at their next use
        index.refresh(should_stop=lambda: True)  # which only forgets what is gone
        sessions.empty_trash()
    say(f"Moved {session_id} to the trash for {sessions.DAYS_IN_TRASH} days. In the library, t shows the trash.")


COMMANDS = [check, list_command, find, rename, delete]

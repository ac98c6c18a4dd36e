"""The commands that list, find, rename, tag and delete saved sessions, offline."""

import asyncio
import json
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from deep_tui.cli.help import Command
from deep_tui.cli.options import Invocation, config_flag, session_argument
from deep_tui.cli.streams import say, text_of
from deep_tui.errors import DeepTuiError, UsageError
from deep_tui.strings import counted, one_line

if TYPE_CHECKING:
    from deep_tui.session.summary import Summary
    from deep_tui.settings import Settings

_POLL_SECONDS = 0.02
_json_flag = click.option("--json", "as_json", is_flag=True, help="Print an array of {id, title, status, ...}.")


def _line(summary: "Summary") -> str:
    date = time.strftime("%Y-%m-%d %H:%M", time.localtime(summary.created_at))
    title = " ".join([summary.title, *(f"#{tag}" for tag in summary.tags)])
    return f"{summary.id}  {date}  {summary.state:<11}  {counted(summary.sources, 'source'):>11}  {title}"


def _print_json(items: list[dict[str, Any]]) -> None:
    click.echo(json.dumps(items, ensure_ascii=False, indent=2))


@click.command("list", cls=Command, short_help="List the saved sessions, with their ids.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only those with this tag; repeatable.")
@_json_flag
@config_flag
def list_command(tags: tuple[str, ...], as_json: bool, **_: Any) -> None:
    """List the saved sessions, newest first."""
    from deep_tui.library.sessions import list_sessions
    from deep_tui.session.tags import has_tags, parse_tags

    wanted = parse_tags(" ".join(tags))
    summaries = [each for each in list_sessions() if has_tags(each.tags, wanted)]
    if as_json:
        _print_json([summary.model_dump() for summary in summaries])
    elif summaries:
        click.echo("\n".join(map(_line, summaries)))
    else:
        say(
            "No session is tagged so. To tag one: deep-tui tag ID TAG"
            if wanted
            else "No sessions yet. Try: deep-tui demo"
        )


@click.command(cls=Command, short_help="Search them for words.")
@click.argument("words", nargs=-1, required=True)
@_json_flag
@config_flag
def find(words: tuple[str, ...], as_json: bool, **_: Any) -> None:
    """Search the saved sessions' titles, tags, reports, quotes and pages. Exits 1 if none holds all the WORDS."""
    from deep_tui.library import index
    from deep_tui.library.sessions import list_sessions
    from deep_tui.session.tags import has_tags, split_search

    typed = text_of(words)
    index.refresh()
    text, tags = split_search(typed)
    summaries = [each for each in list_sessions() if has_tags(each.tags, tags, by_beginning=True)]
    places = index.search(typed) if text or not tags else {each.id: index.FoundIn.TITLE for each in summaries}
    found = sorted((each for each in summaries if each.id in places), key=lambda each: places[each.id])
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


@click.command(cls=Command, short_help="Give one another title.")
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


@click.command(cls=Command, short_help="File one under tags.")
@session_argument
@click.argument("tags", nargs=-1)
@click.option("--remove", is_flag=True, help="Take these tags away.")
@config_flag
def tag(session_id: str, tags: tuple[str, ...], remove: bool, **flags: Any) -> None:
    """Add TAGS to a saved or running session, and print all that it has."""
    if remove and not tags:
        raise UsageError("Name the tags to take away: deep-tui tag ID --remove TAG")
    for each in asyncio.run(_tag(session_id, " ".join(tags), remove, Invocation.of(flags).settings)):
        click.echo(each)


async def _tag(session_id: str, typed: str, remove: bool, settings: "Settings") -> list[str]:
    from deep_tui.research.engine.run import Run
    from deep_tui.session.events.filing import Tagged
    from deep_tui.session.tags import parse_tags, tags_of

    tags = parse_tags(typed)
    run = await Run.open(session_id, settings, interactive=False)
    try:
        if tags:
            sent = await run.send(Tagged(removed=tags) if remove else Tagged(added=tags))
            while sent not in run.session.dialogue.command_ids and not run.error:  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)  # a running session takes it from its inbox
        return tags_of(run.session)
    finally:
        await run.close()


@click.command(cls=Command, short_help="Move one to the trash.")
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

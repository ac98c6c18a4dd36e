"""The command that lists a session's sources and corrects their details."""

import asyncio
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import click

from deep_tui.cli.help import Command
from deep_tui.cli.options import Invocation, config_flag, session_argument
from deep_tui.cli.streams import say
from deep_tui.errors import UsageError
from deep_tui.strings import one_line

if TYPE_CHECKING:
    from deep_tui.session.records import Source
    from deep_tui.settings import Settings


@click.command(
    cls=Command,
    short_help="List its sources, or correct their details.",
    examples=['sources 5a3b 2 --author "Lee, Ann" --year 2024'],
)
@session_argument
@click.argument("which", metavar="[SOURCE]", required=False)
@click.option("--title", help="The work's title.")
@click.option("--author", "authors", multiple=True, help='"Lee, Ann", or "{An Organisation}"; repeatable.')
@click.option("--date", "--year", "date", metavar="YYYY[-MM[-DD]]", help="When it was published.")
@click.option("--venue", help="The journal, book or publisher.")
@click.option("--doi", help="Such as 10.1000/182.")
@click.option("--key", help="The citation key, for BibTeX and Pandoc.")
@config_flag
def sources(
    session_id: str, which: str | None, authors: tuple[str, ...], config_root: Any, **given: str | None
) -> None:
    """List a session's sources, or correct one's details.

    SOURCE is its number in the list, its key, or part of its title or address. An empty value clears a detail.
    """
    from deep_tui.library.sessions import find_session

    given["authors"] = "; ".join(authors) if authors else None
    typed = {name: text for name, text in given.items() if text is not None}
    if typed and not which:
        raise UsageError(f"Say which source to correct. To see their numbers: deep-tui sources {session_id}")
    session = find_session(session_id).load()
    listed = dict(enumerate(session.latest_sources(with_snippets=True), 1))
    if which:
        number = _number_of(which, listed, session.id)
        listed = {number: listed[number]}
        if typed:
            settings = Invocation.of({"config_root": config_root}).settings
            listed[number] = asyncio.run(_correct(session.id, listed[number], typed, settings))
    for number, source in listed.items():
        click.echo(_described(number, source))
    if not listed:
        say(f"Session {session.id} has read no source.")


def _number_of(which: str, listed: dict[int, "Source"], session_id: str) -> int:
    wanted = which.removeprefix("@").casefold()
    exact, partial = [], []
    for number, source in listed.items():
        title, url = source.title.casefold(), unquote(source.url).casefold()
        if wanted in (str(number), source.id, source.publication.citation_key.casefold(), title, url):
            exact.append(number)
        elif not wanted.isdecimal() and (wanted in title or wanted in url):
            partial.append(number)
    if len(found := exact or partial) == 1:
        return found[0]
    problem = f"“{one_line(which, 60)}” fits {f'{len(found)} sources' if found else 'no source'}"
    raise UsageError(f"{problem}. Give its number from: deep-tui sources {session_id}")


async def _correct(session_id: str, source: "Source", typed: dict[str, str], settings: "Settings") -> "Source":
    from deep_tui.research.engine.run import Run
    from deep_tui.sources.details import correction

    if (corrected := correction(source, typed)) is None:
        return source
    run = await Run.open(session_id, settings, interactive=False)
    try:
        await run.send(corrected)  # a running session takes it from its inbox
    finally:
        await run.close()
    say(f"Corrected. Exports follow: deep-tui export {session_id}")
    return corrected.applied_to(source)


def _described(number: int, source: "Source") -> str:
    from deep_tui.sources.details import details_of
    from deep_tui.urls import place

    details = details_of(source) | {"address": place(source.url)}
    title = one_line(details.pop("title"))
    return f"{number:>3}  {title}" + "".join(f"\n     {k:<8} {one_line(text)}" for k, text in details.items() if text)

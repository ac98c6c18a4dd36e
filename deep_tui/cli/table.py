"""The command that researches a table."""

import csv
import io
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deep_tui.cli.help import Command
from deep_tui.cli.options import WRITING, Invocation, run_flags
from deep_tui.cli.streams import DASH, say, text_of
from deep_tui.errors import UsageError

if TYPE_CHECKING:
    from deep_tui.session.events.table import TableRequested

_MOST_ROWS = 5000
_MOST_COLUMNS = 50
_NO_EVIDENCE = 3


@click.command(
    cls=Command,
    short_help="Research many things by the same facts.",
    unlisted=("hosted", "review", *WRITING),
    reworded={
        "hold_plan": "Show the rows, the columns and the likely cost, and stop.",
        "max_iterations": "With 1, an empty cell is not searched for again.",
    },
    examples=[
        'table "vector databases" --column Licence --xlsx databases.xlsx',
        'table "annual reports" --docs filings --column Revenue --csv -',
    ],
)
@click.argument("subject", nargs=-1, required=True)
@click.option("--row", "names", multiple=True, metavar="NAME", help="A thing to research; repeatable.")
@click.option(
    "--rows",
    "listing",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="A file with a row's name on each line, or a CSV file with them in its first column, under a header.",
)
@click.option("--column", "columns", multiple=True, metavar="NAME", help="What to find for each row; repeatable.")
@run_flags
def table(
    subject: tuple[str, ...], names: tuple[str, ...], listing: str | None, columns: tuple[str, ...], **flags: Any
) -> None:
    """Research many things at once, in a table where every cell leads to its quote.

    Without rows, they are the files in --docs, or are found by researching SUBJECT. Without columns, they are
    proposed.
    """
    if [subject == (DASH,), listing == DASH, DASH in flags["docs"]].count(True) > 1:
        raise UsageError("Standard input can hold only one of the subject, the rows and a document.")
    if flags["hosted"] or flags["review"]:
        other = "--hosted" if flags["hosted"] else "--review"
        raise UsageError(f"A table can't be made with {other}. Leave it out, or use deep-tui run {other}.")
    request = _request([*names, *(_names_in(listing) if listing else ())], list(columns))
    text, invocation = text_of(subject), Invocation.of({**flags, "hosted": False})
    from deep_tui.cli import headless

    work = _look_over(text, request, invocation) if flags["hold_plan"] else headless.research(text, invocation, request)
    headless.run_and_exit(work, invocation, text)


def _request(rows: list[str], columns: list[str]) -> "TableRequested":
    from deep_tui.session.events.table import TableRequested
    from deep_tui.session.table_records import Column, Row
    from deep_tui.strings import one_line

    for kind, names, most in (("row", rows, _MOST_ROWS), ("column", columns, _MOST_COLUMNS)):
        if not all(map(one_line, names)):
            raise UsageError(f"A {kind} has no name. Give one after each --{kind}.")
        if len(names) > most:
            raise UsageError(f"There are {len(names):,} {kind}s, and the limit is {most:,}. Split the table.")
    return TableRequested(rows=[Row.named(name) for name in rows], columns=[Column.named(name) for name in columns])


def _names_in(path: str) -> list[str]:
    from deep_tui.strings import decode

    try:
        text = decode(sys.stdin.buffer.read() if path == DASH else Path(path).read_bytes())
        lines = _first_column(text) if Path(path).suffix.lower() in (".csv", ".tsv") else text.splitlines()
    except (ValueError, csv.Error) as error:
        raise UsageError(f"{path} can't be read: {error}. Save it as plain text or CSV.") from None
    if not (names := [line.strip() for line in lines if line.strip()]):
        raise UsageError(f"{path} names no rows. Put one on each line, and in a CSV file a header above them.")
    return names


def _first_column(text: str) -> list[str]:
    """A spreadsheet separates by commas, semicolons or tabs, as its country does."""
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    return [cells[0] for cells in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) if cells][1:]


async def _look_over(subject: str, request: "TableRequested", invocation: Invocation) -> int:
    import asyncio

    from deep_tui.cli.display import showing
    from deep_tui.cli.streams import complain
    from deep_tui.research.engine.run import Run
    from deep_tui.research.table.estimate import estimate
    from deep_tui.research.table.method import TableResearch

    run = await Run.create(subject, invocation.settings, request=request)
    session, settled = run.session, asyncio.Event()
    run.subscribe(lambda _: settled.set() if session.status != "running" else None)
    try:
        with showing(run, invocation.verbosity, invocation.events, 0):
            await settled.wait()
        if session.ending:
            complain(session.ending.message)
            return 1
    finally:
        await run.close()
    if not session.table.rows:
        complain(TableResearch().why_empty(session))
        return _NO_EVIDENCE
    if invocation.prints_answer:
        for title, named in (("Rows", session.table.rows), ("Columns", session.table.columns)):
            click.echo("\n  ".join([f"{title}:", *(each.name for each in named)]))
        click.echo(estimate(session).text)
    outputs = [word for name, path in invocation.files.items() for word in (f"--{name}", path)]
    say(f"To start: {shlex.join(['deep-tui', 'resume', session.id, *outputs])}")
    say(f"To change it first: deep-tui open {session.id}")
    return 0

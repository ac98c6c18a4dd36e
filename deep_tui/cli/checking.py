"""The command that checks a finished text."""

from typing import Any

import click

from deep_tui import paths
from deep_tui.cli.help import Command
from deep_tui.cli.options import METHOD, WRITING, Invocation, run_flags
from deep_tui.cli.streams import DASH, read_input, say
from deep_tui.errors import UsageError


@click.command(
    cls=Command,
    short_help="Give each sentence of your text a verdict and a quote.",
    unlisted=(*METHOD, *WRITING, "language", "max_iterations"),
    examples=["check draft.docx --html checked.html"],
)
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, readable=False))
@run_flags
def check(file: str, **flags: Any) -> None:
    """Give each sentence of FILE a verdict and a quote.

    It reads what the text cites, searches for claims that cite nothing, and prints the doubtful sentences. No word is
    changed. - is standard input.

    Exit status: 0 checked, whatever the verdicts, 1 a failure, 2 bad usage or an unreadable file, 130 interrupted.
    """
    if file == DASH and DASH in flags["docs"]:
        raise UsageError("Standard input can hold the text to check or a document, but not both. Save one as a file.")
    if flags["hosted"]:
        raise UsageError("A hosted job can't check a text. Leave out --hosted.")
    invocation = Invocation.of({**flags, "hosted": False})
    for name, target in invocation.files.items():
        if DASH not in (file, target) and paths.resolve(target) == paths.resolve(file):
            raise UsageError(f"--{name} would write over the text to check. Give it another path.")
    from deep_tui.cli import headless

    headless.run_and_exit(_check(file, invocation), invocation, f"Check {file}")


async def _check(file: str, invocation: Invocation) -> int:
    from deep_tui.cli import headless
    from deep_tui.cli.delivery import check_outputs
    from deep_tui.cli.progress import ProgressDisplay
    from deep_tui.export.doubts import doubts_text
    from deep_tui.research.engine.run import Run
    from deep_tui.research.tracing.opening import content_of, text_to_check

    check_outputs(invocation)
    settings, path = invocation.settings, paths.expand(file)
    content, name = (read_input(), "standard input") if file == DASH else (content_of(path, settings), path.name)
    with ProgressDisplay() as display:
        given = await text_to_check(content, name, settings, display.notify, None if file == DASH else path)
    run = await Run.create(given.question, settings, interactive=False, request=given)
    if invocation.verbosity:
        say(f"Session {run.session.id}")
    status = await headless.see_through(run, invocation, 0, answers=False)
    if run.session.status in ("completed", "stopped") and invocation.prints_answer:
        click.echo(doubts_text(run.session))
    return status

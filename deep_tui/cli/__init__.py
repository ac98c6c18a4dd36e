"""The command line. Each command imports what it needs when it runs."""

import gc
import sys
from itertools import takewhile
from typing import Any

import click

from deep_tui import paths
from deep_tui.cli import (
    checking,
    editing,
    library,
    reading,
    refreshing,
    researching,
    saved,
    serving,
    setting_up,
    sources,
    table,
)
from deep_tui.cli.help import write_examples, write_sections
from deep_tui.cli.near_misses import mistake_in
from deep_tui.cli.streams import complain, guard_output
from deep_tui.errors import DeepTuiError, UsageError
from deep_tui.memory import tune_process

_GROUPS: dict[str, list[click.Command]] = {
    "Start": [researching.new, researching.run, table.table, checking.check, researching.demo],
    "Work on a session, by its id": [
        researching.open_session,
        researching.ask,
        researching.steer,
        editing.edit,
        saved.export,
        refreshing.refresh,
        researching.resume,
        sources.sources,
        saved.verify,
        saved.compare,
        saved.fork,
    ],
    "Library": [library.list_command, library.find, library.rename, library.tag, library.delete],
    "Set up": [setting_up.doctor, reading.read, setting_up.prompts, setting_up.completion],
    "For programs": [serving.serve, serving.mcp],
}
_EXAMPLES = [
    '"Do heat pumps work at -25 °C?"',
    'run "What do these studies find?" --docs papers --pdf report.pdf',
    'table "vector databases" --column Licence --xlsx databases.xlsx',
]


def _words(parent: click.Context, args: list[str]) -> list[str]:
    """The arguments without the flags and their values. A leading -- says that they are a question."""
    if args[:1] == ["--"]:
        return []
    words = researching.new.make_context("new", list(args), parent, resilient_parsing=True).params.get("question")
    return list(words or takewhile(lambda word: not word.startswith("-"), args))


class _Commands(click.Group):
    """Whatever is not a command is a question for the workstation."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing and (not args or args[0] not in (*self.commands, "-h", "--help", "--version")):
            if mistake := mistake_in(_words(ctx, args), self.commands):
                complain(mistake)
                ctx.exit(2)
            args = ["new", *args]
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_examples(formatter, _EXAMPLES)
        listed = {title: [(str(c.name), c.short_help or "") for c in group] for title, group in _GROUPS.items()}
        write_sections(formatter, listed)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (DeepTuiError, OSError) as error:
            from deep_tui.settings import redact
            from deep_tui.strings import clean

            complain(clean(redact(_explain(error))))
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except KeyboardInterrupt:
            ctx.exit(130)


def _explain(error: DeepTuiError | OSError) -> str:
    if isinstance(error, OSError) and error.filename:
        return paths.explain("use", error.filename, error)
    return str(error)


@click.group(
    "deep-tui",
    cls=_Commands,
    commands=[each for group in _GROUPS.values() for each in group],
    options_metavar="",
    epilog="deep-tui COMMAND --help lists its flags, and deep-tui --version the version.",
    subcommand_metavar="[QUESTION | COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="deep-tui", message="%(prog)s %(version)s")
def commands() -> None:
    """Deep research in the terminal, where every sentence leads to the words it rests on.

    Alone, it opens the workstation. With a question, it starts on it there.
    """


def main() -> None:
    output = guard_output()
    tune_process()
    try:
        commands(prog_name="deep-tui")
    except SystemExit as ending:
        sys.stdout.flush()
        sys.exit(ending.code or int(output.lost_output))
    finally:
        gc.freeze()  # or leaving would walk every object several times

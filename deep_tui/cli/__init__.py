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
    sources,
    table,
    tools,
)
from deep_tui.cli.near_misses import mistake_in
from deep_tui.cli.streams import complain, guard_output
from deep_tui.errors import DeepTuiError, UsageError
from deep_tui.memory import tune_process

_MODULES = researching, checking, table, refreshing, editing, library, saved, sources, serving, tools, reading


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
        return f"Can't use {error.filename}: {error.strerror}. {paths.remedy(error)}"
    return str(error)


@click.group(
    "deep-tui",
    cls=_Commands,
    commands=[each for module in _MODULES for each in module.COMMANDS],
    subcommand_metavar="[QUESTION | COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="deep-tui", message="%(prog)s %(version)s")
def commands() -> None:
    """Deep research in the terminal, where every sentence leads to the words it rests on.

    With no command it opens the workstation, and with a question it starts on it (see deep-tui new --help).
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

"""The commands that research."""

import sys
from dataclasses import replace
from typing import Any

import click

from deep_tui.cli.help import Command
from deep_tui.cli.options import (
    EFFORT,
    HEADLESS,
    METHOD,
    WRITING,
    Invocation,
    reporting_flags,
    run_flags,
    session_argument,
)
from deep_tui.cli.streams import DASH, is_terminal, say, take_keyboard, text_of
from deep_tui.errors import UsageError


def _on_terminal() -> bool:
    return all(map(is_terminal, (sys.stdin, sys.stdout, sys.stderr)))


def _text(words: tuple[str, ...], flags: dict[str, Any]) -> str:
    if words == (DASH,) and DASH in flags["docs"]:
        raise UsageError("Standard input can hold the question or a document, but not both. Give one in another way.")
    return text_of(words)


def _asking(flags: dict[str, Any]) -> Invocation:
    """With a question in hand, litellm can load while the rest of the app does."""
    invocation = Invocation.of(flags)
    if invocation.settings.model.in_use:
        from deep_tui.llm import gateway

        gateway.start()
    return invocation


def _workstation(invocation: Invocation, **start: Any) -> None:
    if is_terminal(sys.stdin) and is_terminal(sys.stdout) and not is_terminal(sys.stderr):
        problem = "The workstation draws on standard error, which is redirected. Leave out 2>, or use deep-tui run."
        click.echo(f"deep-tui: {problem}")  # where the user is looking
        raise UsageError(problem)
    if not _on_terminal():
        raise UsageError("The workstation needs a terminal. Without one, use deep-tui run or deep-tui export.")
    delivers = bool(invocation.files or invocation.discord)
    if delivers:
        from deep_tui.cli.delivery import check_outputs

        check_outputs(invocation)
    from deep_tui.ui import run_workstation

    last = run_workstation(invocation.settings, flags=invocation.overrides, **start)
    if delivers and last:
        from deep_tui.cli.saved import export_session

        sys.exit(export_session(last, invocation))


@click.command(cls=Command, short_help="Research a question in the workstation.", unlisted=HEADLESS)
@click.argument("question", nargs=-1)
@run_flags
def new(question: tuple[str, ...], **flags: Any) -> None:
    """Open the workstation, and start on QUESTION if there is one. The word "new" can be left out."""
    text = _text(question, flags)
    invocation = _asking(flags) if text else Invocation.of(flags)
    if question == (DASH,) or DASH in flags["docs"]:
        take_keyboard()
    _workstation(invocation, question=text or None)


@click.command("open", cls=Command, short_help="Open it in the workstation.", unlisted=(*METHOD, *HEADLESS))
@session_argument
@run_flags
def open_session(session_id: str, **flags: Any) -> None:
    """Open a saved or running session in the workstation. It needs no network."""
    from deep_tui.library.sessions import find_session

    _workstation(Invocation.of(flags), session_id=find_session(session_id).id)


@click.command(cls=Command, short_help="Try it offline, with no key.")
@reporting_flags
def demo(**flags: Any) -> None:
    """Research a sample question offline, with no key."""
    invocation = Invocation.of(flags)
    if _on_terminal():
        _workstation(invocation, demo=True)
        return
    from deep_tui.cli import headless
    from deep_tui.demo import DEMO_QUESTION, demo_settings

    invocation = replace(invocation, settings=demo_settings(invocation.settings))
    headless.run_and_exit(headless.research(DEMO_QUESTION, invocation), invocation, DEMO_QUESTION)


@click.command(
    cls=Command,
    short_help="Research a question, and print the answer.",
    unlisted=["hold_plan"],
    examples=[
        'run "Do heat pumps work at -25 °C?" --pdf report.pdf',
        'run "What do these studies find?" --docs papers --review',
    ],
)
@click.argument("question", nargs=-1, required=True)
@run_flags
def run(question: tuple[str, ...], **flags: Any) -> None:
    """Research QUESTION without asking anything, print the answer, and write the report to report.md.

    Progress goes to stderr. QUESTION can be - for stdin.

    Exit status: 0 a report, 1 a failure, 2 bad usage or settings, 3 no evidence found, 130 interrupted.
    """
    text, invocation = _text(question, flags), _asking(flags)
    if flags["hold_plan"] and invocation.verbosity:
        say("--hold-plan is ignored, since run never waits. To approve the plan, use deep-tui new.")
    from deep_tui.cli import headless

    headless.run_and_exit(headless.research(text, invocation), invocation, text)


@click.command(cls=Command, short_help="Go on from where it stopped.", unlisted=METHOD)
@session_argument
@run_flags
def resume(session_id: str, **flags: Any) -> None:
    """Go on with a session from where it stopped, without repeating finished work. It prints as run does."""
    from deep_tui.cli import headless

    invocation = Invocation.of(flags)
    headless.run_and_exit(headless.resume(session_id, invocation), invocation)


@click.command(
    cls=Command,
    short_help="Change the research, or revise the report.",
    unlisted=METHOD,
    examples=['steer 5a3b "add a chapter on running costs"', "steer 5a3b /undo"],
)
@session_argument
@click.argument("text", nargs=-1, required=True)
@click.option("--scope", metavar="TITLE", help="Steer only this chapter, topic or section of the report.")
@run_flags
def steer(session_id: str, text: tuple[str, ...], scope: str | None, **flags: Any) -> None:
    """Send a command or free text to a running session, or carry a saved one on with it.

    Free text can also revise the report, as in "shorten the first section". /undo takes it back.
    It exits 1 if such a wish is not carried out.
    """
    from deep_tui.cli import headless

    words, invocation = _text(text, flags), Invocation.of(flags)
    headless.run_and_exit(headless.steer(session_id, words, scope, invocation), invocation)


@click.command(
    cls=Command,
    short_help="Ask a follow-up question about the report.",
    unlisted=(*METHOD, *WRITING, *EFFORT),
    examples=['ask 5a3b "Which of these is cheapest to run?"'],
)
@session_argument
@click.argument("question", nargs=-1, required=True)
@click.option("--include", is_flag=True, help="Add the answer to the report.")
@click.option("--keep", is_flag=True, help="Keep the answer, so that it is exported beside the report.")
@run_flags
def ask(session_id: str, question: tuple[str, ...], include: bool, keep: bool, **flags: Any) -> None:
    """Ask about a session's report, or for a summary or a memo, and print the answer. QUESTION can be - for stdin.

    Exit status: 0 an answer, 1 a failure, 2 bad usage or settings, 3 no answer found, 130 interrupted.
    """
    from deep_tui.cli import headless

    text, invocation = _text(question, flags), Invocation.of(flags)
    then = [command for command, wanted in (("/include", include), ("/keep", keep)) if wanted]
    headless.run_and_exit(headless.ask(session_id, text, then, invocation), invocation)

"""The commands that help to set deep-tui up and look inside it."""

import asyncio
import sys
from typing import Any

import click

from deep_tui.cli.help import Command
from deep_tui.cli.options import Invocation, config_flag, service_flags


@click.command(cls=Command, short_help="Copy the prompts, for editing.")
@config_flag
def prompts(**flags: Any) -> None:
    """Copy the prompt templates to the config folder, for editing. Your own copies are kept."""
    from deep_tui.llm.prompt_copies import copy_prompts

    root = Invocation.of(flags).settings.config_root
    click.echo(
        f"Copied {len(copy_prompts(root))} templates to {root / 'prompts'}. Delete one to get the original back."
    )


@click.command(cls=Command, short_help="Test the settings, the model and the search.")
@service_flags
@config_flag
def doctor(**flags: Any) -> None:
    """Test the settings and each service that is turned on, and name each remedy."""
    from deep_tui.doctor import run_checks
    from deep_tui.doctor.summary import summary

    settings = Invocation.of(flags).settings
    checks = asyncio.run(run_checks(settings))
    width = max(len(check.name) for check in checks)
    for check in checks:
        passed = click.style("!", "yellow") if check.remedy else click.style("✓", "green")
        mark = {"ok": passed, "failed": click.style("✗", "red")}.get(check.state, "·")
        click.echo(f"{mark} {check.name:<{width}}  {check.detail} {check.remedy}".rstrip())
    click.echo(f"\nFor a bug report, paste these lines. They hold no key.\n\n{summary(checks, settings)}")
    sys.exit(any(check.state == "failed" for check in checks))


@click.command(cls=Command, short_help="Print the shell's completion script.")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the shell's completion script, as in: eval "$(deep-tui completion bash)"."""
    from click.shell_completion import shell_complete

    shell_complete(ctx.find_root().command, {}, "deep-tui", "_DEEP_TUI_COMPLETE", f"{shell}_source")

"""The commands that offer research to other programs."""

import asyncio
import os
import re
from typing import TYPE_CHECKING, Any

import click

from deep_tui.cli.help import Command
from deep_tui.cli.options import Invocation, output_flags, run_flags
from deep_tui.cli.streams import DASH
from deep_tui.errors import UsageError, require_extra

if TYPE_CHECKING:
    from deep_tui.settings import Settings

_TOKEN_VARIABLE = "DEEP_TUI_SERVE_TOKEN"


def _without_outputs(command: click.Command) -> click.Command:
    """A server's reports and progress go to its callers."""
    outputs = click.command()(output_flags(lambda: None)).params
    unused = {"events", "verbosity", *(flag.name for flag in outputs)}
    command.params = [flag for flag in command.params if flag.name not in unused]
    return command


def _settings(flags: dict[str, Any]) -> "Settings":
    from deep_tui.research.run_settings import located

    return located(Invocation.of(flags).settings)


def _origin(text: str) -> str:
    origin = text.lower().removesuffix("/")
    if not re.fullmatch(r"[a-z][a-z+-]*://[^/\s*]+", origin):
        raise UsageError(f"{text} is not an origin. Give a scheme, a host and any port: http://localhost:5173")
    return origin


@_without_outputs
@click.command(cls=Command, short_help="Serve research over HTTP and WebSocket.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes a free one.")
@click.option("--allow-origin", multiple=True, metavar="ORIGIN", help="A web app that may call; repeatable.")
@run_flags
def serve(port: int, allow_origin: tuple[str, ...], **flags: Any) -> None:
    """Serve research over HTTP and WebSocket, on 127.0.0.1 only. The other flags are defaults for its runs.

    Callers need a token: DEEP_TUI_SERVE_TOKEN, or else one that is made and printed at the start.
    """
    for module in ("fastapi", "uvicorn", "websockets"):
        require_extra(module, "serve")
    import secrets

    from deep_tui.serve.lifetime import serve_http

    origins, settings = list(map(_origin, allow_origin)), _settings(flags)
    given = os.environ.get(_TOKEN_VARIABLE, "").strip()  # after the settings, which load the .env file
    if not re.fullmatch(r"[!-~]*", given):
        raise UsageError(f"{_TOKEN_VARIABLE} can't be sent in a header. Use ASCII without spaces, or unset it.")
    token = given or secrets.token_urlsafe(32)

    def announce(url: str) -> None:
        click.echo(f"Serving at {url} (API docs: {url}/docs). Ctrl-C stops it.")
        click.echo(f"Token: as in {_TOKEN_VARIABLE}" if given else f"Token: {token}")

    asyncio.run(serve_http(settings, port, token, origins, announce))


@_without_outputs
@click.command(cls=Command, short_help="Serve research to an assistant, over MCP.")
@run_flags
def mcp(**flags: Any) -> None:
    """Serve research to an assistant, as an MCP server on stdio. The flags are defaults for its runs."""
    require_extra("mcp", "mcp")
    if DASH in flags["docs"]:
        raise UsageError("An MCP server hears its assistant on standard input. Give --docs a path in place of -.")
    from deep_tui.serve.lifetime import serve_mcp

    asyncio.run(serve_mcp(_settings(flags)))

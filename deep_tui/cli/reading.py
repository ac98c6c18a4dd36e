"""The command that shows a source as the research reads it."""

import asyncio
import stat
from typing import TYPE_CHECKING, Any

import click

from deep_tui import paths
from deep_tui.cli.help import Command
from deep_tui.cli.options import Invocation, config_flag
from deep_tui.cli.streams import DASH, complain, read_input
from deep_tui.errors import SourceError, UsageError
from deep_tui.notices import Notify

if TYPE_CHECKING:
    from deep_tui.settings import Settings
    from deep_tui.sources.documents import Document


@click.command(cls=Command, short_help="Print a file or page as the research reads it.")
@click.argument("source", metavar="FILE-OR-URL")
@config_flag
def read(source: str, **flags: Any) -> None:
    """Print a file's or page's text as the research reads it. - is standard input."""
    from deep_tui.cli.progress import ProgressDisplay

    settings = Invocation.of(flags).settings
    try:
        with ProgressDisplay() as display:
            if source.lower().startswith(("http://", "https://")):
                document = asyncio.run(_read_page(source, settings, display.notify))
            else:
                document = _read_file(source, settings, display.notify)
    except SourceError as error:
        raise SourceError(f"Can't read {'standard input' if source == DASH else source}: {error}") from error
    click.echo(document.text)
    for pages, remark in ((document.ocr_pages, "Read by OCR, which can err"), (document.unread_pages, "Not read")):
        if pages:
            complain(f"{remark}: page{'s' * (len(pages) > 1)} {_ranges(pages)}.")


def _read_file(name: str, settings: "Settings", notify: Notify) -> "Document":
    from deep_tui.sources.local.folders import read_file
    from deep_tui.sources.readers import read_bytes

    if name == DASH:
        content = read_input()
    else:
        path = paths.expand(name)
        try:
            if stat.S_ISREG(path.stat().st_mode):
                return asyncio.run(read_file(paths.resolve(path), settings, notify))
            if path.is_dir():
                raise UsageError(f"{path} is a folder. Give one file, or research them all with --docs.")
            if not path.is_fifo():
                raise FileNotFoundError
            content = path.read_bytes()  # as from <(command)
        except FileNotFoundError:
            raise UsageError(
                f"There is no file {path}. Give a file, or an address that begins with https://."
            ) from None
        except OSError as error:
            raise UsageError(paths.explain("read", path, error)) from error
    return asyncio.run(read_bytes(content, url="file:///standard%20input", settings=settings.reading, notify=notify))


async def _read_page(url: str, settings: "Settings", notify: Notify) -> "Document":
    from deep_tui.session.records import passes
    from deep_tui.sources.web import Web

    web, search = Web(settings), settings.search
    try:
        return await web.read(
            url, allows_url=lambda url: passes(url, search.allowed_domains, search.blocked_domains), notify=notify
        )
    finally:
        await web.aclose()


def _ranges(pages: list[int]) -> str:
    firsts, lasts = ([page for page in sorted(pages) if page + step not in pages] for step in (-1, 1))
    return ", ".join(f"{a}" if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True))

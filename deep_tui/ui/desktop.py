"""Handing things to the rest of the computer: the browser, the clipboard and the user's editor."""

import asyncio
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urldefrag, urlsplit

from textual.app import App, SuspendNotSupported

from deep_tui import paths
from deep_tui.errors import UsageError
from deep_tui.export.links import link_to_quote
from deep_tui.research.editing.editor import open_in_editor
from deep_tui.session.records import Evidence, Source
from deep_tui.strings import decode

T = TypeVar("T")
_CLIPBOARDS = (["pbcopy"], ["wl-copy"], ["xclip", "-selection", "clipboard"], ["xsel", "--clipboard", "--input"])


def address_of(source: Source, evidence: Evidence | None) -> str:
    """Where a browser shows the quote. A session may be someone else's, so only the web and PDFs are opened."""
    url = urldefrag(source.final_url or source.url).url
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") and not (parts.scheme == "file" and not parts.netloc and _is_pdf(url)):
        raise UsageError("Only web pages and local PDFs open outside. The saved page can be read here.")
    return link_to_quote(url, evidence) if evidence else url


def _is_pdf(url: str) -> bool:
    from deep_tui.sources.local.files import path_of

    path = path_of(url)
    return path.suffix.lower() == ".pdf" and path.is_file()


def open_in_browser(address: str) -> bool:
    """Blocks. False where there is no browser, or only one that would take over this terminal."""
    import webbrowser

    try:
        browser = webbrowser.get()
    except webbrowser.Error:
        return False
    in_terminal = type(browser) is webbrowser.GenericBrowser or isinstance(browser, webbrowser.Elinks)
    return (not in_terminal or "BROWSER" in os.environ) and browser.open(address)


def copy_to_system(text: str) -> None:
    """Blocks. The terminal is asked too (OSC 52), so having no clipboard here is no failure."""
    for command in _CLIPBOARDS:
        with suppress(OSError, subprocess.SubprocessError):
            if shutil.which(command[0]):
                quiet = subprocess.DEVNULL
                subprocess.run(command, input=text.encode(), stdout=quiet, stderr=quiet, timeout=2, check=True)
                return


def edit(text: str) -> str:
    """Blocks until the user's editor closes. The app must have let go of the terminal."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "brief.md"
        try:
            file.write_text(text, encoding="utf-8")
            open_in_editor(file)
            return decode(file.read_bytes())
        except (OSError, UsageError) as error:
            raise UsageError(f"{error} The text is unchanged.") from error


async def with_the_terminal(app: App[Any], work: Callable[[], T]) -> T:
    """Hands the terminal to work that blocks, such as an editor."""
    try:
        # Research goes on meanwhile, so nothing may be painted. An error inside `suspend` would never resume.
        with app.batch_update(), app.suspend():
            working = asyncio.ensure_future(asyncio.to_thread(work))
            await asyncio.wait([working])
    except SuspendNotSupported:
        raise UsageError("This terminal can't be handed to an editor. Edit the text here.") from None
    try:
        return working.result()
    except OSError as error:
        raise UsageError(paths.explain("use", error.filename, error)) from error

"""What a session that checks a text begins with."""

import asyncio
from pathlib import Path
from urllib.parse import quote

from deep_tui import paths
from deep_tui.errors import SourceError, UsageError
from deep_tui.notices import Notify, ignore
from deep_tui.research.tracing.manuscript import read_manuscript
from deep_tui.session.events.tracing import TextGiven
from deep_tui.session.report import sentences_in
from deep_tui.settings import Settings
from deep_tui.sources.readers import read_bytes
from deep_tui.sources.readers.raw import MarkdownDocument, WithLinks
from deep_tui.strings import one_line

_LONGEST_TEXT = 500_000


def content_of(path: Path, settings: Settings) -> bytes:
    """It blocks. One byte more than the limit is enough for the readers to refuse it by."""
    try:
        with path.open("rb") as file:
            return file.read(int(settings.reading.max_megabytes * 1e6) + 1)
    except FileNotFoundError:
        raise UsageError(f"There is no file {path}. Give the path of the text to check.") from None
    except OSError as error:
        raise UsageError(paths.explain("read", path, error)) from error


async def text_to_check(
    content: bytes, name: str, settings: Settings, notify: Notify = ignore, path: Path | None = None
) -> TextGiven:
    """The request to give `Run.create`. `path` is where the text is kept, if it is a file."""
    reading = WithLinks(**dict(settings.reading))
    try:
        document = await read_bytes(content, url=f"file:///{quote(name)}", settings=reading, notify=notify)
    except SourceError as error:
        raise UsageError(f"Can't read {name}: {error}") from error
    if len(document.text) > _LONGEST_TEXT:
        raise UsageError(f"{name} holds over {_LONGEST_TEXT:,} characters. Check it a part at a time.")
    url = paths.resolve(path).as_uri() if path else ""
    manuscript = await asyncio.to_thread(
        read_manuscript, document.text, by="user", is_markdown=isinstance(document, MarkdownDocument), url=url
    )
    if not any(each.kind == "claim" for each in sentences_in(manuscript.sections)):
        raise UsageError(f"{name} holds no sentence to check. See what is read of it with deep-tui read.")
    return TextGiven(
        name=one_line(name, 100),
        url=url,
        text=document.text,
        manuscript=manuscript.model_copy(update={"title": one_line(manuscript.title or document.title, 200)}),
    )

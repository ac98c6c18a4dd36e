"""Turning the bytes of a page or a file into a Document. The content decides the format, never the suffix."""

import asyncio

from deep_tui.errors import SourceError
from deep_tui.settings.reading import ReadingSettings
from deep_tui.sources.documents import Document
from deep_tui.text import clean, decode, one_line


async def read_bytes(data: bytes, *, url: str, settings: ReadingSettings, content_type: str = "") -> Document:
    return await asyncio.to_thread(_read, data, url)


async def warm_up() -> None:
    """Start a parser early."""


def document_from_text(title: str, text: str) -> Document:
    return Document(one_line(title), clean(text).strip())


def _read(data: bytes, url: str) -> Document:
    try:
        text = decode(data)
    except ValueError as error:
        raise SourceError(str(error)) from error
    if not text.lstrip().startswith("<"):
        return document_from_text(url.rsplit("/", 1)[-1], text)
    import re

    import trafilatura

    main = trafilatura.extract(text, output_format="markdown", favor_recall=True, include_comments=False)
    if not main:
        raise SourceError("the page has no text")
    title = re.search(r"<title>(.*?)</title>", text, re.DOTALL)
    return document_from_text(title[1] if title else url, main)

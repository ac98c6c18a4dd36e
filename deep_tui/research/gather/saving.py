"""Saving a text as a version of a source."""

import time
from typing import Any

from deep_tui.research.work.context import Context
from deep_tui.session.records import Source, SourceKind
from deep_tui.strings import count_words, one_line


async def save_source(
    context: Context, url: str, title: str, kind: SourceKind, text: str, read_at: float = 0, **details: Any
) -> Source:
    """`read_at` is for a text that was really read earlier, and `details` are further fields of the source."""
    text_hash, words = await context.finish(lambda: (context.store.save_text(text), count_words(text)))
    return Source(
        id=context.session.version_id(url, text_hash),
        url=url,
        title=one_line(title, 200),
        kind=kind,
        text_hash=text_hash,
        words=words,
        saved_at=read_at or time.time(),
        **details,
    )

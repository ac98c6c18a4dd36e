"""What the searches showed of a page that its site keeps from us. It may be quoted, and is marked as such."""

import re

from deep_tui.research.gather.saving import save_source
from deep_tui.research.work.context import Context
from deep_tui.session.events import PageRead
from deep_tui.session.records import Hit
from deep_tui.session.state import Session
from deep_tui.sources.documents import Document
from deep_tui.strings import count_words
from deep_tui.text.sentences import ends_sentence, sentence_spans

_OMISSION = re.compile(r"\.{3,}|…+")
_FEWEST_WORDS = 6


def was_read(session: Session, url: str) -> bool:
    """The page itself."""
    source = session.source_at(url)
    return source is not None and not source.snippet_only


async def keep_snippets(context: Context, url: str) -> None:
    session = context.session
    hits = [hit for found in session.gathering.searches.values() for hit in found if hit.url == url]
    if not (text := await context.finish(lambda: _quotable(hits))):
        return
    title, publication = hits[0].title or url, hits[0].publication
    source = await save_source(context, url, title, "web", text, publication=publication, snippet_only=True)
    if source.id not in session.sources and not was_read(session, url):
        context.emit(PageRead(source=source))


def _quotable(hits: list[Hit]) -> str:
    """A search's crawler may have met the wall too."""
    from deep_tui.sources.fetching.markup import Markup
    from deep_tui.sources.fetching.walls import wall_in

    shown = (hit.snippet for hit in hits if not wall_in(Document(hit.title, hit.snippet), Markup()))
    runs = dict.fromkeys(_whole_sentences(piece) for snippet in shown for piece in _OMISSION.split(snippet))
    kept = (run for run in runs if count_words(run) >= _FEWEST_WORDS and not any(run in o for o in runs if o != run))
    return "\n\n".join(kept)


def _whole_sentences(piece: str) -> str:
    """The half that a search cut off may have reversed the meaning."""
    spans = [(start, end) for start, end in sentence_spans(piece) if ends_sentence(piece[start:end])]
    if spans and piece[spans[0][0]].islower():
        del spans[0]
    return piece[spans[0][0] : spans[-1][1]] if spans else ""

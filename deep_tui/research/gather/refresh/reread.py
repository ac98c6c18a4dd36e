"""Read one source again, and tell a page that changed or went from one that could not be reached."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from deep_tui.errors import SourceError
from deep_tui.notices import Notify
from deep_tui.research.gather.read import NOT_GIVEN, changes_in, is_named
from deep_tui.research.gather.versions import Version, wording
from deep_tui.session.events.gathering import PageReread, PassageChange
from deep_tui.session.records import Evidence, Hit, Source
from deep_tui.session.state import Session
from deep_tui.session.store import Store
from deep_tui.settings import redact
from deep_tui.sources.documents import Document
from deep_tui.sources.fetching.policy import GoneError, NotModifiedError
from deep_tui.strings import one_line
from deep_tui.text.words import language_of

if TYPE_CHECKING:
    from deep_tui.research.work.services import Services

_A_STUB = 0.2
"""Of the saved text's length. A reply so short that shares no sentence with it is taken for a notice."""

Keep = Callable[[Hit, Document], Awaitable[Source]]


def can_be_reread(source: Source) -> bool:
    """A tool's result, a calculation, an abstract from a catalogue and a search's snippet were never read as pages."""
    return source.url.startswith(("http:", "https:", "file:")) and not source.part_read


async def reread(
    held: Source, session: Session, store: Store, services: "Services", notify: Notify, keep: Keep, refresh_id: str = ""
) -> PageReread:
    """`keep` makes a source of a text that differs from the one held."""
    page = PageReread(refresh_id=refresh_id, url=held.url, outcome="same")
    hit = session.gathering.hits.get(held.url) or Hit(url=held.url)
    text, was_gone = await store.text(held.text_hash), held.url in session.gathering.gone
    try:
        document = await _read(held, hit, session, services, notify, conditionally=not was_gone)
        if document.text != text and not held.url.startswith("file:"):
            await asyncio.to_thread(_require_the_page, held, text, document)
    except NotModifiedError:
        return page
    except GoneError as error:
        evidence = (item for item in session.evidence.values() if session.sources[item.source_id].url == held.url)
        changes = [PassageChange(evidence_id=item.id, was=one_line(item.quote)) for item in evidence]
        return page if was_gone else page.model_copy(update={"outcome": "gone", "changes": changes, **_cause(error)})
    except SourceError as error:
        return page.model_copy(update={"outcome": "unreachable", **_cause(error)})
    page = page.model_copy(update={"validators": document.validators})
    if document.text == text and not was_gone:
        return page
    source = await keep(hit, document)
    changes = await changes_in(session, store, source, document.text)
    if document.whole_page and not all(change.now for change in changes):
        changes = await asyncio.to_thread(_apart_from_margins, changes, dict(session.evidence), document)
    return page.model_copy(update={"outcome": "revised", "source": source, "changes": changes})


def _apart_from_margins(
    changes: list[PassageChange], evidence: dict[str, Evidence], document: Document
) -> list[PassageChange]:
    """A redesign, or a search service's copy of the page, may draw the bounds of the main text elsewhere."""
    main, whole = Version(document.text), Version(document.whole_page)
    quoted = ((change, wording(evidence[change.evidence_id].quote)) for change in changes)
    return [change for change, words in quoted if change.now or main.has(words) or not whole.has(words)]


def _cause(error: SourceError) -> dict[str, str]:
    return {"cause": one_line(redact(str(error)), 300)}


async def _read(
    held: Source, hit: Hit, session: Session, services: "Services", notify: Notify, conditionally: bool
) -> Document:
    from deep_tui.sources.local.files import path_of

    if held.url.startswith("file:"):
        path = path_of(held.url)
        if not services.may_read(path):
            raise SourceError(NOT_GIVEN)
        await asyncio.to_thread(_require_the_file, path, services.settings.search.docs)
        return await services.documents.read(path, notify)
    is_open_copy = hit.pdf_url and (held.page_starts or hit.abstract_only)
    asks_edition = not (is_open_copy or is_named(session, held.url))
    return await services.web.read(
        hit.pdf_url if is_open_copy else held.url,
        allows_url=session.allows_url,
        notify=notify,
        language=await asyncio.to_thread(language_of, session.question) if asks_edition else "",
        question=session.goal,
        again=True,
        validators=session.gathering.validators.get(held.id) if conditionally else None,
    )


def _require_the_file(path: Path, roots: list[str]) -> None:
    """When the whole folder is missing or empty, it is likelier that a drive is not mounted."""
    try:
        path.stat()
    except FileNotFoundError:
        folder = next((Path(root) for root in roots if Path(root) in path.parents), path.parent)
        if not any(folder.glob("*")):
            raise SourceError(f"The folder {folder} is missing or empty. Is its drive connected?") from None
        raise GoneError("The file was deleted or moved.") from None
    except OSError as error:
        raise SourceError(f"It can't be opened: {error.strerror}.") from None


def _require_the_page(held: Source, text: str, document: Document) -> None:
    """Sites also answer 200 for a page that is gone, and with notices that no wall resembles."""
    led_home = document.final_url != held.final_url and _is_front_page(document.final_url or held.url)
    led_home = led_home and not _is_front_page(held.final_url or held.url)
    if not led_home and len(document.text) > _A_STUB * len(text):
        return
    old, new = Version(text), Version(document.text)
    if any(new.has(old.wording(span)) for each, _ in old.passages for _, span in old.sentences(each.start, each.end)):
        return
    if led_home:
        raise GoneError("It now leads to the site's front page.")
    raise SourceError(f"The site sent only “{one_line(document.text, 80)}” in place of the page.")


def _is_front_page(url: str) -> bool:
    address = urlsplit(url)
    return not (address.path.strip("/") or address.query)

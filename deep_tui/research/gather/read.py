"""Read one page or file, and save its text."""

import asyncio
from functools import partial

from deep_tui.errors import SourceError
from deep_tui.research.gather.rounds import topic_of
from deep_tui.research.gather.saving import save_source
from deep_tui.research.gather.snippets import keep_snippets, was_read
from deep_tui.research.gather.versions import changed_passages
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.session.events import PageRead, RunStarted
from deep_tui.session.events.gathering import PassageChange
from deep_tui.session.gathering import Round
from deep_tui.session.records import Evidence, Hit, Publication, Source
from deep_tui.session.state import Session
from deep_tui.session.store import Store
from deep_tui.sources.documents import Document
from deep_tui.sources.fetching.policy import ClosedPageError
from deep_tui.text.words import language_of
from deep_tui.urls import place

NOT_GIVEN = "This file was not given on this machine. Name it with --docs or /read."


def read_steps(session: Session, urls: list[str], node_id: str = "") -> list[Step]:
    unread = (url for url in urls if not was_read(session, url) and session.allows_url(url))
    return unless_failed(session, (_step(url, node_id) for url in unread))


def read_steps_of(session: Session, current: Round) -> list[Step]:
    """A page is read once. But one that the user names is read afresh, and so is a file in each new run."""
    urls, topic = current.chosen.urls if current.chosen else [], topic_of(session, current)

    def is_stale(url: str) -> bool:
        last = session.gathering.last_read.get(url)
        if last is None or last.position > current.position:
            return False
        run_began = session.events_of(RunStarted)[-1].at
        return url in topic.links or (url.startswith("file:") and session.events[last.position].at < run_began)

    again = (_step(url, topic.id, current.id) for url in urls if is_stale(url) and session.allows_url(url))
    return [*read_steps(session, urls, topic.id), *unless_failed(session, again)]


def _step(url: str, node_id: str, *again_for: str) -> Step:
    return read.step(url, *again_for, label=f"Reading {place(url)}", node_id=node_id, lane="page")


def unread(session: Session) -> dict[str, str]:
    """Sources that could not be read, by URL, with the cause."""
    listed = session.gathering.documents
    causes = {**(listed.unreadable if listed else {}), **{e.subject[0]: e.message for e in read.failures(session)}}
    return {url: cause for url, cause in causes.items() if session.allows_url(url)}


@step_type(on_failure="go_on")
async def read(context: Context) -> None:
    session, (url, *again) = context.session, context.step.subject
    hit = session.gathering.hits.get(url) or Hit(url=url)
    try:
        document, read_at = await obtain(context, hit, afresh=bool(again) or is_named(session, url))
    except ClosedPageError:
        await keep_snippets(context, url)
        raise
    source = await saved_version(context, hit, document, read_at)
    changes = await changes_in(session, context.store, source, document.text)
    outdated = [change.evidence_id for change in changes]
    context.emit(PageRead(source=source, outdated=outdated, validators=document.validators))


def is_named(session: Session, url: str) -> bool:
    """By the user, in the question or a steer."""
    return any(url in topic.links for topic in (session.first_look, *session.direction.walk()))


async def saved_version(context: Context, hit: Hit, document: Document, read_at: float = 0) -> Source:
    # A catalogue knows a paper's details better than its PDF does; a page knows its own better than a search engine.
    catalogued = hit.abstract_only or bool(hit.pdf_url or hit.publication.doi)
    details = (document.publication, hit.publication) if catalogued else (hit.publication, document.publication)
    title = (catalogued and hit.title) or document.title or hit.title or place(hit.url)
    return await save_source(
        context,
        hit.url,
        title,
        "paper" if catalogued else document.kind,
        document.text,
        read_at,
        final_url="" if document.final_url == hit.url else document.final_url,
        publication=Publication(**{name: value for publication in details for name, value in publication if value}),
        abstract_only=document.abstract_only,
        page_starts=document.page_starts,
        ocr_pages=document.ocr_pages,
        unread_pages=document.unread_pages,
        links=document.links,
    )


async def changes_in(session: Session, store: Store, version: Source, text: str) -> list[PassageChange]:
    """What became of the evidence from earlier versions of a source, where this text no longer has it."""
    earlier: dict[str, list[Evidence]] = {}
    for item in session.evidence.values() if session.source_at(version.url) else ():
        if (source := session.sources[item.source_id]).url == version.url and source.text_hash != version.text_hash:
            earlier.setdefault(source.text_hash, []).append(item)
    versions = [(await store.text(text_hash), evidence) for text_hash, evidence in earlier.items()]
    return await asyncio.to_thread(changed_passages, versions, version, text) if versions else []


async def obtain(context: Context, hit: Hit, afresh: bool) -> tuple[Document, float]:
    """The document, and when it was really read if that was earlier."""
    from deep_tui.sources.local.files import path_of

    web, allows_url = context.services.web, context.session.allows_url
    is_file = hit.url.startswith("file:")
    if is_file and context.services.may_read(path_of(hit.url)):
        return await context.services.documents.read(path_of(hit.url), context.notify), 0
    if hit.pdf_url and allows_url(hit.pdf_url):
        try:
            return await web.read(hit.pdf_url, allows_url=allows_url, notify=context.notify), 0
        except SourceError as error:
            context.notify(f"The full text of “{hit.title}” can't be read: {error}")
    if hit.text_hash and not afresh:
        text = await context.store.text(hit.text_hash)
        return Document(hit.title, text, abstract_only=hit.abstract_only), hit.saved_at
    if is_file:
        raise SourceError(NOT_GIVEN, temporary=True)
    # The user gets the very edition that they name.
    language = "" if afresh else await asyncio.to_thread(language_of, context.session.question)
    fetch = partial(web.read, allows_url=allows_url, notify=context.notify, question=context.session.goal)
    return await fetch(hit.url, language=language, snippet=hit.snippet), 0

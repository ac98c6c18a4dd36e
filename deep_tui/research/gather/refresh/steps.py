"""A refresh's steps: read every source again, repeat the searches, read what is new, and let it all take effect."""

import asyncio
from contextlib import nullcontext
from functools import partial

from deep_tui.errors import SourceError, UsageError
from deep_tui.ranking.hits import by_promise
from deep_tui.ranking.standing import predates
from deep_tui.research.gather.copies import copies_of
from deep_tui.research.gather.read import obtain, saved_version
from deep_tui.research.gather.refresh.news import new_quotes, searches_to_repeat, unseen
from deep_tui.research.gather.refresh.reread import can_be_reread, reread
from deep_tui.research.gather.refresh.telling import cited_evidence, standing
from deep_tui.research.gather.search import hits_for
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.session.events import Event, Receipt
from deep_tui.session.events.gathering import NewPagesChosen, PageReread, Refreshed, SearchedAgain
from deep_tui.session.operations import Control, Operation, RuleOnQuote
from deep_tui.session.records import Finding
from deep_tui.session.refresh import Refresh
from deep_tui.session.state import Session
from deep_tui.settings import redact
from deep_tui.strings import counted, one_line
from deep_tui.urls import place

_NEW_PAGES = 0.25
"""Of a run's pages."""
_PAID_SEARCH = "model"


def refresh_steps(session: Session) -> list[Step]:
    """Of the latest refresh: one that was interrupted gives way to the next."""
    refresh = next(reversed(session.gathering.refreshes.values()), None)
    if refresh is None or refresh.ended:
        return []
    looking = [] if _was_cut(session, refresh) else _looking_steps(session, refresh)
    return looking or [take_effect.step(refresh.id, label="Weighing what has changed")]


def _was_cut(session: Session, refresh: Refresh) -> bool:
    """A stop of the run that wrote the report doesn't hold back its refresh."""
    later = (each for each in session.dialogue.steers.values() if each.at > refresh.asked.at)
    return bool(session.cut) and any(isinstance(op, Control) for each in later for op in each.operations or [])


def _looking_steps(session: Session, refresh: Refresh) -> list[Step]:
    reading = [
        read_again.step(refresh.id, url, label=f"Reading {place(url)} again", lane="page")
        for url in _to_read_again(session)
        if url not in refresh.pages
    ]
    if refresh.chosen is None:
        searching = [
            search_again.step(refresh.id, *search, label=f"Searching “{one_line(search[1], 80)}” again", lane="search")
            for search in _searches(session, refresh)
            if search not in refresh.searches
        ]
        choosing = [choose_new.step(refresh.id, label="Finding new pages")]
        return unless_failed(session, [*reading, *searching]) or unless_failed(session, choosing)
    unread = (hit.url for hit in refresh.chosen.hits if hit.url not in refresh.pages and session.allows_url(hit.url))
    return unless_failed(
        session, (read_new.step(refresh.id, url, label=f"Reading {place(url)}", lane="page") for url in unread)
    )


def _to_read_again(session: Session) -> list[str]:
    """Not only those that are cited, since a sentence is mended from all of them."""
    sources = filter(can_be_reread, session.latest_sources())
    return [each.url for each in sources if session.allows_url(each.url) and session.allows_url(each.final_url)]


def _searches(session: Session, refresh: Refresh) -> list[tuple[str, str]]:
    """The model's own search is a model call, so it waits for a sign that something has changed."""
    searches = searches_to_repeat(session)
    has_changed = any(map(session.is_usable, refresh.changes))
    return [search for search in searches if search[0] != _PAID_SEARCH or has_changed]


def _emit(context: Context, event: Event) -> None:
    """A step that is saving a page outlives its cancelling, and by then the refresh may have ended or been undone."""
    refresh = context.session.gathering.refreshes.get(context.step.subject[0])
    if refresh and not refresh.ended:
        context.emit(event)


@step_type(on_failure="go_on")
async def read_again(context: Context) -> None:
    session, (refresh_id, url) = context.session, context.step.subject
    held, keep = session.sources[session.gathering.last_read[url].source_id], partial(saved_version, context)
    _emit(context, await reread(held, session, context.store, context.services, context.notify, keep, refresh_id))


@step_type(on_failure="go_on", budget_share=0.8)
async def search_again(context: Context) -> None:
    refresh_id, provider, query = context.step.subject
    try:
        hits = await hits_for(context, provider, query, nullcontext())
    except UsageError as error:  # such as a folder that has moved, which leaves the other sources worth reading
        raise SourceError(str(error), temporary=True) from None
    _emit(context, SearchedAgain(refresh_id=refresh_id, provider=provider, query=query, hits=hits))


@step_type(on_failure="go_on")
async def choose_new(context: Context) -> None:
    session, refresh = context.session, context.session.gathering.refreshes[context.step.subject[0]]
    ranked = await asyncio.to_thread(by_promise, unseen(session, refresh), session.goal, session.trusted_domains)
    hits = [hit for hit in ranked if not predates(hit.publication, session.since)]
    most = max(round(session.limits.max_pages * _NEW_PAGES), 1) + len(refresh.pages_that("gone"))  # they may have moved
    _emit(context, NewPagesChosen(refresh_id=refresh.id, hits=hits[:most]))


@step_type(on_failure="go_on")
async def read_new(context: Context) -> None:
    refresh_id, url = context.step.subject
    chosen = context.session.gathering.refreshes[refresh_id].chosen
    hit = next(hit for hit in (chosen.hits if chosen else []) if hit.url == url)
    try:
        document, read_at = await obtain(context, hit, afresh=False)
    except SourceError as error:
        if not error.temporary:
            raise
        cause = one_line(redact(str(error)), 300)
        return _emit(context, PageReread(refresh_id=refresh_id, url=url, outcome="unreachable", cause=cause))
    source = await saved_version(context, hit, document, read_at)
    page = PageReread(refresh_id=refresh_id, url=url, outcome="new", source=source, validators=document.validators)
    return _emit(context, page)


@step_type(on_failure="end_run")
async def take_effect(context: Context) -> None:
    session, refresh = context.session, context.session.gathering.refreshes[context.step.subject[0]]
    quotes, cited = await new_quotes(context, refresh), cited_evidence(session)
    new = [quote.evidence for own in quotes.values() for quote in own]
    lost = {key: change for key, change in refresh.changes.items() if session.is_usable(key)}
    # What only lost words is no news, and is wanted only where the report rested on it.
    changed = {key: each.successor for key, each in lost.items() if each.successor and (each.now or key in cited)}
    new_sources = [page.source for page in refresh.pages_that("new") if page.source]
    moved = await copies_of(context, [key for key in lost if key not in changed], new_sources)
    successors = changed | moved
    findings = {
        topic.id: [
            *_carried_on(session.findings(topic.id, alone=True), {key: item.id for key, item in successors.items()}),
            *(Finding(evidence_id=quote.evidence.id, score=quote.score) for quote in quotes.get(topic.id, [])),
        ]
        for topic in (session.first_look, *session.topics())
    }
    found = {finding.evidence_id for own in findings.values() for finding in own}
    news = [*(item for key, item in changed.items() if key not in cited), *new]
    told = {item.id for key, item in changed.items() if key in cited}
    new_ids = [key for key in dict.fromkeys(item.id for item in news) if key in found - told]
    pinned = (item for key, item in successors.items() if session.direction.quotes.get(key) == "pin")
    pins: list[Operation] = [RuleOnQuote(evidence_id=item.id, rule="pin") for item in pinned]
    used = {item.source_id for item in (*new, *moved.values())}
    pages = [*refresh.pages_that("revised"), *refresh.pages_that("gone")]
    pages += [page for page in refresh.pages_that("new") if page.source and page.source.id in used]
    back = [page.url for page in refresh.pages_that("revised") if _has_words_back(session, page)]
    summary = _summary(session, refresh, len(new_ids), moved=len(cited.intersection(moved)), back=len(back))
    ended = Refreshed(
        refresh_id=refresh.id,
        urls=[page.url for page in pages],
        evidence=[*successors.values(), *new],
        findings={key: own for key, own in findings.items() if own},
        new=new_ids,
        moved={key: item.id for key, item in moved.items()},
        operations=pins,
        matters=bool(lost or new or back),
        summary=summary,
    )
    context.emit(ended)
    context.emit(Receipt(command_id=refresh.id, text=summary))


def _has_words_back(session: Session, page: PageReread) -> bool:
    """Evidence that its last reading lacked."""
    return bool(session.gathering.last_read[page.url].outdated - {change.evidence_id for change in page.changes})


def _carried_on(findings: list[Finding], successors: dict[str, str]) -> list[Finding]:
    """A passage that took a quote's place does for the topic what the quote did."""
    changed = ((finding, key) for finding in findings for key in finding.with_copies if key in successors)
    return [Finding(evidence_id=successors[key], score=finding.score) for finding, key in changed]


def _summary(session: Session, refresh: Refresh, new: int, moved: int, back: int) -> str:
    cited, urls = cited_evidence(session), _to_read_again(session)
    pages = [
        page.model_copy(update={"changes": [each for each in page.changes if each.evidence_id in cited]})
        if (page := refresh.pages.get(url))
        else PageReread(refresh_id=refresh.id, url=url, outcome="unreachable")
        for url in urls
    ]
    skipped = {session.source_of(key).url for key in cited}.difference(urls)
    said = [standing(pages, len(skipped))]
    if moved:
        said.append(f"Found {counted(moved, 'cited passage')} unchanged at another address.")
    if back:
        said.append(f"Quotes that had gone are back in {counted(back, 'source')}.")
    if refresh.searches or new:
        said.append(f"Found {counted(new, 'new passage')}." if new else "Found nothing new.")
    wanted = _searches(session, refresh)
    if failed := sum(search not in refresh.searches for search in wanted):
        said.append(f"{counted(failed, 'search', 'searches')} failed or didn't run.")
    if len(wanted) < len(searches_to_repeat(session)):
        said.append("The model's own search was not paid for again.")
    return " ".join(said)

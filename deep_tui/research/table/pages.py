"""Searching for a pass's pages, choosing among the hits, and reading them."""

import asyncio
from collections import defaultdict

from deep_tui.analysts.row_names import RowNames, file_name, pattern_for
from deep_tui.errors import SourceError
from deep_tui.ranking.hits import by_promise, is_needless_edition
from deep_tui.ranking.sections import in_turns
from deep_tui.ranking.standing import predates
from deep_tui.research.gather.read import read, read_steps
from deep_tui.research.gather.rounds import general_providers
from deep_tui.research.gather.search import results_of, search_step
from deep_tui.research.table.row_pages import pages_of
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.session.events.gathering import Refreshed
from deep_tui.session.events.table import RowFilled, RowPagesChosen
from deep_tui.session.records import Hit, Link
from deep_tui.session.state import Session
from deep_tui.session.table import RowPass
from deep_tui.session.table_records import Row
from deep_tui.strings import one_line
from deep_tui.text.words import language_of

_MOST_LINKS = 2
_MOST_PROVEN = 3
_RECENT_FILLS = 50


def page_steps(session: Session, current: RowPass, name: str) -> list[Step]:
    """Until its pages are saved. A failed choice is still listed, since the pass can't go on without it."""
    if not current.opened.queries:
        return []
    chosen = current.chosen
    if chosen is None:
        searches = (
            search_step(provider, query)
            for provider, query in _searches(session, current)
            if session.gathering.results(provider, query) is None or _is_stale(session, current, (provider, query))
        )
        return unless_failed(session, searches) or [_choosing(current, name, 0)]
    # A page that can't be read costs nothing: the next hit takes its place.
    lost = sum(bool(read.failure(session, url)) for url in chosen.urls)
    replacing = [_choosing(current, name, lost)] if lost > chosen.replaced else []
    return read_steps(session, chosen.urls) or unless_failed(session, replacing)


def _is_stale(session: Session, current: RowPass, search: tuple[str, str]) -> bool:
    return current.opened.reason in ("deeper", "refresh") and session.table.searched_at[search] < current.opened.at


def _searches(session: Session, current: RowPass) -> list[tuple[str, str]]:
    return [(provider, query) for query in current.opened.queries for provider in general_providers(session)]


def _choosing(current: RowPass, name: str, lost: int) -> Step:
    return choose_row_pages.step(current.opened.id, str(lost), label=f"Finding pages for {one_line(name, 60)}")


@step_type(on_failure="go_on")
async def choose_row_pages(context: Context) -> None:
    session, current = context.session, context.session.table.row_pass(context.step.subject[0])
    row = session.table.layout.rows.get(current.opened.row_id)
    results = results_of(session, _searches(session, current))
    language = await asyncio.to_thread(language_of, session.goal)
    hits = await asyncio.to_thread(by_promise, results, row.name if row else session.goal, session.trusted_domains)
    if row:
        hits = await asyncio.to_thread(_closest_first, hits, _links_at_hand(session, row), row, session.table.rows)
    if current.opened.reason == "refresh":  # what was passed over before is no news
        since = session.events_of(Refreshed)[-1].at
        hits = [hit for hit in hits if session.table.first_hit_at.get(hit.url, 0) >= since]
    urls = list(current.chosen.urls) if current.chosen else []
    lost = sum(bool(read.failure(session, url)) for url in urls)
    most = len(urls) - current.chosen.replaced if current.chosen else current.opened.pages
    known = {*urls, *(pages_of(session, row) if row else ())}
    for hit in {each.url: each for each in hits}.values():
        unwanted = hit.url in known or predates(hit.publication, session.since) or read.failure(session, hit.url)
        wanted = len(urls) - lost < most and not unwanted and session.allows_url(hit.url)
        if wanted and not is_needless_edition(hit.url, [*known, *urls], language):
            urls.append(hit.url)
    if row and not current.chosen and current.opened.reason != "refresh":
        urls += [url for url in _proven_pages(session) if url not in known and url not in urls]
    context.emit(RowPagesChosen(pass_id=current.opened.id, urls=urls, replaced=lost))


def _proven_pages(session: Session) -> list[str]:
    """Those that have filled cells of several rows. They are read already, so they cost no part of a row's share."""
    rows_of: defaultdict[str, set[str]] = defaultdict(set)
    for filled in session.events_of(RowFilled)[-_RECENT_FILLS:]:
        for item in filled.evidence:
            rows_of[session.sources[item.source_id].url].add(filled.row.id)
    shared = (url for url, rows in rows_of.items() if len(rows) > 1)
    return sorted(shared, key=lambda url: -len(rows_of[url]))[:_MOST_PROVEN]


def _links_at_hand(session: Session, row: Row) -> list[Link]:
    sources = filter(None, map(session.source_at, pages_of(session, row)))
    return [link for source in sources for link in source.links] if session.reaches_the_web else []


def _closest_first(hits: list[Hit], links: list[Link], row: Row, rows: list[Row]) -> list[Hit]:
    """Two of the row's own pages take turns with one that names it. Another row's come last, if they name it.

    A search for an everyday word may miss its page, which a list of such things links to by name.
    """
    names = RowNames.of(rows)
    groups: dict[str, list[Hit]] = {"own": [], "naming": [], "unknown": [], "other": []}
    for hit in hits:
        owners = names.owners_of_title(hit.title, file_name(hit.url))
        named = row.id in names.named_in(f"{hit.title}\n{hit.snippet}")
        if named or row.id in owners or not owners:
            groups["own" if row.id in owners else "other" if owners else "naming" if named else "unknown"].append(hit)
    naming_it = pattern_for([row.name, *row.aliases])
    linked = (link for link in links if naming_it.match(link.text) and names.owners_of_heading(link.text) == {row.id})
    own = [*groups["own"], *[Hit(url=link.url, title=link.text) for link in linked][:_MOST_LINKS]]
    return [*in_turns([own[::2], own[1::2], groups["naming"]]), *groups["unknown"], *groups["other"]]


def require_a_page(session: Session, urls: list[str]) -> None:
    """That nothing could be read must not pass for there being nothing to find."""
    failures = [failure for url in urls if (failure := read.failure(session, url))]
    if failures and not any(map(session.source_at, urls)):
        raise SourceError(f"No page could be read. {failures[0].message}", temporary=True)

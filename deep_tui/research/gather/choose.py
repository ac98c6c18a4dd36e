"""Merge a round's hits and choose the pages to read, within the run's allowance."""

import asyncio
from collections.abc import Iterable

from deep_tui.ranking.hits import by_promise, is_needless_edition
from deep_tui.ranking.sections import in_turns
from deep_tui.ranking.standing import predates
from deep_tui.research.gather.allowance import chosen_urls, pages_left, round_allowance
from deep_tui.research.gather.read import read
from deep_tui.research.gather.rounds import searches_of, topic_of
from deep_tui.research.gather.search import results_of
from deep_tui.research.gather.snippets import keep_snippets
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.session.direction import Node
from deep_tui.session.events import PagesChosen
from deep_tui.session.gathering import Round
from deep_tui.session.records import Hit
from deep_tui.session.state import Session
from deep_tui.strings import counted
from deep_tui.text.words import language_of

NO_ROOM = "better results filled the page allowance"


def choosing_step(topic: Node, current: Round) -> Step:
    return choose.step(current.id, label=f"Finding pages for {topic.title}", node_id=topic.id)


def replacing_steps(session: Session, topic: Node, current: Round) -> list[Step]:
    """A page that can't be read costs nothing: the next hit takes its place."""
    chosen = current.chosen
    if not chosen or not (lost := _unreadable(session, chosen.urls) - set(chosen.replaced)):
        return []
    attempt = str(len(chosen.replaced))
    label = f"Finding {counted(len(lost), 'other page')} for {topic.title}"
    return unless_failed(session, [choose.step(current.id, attempt, label=label, node_id=topic.id)])


@step_type(on_failure="go_on")
async def choose(context: Context) -> None:
    session = context.session
    current = session.gathering.rounds[context.step.subject[0]]
    results = results_of(session, searches_of(session, current), required=not current.opened.links)
    language = await asyncio.to_thread(language_of, session.goal)
    ranked = await asyncio.to_thread(by_promise, results, session.goal, session.trusted_domains)
    for hit in ranked:  # each query shows another part of a closed page
        if (source := session.source_at(hit.url)) and source.snippet_only:
            await keep_snippets(context, hit.url)
    context.emit(_choice(session, current, {hit.url: hit for hit in ranked}, language))


def _choice(session: Session, current: Round, hits: dict[str, Hit], language: str) -> PagesChosen:
    candidates = list(dict.fromkeys(in_turns([current.opened.links, hits])))
    unreadable, known = _unreadable(session, candidates), chosen_urls(session)
    if earlier := current.chosen:
        urls, unreadable = list(earlier.urls), unreadable | set(earlier.replaced) | _unreadable(session, earlier.urls)
        lost = unreadable.intersection(urls) - set(earlier.replaced)
        allowance = min(len(lost), pages_left(session) + len(lost & known))
    else:
        urls, allowance = [], round_allowance(session, current)
    required = topic_of(session, current).links
    skipped = {}
    for url in (each for each in candidates if each not in urls):
        if not session.allows_url(url):
            skipped[url] = "the site is ruled out"
        elif url in known or url in unreadable:
            urls.append(url)
        elif url in hits and url not in required and predates(hits[url].publication, session.since):
            skipped[url] = f"it dates from before {session.since}"
        elif url not in required and is_needless_edition(url, known.union(urls) - unreadable, language):
            skipped[url] = "it is another edition of a page that was chosen"
        elif allowance > 0 or url in required:
            allowance -= 1
            urls.append(url)
        else:
            skipped[url] = NO_ROOM
    return PagesChosen(round_id=current.id, urls=urls, skipped=skipped, replaced=[u for u in urls if u in unreadable])


def _unreadable(session: Session, urls: Iterable[str]) -> set[str]:
    return {url for url in urls if read.failure(session, url)}

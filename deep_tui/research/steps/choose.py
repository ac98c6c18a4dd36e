"""Merge a round's hits and choose the pages to read, within the run's allowance."""

from itertools import zip_longest

from deep_tui.errors import SourceError
from deep_tui.research.context import Context
from deep_tui.research.gathering import searches_of
from deep_tui.research.step import step_key
from deep_tui.session.events import PagesChosen
from deep_tui.session.state import FIRST_LOOK, Session

_PAGES_FOR_A_STEER = 3


def pages_left(session: Session) -> int:
    """Each topic or round that the user asks for brings a few more pages."""
    extra = sum(topic.by_user + topic.deepened for topic in session.topics()) * _PAGES_FOR_A_STEER
    return session.limits.max_pages + extra - len(chosen_urls(session))


def chosen_urls(session: Session) -> set[str]:
    return {url for each in session.rounds.values() if each.chosen for url in each.chosen.urls if session.permits(url)}


async def perform(context: Context) -> None:
    session = context.session
    current = session.rounds[context.step.subject[0]]
    searches = searches_of(session, current)
    results = [session.searches[search] for search in searches if search in session.searches]
    if searches and not results and not current.opened.links:
        failure = session.failures[step_key("search", *searches[0])]
        raise SourceError(failure.message, passing=failure.passing)
    ranked = dict.fromkeys([*current.opened.links, *(hit.url for tier in zip_longest(*results) for hit in tier if hit)])
    known, left = chosen_urls(session), pages_left(session)
    sharing = 5 if current.opened.topic_id == FIRST_LOOK else 2 * len(session.topics())
    allowance = min(left, max(2, session.limits.max_pages // max(sharing, 1)))
    urls, skipped = [], {}
    for url in ranked:
        if not session.permits(url):
            skipped[url] = "the site is ruled out"
        elif url in known or allowance > 0 or url in session.node(current.opened.topic_id).links:
            allowance -= url not in known
            urls.append(url)
        else:
            skipped[url] = "better results filled the page allowance"
    context.emit(PagesChosen(round_id=current.id, urls=urls, skipped=skipped))

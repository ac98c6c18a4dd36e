"""The one round of searching and reading that a follow-up may ask for. It leaves the plan and the report alone."""

from dataclasses import replace

from deep_tui.ranking.sections import in_turns
from deep_tui.ranking.standing import predates
from deep_tui.research.gather.read import read, read_steps
from deep_tui.research.gather.rounds import general_providers
from deep_tui.research.gather.search import search_step
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.session.events.dialogue import LookupBegun
from deep_tui.session.state import Session

_PAGES = 4
_MOST_HITS = 16
"""That are tried, when pages can't be read."""


def lookup_of(session: Session, asked_id: str) -> LookupBegun | None:
    return next((each for each in session.events_of(LookupBegun) if each.asked_id == asked_id), None)


def lookup_steps(session: Session, asked_id: str) -> list[Step]:
    if (lookup := lookup_of(session, asked_id)) is None:
        return []
    providers = general_providers(session)
    results = {(name, query): session.gathering.results(name, query) for query in lookup.queries for name in providers}
    searching = (search_step(name, query, lane="user") for (name, query), hits in results.items() if hits is None)
    hits = in_turns(hits for hits in results.values() if hits)
    urls = dict.fromkeys(hit.url for hit in hits if not predates(hit.publication, session.since))
    new = [url for url in urls if session.allows_url(url) and not _was_read_before(session, url, lookup)]
    wanted = [url for url in new[:_MOST_HITS] if not read.failure(session, url)][:_PAGES]
    # In the user's lane, a pause or a steer doesn't hold the answer back.
    return unless_failed(session, searching) or [replace(step, lane="user") for step in read_steps(session, wanted)]


def _was_read_before(session: Session, url: str, lookup: LookupBegun) -> bool:
    last = session.gathering.last_read.get(url)
    return last is not None and session.events[last.position].at < lookup.at

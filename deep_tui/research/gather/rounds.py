"""What the steps of a round need to know about it, and about the rounds before it."""

from collections.abc import Iterable

from deep_tui.analysts.protocol import TopicProgress
from deep_tui.research.work.context import Context
from deep_tui.session.direction import Node
from deep_tui.session.gathering import Round
from deep_tui.session.state import Session
from deep_tui.settings.web import SCHOLARLY
from deep_tui.strings import one_line
from deep_tui.urls import place

_LONGEST_QUERY = 400
_NEAREST = 3
_MOST_QUERIES = 6
_MOST_SCRAPED_QUERIES = 3
"""The default search is blocked after a few queries, so each round asks only its first ones."""


def topic_of(session: Session, current: Round) -> Node:
    topic = session.node(current.opened.topic_id)
    assert topic, "only a round of a present topic is worked on"
    return topic


def next_round_id(session: Session, topic_id: str) -> str:
    return f"{topic_id}.{len(session.gathering.topic_rounds.get(topic_id, [])) + 1}"


def general_providers(session: Session) -> list[str]:
    """Without the scholarly ones, unless there is no other."""
    return [name for name in session.run.providers if name not in SCHOLARLY] or session.run.providers


def searches_of(session: Session, current: Round) -> list[tuple[str, str]]:
    """Provider and query. Scholarly providers get only the topics that suit them."""
    suited = session.run.providers if topic_of(session, current).scholarly else general_providers(session)
    return [(provider, query) for query in current.opened.queries for provider in suited]


def asked_queries(session: Session, last_topic_id: str = "") -> list[str]:
    rounds = sorted(session.gathering.current_rounds, key=lambda each: each.opened.topic_id == last_topic_id)
    kept = (each for each in rounds if each.opened.cause not in session.dialogue.undone)
    return [query for each in kept for query in each.opened.queries]


def new_queries(session: Session, queries: Iterable[str]) -> list[str]:
    """Those that were never asked before."""
    asked = {query.casefold() for query in asked_queries(session)}
    tidy = {line.casefold(): line for query in queries if (line := one_line(query)[:_LONGEST_QUERY].strip())}
    most = _MOST_SCRAPED_QUERIES if "duckduckgo" in session.run.providers else _MOST_QUERIES
    return [query for key, query in tidy.items() if key not in asked][:most]


def reviewer_leads(session: Session) -> bool:
    """Whether a model's review chooses what to look for next. Otherwise each topic follows its own leads."""
    return session.uses_model and session.limits.max_audits > 0 and not session.reached("spend")


def outranks_the_first_look(session: Session) -> bool:
    """A planned topic has ranked the first look's pages with more care, and no chat model is left to read them."""
    found = (each.found for topic in session.topics() for each in session.rounds_of(topic.id))
    return not session.uses_model and any(each and not each.salvaged for each in found)


def owed_round(session: Session, topic: Node) -> str:
    """A steer that asked to go deeper, and has not had its round yet."""
    served = {each.opened.cause for each in session.rounds_of(topic.id)}
    return next((steer for steer in topic.deepened_by if steer not in served), "")


def is_a_replacement(session: Session, topic: Node, current: Round) -> bool:
    """Whether it was opened only because a steer took the topic's evidence away."""
    return current.opened.cause not in ("", *topic.deepened_by) and current is not session.rounds_of(topic.id)[0]


def cause_of_next_round(session: Session, topic: Node) -> str:
    """The steer behind it, whose undoing takes the round away."""
    rounds = session.rounds_of(topic.id)
    return rounds[-1].judged.cause if rounds and rounds[-1].judged else ""


async def progress_of(context: Context, topic: Node, last_round: bool = False) -> TopicProgress:
    session = context.session
    asked = tuple(asked_queries(session, topic.id))
    kept = await context.quotes(session.findings(topic.id, alone=True))
    links = {link.url: link for quote in kept for link in quote.source.links if session.reaches_the_web}
    unread = [link for url, link in links.items() if not session.source_at(url) and session.allows_url(url)]
    return TopicProgress(context.topic(topic), tuple(kept), asked, tuple(unread), last_round)


def nearest_pages(session: Session) -> str:
    """For a run in which nothing answers: the pages closest by their words, or that the searches put first."""
    quoted = (session.source_of(each.evidence_id) for each in session.first_findings())
    chosen = (url for each in session.gathering.current_rounds if each.chosen for url in each.chosen.urls)
    pages = {page.url: page for page in (*quoted, *map(session.source_at, chosen)) if page}
    nearest = [f"“{one_line(page.title, 80)}” ({place(url)})" for url, page in pages.items()][:_NEAREST]
    return f"The nearest: {'; '.join(nearest)}." if nearest else ""

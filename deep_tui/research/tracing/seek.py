"""Search, once, for a text's claims that cite nothing readable and that its own sources don't bear out."""

import asyncio

from deep_tui.ranking.sections import in_turns
from deep_tui.research.gather.read import read_steps
from deep_tui.research.gather.rounds import searches_of
from deep_tui.research.gather.search import search_steps
from deep_tui.research.tracing.trace import given_text, last_trace
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.session.drafts import Draft
from deep_tui.session.events import PagesChosen, RoundOpened
from deep_tui.session.gathering import Round
from deep_tui.session.report import Sentence
from deep_tui.session.state import Session
from deep_tui.strings import counted

_PAGES_A_SEARCH = 2
_QUERY_WORDS = 12


def lacking_a_source(session: Session, draft: Draft) -> list[Sentence]:
    trace = last_trace(session, draft)
    trails = trace.trails if trace else {}
    return [each for each in draft.sentences() if each.doubtful and each.id in trails and not trails[each.id].cited]


def search_round(session: Session) -> Round | None:
    return next(reversed(session.rounds_of(session.chase.id)), None)


def most_searches(session: Session) -> int:
    return session.limits.max_pages // _PAGES_A_SEARCH


def opening_steps(session: Session, draft: Draft) -> list[Step]:
    """Another round follows only if the depth has been raised, or the places to look have changed."""
    if session.cut or not session.run.providers or not lacking_a_source(session, draft):
        return []
    key = f"{session.chase.id}.{most_searches(session)}.{'+'.join(session.run.providers)}"
    if key in session.gathering.rounds:
        return []
    return unless_failed(session, [seek.step(key, draft.id, label="Choosing searches for missing sources")])


def seeking_steps(session: Session) -> list[Step]:
    if session.cut or (current := search_round(session)) is None:
        return []
    if current.chosen:
        return read_steps(session, current.chosen.urls, session.chase.id)
    choosing = pick_pages.step(current.id, label="Choosing pages to read", node_id=session.chase.id)
    return search_steps(session, current) or unless_failed(session, [choosing])


@step_type(on_failure="caveat")
async def seek(context: Context) -> None:
    from deep_tui.analysts.builtin.wording import keywords
    from deep_tui.checking.places import claim_in_place, placed_claims
    from deep_tui.text.references import without_references
    from deep_tui.text.words import language_of

    session, (key, draft_id) = context.session, context.step.subject
    draft = session.drafts[draft_id]
    lacking = {each.id for each in lacking_a_source(session, draft)}
    placed = (each for section in draft.sections for block in section.blocks for each in placed_claims(block))
    claims = [claim_in_place(each.text, where).replace("`", "") for each, where in placed if each.id in lacking]
    # When not all can be searched for, those with figures and names are likeliest to be matters of fact.
    claims.sort(key=lambda claim: -sum(not word[0].islower() for word in claim.split()[1:]) / len(claim) ** 0.5)

    def queries() -> list[str]:
        language = language_of(" ".join(claims)[:4000])
        worded = (keywords(without_references(claim, claim), language, _QUERY_WORDS) for claim in claims)
        return list(dict.fromkeys(filter(None, worded)))[: most_searches(session)]

    reason = f"{counted(len(claims), 'sentence')} without a source."
    context.emit(
        RoundOpened(id=key, topic_id=session.chase.id, queries=await asyncio.to_thread(queries), reason=reason)
    )


@step_type(on_failure="caveat")
async def pick_pages(context: Context) -> None:
    session = context.session
    current = session.gathering.rounds[context.step.subject[0]]
    results = (session.gathering.results(*each) or [] for each in searches_of(session, current))
    itself = given.url if (given := given_text(session)) else ""
    best = (
        [hit.url for hit in hits if session.allows_url(hit.url) and hit.url != itself][:_PAGES_A_SEARCH]
        for hits in results
    )
    urls = list(dict.fromkeys(in_turns(best)))[: session.limits.max_pages]
    context.emit(PagesChosen(round_id=current.id, urls=urls))

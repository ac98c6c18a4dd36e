"""One query to one provider."""

import asyncio
from collections import Counter
from contextlib import AbstractAsyncContextManager

from deep_tui.errors import BudgetError, SourceError
from deep_tui.research.gather.rounds import searches_of
from deep_tui.research.gather.shortlist import rehearsing
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Lane, Step, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.session.events import Remarked, Searched
from deep_tui.session.gathering import Round
from deep_tui.session.records import Hit
from deep_tui.session.state import Session
from deep_tui.settings import redact
from deep_tui.settings.web import SEARCH_SERVICES
from deep_tui.sources.catalogue import offer_other_searches
from deep_tui.sources.documents import Found
from deep_tui.sources.search.errors import SearchGoneError
from deep_tui.strings import counted, one_line
from deep_tui.text.references import without_references
from deep_tui.text.words import language_of


def search_step(provider: str, query: str, node_id: str = "", lane: Lane = "search") -> Step:
    label = f"Searching {provider} for “{one_line(query, 80)}”"
    return search.step(provider, query, label=label, node_id=node_id, lane=lane)


def search_steps(session: Session, current: Round) -> list[Step]:
    unasked = (each for each in searches_of(session, current) if session.gathering.results(*each) is None)
    return unless_failed(session, (search_step(*each, node_id=current.opened.topic_id) for each in unasked))


def most_important_first(session: Session, steps: list[Step]) -> list[Step]:
    """Every topic's first query comes before any topic's second, so that a block costs depth and no chapter."""

    def rank(step: Step) -> tuple[int, int]:
        if step.kind != search.name:
            return 0, 0
        rounds = session.rounds_of(step.node_id)
        return len(rounds) - 1, rounds[-1].opened.queries.index(step.subject[1])

    return sorted(steps, key=rank)


def results_of(
    session: Session, searches: list[tuple[str, str]], *, required: bool = True
) -> list[tuple[str, list[Hit]]]:
    """Each answered query with its hits. If some are `required` and none was answered, it raises the first failure."""
    results = [(each[1], found) for each in searches if (found := session.gathering.results(*each)) is not None]
    if required and not results and searches and (failure := search.failure(session, *searches[0])):
        raise SourceError(failure.message, temporary=failure.temporary)
    return results


def failed_search_notes(session: Session) -> list[str]:
    causes = Counter(failure.message for failure in search.failures(session))
    return [f"{counted(count, 'search', 'searches')} failed: {cause}" for cause, count in causes.items()]


def lost_searches(session: Session) -> list[Remarked]:
    """In the latest run."""
    return [each for each in session.events_of(Remarked) if each.lost_search and each.at >= session.run.at]


@step_type(on_failure="go_on")
async def search(context: Context) -> None:
    name, query = context.step.subject
    context.emit(Searched(provider=name, query=query, hits=await hits_for(context, name, query, rehearsing(context))))


async def hits_for(context: Context, name: str, query: str, meanwhile: AbstractAsyncContextManager[None]) -> list[Hit]:
    try:
        async with meanwhile:
            found = await _ask(context, name, query)
    except SearchGoneError as error:
        await _report_loss(context, name, str(error))
        raise
    except BudgetError as error:  # the model's own search is paid for
        raise SourceError(str(error), temporary=True) from None
    limits = context.settings.reading

    def keep(result: Found) -> Hit:
        """Text that came with the hit is saved, so the page needs no fetching."""
        if not result.text or not limits.min_characters <= len(result.text) <= limits.max_characters:
            return result.hit
        from deep_tui.sources.readers import document_from_text

        text = document_from_text(result.hit.title, result.text).text
        return result.hit.model_copy(update={"text_hash": context.store.save_text(text)})

    return await context.finish(lambda: [keep(result) for result in found])


async def _ask(context: Context, name: str, query: str) -> list[Found]:
    session = context.session
    language = await asyncio.to_thread(language_of, session.question)
    provider = await context.services.provider(
        name, language, session.model if session.uses_model else None, context.meter
    )
    words = without_references(query, session.question) if name in SEARCH_SERVICES else query
    return await provider.search(words, since=session.since, notify=context.notify)


async def _report_loss(context: Context, name: str, cause: str) -> None:
    session = context.session
    offer = await asyncio.to_thread(offer_other_searches, context.settings, session.run.providers)
    if all(each.lost_search != name for each in lost_searches(session)):
        text = f"{one_line(redact(cause))} {offer} deep-tui resume {session.id} takes up the unanswered topics."
        context.emit(Remarked(text=text, lost_search=name))

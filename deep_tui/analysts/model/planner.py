"""The planner: what to research."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated

from deep_tui.analysts.builtin.question import read_question
from deep_tui.analysts.model.caller import Caller
from deep_tui.analysts.model.grounding import adds_a_figure, is_stated_date, names, shares_a_term
from deep_tui.analysts.model.material import Item, numbered_outline, quote_items
from deep_tui.analysts.outlines import title_key, with_earlier_ids
from deep_tui.analysts.protocol import Assignment, Scope, Topic
from deep_tui.errors import UnusableReplyError
from deep_tui.llm.replies import Line, Reply, at_most
from deep_tui.ranking.quotes import Quote
from deep_tui.session.operations import Brief, Question
from deep_tui.session.records import Hit, site_of
from deep_tui.settings.research import PRESETS
from deep_tui.strings import clean, count_words, digest, one_line
from deep_tui.text.words import terms

_TITLE = 100
_FEW_WORDS = 10


class PlannedTopic(Reply):
    title: Line
    intent: Line = ""
    queries: Annotated[tuple[Line, ...], at_most(3)] = ()
    scholarly: bool = False
    tools: bool = False


class PlannedChapter(Reply):
    title: Line
    intent: Line = ""
    topics: Annotated[tuple[PlannedTopic, ...], at_most(10)] = ()


class ProposedQuestion(Reply):
    text: Line
    options: Annotated[tuple[Line, ...], at_most(4)] = ()


class ScopeReply(Reply):
    title: Line
    brief: str = ""
    form: Line = ""
    language: Line = ""
    since: Line = ""
    simple: bool = False
    questions: Annotated[tuple[ProposedQuestion, ...], at_most(3)] = ()
    topics: Annotated[tuple[PlannedTopic, ...], at_most(3)] = ()


class PlanReply(Reply):
    chapters: Annotated[tuple[PlannedChapter, ...], at_most(20)]


async def scope(caller: Caller, assignment: Assignment, hits: list[Hit], may_ask: bool) -> Scope:
    items = [
        Item(number, one_line(f"{hit.title}: {hit.snippet}", 200), remarks=site_of(hit.url))
        for number, hit in enumerate(hits[:8], 1)
    ]
    prompt = await caller.prompt("scope", "planner", assignment, items, reply_tokens=900, may_ask=may_ask)
    reply = await caller.ask(prompt, ScopeReply)
    said = " ".join([assignment.question, *(answer for _, answer in assignment.answers), *assignment.constraints])
    # A weak model answers the question here, from nothing, and every writer would take that as given.
    faithful = reply.brief.strip() and not adds_a_figure(reply.brief, f"{said} {assignment.today}")
    brief = Brief(
        title=one_line(reply.title or assignment.question, 2 * _TITLE if reply.title else _TITLE),
        text=clean(reply.brief).strip() if faithful else assignment.question,
        form=reply.form if shares_a_term(reply.form, said) else "",
        language=reply.language if names(reply.language, said) else "",
        since=reply.since if is_stated_date(reply.since, said) else "",
    )
    settled = {question for question, _ in assignment.answers}
    questions = tuple(
        Question(id="q" + digest(asked.text, length=8), text=asked.text, options=distinct(asked.options))
        for asked in {asked.text: asked for asked in reply.questions}.values()
        if may_ask and asked.text and asked.text not in settled
    )
    chapters: tuple[Topic, ...] = ()
    # A weak model calls everything simple, which would turn each run into a quick one.
    asks_little = read_question(assignment.question).wants_fact or count_words(assignment.question) <= _FEW_WORDS
    simple = reply.simple and asks_little
    if (quick := assignment.limits.depth == "quick") or simple:
        most = (assignment.limits if quick else PRESETS["quick"]).max_topics
        topics = _topics(reply.topics, assignment)[:most] or (_topic_of(brief.title, assignment.question),)
        chapters = (Topic(brief.title, one_line(assignment.question, 400), topics=topics),)
    return Scope(brief, simple and not questions, questions, chapters)


async def plan(caller: Caller, assignment: Assignment, glimpses: list[Quote]) -> list[Topic]:
    limits = assignment.limits
    items = [replace(item, text=one_line(item.text, 240)) for item in quote_items(glimpses)]
    tokens = 300 + limits.max_chapters * (60 + limits.max_topics * 110)
    reply = await caller.ask(await caller.prompt("plan", "planner", assignment, items, reply_tokens=tokens), PlanReply)
    chapters = chapters_of(reply.chapters, assignment)[: limits.max_chapters]
    planned = [each for topic in numbered_outline(chapters).values() for each in (topic.title, *topic.queries)]
    # The first look's titles count too, for a question in another language than its sources.
    known = [assignment.situation, *(each.title for each in assignment.outline)]
    known += [quote.source.title for quote in glimpses]
    if not shares_a_term(" ".join([*planned, *(chapter.intent for chapter in chapters)]), " ".join(known)):
        raise UnusableReplyError("The model's plan had no chapter on the question.")
    return list(with_earlier_ids(chapters, assignment.outline))


def distinct(texts: Iterable[str], known: Iterable[str] = ()) -> list[str]:
    """Those that say something, once each, and are not among the known ones."""
    seen, kept = {title_key(text) for text in known}, []
    for text in texts:
        if title_key(text) not in seen and any(character.isalnum() for character in text):
            seen.add(title_key(text))
            kept.append(text)
    return kept


def searchable(queries: Iterable[str]) -> tuple[str, ...]:
    """Queries of more than one term. A lone word finds nothing to the point."""
    return tuple(query for query in distinct(queries) if len(terms(query)) > 1)


def _topic_of(title: str, query: str) -> Topic:
    return Topic(one_line(title, _TITLE), queries=(one_line(query, 400),))


def _topics(planned: Sequence[PlannedTopic], assignment: Assignment) -> tuple[Topic, ...]:
    by_title = {topic.title: topic for topic in reversed(planned)}
    return tuple(
        Topic(
            one_line(topic.title, _TITLE),
            topic.intent,
            searchable(topic.queries) or (topic.title,),
            scholarly=topic.scholarly and assignment.scholarly_search,
            tools=topic.tools and bool(assignment.tools),
        )
        for topic in map(by_title.__getitem__, distinct((t.title for t in planned), assignment.dropped))
    )


def chapters_of(
    planned: Sequence[PlannedChapter], assignment: Assignment, known: Iterable[str] = ()
) -> tuple[Topic, ...]:
    by_title = {chapter.title: chapter for chapter in reversed(planned)}
    return tuple(
        Topic(
            one_line(chapter.title, _TITLE),
            chapter.intent,
            topics=_topics(chapter.topics, assignment)[: assignment.limits.max_topics]
            or (_topic_of(chapter.title, chapter.title),),
        )
        for chapter in map(by_title.__getitem__, distinct((c.title for c in planned), [*assignment.dropped, *known]))
    )

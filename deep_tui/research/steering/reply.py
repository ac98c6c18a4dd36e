"""Answer a follow-up from the report, the earlier turns and the saved pages, after a search if the model needs one."""

from deep_tui.analysts.conversation import Conversant, FollowUp, Response
from deep_tui.analysts.protocol import Analyst, QuotedSection, quotes_by_id
from deep_tui.checking.rulings import Found
from deep_tui.ranking.quotes import Quote
from deep_tui.research.steering.lookup import lookup_of, lookup_steps
from deep_tui.research.steering.saved_pages import best_sections, nearest_quotes
from deep_tui.research.steering.turns import turns_before
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step
from deep_tui.research.work.step_type import step_type
from deep_tui.research.write.check import check_sections
from deep_tui.research.write.edits import edited_sections
from deep_tui.session.events.dialogue import Asked, LookupBegun, Replied
from deep_tui.session.report import Block, Section, Sentence, Verdict, cited_in
from deep_tui.session.state import Session
from deep_tui.settings.model import NO_MODEL
from deep_tui.strings import one_line

_WORDS = 150
_TOKENS = 4000
_SECTION_CHARACTERS = 1500
_LONGEST_QUERY = 200
_MOST_SOUGHT, _FOR_A_SENTENCE = 6, 3
_QUOTED_INSTEAD = "Most of the model's answer failed its check, so the nearest passages are quoted instead."


def reply_steps(session: Session) -> list[Step]:
    """One question at a time, since the next may build on its answer."""
    unanswered = (key for key in session.dialogue.asked if key not in session.dialogue.replies)
    waiting = [key for key in unanswered if not session.outcomes.failure(reply_step(key).key)]
    return (lookup_steps(session, waiting[0]) or [reply_step(waiting[0])]) if waiting else []


def reply_step(asked_id: str) -> Step:
    return reply.step(asked_id, label="Answering your question", lane="user")


@step_type(on_failure="go_on", budget_share=1)
async def reply(context: Context) -> None:
    session, assignment = context.session, context.assignment()
    asked = session.dialogue.asked[context.step.subject[0]]
    shown: dict[str, Quote] = {}

    async def quoted() -> Section:
        quotes = await nearest_quotes(context, [asked.question], strict=True)
        shown.update({quote.evidence.id: quote for quote in quotes})
        material: list[QuotedSection] = [(quote,) for quote in quotes]
        blocks = await context.services.builtin.answer(assignment, asked.question, material, _WORDS) if quotes else []
        return Section(kind="answer", title=asked.question, blocks=blocks)

    async def answer(analyst: Analyst) -> Response:
        if not isinstance(analyst, Conversant):
            return Response(await quoted())
        follow_up = await _follow_up(context, asked)
        shown.update(quotes_by_id(follow_up.material))
        return await analyst.converse(assignment, follow_up)

    async def checked(section: Section) -> Section:
        shown.update({key: context.quote(session.evidence[key]) for key in section.cited() if key not in shown})
        settled = session.report.sentences() if session.report else []
        return (await check_sections(context, [section], list(shown.values()), settled=settled))[0]

    response, by = await context.consult(answer, offline_too=True), context.consulted
    if response.queries:
        searches = [one_line(query)[:_LONGEST_QUERY] for query in response.queries]
        return context.emit(LookupBegun(asked_id=asked.id, queries=searches))
    section = await checked(response.section) if response.section and response.section.sentences() else None
    if section and _mostly_fails(section) and (quotes := await checked(await quoted())).blocks:
        blocks = [Block(kind="note", text=_QUOTED_INSTEAD), *quotes.blocks]
        section, by = quotes.model_copy(update={"blocks": blocks}), NO_MODEL
    section = section and await _with_background_cited(context, section, shown)
    cited = [shown[key].evidence for key in section.cited()] if section else []
    return context.emit(Replied(asked_id=asked.id, evidence=cited, section=section, by=by, stand_in=context.stand_in))


async def _with_background_cited(context: Context, section: Section, shown: dict[str, Quote]) -> Section:
    """The model sees few of the saved pages, so one may state what it gave from memory. Adds that to `shown`."""
    trials: dict[str, Sentence] = {}
    for sentence in [each for each in section.sentences() if each.is_background and each.kind != "code"][:_MOST_SOUGHT]:
        if quotes := (await nearest_quotes(context, [sentence.text], strict=True))[:_FOR_A_SENTENCE]:
            shown.update({quote.evidence.id: quote for quote in quotes})
            trials[sentence.id] = sentence.citing(q.evidence.id for q in quotes).model_copy(update={"kind": "claim"})
    if not trials:
        return section
    trial = section.map_sentences(lambda each: trials.get(each.id, each))
    [tried] = await check_sections(context, [trial], list(shown.values()), trials, found=Found(trials))
    borne_out = {each.id: each for each in tried.sentences() if each.verdict in (Verdict.SUPPORTED, Verdict.QUOTED)}
    return section.map_sentences(lambda each: borne_out.get(each.id, each))


async def _follow_up(context: Context, asked: Asked) -> FollowUp:
    session = context.session
    draft, turns, lookup = context.method.draft(session), turns_before(session, asked.id), lookup_of(session, asked.id)
    report = edited_sections(session, draft) if draft else session.report.body if session.report else []
    cited = list(filter(session.is_usable, cited_in([*report, *(turn.answer for turn in turns if turn.answer)])))
    queries = [asked.question, *(lookup.queries if lookup else ())]
    # "And what does it cost?" names its subject only together with the question before it.
    queries += [f"{turn.said} {asked.question}" for turn in turns[-1:] if turn.answer]
    material = await best_sections(context, queries, cited, longest=_SECTION_CHARACTERS, tokens=_TOKENS)
    may_search = bool(session.run.providers) and lookup is None
    return FollowUp(asked.question, report, turns, cited, material, may_search)


def _mostly_fails(section: Section) -> bool:
    judged = [each for each in section.sentences() if each.has_verdict]
    return sum(each.is_unfounded for each in judged) > len(judged) / 2

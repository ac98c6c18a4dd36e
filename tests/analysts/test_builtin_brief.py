"""How a brief reads: what opens it, what is left out, and what stands under which heading."""

from dataclasses import replace

import pytest

from deep_tui.analysts.builtin import BuiltinAnalyst
from deep_tui.analysts.protocol import Assignment, Holdings, Material, Topic, TopicProgress
from deep_tui.session.records import Publication
from deep_tui.settings import Settings, override
from deep_tui.settings.research import PRESETS
from tests.support.passages import quote

analyst = BuiltinAnalyst(override(Settings(), {"ranking.embeddings": False}))
SPEED = Topic("Speed", id="c1", topics=(Topic("Postfix", id="t1"), Topic("Exim", id="t2")))
SAFETY = Topic("Safety", id="c2", topics=(Topic("Crashes", id="t3"),))
QUESTION = "How do Postfix and Exim differ in how they queue mail for speed and safety?"
ASSIGNMENT = Assignment(QUESTION, PRESETS["standard"], "2026-01-01", outline=(SPEED, SAFETY))
ACTIVE, DAEMON = "Postfix keeps an active queue of limited size.", "Postfix hands each message to a resident daemon."
AT_ONCE, SYNCS = "Exim tries to deliver a message at once.", "Both sync each file to disk."


def found(text, title="Notes", heading="", **scores):
    return replace(quote(text, title, topic=next(iter(scores)), heading=heading), scores=scores)


def asked(question):
    return replace(
        ASSIGNMENT, question=question, outline=(Topic(question, id="c1", topics=(Topic(question, id="t1"),)),)
    )


async def brief(assignment, *quotes, gaps=(), by=analyst):
    """Each section's title and lines, without the lines that say where a quote stands."""
    sections = await by.write(assignment, Material({"c1": list(quotes)}, direct=False, gaps=list(gaps)))
    lines = ([block.text or block.sentences[0].text for block in each.blocks] for each in sections)
    return [[line for line in own if not line.startswith("— ")] for own in lines]


QUOTES = [found(ACTIVE, t1=0.7), found(DAEMON, t1=0.9, t2=0.6), found(AT_ONCE, t2=0.55), found(SYNCS, t3=0.8)]


async def test_it_opens_with_an_answer_to_each_part_and_gives_each_quote_once():
    assert await brief(ASSIGNMENT, *QUOTES) == [
        ["Postfix", DAEMON, "Exim", AT_ONCE, "Safety", SYNCS],
        ["Postfix", ACTIVE],
    ]


async def test_the_order_in_which_quotes_were_found_changes_nothing():
    tied = [*QUOTES, found("Postfix retries with a growing delay.", t1=0.7)]
    assert await brief(ASSIGNMENT, *tied) == await brief(ASSIGNMENT, *reversed(tied))


async def test_a_part_without_an_answer_says_so_where_the_answer_would_stand():
    answer, *_ = await brief(ASSIGNMENT, QUOTES[0], QUOTES[3], gaps=["Exim"])
    assert answer == ["Postfix", ACTIVE, "Exim", "Nothing that was read answers this.", "Safety", SYNCS]


async def test_a_quote_stands_under_the_topic_that_it_answers_best():
    stray = found("Postfix runs each part in a jail.", t1=0.55, t3=0.7)
    assert (await brief(ASSIGNMENT, *QUOTES, stray))[-1] == [stray.evidence.quote]


async def test_a_short_brief_still_hears_every_part_and_keeps_what_is_pinned():
    short = replace(ASSIGNMENT, limits=replace(ASSIGNMENT.limits, length=24))
    assert len(await brief(short, *QUOTES)) == 1
    lines = [line for section in await brief(short, replace(QUOTES[0], pinned=True), *QUOTES[1:]) for line in section]
    assert {ACTIVE, AT_ONCE, SYNCS} <= set(lines)


async def test_a_quote_is_followed_by_its_source_and_date():
    one = replace(quote(ACTIVE, "Tuning", heading="2. Queues", url="https://a.example/"), scores={"t1": 0.7})
    one = replace(one, source=one.source.model_copy(update={"publication": Publication(published="2024-03")}))
    answer, limits = await analyst.write(asked("How does Postfix queue?"), Material({"c1": [one]}, direct=False))
    assert answer.blocks[1].text == "— Tuning › Queues · a.example · 2024-03"
    assert limits.blocks[0].text == "Every quote comes from one site, a.example."


@pytest.mark.parametrize(("question", "first"), [("Do naps reduce errors?", 1), ("Who took the naps?", 0)])
async def test_a_study_answers_with_its_conclusion_unless_a_detail_is_asked(question, first):
    aim = found("We asked whether naps reduce the errors of nurses.", t1=0.9)
    end = replace(found("Errors fell by a fifth.", heading="4. Conclusions", t1=0.6), source=aim.source)
    assert (await brief(asked(question), aim, end))[0] == [(aim, end)[first].evidence.quote]


async def test_a_quote_does_not_end_by_introducing_what_it_lacks():
    assert (await brief(asked("How does Postfix queue?"), found(f"{ACTIVE} Its parts are:", t1=0.7)))[0] == [ACTIVE]


async def test_a_fact_is_answered_by_a_chain_of_quotes():
    question = "Who rules the country that holds Lake Orm?"
    quotes = [
        quote("The country around Lake Vim holds many farms.", "Lake Vim", 0.45),
        quote("Queen Ada rules it from the coast.", "Norland", 0.3),
        quote("Lake Orm is a lake in Norland.", "Lake Orm", 0.7),
    ]
    blocks = await analyst.answer(asked(question), question, [(each,) for each in quotes], 400)
    assert [block.sentences[0].text for block in blocks[:2]] == [quotes[2].evidence.quote, quotes[1].evidence.quote]


async def test_a_disputed_claim_opens_with_both_sides_and_a_paraphrase_is_left_out(local_models):
    texts = [
        "Coffee raises blood pressure in adults who drink it daily.",
        "In adults who drink it every day, coffee raises blood pressure.",
        "Coffee is grown on the hills of Brazil.",
        "Coffee does not raise blood pressure at all.",
    ]
    quotes = [found(text, t1=0.9 - place / 10) for place, text in enumerate(texts)]
    question = asked("Is it true that coffee raises blood pressure?")
    assert await brief(question, *quotes, by=BuiltinAnalyst(Settings())) == [[texts[0], texts[3]], [texts[2]]]


async def test_the_review_seeks_objections_once_and_keeps_only_those():
    holdings = Holdings([TopicProgress(SPEED.topics[0], tuple(QUOTES), ())], steered=False)
    [(chapter_id, topic)] = (await analyst.review(ASSIGNMENT, holdings)).add
    assert chapter_id == SPEED.id
    assert topic.queries == ("Postfix queue mail limitations drawbacks", "Exim queue mail limitations drawbacks")
    assert not (
        await analyst.review(ASSIGNMENT, replace(holdings, topics=[TopicProgress(topic, tuple(QUOTES), ())]))
    ).add
    candidates = [quote("Exim queues mail quickly."), quote("One drawback of Exim is its slow queue.")]
    assert (await analyst.pick(ASSIGNMENT, TopicProgress(topic, (), ()), candidates)).quotes == (candidates[1],)

from dataclasses import replace

from deep_tui.analysts.builtin import BuiltinAnalyst, layout
from deep_tui.analysts.protocol import Assignment, Holdings, Material, Topic, TopicProgress
from deep_tui.session.report import Section
from deep_tui.settings import Settings
from deep_tui.settings.research import PRESETS
from tests.support.passages import quote

analyst = BuiltinAnalyst(Settings())
SPEED = Topic("Speed", id="c1", topics=(Topic("Postfix", id="t1"), Topic("Exim", id="t2")))
SAFETY = Topic("Safety", id="c2", topics=(Topic("Postfix", id="t3"),))
QUESTION = "How do Postfix and Exim differ in how they queue mail for speed and safety?"
ASSIGNMENT = Assignment(QUESTION, PRESETS["standard"], "2026-01-01", outline=(SPEED, SAFETY))
QUOTES = [
    quote("Postfix keeps an active queue of limited size.", score=0.7, topic="t1"),
    quote("Postfix hands each message to a resident daemon.", score=0.9, topic="t1"),
    quote("Exim tries to deliver a message at once.", score=0.5, topic="t2"),
]


def lines(blocks):
    return [block.text or block.sentences[0].text for block in blocks]


async def test_a_chapter_is_quotes_under_their_topics_best_first():
    blocks = layout.draft(ASSIGNMENT, SPEED, QUOTES, 500)
    first, second, third = (each.evidence for each in QUOTES)
    assert lines(blocks) == ["Postfix", second.quote, first.quote, "Exim", third.quote]
    assert [(s.text, s.evidence_ids, s.by) for s in blocks[1].sentences] == [(second.quote, [second.id], "source")]


async def test_a_short_chapter_still_hears_both_sides_and_keeps_what_is_pinned():
    assert QUOTES[0].evidence.quote not in lines(layout.draft(ASSIGNMENT, SPEED, QUOTES, 17))
    assert QUOTES[2].evidence.quote in lines(layout.draft(ASSIGNMENT, SPEED, QUOTES, 17))
    pinned = [replace(QUOTES[0], pinned=True), *QUOTES[1:]]
    assert QUOTES[0].evidence.quote in lines(layout.draft(ASSIGNMENT, SPEED, pinned, 17))


async def test_each_fact_stands_once_with_the_answer_first():
    safety = [replace(QUOTES[0], topic_id="t3", score=0.6), quote("Postfix syncs a file to disk.", topic="t3")]
    chapters = [
        Section(kind="chapter", title=c.title, chapter_id=c.id, blocks=layout.draft(ASSIGNMENT, c, own, 500))
        for c, own in ((SPEED, QUOTES), (SAFETY, safety))
    ]
    sections = layout.synthesise(ASSIGNMENT, chapters, QUOTES + safety)
    said = [sentence.text for section in sections for sentence in section.sentences()]
    assert said[0] == QUOTES[1].evidence.quote
    assert sorted(said) == sorted({each.evidence.quote for each in QUOTES + safety})


async def test_a_quote_moves_to_the_chapter_whose_words_it_has():
    outline = (
        replace(SPEED, topics=(Topic("Postfix", "Postfix speed", id="t1"),)),
        replace(SAFETY, topics=(Topic("Postfix", "Postfix safety", id="t3"),)),
    )
    stray = quote("For safety, Postfix runs each part in a jail.", score=0.6, topic="t1")
    quotes = [*QUOTES[:2], stray, quote("Postfix syncs a file to disk.", score=0.7, topic="t3")]
    blocks = layout.draft(ASSIGNMENT, SPEED, quotes, 500)
    chapters = [Section(kind="chapter", title=each.title, chapter_id=each.id, blocks=blocks) for each in outline]
    answer, speed, *_ = layout.synthesise(replace(ASSIGNMENT, outline=outline), chapters, quotes)
    assert stray.evidence.id not in speed.cited()
    assert answer.cited()[-1] == stray.evidence.id


async def test_a_fact_is_answered_by_a_chain_of_quotes():
    question = "Who rules the country that holds Lake Orm?"
    quotes = [
        quote("The country around Lake Vim holds many farms.", "Lake Vim", 0.45),
        quote("Queen Ada rules it from the coast.", "Norland", 0.3),
        quote("Lake Orm is a lake in Norland.", "Lake Orm", 0.7),
    ]
    blocks = await analyst.answer(replace(ASSIGNMENT, question=question), question, [(each,) for each in quotes], 400)
    assert lines(blocks)[:2] == [quotes[2].evidence.quote, quotes[1].evidence.quote]


async def test_one_side_does_not_take_passages_about_the_other():
    candidates = [quote("Postfix queues mail quickly."), quote("Exim queues mail as Postfix does.")]
    picks = await analyst.pick(ASSIGNMENT, TopicProgress(SPEED.topics[1], (), ()), candidates)
    assert picks.quotes == (candidates[1],)


async def test_the_review_seeks_objections_once_and_keeps_only_those():
    holdings = Holdings([TopicProgress(SPEED.topics[0], tuple(QUOTES), ())], steered=False)
    [(chapter_id, topic)] = (await analyst.review(ASSIGNMENT, holdings)).add
    assert chapter_id == SPEED.id
    assert topic.queries == ("Postfix queue mail limitations drawbacks", "Exim queue mail limitations drawbacks")
    assert not (await analyst.review(ASSIGNMENT, replace(holdings, topics=[TopicProgress(topic, (), ())]))).add
    candidates = [quote("Exim queues mail quickly."), quote("One drawback of Exim is its slow queue.")]
    assert (await analyst.pick(ASSIGNMENT, TopicProgress(topic, (), ()), candidates)).quotes == (candidates[1],)


async def test_the_limits_name_a_missing_side_and_a_lone_site():
    chapter = Topic("Safety", "How safe are Postfix and Exim?", id="c2")
    found = Material({"c2": [quote("Postfix syncs a file.", topic="c2", url="https://a.example/")]}, direct=False)
    *_, limits = await analyst.write(replace(ASSIGNMENT, outline=(chapter,)), found)
    assert limits.blocks[0].text == "“Safety”: No quote mentions “Exim”. Every quote comes from one site, a.example."

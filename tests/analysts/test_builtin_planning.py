from dataclasses import replace

import pytest

from deep_tui.analysts.builtin import BuiltinAnalyst
from deep_tui.analysts.builtin.planning import plan
from deep_tui.analysts.builtin.question import read_question
from deep_tui.analysts.builtin.steering import unheeded
from deep_tui.analysts.protocol import Assignment, Topic, TopicProgress
from deep_tui.session.operations import AddNode, Adjust, Constrain, Deepen, DropNode
from deep_tui.session.records import Hit, Link
from deep_tui.settings import Settings
from deep_tui.settings.ranking import RankingSettings
from deep_tui.settings.research import PRESETS
from deep_tui.text.words import language_of
from tests.support.passages import quote

analyst = BuiltinAnalyst(Settings())
COMPARISON = "How do Postfix and Exim differ in how they queue mail for speed and safety?"


def asked(question, depth="standard", **more):
    return Assignment(question, PRESETS[depth], "2026-01-01", **more)


def queries_of(chapters):
    return [query for chapter in chapters for topic in chapter.topics for query in topic.queries]


async def test_a_comparison_is_planned_as_aspects_by_things():
    chapters = await analyst.plan(asked(COMPARISON), [])
    assert [(chapter.title, [topic.title for topic in chapter.topics]) for chapter in chapters] == [
        ("Postfix and Exim: speed", ["Postfix", "Exim"]),
        ("Postfix and Exim: safety", ["Postfix", "Exim"]),
    ]
    assert chapters[1].topics[1].queries[0] == "Exim queue mail safety"


@pytest.mark.parametrize(
    ("question", "items"),
    [
        ("What are the health effects of air pollution, noise and heat?", ("air pollution", "noise", "heat")),
        ("How do France and Spain regulate nuclear power, wind and solar?", ("nuclear power", "wind", "solar")),
        ("How do Norway and Chile tax mining, fishing and forestry?", ("mining", "fishing", "forestry")),
        ("How does it affect sleep, mood and memory?", ("sleep", "mood", "memory")),
    ],
)
def test_the_first_item_of_a_list_keeps_its_modifier_but_not_the_verb(question, items):
    assert read_question(question).parts[0].series[-1].items == items


async def test_a_later_part_is_searched_with_its_subject():
    chapters = await analyst.plan(asked("How does a heat pump work, and what does it cost?"), [])
    assert "heat pump" in chapters[1].topics[0].queries[0]


@pytest.mark.parametrize(
    ("question", "titles"),
    [
        (
            "We keep goats. What do they eat, and how tall must a fence be? Answer in a table, under 300 words.",
            ["We keep goats: what do they eat?", "We keep goats: how tall must a fence be?"],
        ),
        (
            "Tell me about sourdough: how it rises, why it keeps, and what spoils it. List your sources.",
            ["Sourdough: how it rises", "Sourdough: why it keeps", "Sourdough: what spoils it"],
        ),
        ("Sourdough:\n- flour types\n- oven heat\nBe brief.", ["Sourdough: flour types", "Sourdough: oven heat"]),
        ("Briefly, why do tides lag the moon? Could you put it in a table?", ["Why do tides lag the moon?"]),
        ("Explain how a water table forms. No waffle.", ["How a water table forms"]),
        ("Should a 12-person team keep Sage or move to Xero?", ["Should a 12-person team keep Sage or move to Xero?"]),
        ("Hello! Our water table is high. How is it lowered?", ["Our water table is high: how is it lowered?"]),
        ("In the Stern report, what is assumed?", ["In the Stern report, what is assumed?"]),
        ("why do goats faint? im only curious. short pls", ["Why do goats faint?"]),
        ("Hoe lang leeft een geit? Houd het kort.", ["Hoe lang leeft een geit?"]),
        (
            "Wir halten Ziegen. Was fressen sie, und wie alt werden sie? Bitte als Tabelle.",
            ["Wir halten Ziegen: was fressen sie?", "Wir halten Ziegen: wie alt werden sie?"],
        ),
    ],
)
def test_the_topics_are_the_things_asked_and_keep_their_subject(question, titles):
    chapters = plan(asked(question))
    assert [chapter.title for chapter in chapters] == titles
    assert [topic.intent.lower() for chapter in chapters for topic in chapter.topics] == [*map(str.lower, titles)]


def test_the_embedding_finds_the_subject_in_a_situation(local_models):
    question = "My neighbour says that our hedge has box blight. How does it spread? Can it be cured? Keep it short."
    chapters = plan(asked(question), ranking=RankingSettings())
    assert [chapter.title for chapter in chapters] == [
        "Box blight: how does it spread?",
        "Box blight: can it be cured?",
    ]
    assert [chapter.topics[0].queries[0] for chapter in chapters] == ["spread box blight", "cured box blight"]
    chapters = plan(asked("This is for my coursework. What is box blight? Can it be cured?"), ranking=RankingSettings())
    assert [chapter.title for chapter in chapters] == ["What is box blight?", "Box blight: can it be cured?"]


def test_a_pronoun_is_also_searched_as_what_the_first_part_names():
    later = plan(asked("We keep goats. Is clover good feed? When is it sown?"))[1]
    assert any("clover" in query for query in later.topics[0].queries)


def test_only_what_is_asked_of_each_thing_is_split_by_thing():
    chapters = plan(asked("What do Acme and Globex charge for a licence, and does it need CFO approval?"))
    assert [[topic.title for topic in chapter.topics] for chapter in chapters] == [
        ["Acme", "Globex"],
        ["Licence: does it need CFO approval?"],
    ]
    later = plan(asked("What do Acme and Globex charge for a licence, and when does each renew?"))[1]
    assert [topic.title for topic in later.topics] == ["Acme", "Globex"]


def test_a_claim_is_tested_whole():
    question = "Is it true that Mars and Venus are warming, and have been for years?"
    assert read_question(question).claim == "Mars and Venus are warming, and have been for years"
    ((topic,),) = (chapter.topics for chapter in plan(asked(question)))
    assert (topic.intent, topic.queries[0]) == (read_question(question).claim, "Mars Venus warming years")


@pytest.mark.parametrize("depth", PRESETS)
@pytest.mark.parametrize(
    "question",
    [
        "请帮我比较风能、太阳能和水电的成本。它们各自有哪些缺点？",
        "Как работает тепловой насос, и почему он экономит энергию?",
        "Explain " + " ".join(f"word{number}" for number in range(400)),
        " ".join(f"How is alloy{number} cast?" for number in range(12)),
        "why?",
        "Keep it short.",
        "1) 2) - ?\n- ",
        "???",
    ],
)
async def test_any_question_gets_a_plan_within_the_limits(question, depth):
    chapters = await analyst.plan(asked(question, depth), [])
    queries = queries_of(chapters)
    assert 1 <= len(chapters) <= PRESETS[depth].max_chapters
    assert all(chapter.title and len(chapter.topics) <= PRESETS[depth].max_topics for chapter in chapters)
    assert len(set(queries)) == len(queries) > 0
    assert all(0 < len(query) <= 400 and language_of(query) == language_of(question) for query in queries)


async def test_a_new_plan_keeps_ids_and_leaves_out_what_was_dropped():
    outline = (Topic("Postfix and Exim: speed", id="c1", topics=(Topic("Exim", id="t2"),)),)
    (chapter,) = await analyst.plan(asked(COMPARISON, outline=outline, dropped=("Postfix and Exim: safety",)), [])
    assert (chapter.id, [topic.id for topic in chapter.topics]) == ("c1", ["", "t2"])


async def test_a_fact_is_simple_only_when_one_hit_holds_all_of_it():
    hits = [Hit(url="https://a.example", title="Lake Orm", snippet="Lake Orm in Norland has a depth of 90 m.")]
    simple = await analyst.scope(asked("What is the depth of Lake Orm?"), hits, True)
    assert simple.simple
    assert simple.chapters
    assert not (await analyst.scope(asked("Who rules the country that holds Lake Orm?"), hits, True)).simple


async def test_only_a_bare_subject_is_asked_about():
    hits = [
        Hit(url=f"https://{n}.example", title=t) for n, t in enumerate(["Mercury (planet) - Wiki", "Mercury poisoning"])
    ]
    (question,) = (await analyst.scope(asked("mercury"), hits, True)).questions
    assert question.options == ["Mercury (planet)", "Mercury poisoning"]
    assert not (await analyst.scope(asked("mercury"), hits, False)).questions
    assert not (await analyst.scope(asked("Why is mercury toxic?"), hits, True)).questions
    answered = asked("mercury", answers=((question.text, "poisoning"),))
    assert queries_of(await analyst.plan(answered, []))[0] == "mercury poisoning"


async def test_the_brief_holds_only_what_was_said():
    question = "What has changed in battery recycling since 2024?"
    brief = (await analyst.scope(asked(question), [], True)).brief
    assert (brief.title, brief.text, brief.since) == (question, question, "2024")


async def test_a_new_name_is_followed_with_what_is_still_open():
    question = "Who rules the country that holds Lake Orm?"
    trail = TopicProgress(Topic(question, question), (), (question,))
    picks = await analyst.pick(asked(question), trail, [quote("Lake Orm is a lake in Norland.", "Lake Orm")])
    assert picks.leads.queries[0] == "Norland rules country holds"
    again = replace(trail, asked=(question, "country Norland holds rules"))
    picks = await analyst.pick(asked(question), again, [quote("Lake Orm is a lake in Norland.", "Lake Orm")])
    assert picks.leads.queries == ()


async def test_follow_ups_go_after_missing_words_and_promising_links():
    texts = {"a.example/privacy": "Privacy", "a.example/q": "Mail queue", "unknown.example/q": "Mail queue"}
    links = tuple(Link(url=f"https://{place}", text=text) for place, text in texts.items())
    kept = (quote("Exim keeps mail in a queue.", url="https://a.example/"),)
    trail = TopicProgress(Topic("Exim", "Exim queue mail safety"), kept, (), links)
    leads = await analyst.follow_up(asked(COMPARISON), trail)
    assert (leads.queries[0], leads.links) == ("Exim safety", ("https://a.example/q",))


async def test_a_steer_that_holds_a_keyword_is_only_a_new_focus():
    (operation,) = await analyst.interpret(asked("How do I get to Lisbon?"), "focus on nonstop flights", "c1")
    assert isinstance(operation, AddNode)
    assert (operation.title, operation.parent) == ("Nonstop flights", "c1")
    assert operation.queries[0] == "nonstop flights Lisbon"


async def test_steers_can_drop_one_side_or_limit_the_dates():
    sides = (Topic("Postfix", id="t1"), Topic("Exim", id="t2"))
    assignment = asked(COMPARISON, outline=(Topic("How Postfix and Exim differ", id="c1", topics=sides),))
    operations = await analyst.interpret(assignment, "Please skip Exim.", None)
    assert [operation.id for operation in operations if isinstance(operation, DropNode)] == ["t2"]
    assert await analyst.interpret(assignment, "only sources since 2024", None) == [Adjust(since="2024")]


STORAGE = asked("How does Orm keep data?", outline=(Topic("Replication", id="c1"), Topic("Backups", id="c2")))


async def test_a_steer_can_skip_one_thing_and_ask_for_another():
    drop, ban, added = await analyst.interpret(STORAGE, "skip replication, I care more about crash safety", None)
    assert (drop, ban) == (DropNode(id="c1"), Constrain(text="skip replication"))
    assert (added.title, added.queries[0]) == ("Crash safety", "crash safety Orm")
    operations = await analyst.interpret(STORAGE, "I don't care about logs or replication; focus on backups", None)
    assert [each for each in operations if not isinstance(each, Constrain)] == [DropNode(id="c1"), Deepen(id="c2")]


@pytest.mark.parametrize("clause", ["make it shorter", "use a table", "not the history"])
async def test_what_a_steer_cannot_do_is_named_and_not_searched(clause):
    steer = f"skip backups, {clause}"
    assert await analyst.interpret(STORAGE, steer, None) == [DropNode(id="c2"), Constrain(text="skip backups")]
    assert unheeded(steer, "en") == [clause]

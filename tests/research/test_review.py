"""The review of a whole run, and what it can do."""

from deep_tui.session import events as ev
from deep_tui.session.operations import RenameNode
from tests.support.model_replies import items
from tests.support.web import article
from tests.support.world import FACTS, SITES, TARIFFS, notes, of_type, until

DOUBT = "No independent test was found."
VALVE = "A brass valve behind the silo must be greased each winter, or it seizes."


def reviews(world, *replies):
    waiting = iter(replies)

    def reply(prompt):
        given = next(waiting, {})
        return {"assessment": "So far so good.", **(given(prompt) if callable(given) else given)}

    world.model.script["review"] = reply


def number_of(prompt, words):
    return next(number for number, text in items(prompt).items() if words in text)


async def test_its_search_reaches_the_writer_and_a_settled_doubt_reaches_nobody(world):
    reviews(world, {"doubts": [DOUBT], "searches": [{"topic": "1.1", "query": "customs tariffs Skarvik"}]})
    session = (await world.finish(research__max_audits=2)).session
    first, second = world.model.prompts("review")
    [written] = world.model.prompts("write")
    assert DOUBT in second and DOUBT not in written + notes(session.report)
    assert "Customs" not in first and TARIFFS in written


async def test_an_open_doubt_is_left_to_the_writer(world):
    reviews(world, {"doubts": [DOUBT]})
    session = (await world.finish()).session
    assert DOUBT in world.model.prompts("write")[0] and DOUBT not in notes(session.report)
    assert len(world.model.prompts("review")) == 1


async def test_it_is_offered_links_that_mean_something_and_can_open_one(world):
    hidden = world.web.add_page("/x1", article("Greasing", VALVE), SITES[0])
    links = (
        f'<p>Read <a href="{hidden}">upkeep of the battery</a> and <a href="/v">Version 2.4</a> too, if you can.</p>'
    )
    page = article("Harbour battery basics", *FACTS["Basics"]).replace("</article>", f"{links}</article>")
    world.web.add_page("/basics", page, SITES[0], keywords="overview")
    reviews(world, lambda prompt: {"open": [number_of(prompt.partition("# Unread links")[2], "upkeep")]})
    await world.finish()
    assert "Version" not in world.model.prompts("review")[0].partition("# Unread links")[2].split("\n#")[0]
    assert VALVE in world.model.prompts("write")[0]


async def test_it_can_find_words_in_a_page_that_the_writer_would_not_have_seen(world):
    page = article("Harbour battery basics", *FACTS["Basics"])
    page = page.replace("</article>", f"<h2>Greasing</h2><p>{VALVE}</p></article>")
    world.web.add_page("/basics", page, SITES[0], keywords="overview")

    def find(prompt):
        pages = items(prompt.partition("# Pages read")[2].split("\n#")[0])
        return {"find": [{"page": number, "words": "brass valve"} for number in pages]}

    reviews(world, find)
    await world.finish(research__material=500, research__max_chapters=1, research__max_audits=2)
    assert VALVE in world.model.prompts("review")[1].partition("# What you opened")[2]
    assert VALVE in world.model.prompts("write")[-1]


async def test_it_adds_and_drops_chapters_but_never_the_users(world):
    topic = {"title": "Tariffs", "queries": ["customs tariffs basalt"]}
    reviews(world, {"add": [{"title": "Costs", "topics": [topic]}], "drop": ["2"]}, {"drop": ["1"]})
    run = await world.start(interactive=True, research__hold_plan=True, research__max_audits=2)
    await until(lambda: run.session.status == "waiting")
    await run.apply([RenameNode(id=run.session.direction.chapter_ids[0], title="Basics")], "rename")
    await run.steer("/resume")
    session = await run.wait()
    await run.close()
    assert [chapter.title for chapter in session.direction.children(None)] == ["Basics", "Limits", "Costs"]
    assert of_type(session, ev.Reviewed)[-1].operations == []

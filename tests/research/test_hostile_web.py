"""Whole runs on a web that refuses pages, blocks searches and comes in several languages."""

import json
from dataclasses import replace

from deep_tui.research.engine.run import Run
from deep_tui.research.gather import search
from deep_tui.session import events as ev
from deep_tui.session.narration import narrate
from deep_tui.settings.web import SEARCH_SERVICES
from deep_tui.settings.web_service import Rate
from deep_tui.sources.catalogue import offer_other_searches
from tests.support.web import Answer, article
from tests.support.world import QUESTION, SITES, cited_sources, notes, of_type

EMPTY = Answer(200, {"results": [], "unresponsive_engines": []})
WALL = article("Harbour battery", "To read how the Harbour battery stores energy, please accept our cookies.")
FACT = "The Harbour battery stores energy in a second silo as well, which the town built in 2024."


async def test_the_next_hit_takes_the_place_of_a_page_that_fails(world):
    limits = {"model": False, "research__max_pages": 6}
    clean = (await world.finish(**limits)).session
    first = of_type(clean, ev.PagesChosen)[0].urls
    faults = {first[0]: Answer(403), first[1]: Answer(200, WALL)}
    world.web.fault = lambda request: faults.get(request.url)
    world.web.requests.clear()
    session = (await world.finish(**limits)).session
    assert len(session.latest_sources()) == len(clean.sources) == 6
    assert not faults.keys() & {source.url for source in session.latest_sources()}
    assert len(world.web.fetched) == 8
    assert any("cookie wall" in failure.message for failure in session.outcomes.failures)


async def test_the_whole_sentences_that_a_search_showed_of_a_closed_page_are_quoted_and_marked(world):
    snippets = [
        (Answer(403), f"of the stones at all. {FACT} The Harbour battery is safe so long as …"),
        (Answer(404), FACT.replace("second", "third")),
        (Answer(200, WALL), "To read any page on this site, please accept our cookies."),
    ]
    results = [
        {"url": world.web.add_answer(f"/{answer.status}", answer, SITES[0]), "title": "Silo", "content": snippet}
        for answer, snippet in snippets
    ]
    world.web.fault = lambda request: Answer(200, {"results": results}) if request.kind == "search" else None
    run = await world.finish(model=False)
    [source] = run.session.sources.values()
    assert source.snippet_only and await run.store.text(source.text_hash) == FACT
    assert cited_sources(run.session) and not run.session.latest_sources()
    assert "403 Forbidden" in notes(run.session.report)
    with world.spawn("export", run.session.id, "--markdown", "-") as process:
        assert "search snippet only" in process.communicate()[0]


async def test_an_address_in_the_question_is_read_and_reaches_no_search_and_its_password_no_file(world, home):
    url = world.web.add_answer("/memo", Answer(200, article("Memo", FACT)), SITES[0])
    session = (await world.finish(f"{QUESTION} See {url.replace('//', '//bob:hunter2@')}.", model=False)).session
    assert url in {source.url for source in cited_sources(session)}
    assert world.web.queries and not any("memo" in query or SITES[0] in query for query in world.web.queries)
    assert not any(b"hunter2" in path.read_bytes() for path in home.rglob("*") if path.is_file())


async def test_a_question_may_be_little_more_than_an_address(world):
    url = world.web.add_answer("/memo", Answer(200, article("Memo", FACT)), SITES[0])
    for model in (False, True):
        session = (await world.finish(f"Summarise {url}", model=model)).session
        assert url in {source.url for source in cited_sources(session)}
        assert model or (len(session.sources) == 1 and session.report.stop_reason == "plan_completed")


async def test_one_edition_of_a_page_is_read_in_the_questions_language(world):
    korean = "Harbour battery store energy 항구의 배터리는 잘게 부순 돌에 열을 저장하며 겨울에 마을을 덥히는 데 쓰인다."
    link = '<html lang="ko"><head><link rel="alternate" hreflang="en" href="/silo">'
    world.web.add_page("/ko/more", article("Harbour battery store energy", korean))
    english = world.web.add_page("/en/more", article("More", FACT))
    world.web.add_page("/7", article("Harbour battery store energy", korean).replace("<html><head>", link))
    silo = world.web.add_answer("/silo", Answer(200, article("Silo", FACT.replace("second", "third"))))
    session = (await world.finish(model=False)).session
    assert {english, silo} <= {source.final_url or source.url for source in session.sources.values()}
    assert not any("배터리" in evidence.quote for evidence in session.evidence.values())
    assert not any("/ko/" in url for url in world.web.fetched)


async def test_a_block_is_told_with_the_other_searches_and_a_resume_asks_what_it_missed(world):
    world.web.fault = lambda request: EMPTY if request.kind == "search" and len(world.web.queries) > 1 else None
    run = await world.finish(search__retry_wait=0)
    session = run.session
    [lost] = [each for each in of_type(session, ev.Remarked) if each.lost_search]
    assert "turning searches away" in lost.text and "wikipedia" in lost.text and f"resume {session.id}" in lost.text
    assert lost.text in session.ending.message and "turning searches away" in notes(session.report)
    assert all(session.gathering.searches.values()) and len(session.gathering.searches) == 1
    told = [line.text for event in session.events[:-1] if (line := narrate(event, session))]
    assert [text for text in told if "turning searches away" in text] == [lost.text]
    assert notes(session.report).count("Research on") == 1
    missed = {failure.subject[1] for failure in session.outcomes.failures if failure.kind == "search"}

    world.web.fault = lambda request: None
    resumed = await Run.open(session.id, world.settings(), {}, interactive=False)
    await resumed.resume()
    await resumed.wait()
    await resumed.close()
    assert missed and missed <= {query for _, query in resumed.session.gathering.searches}
    assert resumed.session.status == "completed" and "turning" not in resumed.session.ending.message
    assert "turning searches away" not in notes(resumed.session.report)


async def test_another_search_can_take_over_from_one_that_is_gone(world, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "secret-key-123456")
    world.web.fault = lambda request: Answer(403) if request.kind == "search" and request.method == "GET" else None
    session = (await world.finish(model=False)).session
    assert session.status == "failed" and "Other searches for --search: duckduckgo, tavily" in session.ending.message
    assert {request.method for request in world.web.requests} == {"GET"}
    with world.spawn("resume", session.id, "--search", "tavily", "--json", "-") as process:
        output, _ = process.communicate()
    assert process.returncode == 0 and json.loads(output)["report"]


def test_the_models_own_search_is_offered_only_if_it_has_one(world):
    assert "model" in offer_other_searches(world.settings(model__name="anthropic/a"), [])
    assert "model" not in offer_other_searches(world.settings(model__name="ollama_chat/a"), [])


async def test_every_topics_first_query_comes_before_any_second(world, monkeypatch):
    started, ask = [], search._ask  # those that are out together reach the server in any order
    monkeypatch.setattr(search, "_ask", lambda context, name, query: started.append(query) or ask(context, name, query))
    session = (await world.finish(research__concurrency=8, research__max_topics=2, research__max_iterations=1)).session
    rounds = [session.rounds_of(topic.id)[0].opened.queries for topic in session.topics()]
    assert sum(len(queries) > 1 for queries in rounds) > 1
    firsts, seconds = ([started.index(q) for each in rounds for q in each[n : n + 1]] for n in (0, 1))
    assert max(firsts) < min(seconds)


async def test_a_run_can_search_through_litellm(world, monkeypatch):
    monkeypatch.setenv("BRAVE_API_BASE", f"{world.web.url}/brave")
    monkeypatch.setenv("BRAVE_API_KEY", "secret-key-123456")
    monkeypatch.setitem(SEARCH_SERVICES, "brave", replace(SEARCH_SERVICES["brave"], rate=Rate(4)))
    url = world.web.add_page("/silo", article("Silo", FACT))
    world.web.add_answer("/brave", Answer(200, {"web": {"results": [{"url": url, "title": "Silo"}]}}))
    session = (await world.finish(model=False, search__providers=["brave"])).session
    assert [source.url for source in cited_sources(session)][:1] == [url]


async def test_the_models_own_search_needs_a_model(world):
    session = (await world.finish(model=False, search__providers=["model"])).session
    assert session.status == "failed" and "needs a model" in session.ending.message

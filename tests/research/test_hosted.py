"""Hosted research, through litellm, against a Responses API on loopback."""

import pytest

from deep_tui.errors import UsageError
from deep_tui.research.engine.run import Run
from deep_tui.research.tracing.manuscript import read_manuscript
from deep_tui.session import events as ev
from deep_tui.session.grants import Grants
from deep_tui.session.report import Verdict
from tests.support.hosted import KEY, FakeResponses
from tests.support.world import FACTS, SITES, cited_sources, notes, of_type, until

TRUE = "The Harbour battery stores energy as heat in 900 tonnes of crushed basalt."
WRONG = "The Harbour battery loses nine percent of its stored energy each day."
UNREADABLE = "Its builders won a prize for the design of the chimney."
BLOCKED = "Neighbours complain about the noise of the fans at night."


@pytest.fixture
def api(world, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def url(site, path):
        return world.web.add_page("/", "", SITES[site]).rstrip("/") + path

    with FakeResponses() as api:
        api.write(f"# The Harbour battery\n\n{TRUE}", url(0, "/basics"))
        api.write(f"\n\n## Drawbacks\n\n{WRONG}", url(0, "/limits"))
        api.write(f"\n\n{UNREADABLE}", url(0, "/gone"))
        api.write(f"\n\n{BLOCKED}", url(2, "/limits"))
        api.write(f"\n\n### Idle losses\n\n{FACTS['Limits'][1]}", url(1, "/limits"))
        api.more = {
            "model": False,
            "hosted__enabled": True,
            "hosted__api_base": api.url,
            "hosted__retry_wait": 0,
            "research__clarify": False,
            "search__blocked_domains": [SITES[2]],
        }
        yield api


async def under_way(world, api, **more):
    run = await world.start(**{**api.more, **more})
    await until(lambda: len(of_type(run.session, ev.JobProgressed)) == 2 or run.session.ending)
    assert not run.session.ending
    return run


async def ended(run):
    await run.wait()
    await run.close()
    return run.session


async def resumed(run, world, api, flags=None):
    again = await Run.open(run.session.id, world.settings(model=False), flags, interactive=False)
    await again.resume()
    return again


async def test_its_report_is_checked_against_the_pages_that_it_cites(world, api, local_models):
    chosen = {"model": "next-model", "effort": "high", "search_context_size": "low", "vector_stores": ["vs_1"]}
    chosen |= {"code_interpreter": True, "input_price": 10, "output_price": 40, "search_price": 0.01}
    run = await under_way(world, api, budget__max_cost=5, **{f"hosted__{k}": v for k, v in chosen.items()})
    signals = []
    run.subscribe(signals.append)
    api.finish.set()
    session = await ended(run)

    request = api.jobs[0].request
    assert (request["model"], request["background"], request["reasoning"]["effort"]) == ("next-model", True, "high")
    assert request["tools"] == [
        {"type": "web_search", "search_context_size": "low"},
        {"type": "file_search", "vector_store_ids": ["vs_1"]},
        {"type": "code_interpreter", "container": {"type": "auto"}},
    ]
    assert session.brief.text in request["input"]
    assert [event.text for event in of_type(session, ev.JobProgressed)] == [
        "Plan Look for the operator.",
        "searched the web for “basalt”",
    ]
    assert [signal.text for signal in signals if isinstance(signal, ev.Token)] == [api.text]
    assert {sentence.text: sentence.verdict for sentence in session.report.sentences()} == {
        TRUE: Verdict.SUPPORTED,
        WRONG: Verdict.UNSUPPORTED,
        UNREADABLE: Verdict.UNCHECKED,
        FACTS["Limits"][1]: Verdict.QUOTED,
    }
    assert [section.title for section in session.report.sections] == ["Answer", "Drawbacks", "Limits"]
    assert session.evidence[session.report.sentences()[0].evidence_ids[0]].quote.startswith(FACTS["Basics"][0])
    assert (session.status, session.report.written_by) == ("completed", "next-model")
    assert (session.usage.prompt_tokens, session.usage.cost) == (10_000, pytest.approx(0.19))
    assert "can't hold" in of_type(session, ev.Remarked)[0].text
    assert "1 page that your rules exclude" in notes(session.report)
    assert world.web.queries == []
    assert not any(SITES[2] in url for url in world.web.fetched)


async def test_a_model_asks_our_questions_first_and_judges_afterwards(world, api):
    asking = {"title": "Harbour", "brief": "I ask.", "questions": [{"text": "Which town?", "options": ["Skarvik"]}]}
    world.model.script["scope"] = asking
    api.finish.set()
    run = await world.start(**{**api.more, "model": True, "research__clarify": True}, interactive=True)
    await until(lambda: run.session.open_questions)
    assert api.jobs == []
    await run.steer("1")
    session = await ended(run)
    assert "Which town? Skarvik" in api.jobs[0].request["input"]
    assert (session.status, len(api.jobs)) == ("completed", 1)
    assert {request.task for request in world.model.requests} <= {"scope", "judge"}


async def test_closing_keeps_the_job_and_a_resume_reattaches(world, api):
    run = await under_way(world, api)
    await run.close()
    api.finish.set()
    session = await ended(await resumed(run, world, api))
    [job] = api.jobs
    assert (session.status, job.cancelled, job.streamed_after[-1]) == ("completed", False, 2)
    assert (len(of_type(session, ev.JobProgressed)), session.usage.model_calls) == (2, 1)


async def test_a_broken_stream_is_taken_up_where_it_broke(world, api):
    api.drops = 3
    run = await under_way(world, api)
    await until(lambda: len(api.jobs[0].streamed_after) >= 3)
    api.finish.set()
    session = await ended(run)
    assert (session.status, len(api.jobs), len(of_type(session, ev.JobProgressed))) == ("completed", 1, 2)


async def test_a_model_that_does_not_stream_is_polled(world, api):
    run = await world.start(**api.more, hosted__model="o1-pro")  # litellm knows that it doesn't
    await until(lambda: run.session.gathering.job or run.session.ending)
    api.finish.set()
    session = await ended(run)
    assert (session.status, "stream" in api.jobs[0].request, session.usage.cost) == ("completed", False, None)


async def test_stop_cancels_the_job(world, api):
    run = await under_way(world, api)
    await run.steer("/stop")
    session = await ended(run)
    assert ([job.cancelled for job in api.jobs], session.report) == ([True], None)
    assert "was cancelled" in session.ending.message


async def test_a_job_that_ended_before_the_stop_keeps_its_report(world, api):
    run = await under_way(world, api)
    await run.close()
    api.finish.set()
    again = await Run.open(run.session.id, world.settings(model=False), interactive=False)
    await again.steer("/stop")
    assert (await ended(again)).gathering.job.status == "completed"
    session = await ended(await resumed(run, world, api))
    assert (session.status, len(api.jobs)) == ("completed", 1)


@pytest.mark.parametrize(("answer", "cancelled"), [("Yes", [True, False]), ("No", [False])])
async def test_a_steer_asks_before_it_restarts_the_job(world, api, answer, cancelled):
    run = await under_way(world, api, interactive=True)
    await run.steer("/add Running costs")
    [question] = await until(lambda: run.session.open_questions)
    assert ("paid for again" in question.text, [job.cancelled for job in api.jobs]) == (True, [False])
    await run.answer(question.id, answer)
    await until(lambda: len(run.session.gathering.jobs) == len(cancelled))
    api.finish.set()
    session = await ended(run)
    assert (session.status, [job.cancelled for job in api.jobs]) == ("completed", cancelled)
    assert ("Running costs" in api.jobs[-1].request["input"]) == (answer == "Yes")
    assert ("follows the earlier brief" in notes(session.report)) == (answer == "No")


async def test_a_ban_needs_no_new_job_and_nobody_consents_in_a_headless_run(world, api):
    api.finish.set()
    run = await world.start(**api.more)
    await run.wait()
    await run.steer(f"/ban {SITES[1]}")
    assert {source.site for source in cited_sources(await run.wait())} == {SITES[0]}
    await run.steer("/undo")
    assert {source.site for source in cited_sources(await run.wait())} == set(SITES[:2])
    await run.steer("/language German")
    session = await ended(run)
    assert (session.status, len(api.jobs)) == ("completed", 1)
    assert "Nobody is here to ask" in of_type(session, ev.Remarked)[-1].text


async def test_a_file_from_a_vector_store_is_a_source(world, api, local_models):
    api.text, api.annotations = TRUE, [{"type": "file_citation", "file_id": "f1", "filename": "a", "index": len(TRUE)}]
    results = [{"file_id": "f1", "filename": "survey.pdf", "text": FACTS["Basics"][0]}]
    api.more_output = [
        {"type": "file_search_call", "id": "fs", "status": "completed", "queries": [], "results": results}
    ]
    api.finish.set()
    session = (await world.finish(**api.more, hosted__vector_stores=["vs_1"])).session
    assert [source.title for source in cited_sources(session)] == ["survey.pdf"]
    assert session.report.tally() == {Verdict.SUPPORTED: 1}


@pytest.mark.parametrize(
    ("refusal", "cause", "requests"),
    [
        ((429, "You exceeded your current quota (insufficient_quota)."), "has no credit", 1),
        ((429, "You exceeded your current quota."), "has no credit", 1),
        ((429, "Rate limit reached."), "limiting requests", 4),
        ((404, "The model has been retired."), "hosted.model", 1),
        ((500, "Server error."), "provider failed", 1),
        ("hang", "hosted.timeout", 1),
    ],
)
async def test_a_refusal_is_named_and_only_throttling_is_tried_again(world, api, refusal, cause, requests):
    api.refusals = [refusal] * 10
    session = (await world.finish(**api.more, hosted__timeout=0.5 if refusal == "hang" else 30)).session
    assert (session.status, 10 - len(api.refusals)) == ("failed", requests)
    assert cause in session.ending.message


async def test_a_wrong_key_is_named_and_never_stored(world, api, monkeypatch, home):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-another-key")
    run = await world.finish(**api.more)
    assert "Set OPENAI_API_KEY to a valid key" in run.session.ending.message
    assert not any(b"sk-another-key" in file.read_bytes() for file in home.rglob("*") if file.is_file())


@pytest.mark.parametrize(("error", "cause"), [("The model crashed.", "crashed"), (None, "reply was empty")])
async def test_a_job_with_no_report_is_started_again_only_by_a_resume(world, api, error, cause):
    text, api.text, api.error = api.text, "", error
    api.finish.set()
    run = await world.finish(**api.more)
    assert (run.session.status, cause in run.session.ending.message, len(api.jobs)) == ("failed", True, 1)
    api.text, api.error = text, None
    assert ((await ended(await resumed(run, world, api))).status, len(api.jobs)) == ("completed", 2)


async def test_a_received_session_reaches_the_provider_only_when_asked_to(world, api):
    run = await under_way(world, api)
    await run.close()
    Grants(run.session.id).revoke()
    api.finish.set()
    assert "--hosted" in (await ended(await resumed(run, world, api))).ending.message
    flags = {"hosted.enabled": True, "hosted.api_base": api.url, "search.blocked_domains": [SITES[2]]}
    assert ((await ended(await resumed(run, world, api, flags))).status, len(api.jobs)) == ("completed", 1)


async def test_what_it_lacks_is_named_before_it_starts(world, api, monkeypatch, tmp_path):
    with pytest.raises(UsageError, match="can't read your files"):
        await world.start(**api.more, search__docs=[str(tmp_path)])
    with pytest.raises(UsageError, match="nowhere to look"):
        await world.start(**api.more, hosted__tools=[])
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(UsageError, match="Set OPENAI_API_KEY"):
        await world.start(**api.more)


def test_a_link_keeps_its_words_and_a_bare_citation_leaves_none():
    first, second = "https://a.example/x_(y)", "https://b.example/"
    links = [f"[The survey]({first})", f"[a.example]({first})", f"[b.example]({second})"]
    text = f"{links[0]} found cracks [2]. Dust builds up ({links[1]}, {links[2]}). It is cheap."
    citations = [
        ev.Citation(url=url, start=text.index(link), end=text.index(link) + len(link))
        for link, url in zip(links, (first, first, second), strict=True)
    ]
    manuscript = read_manuscript(text, by="model", citations=citations)
    [section] = manuscript.sections
    assert [(sentence.text, manuscript.cites.get(sentence.id, [])) for sentence in section.sentences()] == [
        ("The survey found cracks.", [first]),
        ("Dust builds up.", [first, second]),
        ("It is cheap.", []),
    ]

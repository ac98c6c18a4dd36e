import asyncio
import sys
from contextlib import suppress

import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from deep_tui.library.sessions import find_session, list_sessions
from deep_tui.serve.mcp import create_server
from deep_tui.serve.runs import Runs
from deep_tui.session import events as ev
from deep_tui.session.operations import Brief, Question
from tests.support.model import Fault
from tests.support.sessions import saved_session
from tests.support.world import QUESTION, until


async def call(client, tool="deep_research", progress=None, **arguments):
    result = await client.call_tool(tool, arguments, progress_callback=progress)
    return result.content[0].text if result.is_error else result.structured_content


@pytest.fixture
async def runs(world):
    opened = Runs(world.settings(research__depth="quick"))
    yield opened
    await opened.close()


async def test_the_official_client_completes_a_research_with_a_clarifying_round(world, tmp_path):
    arguments = ["-m", "deep_tui", "mcp", "--depth", "quick"]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=world.environment(model=False))
    shown = []

    async def progress(done, total, message):
        shown.append((done, message))

    with (tmp_path / "stderr").open("w") as errors:
        async with Client(stdio_client(command, errlog=errors)) as client:
            tools = [tool.name for tool in (await client.list_tools()).tools]
            asked = await call(client, question="Harbour battery")
            session_id = asked["session_id"]
            too_many = await call(client, session_id=session_id, answers=["one", "two"])
            done = await call(client, session_id=session_id, answers=["How it stores energy"], progress=progress)
            read = await call(client, "read_session", session_id=session_id)
            steered = await call(client, "steer_research", session_id=session_id, content="/style footnotes")
            again = await call(client, session_id=session_id)
            listed = await call(client, "list_sessions")
            left_waiting = await call(client, question="Harbour battery")

    assert tools[:4] == ["deep_research", "steer_research", "list_sessions", "read_session"]
    assert asked["kind"] == "clarifying_questions"
    assert len(asked["clarifying_questions"][0]["options"]) > 1
    assert (too_many["kind"], "more answers" in too_many["problem"]) == ("problem", True)
    assert done["kind"] == "report"
    assert "How it stores energy" in done["report"]
    assert "900 tonnes" in done["report"]
    assert session_id in shown[0][1]
    assert [figure for figure, _ in shown] == sorted({figure for figure, _ in shown})
    assert (read["report"], read["session"]["status"]) == (done["report"], "completed")
    assert steered["receipt"].startswith("The citation style is now footnotes.")
    assert "[^1]" in again["report"]
    assert [session["id"] for session in listed["sessions"]] == [session_id]
    assert find_session(left_waiting["session_id"]).load().status == "interrupted"
    assert (tmp_path / "stderr").read_text() == ""


async def test_a_failure_is_a_problem_and_calling_again_resumes(runs, world):
    world.model.fault = lambda request: Fault(status=401)
    async with Client(create_server(runs)) as client:
        failed = await call(client, question=QUESTION)
        world.model.fault = lambda request: None
        mended = await call(client, session_id=failed["session_id"])
    assert (failed["kind"], failed["report"], "key" in failed["problem"].lower()) == ("problem", None, True)
    assert mended["kind"] == "report"


async def test_bad_calls_are_told_why(runs, tmp_path):
    session_id = saved_session().session.id
    async with Client(create_server(runs)) as client:
        problems = [
            (await call(client))["problem"],
            (await call(client, question=QUESTION, answers=["a"]))["problem"],
            (await call(client, session_id="nothing"))["problem"],
            await call(client, "read_session", session_id="nothing"),
            await call(client, question=QUESTION, config={"docs": [str(tmp_path)]}),
            await call(client, "steer_research", session_id=session_id, content=f"/read {__file__}"),
            await call(client, "steer_research", session_id=session_id, content="/model openai/other"),
        ]
    causes = ["is empty", "session_id", "no session", "no session", "config.docs", "only an http", "can't use /model"]
    for problem, cause in zip(problems, causes, strict=True):
        assert cause in problem
    assert len(list_sessions()) == 1


async def test_a_short_wait_leaves_the_run_going_a_pause_holds_and_cancelling_interrupts(runs, searches):
    async with Client(create_server(runs)) as client:
        begun = await call(client, question=QUESTION, wait_seconds=0)
        session_id, reported = begun["session_id"], asyncio.Event()
        await call(client, "steer_research", session_id=session_id, content="/pause")
        paused = await call(client, session_id=session_id)
        await call(client, "steer_research", session_id=session_id, content="/resume")

        async def progress(*_):
            reported.set()

        waiting = asyncio.create_task(call(client, session_id=session_id, progress=progress))
        await reported.wait()
        waiting.cancel()
        with suppress(asyncio.CancelledError):
            await waiting
        await until(lambda: find_session(session_id).load().status == "interrupted")
        searches.set()
        done = await call(client, session_id=session_id)
    assert (begun["kind"], paused["problem"], done["kind"]) == ("in_progress", "The run is paused.", "report")


async def test_an_assistant_cannot_consent_for_the_user(runs, searches):
    sample = saved_session(finished=False)
    consent = Question(id="q", text="May the tool write?", options=["Yes", "No"], kind="consent")
    sample.add(
        ev.RunStarted(interactive=True), ev.Scoped(basis="b", brief=Brief(title="t", text=""), questions=[consent])
    )
    sample.store.unlock()
    async with Client(create_server(runs)) as client:
        told = await call(client, session_id=sample.session.id)
        await call(client, session_id=sample.session.id, answers=["Yes"], wait_seconds=0)
    assert told["problem"] == "Only the user can consent to this: May the tool write?"
    assert find_session(sample.session.id).load().dialogue.answers["q"] == ""

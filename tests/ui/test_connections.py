"""Consent and hosted research at the workstation."""

import pytest

from tests.support import hosted, tools
from tests.support.keyboard import workstation
from tests.support.library import at_home
from tests.support.world import FACTS, QUESTION, SITES

pytestmark = pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")


async def test_a_call_that_may_change_something_is_shown_and_waits(world, monkeypatch):
    monkeypatch.setenv("LOGBOOK_ACCESS", tools.KEY)
    world.model.script["use_tools"] = {"tool": "log.annotate", "arguments": {"text": "[bold]seen"}}
    with tools.HttpLogbook() as logbook:
        alone = {"research__depth": "quick", "research__max_iterations": 1, "search__providers": ["none"]}
        settings = world.settings(tools__servers={"log": logbook.settings}, research__clarify=False, **alone)
        async with workstation(settings, question=QUESTION) as user:
            await user.sees('"[bold]seen"}')
            assert logbook.calls == []
            await user.say("1")
            await user.until(lambda: user.session.status == "completed")
    assert logbook.calls == ["annotate [bold]seen"]


async def test_the_home_screen_says_when_a_hosted_job_will_be_used():
    async with at_home() as user:
        await user.sees("Approve plan")
        await user.press("ctrl+n")
        await user.sees("a paid, hosted job of")


async def test_a_hosted_job_ends_in_an_ordinary_report(world, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", hosted.KEY)
    with hosted.FakeResponses() as api:
        api.write(FACTS["Basics"][0], world.web.add_page("/", "", SITES[0]) + "basics")
        settings = world.settings(model=False, hosted__enabled=True, hosted__api_base=api.url, research__clarify=False)
        async with workstation(settings, question=QUESTION) as user:
            await user.sees("Hosted research")
            await user.until(lambda: user.session.gathering.job)
            api.finish.set()
            await user.until(lambda: user.session.status == "completed")
            await user.sees("900 tonnes of crushed basalt")

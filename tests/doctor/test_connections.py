"""The doctor's rows for tools, the calculator and hosted research."""

import pytest

from deep_tui.doctor import run_checks
from deep_tui.settings import load_settings
from tests.support import hosted, tools


async def checks(flags):
    settings = load_settings(flags={"search.providers": ["none"], **flags})
    return {check.name: check for check in await run_checks(settings)}


async def test_each_server_has_a_row_and_no_tool_is_called(monkeypatch):
    monkeypatch.setenv("LOGBOOK_ACCESS", tools.KEY)
    with tools.HttpLogbook() as logbook:
        servers = {"log": logbook.settings, "dead": {"command": "no-such-program"}}
        rows = await checks({"tools.servers": servers, "tools.calculator": True})
    assert (rows["Tools: log"].detail, logbook.calls) == ("2 allowed tools: search, annotate (asks first).", [])
    assert (rows["Tools: dead"].state, rows["Tools: dead"].remedy) == ("failed", "Check it under tools.servers.dead.")
    assert (rows["Calculator"].detail[-3:], rows["Hosted research"].state) == ("42.", "off")


@pytest.mark.parametrize(
    ("key", "model", "finding"),
    [(hosted.KEY, "next-model", "may use"), (hosted.KEY, "retired", "does not offer"), ("wrong", "any", "rejected")],
)
async def test_hosted_research_is_tested_without_a_job(monkeypatch, key, model, finding):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with hosted.FakeResponses() as api:
        rows = await checks({"hosted.enabled": True, "hosted.api_base": api.url, "hosted.model": model})
    assert (finding in rows["Hosted research"].detail, api.jobs) == (True, [])

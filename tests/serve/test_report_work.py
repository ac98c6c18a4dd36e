"""Asking, revising and refreshing, through real HTTP and MCP clients."""

import sys

from mcp import Client, StdioServerParameters

from tests.serve.test_mcp import call
from tests.support.web import article
from tests.support.world import FACTS, QUESTION, SITES

WISH = 'replace "crushed basalt" with "broken basalt"'


def change_a_page(world):
    changed = FACTS["Basics"][1].replace("120", "150")
    world.web.add_page("/basics", article("Harbour battery basics", changed), SITES[1], keywords="overview details")


async def test_over_http(serve, world, searches):
    searches.set()
    api = await serve(model=True, research__depth="quick")
    base = f"/api/runs/{await api.start()}"

    async def post(route, **body):
        reply = await api.post(f"{base}/{route}", json=body or None)
        return reply.json() if reply.is_success else reply.status_code

    assert await post("revise", content=WISH) == await post("refresh") == 422
    await api.state(base.rpartition("/")[2], "completed")
    asked = await post("ask", question="How much does a full Harbour battery hold?")
    assert ("Harbour battery" in asked["text"], asked["done"], asked["report_version"]) == (True, True, 1)

    revised = await post("revise", content=WISH)
    assert (revised["done"], revised["problem"], revised["report_version"]) == (True, None, 2)
    assert "broken basalt" in (await api.get(f"{base}/report")).text
    assert await post("revise", content="/model other") == await post("ask", question=" ") == 422
    assert await post("refresh", model="other") == 422

    assert (await post("refresh/check"))["changed"] is False
    change_a_page(world)
    assert (await post("refresh/check"))["changed"] is True
    searches.clear()
    begun = await post("refresh", wait_seconds=0)
    assert (begun["done"], begun["text"]) == (False, None)
    searches.set()
    ended = (await api.get(f"{base}/commands/{begun['command_id']}", params={"wait_seconds": 50})).json()
    assert (ended["done"], ended["problem"], ended["report_version"]) == (True, None, 3)
    assert "150 megawatt" in (await api.get(f"{base}/report")).text
    assert (await api.get(f"{base}/commands/unknown")).status_code == 404

    world.web.fault = lambda request: "cut"
    assert (await post("refresh"))["problem"]


async def test_over_mcp(world):
    arguments = ["-m", "deep_tui", "mcp", "--depth", "quick"]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=world.environment(model=False))
    async with Client(command) as client:
        session = {"session_id": (await call(client, question=QUESTION, config={"clarify": False}))["session_id"]}
        asked = await call(client, "ask_report", **session, question="How much does a full Harbour battery hold?")
        assert "120 megawatt" in asked["text"]
        assert await call(client, "read_result", **session, command_id=asked["command_id"]) == asked
        assert (await call(client, "revise_report", **session, wish=WISH))["report_version"] == 2
        assert "plain words" in await call(client, "revise_report", **session, wish="/read /etc/hostname")
        change_a_page(world)
        assert (await call(client, "check_sources", **session))["changed"]
        assert (await call(client, "refresh_report", **session))["report_version"] == 3
        report = (await call(client, "read_session", **session))["report"]
    assert ("broken basalt" in report, "150 megawatt" in report) == (True, True)

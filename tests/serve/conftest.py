import asyncio
import threading
from contextlib import AsyncExitStack

import httpx
import pytest
from websockets.asyncio.client import connect

from deep_tui.serve.http import Server, listen
from deep_tui.serve.runs import Runs
from tests.support.model import ScriptedModel
from tests.support.web import FakeWeb
from tests.support.world import QUESTION, World, until

TOKEN = "a-token-for-the-tests"


@pytest.fixture
def world():
    with FakeWeb() as web, ScriptedModel() as model:
        yield World(web, model)


@pytest.fixture
def searches(world):
    """Searches hang until this is set."""
    released = threading.Event()
    world.web.fault = lambda request: None if request.kind != "search" or released.wait(100) else "cut"
    yield released
    released.set()


class Api(httpx.AsyncClient):
    """A real client of a real server, which runs on the test's own loop."""

    def __init__(self, runs, port):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        super().__init__(base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False, timeout=60)
        self.runs, self.port, self.token = runs, port, TOKEN

    async def start(self, goal=QUESTION, **config):
        reply = await self.post("/api/runs", json={"goal": goal, "config": config})
        assert reply.status_code == 201, reply.text
        return reply.json()["id"]

    async def steer(self, run_id, content, **more):
        return await self.post(f"/api/runs/{run_id}/steer", json={"content": content, **more})

    async def state(self, run_id, status=None):
        async with asyncio.timeout(60):
            while (state := (await self.get(f"/api/runs/{run_id}")).json())["status"] != (status or state["status"]):
                await asyncio.sleep(0.03)
        return state

    def events(self, run_id, after=0, token=TOKEN, **options):
        address = f"ws://127.0.0.1:{self.port}/api/runs/{run_id}/events?after={after}&token={token}"
        return connect(address, proxy=None, open_timeout=60, **options)


@pytest.fixture
async def serve(world):
    async with AsyncExitStack() as stack:

        async def start(model=False, origins=(), **settings):
            runs, listener = Runs(world.settings(model, **settings)), stack.enter_context(listen(0))
            server = Server(runs, TOKEN, origins)
            stack.push_async_callback(asyncio.wait_for, asyncio.create_task(server.serve([listener])), 60)
            stack.callback(setattr, server, "should_exit", True)
            await until(lambda: server.started)
            return await stack.enter_async_context(Api(runs, listener.getsockname()[1]))

        yield start

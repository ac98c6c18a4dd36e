"""The model client alone, with a template and a meter of its own."""

import asyncio
from dataclasses import dataclass

import pytest
from pydantic import BaseModel

from deep_tui import paths
from deep_tui.errors import BudgetError
from deep_tui.llm.client import ModelClient
from deep_tui.llm.meter import UNLIMITED, Allowance
from deep_tui.llm.prompts import Prompt
from deep_tui.settings import Settings, override
from tests.support.analyst_rig import RecordingMeter, facts
from tests.support.model import ScriptedModel

TEMPLATE = "<data>\n{% for item in items %}{{ item }}\n{% endfor %}</data>\nWrite about ferries."
LEADS = '{"gap": "fares", "queries": ["ferry fares"], "links": []}'
ESSAY = " ".join(facts(6))


class Leads(BaseModel):
    queries: list[str]


@dataclass
class CappedMeter(RecordingMeter):
    """It refuses whatever exceeds what is left of `cap`."""

    cap: Allowance = UNLIMITED

    def allowance(self):
        tokens = sum(each.prompt_tokens + each.completion_tokens for each in self.spent)
        cost = sum(each.cost or 0 for each in self.spent)
        return Allowance(self.cap.tokens and self.cap.tokens - tokens, self.cap.cost and self.cap.cost - cost)

    async def reserve(self, most):
        left = self.allowance()
        amounts = (most.prompt_tokens + most.completion_tokens, left.tokens), (most.cost or 0, left.cost)
        if any(cap is not None and amount > cap for amount, cap in amounts):
            raise BudgetError("The budget is spent.")
        await super().reserve(most)


class Essays:
    """`client(num_ctx=2048)` is a client with those model settings, of the scripted server or of another."""

    def __init__(self, model: ScriptedModel) -> None:
        self.model, self.meter = model, CappedMeter()
        self.clients: list[ModelClient] = []
        self.shown: list[str] = []
        model.script |= {"essay": ESSAY, "leads": LEADS}

    def client(self, ollama=False, provider=None, **changes) -> ModelClient:
        own = provider.overrides if provider else self.model.ollama_overrides if ollama else self.model.overrides
        self.clients.append(ModelClient(override(override(Settings(), own), {"model": changes})))
        return self.clients[-1]

    async def ask(self, client, items=()):
        return (await client.ask(self.meter, Prompt("leads", "planner", {}, items, reply_tokens=200), Leads))[0]

    async def write(self, client, items=(), reply_tokens=1000, **more):
        prompt = Prompt("essay", "writer", {}, items, reply_tokens=reply_tokens, **more)
        return await client.write(self.meter, prompt, self.shown.append)


@pytest.fixture
async def essays(tmp_path, monkeypatch):
    folder = tmp_path / "templates"
    folder.mkdir()
    for name, text in {
        "essay": TEMPLATE,
        "leads": f"{TEMPLATE} Give leads.",
        "json_only": "Only JSON: {{ schema }}",
    }.items():
        (folder / f"{name}.jinja").write_text(text)
    monkeypatch.setattr(paths, "bundled_dir", lambda name: folder)
    with ScriptedModel() as model:
        yield (made := Essays(model))
        for client in made.clients:
            await client.aclose()
        assert len(made.meter.spent) == len(made.meter.reserved)


async def until(condition) -> None:
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)

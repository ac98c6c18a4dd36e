"""What the model analyst's tests share: a meter that records, some evidence, and fixtures."""

from dataclasses import dataclass, field

import pytest

from deep_tui.analysts.model import ModelAnalyst
from deep_tui.analysts.protocol import Assignment, Topic
from deep_tui.errors import BudgetError
from deep_tui.llm.client import ModelClient
from deep_tui.llm.meter import UNLIMITED, Allowance, Spend
from deep_tui.ranking.quotes import Quote
from deep_tui.session.records import Evidence, Publication, Source, source_id
from deep_tui.settings import Settings, override
from deep_tui.settings.research import PRESETS
from deep_tui.strings import text_hash
from deep_tui.text.passages import Passage
from tests.support.model import ScriptedModel

OUTLINE = (
    Topic("Capacity", id="c1", topics=(Topic("Passengers", id="t1"), Topic("Cargo", id="t2"))),
    Topic("Fares", id="c2", topics=(Topic("Season tickets", id="t3"),)),
    Topic("Winter service", id="c3", by_user=True),
)
ASSIGNMENT = Assignment("Which ferry should I take?", PRESETS["standard"], "2025-06-01", outline=OUTLINE)


def quote(text: str, **details) -> Quote:
    publication = Publication(published="2024-03", version="2.1")
    url, hashed = "https://harbour.example/", text_hash(text)
    source = Source(id=source_id(url, hashed), url=url, title="Timetable", text_hash=hashed, publication=publication)
    return Quote(Evidence.of(source, Passage(0, len(text), text)), source, **details)


def facts(count: int) -> list[str]:
    return [f"Ferry {number} carries {100 + number} passengers across the strait." for number in range(1, count + 1)]


QUOTES = [quote(text) for text in facts(6)]
SECTIONS = [(each,) for each in QUOTES]
IDS = [each.evidence.id for each in QUOTES]


@dataclass
class RecordingMeter:
    reserved: list[Spend] = field(default_factory=list)
    spent: list[Spend] = field(default_factory=list)
    replies: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    streamed: str = ""
    calls_allowed: int = 1000
    allowed: Allowance = UNLIMITED

    def allowance(self):
        return self.allowed

    def recall(self, request_hash):
        return self.replies.get(request_hash)

    async def reserve(self, most):
        if len(self.reserved) >= self.calls_allowed:
            raise BudgetError("The budget is spent.")
        self.reserved.append(most)

    def settle(self, role, model, spent, request_hash="", reply=None):
        self.spent.append(spent)
        if reply is not None:
            self.replies[request_hash] = reply

    def stream(self, text):
        self.streamed += text

    def notify(self, message):
        self.notices.append(message)


class AnalystRig:
    """A scripted server and a meter. `analyst(num_ctx=2048)` is an analyst with those model settings."""

    def __init__(self, model: ScriptedModel) -> None:
        self.model = model
        self.meter = RecordingMeter()
        self.clients: list[ModelClient] = []

    def analyst(self, ollama: bool = False, **changes) -> ModelAnalyst:
        settings = override(Settings(), self.model.ollama_overrides if ollama else self.model.overrides)
        self.clients.append(ModelClient(override(settings, {"model": changes})))
        return ModelAnalyst(self.clients[-1], self.meter)


@pytest.fixture
async def rig():
    with ScriptedModel() as model:
        yield (made := AnalystRig(model))
        for client in made.clients:
            await client.aclose()
        assert len(made.meter.spent) == len(made.meter.reserved)

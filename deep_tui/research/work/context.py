"""What a step works with."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from deep_tui.analysts.protocol import Analyst, Assignment, Topic
from deep_tui.errors import BudgetError, ModelUnavailableError, UnusableReplyError
from deep_tui.notices import Notify, Progress, from_any_thread
from deep_tui.ranking.quotes import Quote
from deep_tui.research.work.ledger import Emit, StepMeter
from deep_tui.research.work.method import Method
from deep_tui.research.work.step import Step
from deep_tui.session import events as ev
from deep_tui.session.direction import Node
from deep_tui.session.records import Evidence, Finding, Source, within
from deep_tui.session.state import Session
from deep_tui.session.store import Store
from deep_tui.settings import Settings, redact
from deep_tui.settings.model import NO_MODEL
from deep_tui.settings.web import SCHOLARLY
from deep_tui.strings import one_line

if TYPE_CHECKING:  # it imports much that looking at a saved session doesn't need
    from deep_tui.research.work.services import Services

T = TypeVar("T")
_STOPPED = "The run was stopped first."


@dataclass
class Context:
    """The session may change at any await, so a step takes what it needs from it first."""

    step: Step
    session: Session
    method: Method
    store: Store
    services: "Services"
    meter: StepMeter
    emit: Emit
    consulted: str = NO_MODEL
    """Who answered the last `consult`."""
    stand_in: str = ""
    """Why the built-in analyst has answered in the model's place, if it has."""

    @property
    def settings(self) -> Settings:
        return self.services.settings

    @property
    def node(self) -> Node:
        """The chapter or topic that the step is for."""
        node = self.session.node(self.step.node_id)
        assert node, "a step is cancelled when its node goes"
        return node

    @property
    def may_ask_a_model(self) -> bool:
        """After a stop, only what the user asks for outright is paid for."""
        return self.session.uses_model and (self.session.cut != "stop" or self.step.lane == "user")

    @property
    def model_loading(self) -> tuple[Notify, bool]:
        """How a local model reports from its thread, and whether to download it: after a stop, none is worth a wait."""
        return from_any_thread(self.notify), self.session.cut != "stop"

    def notify(self, message: str) -> None:
        shown = message if isinstance(message, Progress) else one_line(redact(message))
        self.emit(ev.Notice(self.step.key, shown))

    async def consult(self, task: Callable[[Analyst], Awaitable[T]], *, offline_too: bool = False) -> T:
        """Ask the model, if there is one. The built-in analyst stands in when its replies or the budget fail.

        A model that can't be reached ends the run, unless the task is worth doing `offline_too`.
        """
        if self.may_ask_a_model:
            offline = (ModelUnavailableError,) if offline_too else ()
            try:
                self.consulted = self.session.model
                analyst = await self.services.analyst(self.consulted, self.meter)
                for remark in await analyst.caller.client.remarks():
                    if all(each.text != remark for each in self.session.events_of(ev.Remarked)):
                        self.emit(ev.Remarked(text=remark))
                return await task(analyst)
            except (UnusableReplyError, BudgetError, *offline) as error:
                self.stand_in_for(str(error))
        elif self.session.uses_model:
            self.stand_in = _STOPPED
        self.consulted = NO_MODEL
        return await task(self.services.builtin)

    def stand_in_for(self, reason: str) -> None:
        self.stand_in = one_line(redact(reason), 300)
        self.emit(ev.StoodIn(step=self.step.key, label=self.step.label, reason=self.stand_in))

    def topic(self, node: Node) -> Topic:
        children = self.session.direction.children(node.id) if node.children else []
        return Topic(
            node.title,
            node.intent,
            tuple(node.queries),
            tuple(map(self.topic, children)),
            node.scholarly,
            node.tools,
            node.id,
            node.by_user,
            bool(node.links),
        )

    def assignment(self, constraints: Iterable[str] | None = None) -> Assignment:
        """By default with the standing instructions that apply to this step's part of the plan."""
        session = self.session
        return Assignment(
            question=session.goal,
            limits=session.limits,
            today=time.strftime("%Y-%m-%d"),
            brief=session.brief,
            answers=session.dialogue.clarifications,
            constraints=session.constraints(self.step.node_id) if constraints is None else tuple(constraints),
            language=session.language,
            since=session.since,
            outline=tuple(map(self.topic, session.direction.children(None))),
            dropped=tuple(node.title for node in session.direction.dropped_by_user),
            user=self.settings.user,
            review=session.run.research.review,
            sources_only=session.sources_only,
            scholarly_search=not SCHOLARLY.isdisjoint(session.run.providers),
            tools=self.settings.tools.notes if session.run.tool_servers or session.run.calculator else "",
        )

    def whole_assignment(self) -> Assignment:
        """For a step that works on every chapter. An instruction for one part of the plan says which."""
        direction = self.session.direction
        titles = {key: node.title for key, node in direction.nodes.items()}
        return self.assignment(
            each.worded(titles) for each in direction.constraints if each.scope is None or direction.is_live(each.scope)
        )

    async def finish(self, save: Callable[[], T]) -> T:
        """Save a result in a thread, even if the step is cancelled meanwhile: it has been paid for."""
        saving = asyncio.ensure_future(asyncio.to_thread(save))
        with suppress(asyncio.CancelledError):
            await asyncio.shield(saving)
        return await saving

    async def documents(self, sources: Iterable[Source] | None = None) -> list[tuple[Source, str]]:
        """Those that the user's rules allow, each with its saved text. A calculation is no witness of its own."""
        sources = self.session.latest_sources(with_snippets=True) if sources is None else sources
        allowed = [source for source in sources if self.session.allows_source(source) and source.kind != "calculation"]
        return [(source, await self.store.text(source.text_hash)) for source in allowed]

    async def quotes(self, findings: Iterable[Finding]) -> list[Quote]:
        session = self.session
        scores: dict[str, dict[str, float]] = {}
        required: set[str] = set()
        for topic in session.topics():
            own = session.findings(topic.id, alone=True)
            for finding in own:
                scores.setdefault(finding.evidence_id, {})[topic.id] = finding.score
            # A source that the user said must be used is used through its best quote.
            required.update(finding.evidence_id for finding in own[:1] if topic.links)
        quotes = []
        for finding in list(findings):
            quote = self.quote(session.evidence[finding.evidence_id])
            quotes.append(
                replace(
                    quote,
                    score=finding.score,
                    scores=scores.get(finding.evidence_id, {}),
                    topic_id=next(iter(scores.get(finding.evidence_id, ())), ""),
                    copies=tuple(finding.copies),
                    pinned=quote.pinned or finding.evidence_id in required,
                )
            )
        return quotes

    def quote(self, evidence: Evidence) -> Quote:
        source = self.session.sources[evidence.source_id]
        return Quote(
            evidence,
            source,
            pinned=self.session.direction.quotes.get(evidence.id) == "pin",
            trusted=within(source.url, self.session.trusted_domains),
        )

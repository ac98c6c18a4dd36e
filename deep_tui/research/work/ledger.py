"""Holds the budget: every model call reserves its greatest cost first."""

import asyncio
import time
from collections.abc import Callable
from typing import Literal

from deep_tui.errors import BudgetError
from deep_tui.llm.meter import Allowance, AllowanceChangedError, Spend
from deep_tui.research.work.step import Step, may_start
from deep_tui.session import events as ev
from deep_tui.session.state import Session
from deep_tui.settings.model import Role

GATHERING_SHARE = 0.3
"""Of a cap on cost or tokens. The rest is kept back, since it is the writing that a reader gets."""
_GATHERING_TIME = 0.6
_UNPRICED = (
    "This model's price is unknown, so the cost cap can't hold. "
    "Give its price in the settings, or set a token limit, as in /budget 200k tokens."
)
Emit = Callable[[ev.Event | ev.Signal], None]


class Ledger:
    def __init__(self, session: Session, emit: Emit) -> None:
        self._session, self._emit = session, emit
        self._changed = asyncio.Event()
        self._warned = False

    def wake(self) -> None:
        self._changed.set()

    def watch_clock(self) -> None:
        session, limit = self._session, self._session.budget.max_seconds
        if limit and session.status == "running":
            elapsed = session.elapsed + time.time() - session.events[-1].at
            if elapsed > limit and not session.reached("time"):
                self._emit(ev.BudgetReached(budget=session.budget, what="time"))
            elif elapsed > limit * _GATHERING_TIME and not session.reached("research_time"):
                self._emit(ev.BudgetReached(budget=session.budget, what="research_time"))

    def allowance(self, share: float) -> Allowance:
        """What is left of that share of each cap. Calls under way are not counted: `reserve` waits for them."""
        budget, usage = self._session.budget, self._session.usage
        return Allowance(
            max(int(budget.max_tokens * share) - usage.tokens, 0) if budget.max_tokens else None,
            max(budget.max_cost * share - usage.known_cost, 0) if budget.max_cost else None,
        )

    async def reserve(self, step: Step, most: Spend, share: float) -> None:
        session, allowance = self._session, self.allowance(share)
        # Calls under way usually cost less than they reserved, so one that doesn't fit yet waits for them.
        while not may_start(session, step) or (session.usage.reserved and not self._fits(most, share)):
            self._changed.clear()
            await self._changed.wait()
        budget = session.budget
        if budget.max_cost and most.cost is None and not self._warned:
            self._warned = True
            self._emit(ev.Remarked(text=_UNPRICED))
        if not self._fits(most, share):
            if self.allowance(share) != allowance:
                raise AllowanceChangedError("The budget left no room for it.")
            if not session.reached("spend"):
                self._emit(ev.BudgetReached(budget=budget, what="spend"))
            raise BudgetError("The budget left no room for it.")
        if budget.max_cost or budget.max_tokens:
            self._emit(ev.Reserved(step=step.key, tokens=most.prompt_tokens + most.completion_tokens, cost=most.cost))

    def _fits(self, most: Spend, share: float) -> bool:
        left, reserved = self.allowance(share), self._session.usage.reserved.values()
        tokens = most.prompt_tokens + most.completion_tokens + sum(call.tokens for call in reserved)
        cost = (most.cost or 0) + sum(call.cost or 0 for call in reserved)
        return (left.tokens is None or tokens <= left.tokens) and (left.cost is None or cost <= left.cost)


class StepMeter:
    """The model client's view of the ledger and the log, for one step."""

    def __init__(self, step: Step, share: float, session: Session, ledger: Ledger, emit: Emit) -> None:
        self._step, self._share, self._session, self._ledger, self._emit = step, share, session, ledger, emit

    def recall(self, request_hash: str) -> str | None:
        return self._session.outcomes.replies.get((self._step.key, request_hash))

    def allowance(self) -> Allowance:
        return self._ledger.allowance(self._share)

    async def reserve(self, most: Spend) -> None:
        await self._ledger.reserve(self._step, most, self._share)

    def settle(self, role: Role, model: str, spent: Spend, request_hash: str = "", reply: str | None = None) -> None:
        self._emit(
            ev.ModelCalled(
                step=self._step.key,
                role=role,
                model=model,
                prompt_tokens=spent.prompt_tokens,
                completion_tokens=spent.completion_tokens,
                cached_tokens=spent.cached_tokens,
                cost=spent.cost,
                request_hash=request_hash,
                reply=reply,
            )
        )

    def stream(self, text: str) -> None:
        into: Literal["report", "reply"] = "reply" if self._step.lane == "user" else "report"
        self._emit(ev.Token(self._step.key, self._step.node_id, text, into))

    def notify(self, message: str) -> None:
        self._emit(ev.Notice(self._step.key, f"{self._step.label}: {message}"))

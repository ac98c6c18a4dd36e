"""What filling the rest of a table will take, for the user to see before it starts."""

from dataclasses import dataclass

from deep_tui.research.table.needs import next_needs
from deep_tui.research.table.rows import planned_searches
from deep_tui.research.table.shares import tokens_for
from deep_tui.session.state import Session
from deep_tui.strings import counted, money

_INSTRUCTIONS = 1000
"""Prompt tokens for a row, besides its material: those of the call that fills it and of the one that checks it."""
_CHECKED_A_CELL = 150
_REPLY_A_CELL = 90
_SUMMED_UP_A_CELL = 20


@dataclass(frozen=True)
class Estimate:
    """It assumes that every row has its fill of material, and leaves out second tries and a model's thinking."""

    rows: int
    columns: int
    searches: int
    pages: int
    model_calls: int
    tokens: int
    cost: float | None
    exceeded_cap: str = ""

    @property
    def text(self) -> str:
        work = [counted(self.searches, "search", "searches")] if self.searches else []
        work.append(counted(self.pages, "page" if self.searches else "document"))
        if self.model_calls:
            work += [counted(self.model_calls, "model call"), counted(round(self.tokens, -3), "token")]
        cost = money(self.cost) if self.model_calls else "no cost"
        size = f"{counted(self.rows, 'row')} by {counted(self.columns, 'column')}"
        over = f" That is more than is left of your cap of {self.exceeded_cap}." if self.exceeded_cap else ""
        return f"{size}: about {', '.join(work)}; {cost}.{over}"


def estimate(session: Session) -> Estimate:
    basis = session.table.revision, session.resources, session.limits
    return session.table.memos.recall("estimate", basis, lambda: _estimate(session))


def _estimate(session: Session) -> Estimate:
    table, searches, pages, calls, prompt, reply = session.table, 0, 0, 0, 0, 0
    for row in table.rows:
        if needs := next_needs(session, row):
            queries, more = planned_searches(session, row, needs)
            searches += len(queries) * len(session.run.providers)
            pages += more + bool(row.url)
            calls += 2
            prompt += _INSTRUCTIONS + tokens_for(session, len(needs))
            prompt += (_CHECKED_A_CELL + _SUMMED_UP_A_CELL) * len(needs)
            reply += _REPLY_A_CELL * len(needs)
    if session.run.providers == ["docs"] and session.gathering.documents:
        searches, pages = 0, min(pages, session.gathering.documents.count)
    size = len(table.layout.rows), len(table.layout.columns)
    if not session.uses_model or not calls:
        return Estimate(*size, searches, pages, 0, 0, 0)
    cost = table.prices and prompt * table.prices[0] + reply * table.prices[1]
    return Estimate(
        *size, searches, pages, calls + 2, prompt + reply, cost, _exceeded_cap(session, prompt + reply, cost)
    )


def _exceeded_cap(session: Session, tokens: int, cost: float | None) -> str:
    budget, used = session.budget, session.usage
    if budget.max_cost and (cost or 0) + (used.cost or 0) > budget.max_cost:
        return money(budget.max_cost)
    return counted(budget.max_tokens, "token") if budget.max_tokens and tokens + used.tokens > budget.max_tokens else ""

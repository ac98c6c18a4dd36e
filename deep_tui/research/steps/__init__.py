"""One file for each step. A step makes its call and emits the event that settles its key."""

from collections.abc import Awaitable, Callable

from deep_tui.research.context import Context
from deep_tui.research.step import Kind
from deep_tui.research.steps import (
    appraise,
    audit,
    check,
    choose,
    coverage,
    draft,
    extract,
    follow_up,
    interpret,
    list_documents,
    plan,
    read,
    reply,
    report,
    scope,
    search,
    supervise,
    synthesise,
)

PERFORMERS: dict[Kind, Callable[[Context], Awaitable[None]]] = {
    "interpret": interpret.perform,
    "reply": reply.perform,
    "list_documents": list_documents.perform,
    "scope": scope.perform,
    "plan": plan.perform,
    "supervise": supervise.perform,
    "follow_up": follow_up.perform,
    "search": search.perform,
    "choose": choose.perform,
    "read": read.perform,
    "extract": extract.perform,
    "salvage": extract.perform,
    "coverage": coverage.perform,
    "audit": audit.perform,
    "appraise": appraise.perform,
    "draft": draft.perform,
    "synthesise": synthesise.perform,
    "check": check.perform,
    "report": report.perform,
}

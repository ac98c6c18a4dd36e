"""Events in words, for the Activity pane and for headless progress."""

from dataclasses import dataclass
from typing import Literal

from deep_tui.session import events as ev
from deep_tui.session.operations import AddNode
from deep_tui.session.records import Evidence
from deep_tui.session.state import Session
from deep_tui.settings.model import NO_MODEL
from deep_tui.strings import counted, money, one_line
from deep_tui.urls import place

Kind = Literal["phase", "search", "empty", "page", "evidence", "decision", "model", "wait", "failure", "steer"]
VERBOSITY: dict[Kind, int] = {
    "failure": 1, "phase": 1, "steer": 1, "wait": 1,
    "search": 2, "empty": 2, "page": 2, "evidence": 2, "decision": 2,
    "model": 3,
}  # fmt: skip
"""The least --verbosity that shows each kind. What ends a run is shown at 0 as well."""


@dataclass(frozen=True)
class ActivityLine:
    kind: Kind
    text: str


def narrate(event: ev.Event | ev.Signal, session: Session) -> ActivityLine | None:
    """`session` has the event applied, and may be further on. None for what is not worth a line."""
    return (
        _course(event, session) or _gathering(event, session) or _delegating(event, session) or _writing(event, session)
    )


def _title(node_id: str, session: Session) -> str:
    node = session.node(node_id)
    return node.title if node else "An undone topic"


def _course(event: ev.Event | ev.Signal, session: Session) -> ActivityLine | None:
    match event:
        case ev.RunStarted() if event.hosted:
            return ActivityLine("phase", f"Researching with a hosted job of {event.hosted}")
        case ev.RunStarted():
            model = session.model if event.resumed else event.model  # a steer may have chosen another
            analyst = "the built-in analyst" if model == NO_MODEL else model
            providers = ["your documents" if name == "docs" else name for name in event.providers]
            places = ", ".join([*providers, *(event.tool_servers if model != NO_MODEL else [])])
            return ActivityLine("phase", f"Researching with {analyst}, searching {places or 'nothing'}")
        case ev.RunEnded():
            return ActivityLine("failure" if event.status == "failed" else "phase", event.message)
        case ev.Scoped():
            return ActivityLine("phase", f"Brief: {event.brief.title}")
        case ev.PlanChanged() if event.operations:
            added = [operation for operation in event.operations if isinstance(operation, AddNode)]
            titles = [node.title for node in added if node.parent is None] or [node.title for node in added]
            return ActivityLine(
                "phase", "Plan: " + " · ".join([*titles, event.reason] if event.reason else titles or ["revised"])
            )
        case ev.Steered():
            return ActivityLine("steer", f"> {event.text}")
        case ev.Receipt() | ev.Remarked():
            return ActivityLine("steer", event.text)
        case ev.BudgetReached():
            return ActivityLine("phase", "Near the end of the budget: finishing from what there is")
        case ev.StepFailed() if not _was_told(event, session):
            return ActivityLine("failure", f"{event.label} failed: {event.message}")
        case ev.StoodIn():
            return ActivityLine("failure", f"{event.label}: the built-in analyst stood in. {event.reason}")
        case ev.Notice():
            return ActivityLine("wait", event.text)
    return None


def _was_told(failure: ev.StepFailed, session: Session) -> bool:
    """A search that is gone is announced once, however many steps it takes with it."""
    losses = (each for each in session.events_of(ev.Remarked) if each.lost_search and each.at <= failure.at)
    return any(loss.text.startswith(failure.message) for loss in losses)


def _gathering(event: ev.Event | ev.Signal, session: Session) -> ActivityLine | None:
    def topic(round_id: str) -> str:
        return _title(session.gathering.rounds[round_id].opened.topic_id, session)

    match event:
        case ev.DocumentsListed():
            unreadable = [f"{place(url)} ({cause})" for url, cause in list(event.unreadable.items())[:5]]
            skipped = f"; {len(event.unreadable)} can't be read: {'; '.join(unreadable)}" if unreadable else ""
            return ActivityLine("phase", f"Found {counted(event.count, 'document')}{skipped}")
        case ev.RoundOpened() if event.reason:
            return ActivityLine("decision", f"{topic(event.id)}: {event.reason}")
        case ev.Searched():
            outcome = counted(len(event.hits), "result") if event.hits else "no results"
            return ActivityLine(
                "search" if event.hits else "empty", f"{event.provider}: “{one_line(event.query)}”, {outcome}"
            )
        case ev.PageRead() if event.source.snippet_only:
            return ActivityLine("page", f"Kept what the search showed of {event.source.title} ({event.source.url})")
        case ev.PageRead():
            source = event.source
            return ActivityLine("page", f"Read {source.title} ({place(source.url)}, {counted(source.words, 'word')})")
        case ev.EvidenceFound():
            quotes = counted(len(event.findings), "quote")
            return ActivityLine("evidence" if event.findings else "empty", f"{topic(event.round_id)}: {quotes}")
        case ev.CoverageJudged():
            verdict = "another round" if event.verdict == "more" else event.verdict
            return ActivityLine("decision", f"{topic(event.round_id)}: {verdict}. {event.reason}")
    return None


def _delegating(event: ev.Event | ev.Signal, session: Session) -> ActivityLine | None:
    match event:
        case ev.ToolChosen():
            topic = _title(session.gathering.rounds[event.round_id].opened.topic_id, session)
            move = "Calculating." if event.tool == ev.CALCULATOR else f"Calling {one_line(event.call, 300)}"
            return ActivityLine(
                "decision", one_line(f"{topic}: {event.thought} {move if event.tool else 'No more calls.'}")
            )
        case ev.ToolReturned(evidence=Evidence(quote=quote)):
            return ActivityLine("evidence", one_line(quote, 300))
        case ev.ToolReturned():
            outcome = counted(event.source.words, "word") if event.source else "nothing"
            call = one_line(session.gathering.tool_calls[event.call_id].call, 100)
            return ActivityLine("page" if event.source else "empty", f"{call} returned {outcome}")
        case ev.ConsentSought():
            return ActivityLine("wait", event.question.text)
        case ev.JobStarted():
            return ActivityLine(
                "phase", "The hosted job has started. It goes on if deep-tui is closed; /stop cancels it."
            )
        case ev.JobProgressed():
            return ActivityLine(event.kind, f"Hosted job: {event.text}")
        case ev.JobEnded(status="completed"):
            sources = counted(len({citation.url for citation in event.citations}), "source")
            return ActivityLine("phase", f"The hosted job has reported, citing {sources}")
        case ev.JobEnded(status="cancelled"):
            return ActivityLine("phase", "The hosted job was cancelled")
    return None


def _writing(event: ev.Event | ev.Signal, session: Session) -> ActivityLine | None:
    match event:
        case ev.ReportPublished():
            return ActivityLine("phase", f"Report written (version {event.report.version})")
        case ev.ModelCalled():
            tokens = f"{event.prompt_tokens:,} + {event.completion_tokens:,} tokens"
            return ActivityLine("model", f"{event.model} as {event.role}: {tokens}, {money(event.cost)}")
        case ev.Stamped() if event.activity:
            return ActivityLine("phase", event.activity)
    return None

"""A toast and the bell when a run ends or needs an answer, whichever screen is showing."""

from typing import Any

from textual.app import App

from deep_tui.session import events as ev
from deep_tui.session.state import Session
from deep_tui.strings import one_line
from deep_tui.ui.view import View

_LONG_WAIT = 5


def alert(app: App[Any], session: Session, event: ev.Event | ev.Signal) -> None:
    match event:
        case ev.RunEnded() if event.status != "interrupted" and _is_news(event, session):
            message = _later_work(event, session) or event.message or "The research has ended."
        case ev.Scoped(questions=[_, *_]) | ev.ConsentSought() if session.open_questions:
            message = "The research needs an answer from you."
        case ev.PlanChanged() if session.held:
            message = "The plan is ready for your review."
        case _:
            return
    app.bell()
    went_well = isinstance(event, ev.RunEnded) and (event.status == "completed" or _later_work(event, session))
    if went_well and _is_shown(app, session):
        return  # the screen says as much, and a toast would cover the report
    failed = session.status in ("failed", "no_evidence")
    title = one_line(session.title, 44)
    app.notify(message, title=title, severity="warning" if failed else "information", timeout=4, markup=False)


def _is_shown(app: App[Any], session: Session) -> bool:
    views = (getattr(screen, "view", None) for screen in app.screen_stack)
    return any(isinstance(view, View) and view.run.session is session for view in views)


def _later_work(ended: ev.RunEnded, session: Session) -> str:
    """What came of a question, an edit or a refresh, after which the research's own ending is old news."""
    since = (each for each in reversed(session.events) if each.at >= session.run.at)
    if ended.status != "completed" or not any(each.written_at < session.run.at for each in session.reports):
        return ""
    match next((each for each in since if isinstance(each, ev.ReportPublished | ev.Replied | ev.Receipt)), None):
        case ev.ReportPublished(report=report):
            return f"The report is ready (version {report.version})."
        case ev.Replied():
            return "The answer to your question is in Dialogue."
        case ev.Receipt(text=text):
            return text
    return ""


def _is_news(ended: ev.RunEnded, session: Session) -> bool:
    """A steer or a follow-up question runs a finished session again, often for a moment only."""
    first = sum(isinstance(event, ev.RunEnded) for event in session.events) <= 1
    return first or ended.status in ("failed", "no_evidence") or ended.at - session.run.at > _LONG_WAIT

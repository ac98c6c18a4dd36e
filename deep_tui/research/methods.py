"""The one place that chooses how a run gathers and writes."""

from deep_tui.research.hosted.method import HostedResearch
from deep_tui.research.own_research import OwnResearch
from deep_tui.research.table.method import TableResearch
from deep_tui.research.tracing.method import TextCheck
from deep_tui.research.work.method import Method
from deep_tui.session.events.tracing import TextGiven
from deep_tui.session.state import Session

_OWN, _HOSTED, _TABLE, _CHECK = OwnResearch(), HostedResearch(), TableResearch(), TextCheck()


def method_of(session: Session) -> Method:
    if session.table.request:
        return _TABLE
    if session.events_of(TextGiven):
        return _CHECK
    return _HOSTED if session.run.hosted else _OWN

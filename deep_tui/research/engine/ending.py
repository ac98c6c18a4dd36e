"""How a run ends once nothing more is due."""

from deep_tui.research.engine.due import research_steps
from deep_tui.research.gather.search import lost_searches
from deep_tui.research.methods import method_of
from deep_tui.research.work.step_type import failures_that
from deep_tui.session.cells import table_evidence
from deep_tui.session.events import Ending, RunEnded
from deep_tui.session.state import Session


def failed(session: Session, cause: str) -> RunEnded:
    if "deep-tui resume" not in cause:
        stop = "" if cause.endswith((".", "?")) else "."
        cause += f"{stop} What was gathered is kept: deep-tui resume {session.id}"
    return RunEnded(status="failed", message=cause)


def interrupted(session: Session) -> RunEnded:
    return RunEnded(
        status="interrupted", message=f"Interrupted. Nothing finished is lost: deep-tui resume {session.id}"
    )


def conclude(session: Session) -> RunEnded:
    method = method_of(session)
    needed = {step.key for step in research_steps(session)}
    if failure := next((each for each in failures_that(session, "end_run") if each.step in needed), None):
        return failed(session, f"{failure.label} failed: {failure.message}")
    reason, losses = method.stop_reason(session), [each.text for each in lost_searches(session)]
    if (draft := method.draft(session)) or table_evidence(session):
        if draft and draft.is_remnant:
            losses.append("No evidence is left, so the report holds only your own words.")
        status: Ending = "stopped" if session.cut == "stop" else "completed"
        return RunEnded(status=status, stop_reason=reason, message=" ".join([reason.explanation, *losses]))
    if not session.cut and (cause := method.failure_to_gather(session)):
        return failed(session, f"No evidence could be gathered. {' '.join(losses) or cause}")
    why = _cut_or_steered_away(session) or method.why_empty(session)
    return RunEnded(status="no_evidence", stop_reason=reason, message=f"No evidence, so no report. {why}")


def _cut_or_steered_away(session: Session) -> str:
    removed = session.evidence.keys() - session.gathering.outdated
    if not all(map(session.is_usable, removed)) or session.direction.dropped_by_user:
        return "Your steers removed all that was found: /undo brings it back."
    if session.cut and not session.direction.cut:
        return f"The time limit came first. To raise it: deep-tui resume {session.id} --max-seconds N"
    if session.cut and not session.gathering.job:
        return f"The run ended before any was found: deep-tui resume {session.id}"
    return ""

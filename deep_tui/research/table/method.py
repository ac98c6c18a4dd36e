"""The order of a table's steps, and how it comes to an end."""

from deep_tui.research.gather.search import lost_searches
from deep_tui.research.table.layout import layout_steps
from deep_tui.research.table.rows import needed_steps, row_steps
from deep_tui.research.table.summary import current_summary, summary_step
from deep_tui.research.work.method import TopicState
from deep_tui.research.work.step import Step, first_failure
from deep_tui.research.write.check import check_steps
from deep_tui.research.write.publish import publish_steps
from deep_tui.session.cells import cells_of, row_name, shown_rows, standing_passes, table_evidence
from deep_tui.session.direction import Node
from deep_tui.session.drafts import Draft
from deep_tui.session.events.table import TableLaidOut
from deep_tui.session.report import StopReason
from deep_tui.session.state import Session
from deep_tui.session.table_records import Row
from deep_tui.strings import counted, listed

_MOST_NAMED = 8
_MAY_BE_MORE = "The rows are those that a few pages on the subject name, so there may be more."


class TableResearch:
    has_depths = True
    mends_its_drafts = False

    def steps(self, session: Session) -> list[Step]:
        laying_out = layout_steps(session)
        if session.held or not session.table.laid_out:
            return laying_out
        # Rows that are under way go on while a new column is worded.
        rows = row_steps(session, may_open=not laying_out)
        if laying_out or rows or not table_evidence(session):
            return [*laying_out, *rows]
        if (draft := self.draft(session)) is None:
            return [summary_step(session)]
        return check_steps(session, draft) or publish_steps(session, self, draft)

    def draft(self, session: Session) -> Draft | None:
        return current_summary(session)

    def has_a_writer(self, session: Session) -> bool:
        return session.uses_model

    def topic_state(self, session: Session, topic: Node) -> TopicState:
        return "covered"

    def stop_reason(self, session: Session) -> StopReason:
        if reason := session.why_cut_short:
            return reason
        finished = table_evidence(session) and not _unfinished(session)
        return StopReason.PLAN_COMPLETED if finished else StopReason.STUCK_NO_SOURCES

    def caveats(self, session: Session) -> list[str]:
        """Failing, not looking, and finding nothing are three different things."""
        causes: dict[str, list[str]] = {}
        for row in _unfinished(session):
            causes.setdefault(_failure_of(session, row), []).append(row_name(session, row))
        notes = [
            f"The research failed for {listed(names, _MOST_NAMED)}: {cause}"
            if cause
            else f"Did not finish {listed(names, _MOST_NAMED)}."
            for cause, names in causes.items()
        ]
        stand_ins: dict[str, list[str]] = {}
        for row in session.table.rows:
            if (passes := standing_passes(session, row)) and passes[-1].filled and passes[-1].filled.stand_in:
                stand_ins.setdefault(passes[-1].filled.stand_in, []).append(row_name(session, row))
        notes += [
            f"For {listed(names, _MOST_NAMED)} the built-in analyst stood in for the model, "
            f"with quotes for values. {reason}"
            for reason, names in stand_ins.items()
        ]
        if any(each.rows for each in session.events_of(TableLaidOut)):
            notes.append(_MAY_BE_MORE)
        return [*notes, *(each.text for each in lost_searches(session))]

    def failure_to_gather(self, session: Session) -> str:
        failures = (session.outcomes.failure(step.key) for step in layout_steps(session))
        causes = [*(each.message for each in failures if each), *(_failure_of(session, r) for r in session.table.rows)]
        return next(filter(None, causes), "")

    def why_empty(self, session: Session) -> str:
        table = session.table
        if not session.run.providers:
            return "There was nowhere to look: choose a provider with --search, or give --docs."
        if not table.layout.rows:
            if session.gathering.documents:
                return "None of the documents could be read."
            return "No rows were found. Name them with --row, or try other words for the subject."
        if not table.layout.columns:
            return "The table has no columns. Add one with /column."
        read = counted(len(session.latest_sources()), "source")
        return f"No cell's value is in the {read} read. Try other names for the columns, or other sources."


def _unfinished(session: Session) -> list[Row]:
    """A document that is no row of the table is accounted for below it."""
    return [row for row in shown_rows(session) if any(cell.is_open for cell in cells_of(session, row).values())]


def _failure_of(session: Session, row: Row) -> str:
    return first_failure(session, needed_steps(session, row))

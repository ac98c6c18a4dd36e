"""Say what a finished table shows. That short text is the session's draft."""

from deep_tui.analysts.tables import TableContents
from deep_tui.research.table.needs import resources_of
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, thinking_lane
from deep_tui.research.work.step_type import step_type
from deep_tui.research.write.changes import standing_drafts
from deep_tui.session.cells import cells_of, row_name, shown_rows, table_digest
from deep_tui.session.drafts import Draft
from deep_tui.session.events import Drafted
from deep_tui.session.patches import carry_over
from deep_tui.session.report import Section
from deep_tui.session.state import Session
from deep_tui.strings import digest


def _draft_ids(session: Session) -> tuple[str, str]:
    """For a summary of the table as it is now: a model's, and one that lasts only while no model can write it."""
    subject = digest(table_digest(session), session.purpose, session.direction.constraints)
    return subject, digest(subject, resources_of(session) if session.uses_model else "")


def current_summary(session: Session) -> Draft | None:
    """So an undo that brings the earlier table back brings its summary too, for free."""
    if not session.drafts:
        return None
    ids, undone = _draft_ids(session), session.dialogue.undone
    for draft in standing_drafts(session):
        if draft.lineage[-1].id in ids and (not draft.base or undone.isdisjoint(draft.steers)):
            return draft
    return None


def summary_step(session: Session) -> Step:
    return sum_up.step(_draft_ids(session)[0], label="Summing up the table", lane=thinking_lane(session))


@step_type(on_failure="end_run", budget_share=0.97)
async def sum_up(context: Context) -> None:
    session, assignment, basis = context.session, context.assignment(), context.session.basis
    rows = shown_rows(session)
    table = TableContents(
        session.table.columns, [(row_name(session, row), list(cells_of(session, row).values())) for row in rows]
    )
    by_a_model, in_its_place = _draft_ids(session)
    blocks = await context.consult(lambda analyst: analyst.sum_up(assignment, table))
    sections = [Section(id="summary", kind="answer", title="Summary", blocks=blocks)]
    last = next(reversed(session.drafts.values()), None)
    context.emit(
        Drafted(
            id=by_a_model if session.uses_model and not context.stand_in else in_its_place,
            basis=basis,
            sections=carry_over(last.unedited.sections, sections) if last else sections,
            by=context.consulted,
            stand_in=context.stand_in,
        )
    )

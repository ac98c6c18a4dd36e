"""When all the evidence has gone, the user's own words are still a report."""

from functools import reduce

from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step
from deep_tui.research.work.step_type import step_type
from deep_tui.research.write.changes import edits_in_force, standing_drafts
from deep_tui.session.drafts import Draft
from deep_tui.session.events import Drafted
from deep_tui.session.merging import merged
from deep_tui.session.report import Section, sentences_in
from deep_tui.session.state import Session
from deep_tui.settings.model import NO_MODEL
from deep_tui.strings import digest


def remnant(session: Session) -> Draft | None:
    """The draft that holds nothing but the user's edits, while they have words in it."""
    if not _has_own_words(session):
        return None
    basis = session.basis
    return next((draft for draft in standing_drafts(session) if draft.is_remnant and draft.basis == basis), None)


def remnant_steps(session: Session) -> list[Step]:
    """For a session that has neither findings nor a draft."""
    step = keep_own_words.step(digest(len(session.drafts)), label="Keeping your words")
    return [step] if _has_own_words(session) else []


def _has_own_words(session: Session) -> bool:
    nothing: list[Section] = []
    lasting = (edit for edit in edits_in_force(session).values() if not edit.first_draft)
    return any(sentence.by == "user" for sentence in sentences_in(reduce(merged, lasting, nothing)))


@step_type(on_failure="end_run")
async def keep_own_words(context: Context) -> None:
    """The edits are put into this empty draft as into any other."""
    context.emit(Drafted(basis=context.session.basis, sections=[], by=NO_MODEL))

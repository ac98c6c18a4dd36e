"""Turn free text into typed operations, an edit of the report, or a question."""

from dataclasses import dataclass, field

from deep_tui.analysts.builtin.steering import unheeded
from deep_tui.analysts.conversation import Conversant, Message, Understanding
from deep_tui.analysts.protocol import Analyst
from deep_tui.research.steering.literal import asks_for_rewriting, literal_edit
from deep_tui.research.steering.revise import revised
from deep_tui.research.steering.table_steers import HAS_NO_PLAN, changes_asked_for
from deep_tui.research.steering.turns import turns_before
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.research.write.edits import edited_sections
from deep_tui.session import operations as op
from deep_tui.session.events import Asked, Interpreted, Steered, new_id
from deep_tui.session.patches import path_to
from deep_tui.session.report import Section, sentences_in
from deep_tui.session.report_edits import UnmetWishError
from deep_tui.session.state import Session
from deep_tui.settings.model import NO_MODEL
from deep_tui.text.words import language_of

_AS_FOCUS = "Without a model, free text can skip a subject or set a year, and is otherwise taken as a new focus."
_NOW_YOURS = "Those words now count as yours, so a refresh will mark them but not correct them."
_NEEDS_A_MODEL = (
    "Rewriting takes a model: see /model. Without one you can edit by hand, "
    'or say: replace "old words" with "new words", or: delete this sentence.'
)


@dataclass(frozen=True)
class _Outcome:
    operations: list[op.Operation] = field(default_factory=list)
    remark: str = ""
    question: str = ""
    unmet: bool = False


def interpret_steps(session: Session) -> list[Step]:
    """One steer at a time, since each is read against the plan and the report that the last one left."""
    steers = (
        interpret.step(key, label="Interpreting your steer", lane="user") for key in session.dialogue.uninterpreted
    )
    return unless_failed(session, steers)[:1]


@step_type(on_failure="go_on", budget_share=1)
async def interpret(context: Context) -> None:
    session = context.session
    steer, draft = session.dialogue.steers[context.step.subject[0]], context.method.draft(session)
    sections = edited_sections(session, draft) if draft else []
    try:
        outcome = _literally(steer, sections, guess=not session.uses_model) or await _as_meant(context, steer, sections)
    except UnmetWishError as error:
        outcome = _Outcome(remark=f"Nothing was changed. {error}", unmet=True)
    if outcome.question and steer.id not in session.dialogue.asked:
        context.emit(Asked(id=steer.id, question=outcome.question))
    context.emit(
        Interpreted(steer_id=steer.id, operations=outcome.operations, remark=outcome.remark, unmet=outcome.unmet)
    )


def _literally(steer: Steered, sections: list[Section], *, guess: bool) -> _Outcome | None:
    if steer.confined and not path_to(sections, steer.selection):
        raise UnmetWishError("What you selected is no longer in the report, or is one of its notes on the research.")
    within = steer.selection if steer.confined else ""
    edit = (
        literal_edit(steer.text, sections, steer.selection, within, guess=guess)
        if sections and not steer.scope
        else None
    )
    if edit is None:
        return None
    had = {each.id for each in sentences_in(edit.before) if each.by == "user"}
    taken_over = any(each.by == "user" and each.id not in had for each in sentences_in(edit.after))
    return _Outcome([edit], _NOW_YOURS * taken_over)


async def _as_meant(context: Context, steer: Steered, sections: list[Section]) -> _Outcome:
    session, message = context.session, _message(context.session, steer, sections)
    assignment, draft = (
        context.assignment(each.text for each in session.direction.constraints),
        context.method.draft(session),
    )

    async def understand(analyst: Analyst) -> Understanding:
        if isinstance(analyst, Conversant):
            return await analyst.understand(assignment, message)
        rewriting = bool(sections) and (steer.of_text or asks_for_rewriting(steer.text))
        if message.may_ask and steer.text.endswith(("?", "？")) and not rewriting:
            return Understanding(question=steer.text)
        if rewriting or steer.confined:
            raise UnmetWishError(context.stand_in or _NEEDS_A_MODEL)
        operations = await context.services.builtin.interpret(assignment, steer.text, steer.scope)
        # The user counted on a model, so these words may well be about the text and no subject to research.
        if sections and context.stand_in and (not operations or any(isinstance(e, op.AddNode) for e in operations)):
            raise UnmetWishError(f"{context.stand_in} To research a subject, use /add.")
        return Understanding(operations)

    if session.table.request and not steer.confined and (changes := await changes_asked_for(context, steer.text)):
        return _Outcome(changes)
    meant = await context.consult(understand)
    if session.table.request and any(isinstance(each, op.AddNode | op.Deepen | op.Replan) for each in meant.operations):
        raise UnmetWishError(HAS_NO_PLAN)
    operations, remark = _with_own_ids(meant.operations), ""
    if meant.wish and draft:
        try:
            edit, remark = await revised(context, meant.wish, sections, message.last_turn)
            operations.append(edit.model_copy(update={"first_draft": draft.lineage[-1].id}))
        except UnmetWishError as error:
            remark = f"{'The text was not' if operations else 'Nothing was'} changed. {error}"
            return _Outcome(operations, remark, meant.question, unmet=True)
    elif not meant.question:
        if sections and not context.method.has_a_writer(session) and unheeded(steer.text, language_of(steer.text)):
            if not operations:
                raise UnmetWishError(_NEEDS_A_MODEL)
            return _Outcome(operations, _remark(steer.text), unmet=True)
        operations = operations or [op.Constrain(text=steer.text, scope=steer.scope)]
        remark = _remark(steer.text) if context.consulted == NO_MODEL else ""
    return _Outcome(operations, remark, meant.question)


def _message(session: Session, steer: Steered, sections: list[Section]) -> Message:
    """The model is shown only the sections that the user's selection, or scope in the plan, leaves open."""
    path = path_to(sections, steer.selection)
    chapter = session.chapter_of(steer.scope) if steer.scope else None
    if steer.confined:
        sections = [each for each in sections if each is path[0]]
    sections = [each for each in sections if each.chapter_id == chapter] or sections
    return Message(
        steer.text,
        steer.scope,
        sections,
        selection=steer.selection if path else "",
        confined=steer.confined,
        may_ask=bool(session.report),
        is_revised=bool(session.dialogue.revisions),
        last_turn=next(reversed(turns_before(session, steer.id)), None),
    )


def _with_own_ids(proposed: list[op.Operation]) -> list[op.Operation]:
    ids = {each.id: new_id() for each in proposed if isinstance(each, op.AddNode)}
    return [
        each.model_copy(
            update={name: ids[value] for name, value in each if name in ("id", "parent", "scope") and value in ids}
        )
        for each in proposed
        # Only a typed command may stop the run: "focus on nonstop flights" must not.
        if not isinstance(each, op.Control)
    ]


def _remark(steer: str) -> str:
    undone = ", ".join(f"“{clause}”" for clause in unheeded(steer, language_of(steer)))
    return f"Not done: {undone}. {_AS_FOCUS}" if undone else _AS_FOCUS

"""After a refresh, a sentence cites the passage that took its quote's place, and is checked against that."""

from deep_tui.research.work.context import Context
from deep_tui.research.work.method import Method
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.session.drafts import Draft
from deep_tui.session.events import Patched
from deep_tui.session.patches import Patch
from deep_tui.session.report import Sentence, Verdict
from deep_tui.session.state import Session
from deep_tui.strings import digest

_CAUSE = "refresh"


def recite_steps(session: Session, method: Method) -> list[Step]:
    draft = method.draft(session) if session.gathering.refreshes else None
    if draft is None or not (recited := _recited(session, draft)):
        return []
    subject = digest([each.evidence_ids for each in recited])
    return unless_failed(session, [recite.step(draft.id, subject, label="Citing the sources as they now stand")])


def _recited(session: Session, draft: Draft) -> list[Sentence]:
    """A source's own words must be quoted anew, and the user's are theirs to change."""
    ended = (each for each in session.gathering.refreshes.values() if each.ended)
    successors = {
        key: change.successor.id
        for refresh in ended
        for key, change in refresh.changes.items()
        if change.successor and key in session.gathering.outdated and session.is_usable(change.successor.id)
    }
    return [
        sentence.model_copy(
            update={
                "evidence_ids": list(dict.fromkeys(successors.get(key, key) for key in sentence.evidence_ids)),
                "verdict": Verdict.INFERENCE if sentence.verdict == Verdict.INFERENCE else Verdict.UNCHECKED,
                "reason": "",
            }
        )
        for sentence in (draft.sentences() if successors else [])
        if sentence.by == "model" and not successors.keys().isdisjoint(sentence.evidence_ids)
    ]


@step_type(on_failure="go_on")
async def recite(context: Context) -> None:
    session, draft = context.session, context.session.drafts[context.step.subject[0]]
    basis, sentences = draft.basis or session.basis, _recited(session, draft)
    refreshes = (key for key in session.dialogue.changes_of_course if key in session.gathering.refreshes)
    context.emit(
        Patched(
            base_id=draft.id,
            basis=basis.following(refreshes),
            patches=[Patch(action="replace", target=each.id, sentences=[each], cause=_CAUSE) for each in sentences],
        )
    )

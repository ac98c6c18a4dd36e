"""Check a traced draft. It is the usual check, read in the light of how each sentence's passages were found."""

from deep_tui.checking.rulings import Found
from deep_tui.research.tracing.rulings import settled
from deep_tui.research.tracing.trace import last_trace
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, thinking_lane, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.research.write.check import check_draft
from deep_tui.session.drafts import Draft
from deep_tui.session.events import Checked
from deep_tui.session.report import Sentence
from deep_tui.session.state import Session


def weighing_steps(session: Session, draft: Draft) -> list[Step]:
    step = weigh.step(draft.id, label="Checking the sentences", lane=thinking_lane(session))
    return unless_failed(session, [] if draft.checked else [step])


@step_type(on_failure="caveat", budget_share=1)
async def weigh(context: Context) -> None:
    session, draft = context.session, context.session.drafts[context.step.subject[0]]
    trace = last_trace(session, draft)
    written = {each.id: each.text for each in draft.lineage[-1].sentences()}
    # Code is a text's own work, and no statement about its sources.
    due = {each.id for each in draft.sentences() if each.id in draft.unchecked and each.kind != "code"}
    trails = trace.trails if trace else {}
    found = Found({s.id for s in draft.sentences() if s.id in trails and s.evidence_ids == trails[s.id].evidence_ids})

    def settle(sentence: Sentence) -> Sentence:
        trail = trails.get(sentence.id)
        if trail is None or sentence.id not in due or written.get(sentence.id) != sentence.text:
            return sentence
        found_at = {session.source_of(key).url for key in sentence.evidence_ids}
        return settled(sentence, trail, found_at, found.rulings.get(sentence.id))

    sections = await check_draft(context, draft, due, settle, found)
    context.emit(Checked(draft_id=draft.id, sections=sections, stand_in=context.stand_in))

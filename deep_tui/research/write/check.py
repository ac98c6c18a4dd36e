"""Give each new or changed sentence a verdict against what it cites."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from deep_tui.analysts.protocol import Assignment
from deep_tui.checking.rulings import Found
from deep_tui.ranking.quotes import Quote
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, thinking_lane, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.research.write.floor import held_up
from deep_tui.session.cells import cells_of, row_name, shown_rows
from deep_tui.session.drafts import Draft
from deep_tui.session.events import Checked, Judged
from deep_tui.session.report import Section, Sentence
from deep_tui.session.state import Session
from deep_tui.strings import one_line


def check_steps(session: Session, draft: Draft) -> list[Step]:
    # The user's edit doesn't wait for a model that can't be reached: the local checks stand in.
    lane = "user" if draft.is_only_edited and session.cut != "stop" else thinking_lane(session)
    step = check.step(draft.id, label="Checking the report", lane=lane)
    return unless_failed(session, [] if draft.checked else [step])


@step_type(on_failure="caveat", budget_share=1)
async def check(context: Context) -> None:
    draft = context.session.drafts[context.step.subject[0]]
    sections = await check_draft(context, draft, draft.unchecked)
    if context.method.mends_its_drafts:
        sections = await held_up(context, draft, sections)
    context.emit(Checked(draft_id=draft.id, sections=sections, stand_in=context.stand_in))


async def check_draft(
    context: Context,
    draft: Draft,
    due: Collection[str],
    settle: Callable[[Sentence], Sentence] = lambda each: each,
    found: Found | None = None,
) -> list[Section]:
    """Verdicts on the `due` sentences are shown as they come. `settle` has the last word on each."""
    quotes = [context.quote(context.session.evidence[key]) for key in draft.cited()]

    def show(sentences: list[Sentence]) -> None:
        context.emit(Judged(draft_id=draft.id, sentences=list(map(settle, sentences))))

    settled = [each for each in draft.sentences() if each.id not in draft.unchecked]
    sections = await check_sections(context, draft.sections, quotes, due, show, settled, found=found)
    return [section.map_sentences(settle) for section in sections]


def _assignment(context: Context) -> Assignment:
    """No quote says that a value is the highest in a table, or how many rows it has, so the judge sees the table."""
    session = context.session
    if not session.table.request:
        return context.assignment()
    rows = {row_name(session, row): cells_of(session, row).values() for row in shown_rows(session)}
    header = [column.name for column in session.table.columns]
    lines = [["Row", *header], *([name, *(cell.in_words() for cell in cells)] for name, cells in rows.items())]
    given = context.assignment().given(f"The table has {len(rows)} rows by {', '.join(header)}: {'; '.join(rows)}.")
    return replace(given, table=tuple(one_line(" | ".join(line)) for line in lines))


async def check_sections(
    context: Context,
    sections: list[Section],
    quotes: list[Quote],
    only: Collection[str] | None = None,
    show: Callable[[list[Sentence]], None] = lambda _: None,
    settled: Iterable[Sentence] = (),
    assignment: Assignment | None = None,
    found: Found | None = None,
) -> list[Section]:
    """The sections with their verdicts, or with those of the sentences whose ids are given. They cite these quotes.

    Their reasoning may follow from those of the `settled` sentences that passed their own check.
    """
    from deep_tui.checking.places import placed_claims
    from deep_tui.research.write.verdicts import Verdicts

    placed = [each for section in sections for block in section.blocks for each in placed_claims(block)]
    placed = [(each, place) for each, place in placed if (only is None or each.id in only) and not _is_explained(each)]
    has_code = any(each.kind == "code" or "`" in each.text for each, _ in placed)
    texts = [text for _, text in await context.documents()] if has_code else []
    passed = [each.text for each in settled if each.has_verdict and not each.verdict.doubtful]
    assignment = replace(assignment or _assignment(context), settled=tuple(passed))
    checked = await Verdicts(context, quotes, texts, show, assignment, found or Found()).of(placed)
    return [section.map_sentences(lambda sentence: checked.get(sentence.id, sentence)) for section in sections]


def _is_explained(sentence: Sentence) -> bool:
    """A claim that cites nothing and already says why, such as a page that could not be read, keeps that reason."""
    return sentence.kind == "claim" and not sentence.evidence_ids and bool(sentence.reason)

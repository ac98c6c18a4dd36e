"""Put a version of the report together. It calls no model, so a run can always finish."""

import asyncio
import time

from deep_tui.research.work.context import Context
from deep_tui.research.work.method import Method
from deep_tui.research.work.step import Step
from deep_tui.research.work.step_type import step_type
from deep_tui.research.write.caveats import caveats
from deep_tui.research.write.edits import edit_steps
from deep_tui.research.write.table_section import table_section
from deep_tui.research.write.what_changed import what_changed
from deep_tui.session.cells import table_digest, table_evidence
from deep_tui.session.drafts import Draft
from deep_tui.session.events import ReportPublished
from deep_tui.session.records import Evidence
from deep_tui.session.report import Block, Cell, Report, Section, Sentence, TableRow
from deep_tui.session.state import Session
from deep_tui.settings.model import NO_MODEL
from deep_tui.strings import digest

_MOST_DISAGREEMENTS = 6


def publish_steps(session: Session, method: Method, draft: Draft | None) -> list[Step]:
    """A new version is published only when something that the reader would see has changed."""
    if draft is None and not table_evidence(session):
        return []
    if editing := edit_steps(session, draft):
        return editing
    appendices = digest(_notes(session, method, draft), method.stop_reason(session), table_digest(session))
    for last in session.events_of(ReportPublished)[-1:]:
        same_draft = last.draft_id == (draft.id if draft else last.draft_id if last.written_for else "")
        same_style = last.report.citation_style == session.citation_style
        if same_draft and same_style and (last.written_for or last.basis == appendices):
            return []
    return [
        publish.step(draft.id if draft else "", appendices, session.citation_style, label="Putting the report together")
    ]


@step_type(on_failure="end_run")
async def publish(context: Context) -> None:
    session, (draft_id, appendices, _) = context.session, context.step.subject
    draft = session.drafts.get(draft_id)
    written = draft.sections if draft else []
    notes = [Block(id=digest(note), kind="note", text=note) for note in _notes(session, context.method, draft)]
    limits = next(
        (each for each in written if each.kind == "limits"),
        Section(id="limits", kind="limits", title="Limits", blocks=[]),
    )
    sections = [each for each in written if each is not limits]
    sections.append(table_section(session))
    # A model sets disagreements out in its own text.
    if (
        draft
        and not (draft.by_a_model or session.table.request)
        and not any(each.kind == "disagreements" for each in sections)
    ):
        evidence = [session.evidence[finding.evidence_id] for finding in session.findings() or session.first_findings()]
        sections.append(await _disagreements(context, evidence))
    sections.append(limits.model_copy(update={"blocks": [*limits.blocks, *notes]}))
    report = Report(
        version=len(session.reports) + 1,
        title=session.title,
        sections=[section for section in (*what_changed(session, sections), *sections) if section.blocks],
        stop_reason=context.method.stop_reason(session),
        written_by=draft.by if draft and _has_a_models_words(draft) else NO_MODEL,
        language=session.language,
        citation_style=session.citation_style,
        written_at=time.time(),
    )
    context.emit(ReportPublished(report=report, draft_id=draft_id, basis=appendices))


def _notes(session: Session, method: Method, draft: Draft | None) -> list[str]:
    return list(dict.fromkeys(caveats(session, draft, method.stop_reason(session), method.caveats(session))))


def _has_a_models_words(draft: Draft) -> bool:
    return any(sentence.by == "model" for sentence in draft.sentences())


async def _disagreements(context: Context, evidence: list[Evidence]) -> Section:
    from deep_tui.checking.disagreements import find_disagreements, needs_the_model
    from deep_tui.research.write.verdicts import local_checker

    checker = local_checker(context)
    if await asyncio.to_thread(needs_the_model, evidence):
        await asyncio.wrap_future(checker.prepare("en"))
    pairs = await asyncio.to_thread(find_disagreements, evidence, checker)

    def quoted(side: Evidence, row_id: str) -> Cell:
        key = digest(row_id, side.id)
        words = Sentence.quoting(side).model_copy(update={"id": key})
        return Cell(id=digest("cell", key), sentences=[words])

    rows = []
    for number, pair in enumerate(pairs[:_MOST_DISAGREEMENTS], 1):
        row_id = digest(*(side.id for side in pair))
        rows.append(TableRow(id=row_id, cells=[Cell.naming(str(number)), *(quoted(side, row_id) for side in pair)]))
    table = Block(id="disagreements-table", kind="table", header=["", "One source", "Another"], rows=rows)
    return Section(
        id="disagreements", kind="disagreements", title="Where sources disagree", blocks=[table] * bool(rows)
    )

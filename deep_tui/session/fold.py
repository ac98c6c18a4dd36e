"""How each event changes a session. Nothing here reads a clock, a setting or a ranker."""

from collections.abc import Iterable
from dataclasses import replace
from functools import singledispatch

from deep_tui.session import events as ev
from deep_tui.session.direction import Direction, Edit
from deep_tui.session.drafts import Draft
from deep_tui.session.events.gathering import NewPagesChosen, PageReread, RefreshAsked, Refreshed, SearchedAgain
from deep_tui.session.gathering import Job, LastRead, Round
from deep_tui.session.operations import Adjust, Control
from deep_tui.session.patches import apply_patches
from deep_tui.session.records import Evidence, Source
from deep_tui.session.refresh import Refresh
from deep_tui.session.report import Section, cited_in, sentences_in
from deep_tui.session.state import Session


def fold(session_id: str, events: Iterable[ev.Event]) -> Session:
    """A prefix of the log gives the session as it stood then."""
    session = Session(session_id)
    for event in events:
        apply(session, event)
    return session


def apply(session: Session, event: ev.Event) -> None:
    if session.events and session.status == "running" and not isinstance(event, ev.RunStarted | ev.Forked | ev.Filing):
        session.elapsed += max(0, event.at - session.events[-1].at)
    if isinstance(event, Refreshed):
        _take_readings(session, event)
    if isinstance(event, ev.Citing):
        _keep(session, event.evidence)
    _change(event, session)
    session.table.apply(event)
    if isinstance(event, ev.UserAct):
        session.dialogue.command_ids.add(event.id)
    session.events.append(event)
    session.by_type.setdefault(type(event), []).append(event)


def _edit(session: Session, edit: Edit) -> None:
    session.dialogue.edits.append(edit)
    if edit.by_user and Control(action="resume") in edit.operations:
        session.outcomes.resume()
    if edit.cause not in session.dialogue.undone:
        session.direction.apply(edit)


def _keep(session: Session, evidence: list[Evidence]) -> None:
    for item in evidence:
        if item.source_id not in session.sources:
            raise LookupError(f"evidence {item.id} names a source that was never read")
        session.evidence.setdefault(item.id, item)


def _keep_version(session: Session, source: Source) -> None:
    for correction in session.events_of(ev.SourceCorrected):
        source = correction.applied_to(source)
    known = session.sources.get(source.id)
    session.sources[source.id] = source.model_copy(update={"saved_at": known.saved_at}) if known else source


def _keep_source(session: Session, source: Source, outdated: Iterable[str] = ()) -> None:
    _keep_version(session, source)
    known = frozenset(session.evidence.keys() & outdated)
    last = session.gathering.last_read.get(source.url)
    # Reading a refresh's text once more is no news, and must not outlive the undoing of that refresh.
    cause = last.cause if last and last.source_id == source.id and not last.gone else ""
    session.gathering.record(source.url, LastRead(source.id, len(session.events), known, cause=cause))


def _take_readings(session: Session, event: Refreshed) -> None:
    """A page keeps its place in the order of readings, since what was made of it stands unless its quotes changed."""
    gathering = session.gathering
    for page in (gathering.refreshes[event.refresh_id].pages[url] for url in event.urls):
        if page.source:
            _keep_version(session, page.source)
        last = gathering.last_read.get(page.url)
        source_id = page.source.id if page.source else gathering.last_read[page.url].source_id
        outdated = frozenset(change.evidence_id for change in page.changes)
        position = last.position if last else len(session.events)
        gathering.record(page.url, LastRead(source_id, position, outdated, page.outcome == "gone", event.refresh_id))


def _ids_in(sections: list[Section]) -> frozenset[str]:
    return frozenset(sentence.id for sentence in sentences_in(sections))


def _require_cited(session: Session, sections: list[Section]) -> None:
    if unknown := set(cited_in(sections)) - session.evidence.keys():
        raise LookupError(f"the report cites unknown evidence {min(unknown)}")


@singledispatch
def _change(event: object, session: Session) -> None:
    """An event that is only listed, by `Session.events_of`."""


@_change.register
def _(event: ev.SessionCreated, session: Session) -> None:
    session.question, session.created_at = event.question, event.at


@_change.register
def _(event: ev.Forked, session: Session) -> None:
    session.parent, session.created_at = event.parent, event.at


@_change.register
def _(event: ev.RunStarted, session: Session) -> None:
    gathering = session.gathering
    if event.resumed or session.status == "failed":
        session.outcomes.resume()
    if event.resumed and session.status == "no_evidence" and not session.evidence:
        gathering.restarted_at = len(session.events)
        gathering.stale_searches |= {search for search, hits in gathering.searches.items() if not hits}
    if event.resumed:
        unfinished_wrap = session.direction.cut == "wrap" and session.status not in ("completed", "no_evidence")
        if not unfinished_wrap:
            _edit(session, Edit([Control(action="resume")]))
    if event.flags:
        _edit(session, Edit([event.flags]))
    session.run, session.ending = event, None
    session.usage.charge_lost_calls()


@_change.register
def _(event: ev.RunEnded, session: Session) -> None:
    session.ending = event


@_change.register
def _(event: ev.Steered, session: Session) -> None:
    session.dialogue.steers[event.id] = event
    if event.operations is not None:
        _edit(session, Edit(event.operations, event.id, by_user=True))


@_change.register
def _(event: ev.Interpreted, session: Session) -> None:
    session.dialogue.interpreted.add(event.steer_id)
    if event.unmet:
        session.dialogue.unmet[event.steer_id] = event.remark
    _edit(session, Edit(event.operations, event.steer_id, by_user=True))


@_change.register
def _(event: ev.Undone, session: Session) -> None:
    session.dialogue.undone.add(event.steer_id)
    session.gathering.forget(session.dialogue.undone)
    session.direction = Direction.replay(session.dialogue.edits_in_force)


@_change.register
def _(event: ev.Answered, session: Session) -> None:
    session.dialogue.answers.setdefault(event.question_id, event.text)


@_change.register
def _(event: ev.Asked, session: Session) -> None:
    session.dialogue.asked[event.id] = event


@_change.register
def _(event: ev.Replied, session: Session) -> None:
    session.dialogue.replies[event.asked_id] = event


@_change.register
def _(event: ev.Renamed, session: Session) -> None:
    session.name = event.title


@_change.register
def _(event: ev.SourceCorrected, session: Session) -> None:
    session.sources.update({key: event.applied_to(source) for key, source in session.sources.items()})


@_change.register
def _(event: ev.DocumentsListed, session: Session) -> None:
    session.gathering.documents = event


@_change.register
def _(event: ev.Scoped, session: Session) -> None:
    session.gathering.scopes[event.basis] = event
    session.dialogue.questions.update({question.id: question for question in event.questions})


@_change.register
def _(event: ev.PlanChanged, session: Session) -> None:
    session.gathering.planned.add(event.step)
    _edit(session, Edit(event.operations, event.cause))


@_change.register
def _(event: ev.RoundOpened, session: Session) -> None:
    session.gathering.rounds[event.id] = Round(event, len(session.events))
    session.gathering.topic_rounds.setdefault(event.topic_id, []).append(session.gathering.rounds[event.id])


@_change.register
def _(event: ev.Searched, session: Session) -> None:
    search, gathering = (event.provider, event.query), session.gathering
    gathering.searches.pop(search, None)  # they stay in the order in which they were last answered
    gathering.searches[search] = event.hits
    gathering.stale_searches.discard(search)
    for hit in event.hits:
        if hit.url not in session.gathering.hits or (hit.text_hash and not session.gathering.hits[hit.url].text_hash):
            session.gathering.hits[hit.url] = hit


@_change.register
def _(event: ev.PagesChosen, session: Session) -> None:
    session.gathering.rounds[event.round_id].chosen = event


@_change.register
def _(event: ev.PageRead, session: Session) -> None:
    _keep_source(session, event.source, event.outdated)
    if event.validators:
        session.gathering.validators[event.source.id] = event.validators


@_change.register
def _(event: RefreshAsked, session: Session) -> None:
    session.dialogue.steers[event.id] = event
    session.gathering.refreshes[event.id] = Refresh(event, len(session.events))


@_change.register
def _(event: PageReread, session: Session) -> None:
    session.gathering.refreshes[event.refresh_id].pages[event.url] = event
    if event.validators and (source := event.source or session.source_at(event.url)):
        session.gathering.validators[source.id] = event.validators


@_change.register
def _(event: SearchedAgain, session: Session) -> None:
    session.gathering.refreshes[event.refresh_id].searches[event.provider, event.query] = event.hits


@_change.register
def _(event: NewPagesChosen, session: Session) -> None:
    session.gathering.refreshes[event.refresh_id].chosen = event


@_change.register
def _(event: Refreshed, session: Session) -> None:
    session.gathering.refreshes[event.refresh_id].ended = event
    if event.matters:  # an empty adjustment makes it a change of course, which later drafts record
        _edit(session, Edit([Adjust(), *event.operations], event.refresh_id, by_user=True))
    else:  # so that an undo reaches the steer before it
        del session.dialogue.steers[event.refresh_id]


@_change.register
def _(event: ev.ToolChosen, session: Session) -> None:
    session.gathering.rounds[event.round_id].turns.append(event)
    session.gathering.tool_calls[event.call_id] = event


@_change.register
def _(event: ev.ToolReturned, session: Session) -> None:
    if event.call_id not in session.gathering.tool_calls:
        raise LookupError(f"the call {event.call_id} was never chosen")
    if event.source:
        _keep_source(session, event.source)
    if event.evidence:
        _keep(session, [event.evidence])
    session.gathering.tool_results[event.call_id] = event


@_change.register
def _(event: ev.ConsentSought, session: Session) -> None:
    session.dialogue.questions[event.question.id] = event.question
    session.dialogue.consents[event.question.id] = event


@_change.register
def _(event: ev.JobStarted, session: Session) -> None:
    session.gathering.jobs.append(Job(event))


@_change.register
def _(event: ev.JobProgressed, session: Session) -> None:
    session.gathering.jobs[-1].sequence = event.sequence


@_change.register
def _(event: ev.JobEnded, session: Session) -> None:
    session.gathering.jobs[-1].ended = event


@_change.register
def _(event: ev.EvidenceFound, session: Session) -> None:
    session.gathering.rounds[event.round_id].found = event


@_change.register
def _(event: ev.CoverageJudged, session: Session) -> None:
    session.gathering.coverage[event.step] = session.gathering.rounds[event.round_id].judged = event


@_change.register
def _(event: ev.Reviewed, session: Session) -> None:
    _edit(session, Edit(event.operations))
    for opened in event.rounds:
        _change(opened, session)


@_change.register
def _(event: ev.Drafted, session: Session) -> None:
    sections = event.sections
    _require_cited(session, sections)
    session.drafts[event.id] = Draft(
        event.id,
        event.basis,
        sections,
        event.by,
        session.resources,
        len(session.events),
        event.stand_in,
        short_of=session.budget if session.reached("spend") else None,
        unchecked=_ids_in(sections),
    )


@_change.register
def _(event: ev.Patched, session: Session) -> None:
    base = session.drafts[event.base_id]
    sections = apply_patches(base.sections, event.patches)
    _require_cited(session, sections)
    before, ids = {sentence.id: sentence for sentence in base.sentences()}, _ids_in(sections)
    changed = {each.id for each in sentences_in(sections) if before.get(each.id) != each}
    session.drafts[event.id] = replace(
        base,
        id=event.id,
        basis=event.basis,
        sections=sections,
        resources=session.resources,
        position=len(session.events),
        stand_in=event.stand_in,
        base=base,
        unchecked=ids & (base.unchecked | changed),
        # A sentence that is reworded on request has had its search.
        chased=ids if event.chase else (ids & base.chased).difference(() if event.edits else changed),
        checked=False,
        unjudged="",
        edits=base.edits.union(event.edits),
    )


@_change.register
def _(event: ev.Judged, session: Session) -> None:
    draft, judged = session.drafts[event.draft_id], {sentence.id: sentence for sentence in event.sentences}
    sections = [section.map_sentences(lambda each: judged.get(each.id, each)) for section in draft.sections]
    _require_cited(session, sections)
    session.drafts[draft.id] = replace(draft, sections=sections, unchecked=draft.unchecked.difference(judged))


@_change.register
def _(event: ev.Checked, session: Session) -> None:
    _require_cited(session, event.sections)
    draft = session.drafts[event.draft_id]
    session.drafts[draft.id] = replace(
        draft, sections=event.sections, checked=True, unchecked=frozenset(), unjudged=event.stand_in
    )


@_change.register
def _(event: ev.ReportPublished, session: Session) -> None:
    report = event.report
    _require_cited(session, report.sections)
    if event.written_for:
        sections = [section for section in report.sections if section.kind not in ("documents", "limits")]
        session.drafts[event.draft_id] = Draft(
            event.draft_id,
            event.written_for,
            sections,
            report.written_by,
            session.resources,
            len(session.events),
            chased=_ids_in(sections),
            checked=True,
        )


@_change.register
def _(event: ev.Reserved, session: Session) -> None:
    session.usage.reserved[event.step] = event


@_change.register
def _(event: ev.ModelCalled, session: Session) -> None:
    session.usage.charge(event)
    if event.reply is not None:
        session.outcomes.replies[event.step, event.request_hash] = event.reply


@_change.register
def _(event: ev.StepFailed, session: Session) -> None:
    session.outcomes.fail(event)

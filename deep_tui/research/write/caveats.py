"""What a report must admit, because it changes how far a reader can trust it. The rest is in Activity."""

from collections.abc import Container

from deep_tui.research.gather.coverage import coverage_of
from deep_tui.research.gather.read import unread
from deep_tui.research.gather.search import failed_search_notes, lost_searches, search
from deep_tui.research.gather.tools.think import CONNECT, think
from deep_tui.research.gather.topics import failure_of, needed_steps
from deep_tui.research.work.step_type import failures_that
from deep_tui.session.direction import Node
from deep_tui.session.drafts import Draft
from deep_tui.session.report import StopReason
from deep_tui.session.state import Session
from deep_tui.strings import counted
from deep_tui.urls import place

_LISTED = 12
_TELLING_SHARE = 0.25
"""A few failed searches or pages are usual, and others take their place."""


def caveats(session: Session, draft: Draft | None, reason: StopReason, own: list[str]) -> list[str]:
    """`own` are those of the run's method."""
    stopped = [reason.explanation] if reason in (StopReason.BUDGET_REACHED, StopReason.STOPPED_BY_USER) else []
    failed = [f"{failure.label} failed: {failure.message}" for failure in failures_that(session, "caveat")]
    return [*stopped, *own, *_exclusions(session), *failed, *_unread(session, draft), *_stand_ins(draft)]


def gathering_caveats(session: Session, draft: Draft | None) -> list[str]:
    """Failing, not looking, and finding nothing are three different things. A model says the last in its own text."""
    notes = [*_failed_topics(session), *(note for topic in session.topics() if (note := _shortfall(session, topic)))]
    first = draft.lineage[-1].basis if draft and draft.by_a_model else None
    # The model was told only of the topics that there were when it wrote the first draft.
    untold = unanswered_topics(session, apart_from=first.titles if first else ())
    if draft or not session.table.is_review:  # otherwise the review's table is the answer
        notes += [f"Searched for “{title}” and found nothing usable." for title in untold]
    if (documents := session.gathering.documents) and session.run.providers == ["docs"]:
        notes.insert(0, f"The search covered {counted(documents.count, 'document')} of yours, and not the web.")
    failed = search.failures(session)
    if lost_searches(session) or len(failed) > _TELLING_SHARE * (len(failed) + len(session.gathering.searches)):
        notes += failed_search_notes(session)
    return [*notes, *_tool_mishaps(session)]


def unanswered_topics(session: Session, apart_from: Container[str] = ()) -> list[str]:
    finished = (topic for topic in session.topics() if topic.id not in apart_from and not needed_steps(session, topic))
    return [
        topic.title for topic in finished if not session.findings(topic.id, alone=True) and not _starved(session, topic)
    ]


def _failed_topics(session: Session) -> list[str]:
    """Those that one cause ended share a note."""
    titles: dict[str, list[str]] = {}
    for topic in session.topics():
        if failure := failure_of(session, topic):
            how_far = " part of the way" * bool(session.findings(topic.id, alone=True))
            titles.setdefault(f"failed{how_far}: {failure}", []).append(f"“{topic.title}”")
    return [f"Research on {', '.join(own)} {outcome}" for outcome, own in titles.items()]


def _shortfall(session: Session, topic: Node) -> str:
    name = f"“{topic.title}”"
    if failure_of(session, topic) or session.findings(topic.id, alone=True):
        return ""
    if needed_steps(session, topic):
        return f"Did not look into {name}: the run ended first."
    return f"{name} has no evidence. {_starved(session, topic)}" if _starved(session, topic) else ""


def _starved(session: Session, topic: Node) -> str:
    """Why, if it ran out of pages or rounds."""
    verdict = coverage_of(session, topic)
    return verdict.reason if verdict and verdict.limit == StopReason.MAX_ITERATIONS_REACHED else ""


def _tool_mishaps(session: Session) -> list[str]:
    notes = [f"{each.label} failed: {each.message}" for each in session.outcomes.failures if each.kind == CONNECT]
    if thoughts := think.failures(session):
        notes.append(f"Choosing a tool failed {counted(len(thoughts), 'time')}. {thoughts[-1].message}")
    if (session.run.tool_servers or session.run.calculator) and not session.uses_model:
        notes.append("Your tools were not used, since only a model can choose a call.")
    return notes


def _exclusions(session: Session) -> list[str]:
    dropped = [node.title for node in session.direction.dropped_by_user]
    banned = [domain for domain, rule in session.direction.domains.items() if rule == "ban"]
    notes = [f"Left out on request: {'; '.join(dropped)}."] if dropped else []
    if banned:
        notes.append(f"{counted(len(banned), 'site')} excluded on request.")
    if session.since:
        notes.append(f"Sources dated before {session.since} were excluded. Those that state no date were kept.")
    return notes


def _unread(session: Session, draft: Draft | None) -> list[str]:
    """The user's own files and the pages that they named are listed. Other pages are, when many were lost."""
    causes = {} if session.gathering.documents and session.gathering.documents.urls else unread(session)
    named = {url for topic in (session.first_look, *session.topics()) for url in topic.links}
    many = len(causes) > _TELLING_SHARE * (len(causes) + len(session.latest_sources()))
    listed = [(url, cause) for url, cause in causes.items() if many or url in named or url.startswith("file:")]
    notes = [f"Could not read {place(url)}: {cause}" for url, cause in listed[:_LISTED]]
    if len(listed) > _LISTED:
        notes.append(f"{counted(len(listed) - _LISTED, 'more source')} could not be read. The JSON export lists them.")
    cited = {session.evidence[key].source_id for key in draft.cited()} if draft else set()
    for source in session.latest_sources():
        if source.unread_pages and (source.id in cited or source.kind == "file"):
            pages = ", ".join(map(str, source.unread_pages[:_LISTED]))
            if len(source.unread_pages) > _LISTED:
                pages += " and more"
            notes.append(f"In {source.title}, these pages gave no text: {pages}.")
    return notes


def _stand_ins(draft: Draft | None) -> list[str]:
    lineage = draft.lineage if draft else []
    written = dict.fromkeys(each.stand_in for each in lineage if each.stand_in)
    unjudged = dict.fromkeys(each.unjudged for each in lineage if each.unjudged and each.by_a_model)
    return [
        *(f"The built-in analyst stood in for the model in writing. {reason}" for reason in written),
        *(f"The checker model did not read every sentence. {reason}" for reason in unjudged),
    ]

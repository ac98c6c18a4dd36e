"""deep-tui's own research: the order of its steps, and how it comes to an end."""

from deep_tui.research.gather.coverage import coverage_of
from deep_tui.research.gather.list_documents import listing_steps
from deep_tui.research.gather.plan import plan_steps
from deep_tui.research.gather.read import unread
from deep_tui.research.gather.review import review_steps
from deep_tui.research.gather.rounds import nearest_pages
from deep_tui.research.gather.scope import plans_beside_the_brief, scope_steps
from deep_tui.research.gather.search import most_important_first, search_steps
from deep_tui.research.gather.tools.call import call
from deep_tui.research.gather.topics import failure_of, topic_state, topic_steps
from deep_tui.research.table.review import review_table_steps
from deep_tui.research.work.method import TopicState
from deep_tui.research.work.step import Step
from deep_tui.research.write.caveats import gathering_caveats
from deep_tui.research.write.changes import changes_since, current_draft, findings_to_write_from
from deep_tui.research.write.chase import chase_steps
from deep_tui.research.write.check import check_steps
from deep_tui.research.write.draft import draft_step
from deep_tui.research.write.edits import edit_steps
from deep_tui.research.write.patch import patch_steps
from deep_tui.research.write.publish import publish_steps
from deep_tui.research.write.remnant import remnant, remnant_steps
from deep_tui.session.direction import Node
from deep_tui.session.drafts import Draft
from deep_tui.session.report import StopReason
from deep_tui.session.state import Session
from deep_tui.strings import counted
from deep_tui.urls import place


class OwnResearch:
    has_depths = True
    mends_its_drafts = True

    def steps(self, session: Session) -> list[Step]:
        first_look = [] if session.held else [*listing_steps(session), *topic_steps(session, session.first_look)]
        planning = _planning_steps(session, looking=bool(first_look))
        if session.held or session.awaits_clarification:
            return [*first_look, *planning]
        ready = [topic for topic in session.topics() if session.scope or topic.by_user]
        topics = most_important_first(session, [s for topic in ready for s in topic_steps(session, topic)])
        return [*first_look, *planning, *topics, *review_table_steps(session)] or self._finishing_steps(session)

    def _finishing_steps(self, session: Session) -> list[Step]:
        draft = self.draft(session)
        if draft is None:
            writing = [draft_step(session)] if findings_to_write_from(session) else remnant_steps(session)
            return review_steps(session) or writing or publish_steps(session, self, None)
        if editing := edit_steps(session, draft):
            return editing
        changes = changes_since(session, draft, session.basis)
        if changes and not draft.by_a_model:
            return [draft_step(session)]
        return (
            patch_steps(session, draft, changes)
            or chase_steps(session, draft, checking=check_steps(session, draft))
            or publish_steps(session, self, draft)
        )

    def draft(self, session: Session) -> Draft | None:
        if not session.drafts:
            return None
        return current_draft(session) if findings_to_write_from(session) else remnant(session)

    def has_a_writer(self, session: Session) -> bool:
        return session.uses_model

    def topic_state(self, session: Session, topic: Node) -> TopicState:
        return topic_state(session, topic)

    def stop_reason(self, session: Session) -> StopReason:
        if reason := session.why_cut_short:
            return reason
        chapters = session.direction.children(None)
        limits = {topic.id: verdict.limit for topic in session.topics() if (verdict := coverage_of(session, topic))}
        empty = [topic for each in chapters if not session.findings(each.id) for topic in session.topics(each.id)]
        has_no_plan = not (chapters or session.first_look.links)
        if has_no_plan or any(limits.get(topic.id) != StopReason.MAX_ITERATIONS_REACHED for topic in empty):
            return StopReason.STUCK_NO_SOURCES
        reached = {*limits.values(), *(StopReason.STUCK_NO_SOURCES for t in session.topics() if failure_of(session, t))}
        order = (StopReason.CONTEXT_SATURATION, StopReason.STUCK_NO_SOURCES, StopReason.MAX_ITERATIONS_REACHED)
        return next((reason for reason in order if reason in reached), StopReason.PLAN_COMPLETED)

    def caveats(self, session: Session) -> list[str]:
        return gathering_caveats(session, self.draft(session))

    def failure_to_gather(self, session: Session) -> str:
        causes = (failure_of(session, topic) for topic in (session.first_look, *session.topics()))
        return next(filter(None, causes), "")

    def why_empty(self, session: Session) -> str:
        run, searches = session.run, session.gathering.searches
        if run.tool_servers and not run.providers and not session.sources:
            refusals = (failure.message for failure in call.failures(session))
            return next(
                refusals, "Your tools found nothing." if session.uses_model else "Tools need a model: see --model."
            )
        if not (run.providers or run.tool_servers):
            return "There was nowhere to look: choose a provider with --search, or give --docs."
        if read := session.latest_sources():
            nothing = f"Nothing in the {counted(len(read), 'source')} read answers it."
            return " ".join(filter(None, [nothing, "Try other words or sources.", nearest_pages(session)]))
        if causes := unread(session):
            url, cause = next(iter(causes.items()))
            return f"{counted(len(causes), 'source')} could not be read, such as {place(url)}: {cause}"
        if any(searches.values()):
            return "The domain policy ruled out every result. See search.allowed_domains and search.blocked_domains."
        return f"{counted(len(searches), 'search', 'searches')} found nothing. Try other words or sources."


def _planning_steps(session: Session, looking: bool) -> list[Step]:
    """The brief waits for the first look's hits, and the plan for its quotes and the brief."""
    if session.cut or session.awaits_clarification:
        return []
    if scoping := scope_steps(session):
        rounds = session.rounds_of(session.first_look.id)
        if looking:
            return scoping if rounds and not search_steps(session, rounds[0]) else []
        return [*scoping, *plan_steps(session)] if plans_beside_the_brief(session) else scoping
    return [] if looking else plan_steps(session)

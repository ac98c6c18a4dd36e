"""The order of a check's steps: the cited pages, their passages, the verdicts, and one search for what is missing."""

from deep_tui.research.gather.read import read_steps
from deep_tui.research.gather.search import failed_search_notes
from deep_tui.research.tracing.seek import lacking_a_source, most_searches, opening_steps, search_round, seeking_steps
from deep_tui.research.tracing.trace import cited_urls, given_text, traced_draft, tracing_steps
from deep_tui.research.tracing.weigh import weighing_steps
from deep_tui.research.work.context import Context
from deep_tui.research.work.method import TopicState
from deep_tui.research.work.step import Step
from deep_tui.research.work.step_type import step_type
from deep_tui.research.write.publish import publish_steps
from deep_tui.session.direction import Node
from deep_tui.session.drafts import Draft
from deep_tui.session.events import PlanChanged, Renamed
from deep_tui.session.events.tracing import TextGiven
from deep_tui.session.operations import AddNode
from deep_tui.session.report import StopReason
from deep_tui.session.state import Session
from deep_tui.strings import counted

CITED = "cited"
"""The id of the chapter, and of its one round, that holds the passages."""


class TextCheck:
    has_depths = False
    mends_its_drafts = False

    def steps(self, session: Session) -> list[Step]:
        if CITED not in session.direction.nodes:
            return [take_up_text.step(label="Taking up the text")]
        if gathering := _reading_steps(session) or seeking_steps(session):
            return gathering
        if (tracing := tracing_steps(session, CITED)) or (draft := traced_draft(session)) is None:
            return tracing
        return weighing_steps(session, draft) or opening_steps(session, draft) or publish_steps(session, self, draft)

    def draft(self, session: Session) -> Draft | None:
        return traced_draft(session)

    def has_a_writer(self, session: Session) -> bool:
        return False

    def topic_state(self, session: Session, topic: Node) -> TopicState:
        if topic.role == "chase":
            return "searching" if seeking_steps(session) else "covered"
        if _reading_steps(session):
            return "reading"
        return "picking" if not session.drafts else "covered" if session.findings(topic.id) else "exhausted"

    def stop_reason(self, session: Session) -> StopReason:
        return session.why_cut_short or StopReason.PLAN_COMPLETED

    def caveats(self, session: Session) -> list[str]:
        given, draft, current = given_text(session), traced_draft(session), search_round(session)
        if given is None or draft is None:
            return []
        notes = [f"The words are those of {given.name}. Its citations were replaced by the passages that were found."]
        if not session.uses_model:
            notes.append(
                "No chat model took part, so advice, reasoning and free paraphrases are often doubted. See --model."
            )
        lacking = len(lacking_a_source(session, draft))
        if lacking and current is None:
            notes.append(f"No search was made for the {counted(lacking, 'sentence')} without a source.")
        elif current and len(current.opened.queries) >= most_searches(session):
            notes.append(f"Only {most_searches(session)} sentences were searched for. --depth deep allows more.")
        return [*notes, *failed_search_notes(session)]

    def failure_to_gather(self, session: Session) -> str:
        return ""

    def why_empty(self, session: Session) -> str:
        return "The text has not been checked."


@step_type(on_failure="end_run")
async def take_up_text(context: Context) -> None:
    manuscript = context.session.events_of(TextGiven)[0].manuscript
    if not context.session.name:
        context.emit(Renamed(title=manuscript.title))
    chapter = AddNode(id=CITED, title="Cited pages", links=manuscript.addresses)
    context.emit(PlanChanged(step=context.step.key, operations=[chapter]))


def _reading_steps(session: Session) -> list[Step]:
    """The user may name more pages as the check goes on."""
    named = [url for topic in session.topics() for url in topic.links]
    return (
        [] if session.cut == "stop" else read_steps(session, list(dict.fromkeys([*cited_urls(session), *named])), CITED)
    )

"""The order of a topic's steps: rounds of searching, reading and ranking, each followed by a verdict on coverage."""

from deep_tui.research.gather.choose import choose, choosing_step, replacing_steps
from deep_tui.research.gather.coverage import coverage_of, coverage_step
from deep_tui.research.gather.open_round import opening_step
from deep_tui.research.gather.rank import glimpse_steps, ranking_step, salvage_steps
from deep_tui.research.gather.read import read, read_steps_of
from deep_tui.research.gather.review import steered_review_step
from deep_tui.research.gather.rounds import owed_round
from deep_tui.research.gather.search import search, search_steps
from deep_tui.research.gather.tools.call import call
from deep_tui.research.gather.tools.think import calculation_steps, tool_steps
from deep_tui.research.work.method import TopicState
from deep_tui.research.work.step import Step, first_failure, unless_failed
from deep_tui.session.direction import Node
from deep_tui.session.gathering import Round
from deep_tui.session.state import Session

_STATES: dict[str, TopicState] = {
    search.name: "searching",
    choose.name: "searching",
    call.name: "searching",
    read.name: "reading",
}


def topic_steps(session: Session, topic: Node) -> list[Step]:
    """A topic that has failed waits for a resume, and holds no other back."""
    if session.cut:
        return unless_failed(session, salvage_steps(session, topic))
    return unless_failed(session, [*needed_steps(session, topic), *glimpse_steps(session, topic)])


def needed_steps(session: Session, topic: Node) -> list[Step]:
    """What the topic waits for, failed steps included. None means that it is finished."""
    rounds = session.rounds_of(topic.id)
    if rounds and not rounds[-1].done:
        return page_steps(session, topic, rounds[-1]) or [ranking_step(topic, rounds[-1])]
    if _needs_a_round(session, topic):
        wanted = [each for each in session.topics() if _needs_ideas(session, each)] * _needs_ideas(session, topic)
        return [steered_review_step(session, wanted) if wanted else opening_step(session, topic)]
    if topic.role != "planned":
        return []
    if coverage_of(session, topic) is None:
        return [coverage_step(session, topic, rounds[-1])]
    return calculation_steps(session, topic, rounds[-1])


def page_steps(session: Session, topic: Node, current: Round) -> list[Step]:
    """Until the round's pages, and its tools' results, are saved."""
    if current.chosen is None:
        return search_steps(session, current) or [choosing_step(topic, current)]
    reading = [*read_steps_of(session, current), *replacing_steps(session, topic, current)]
    return [*reading, *tool_steps(session, topic, current)]


def _needs_a_round(session: Session, topic: Node) -> bool:
    if not session.rounds_of(topic.id):
        return True
    verdict = coverage_of(session, topic)
    return verdict is not None and verdict.verdict == "more"


def _needs_ideas(session: Session, topic: Node) -> bool:
    """The user asked for it and gave no searches, so a model is worth asking for them."""
    asked = owed_round(session, topic) if session.rounds_of(topic.id) else not (topic.queries or topic.links)
    return bool(asked) and session.uses_model and not session.reached("spend") and _needs_a_round(session, topic)


def failure_of(session: Session, topic: Node) -> str:
    """Why the topic can't go on, if a failure is the cause."""
    return first_failure(session, needed_steps(session, topic))


def topic_state(session: Session, topic: Node) -> TopicState:
    started = session.rounds_of(topic.id)
    if topic.role == "chase":
        steps = page_steps(session, topic, started[-1]) if started and not session.cut else []
        return _STATES.get(steps[0].kind, "picking") if unless_failed(session, steps) else "covered"
    if failure_of(session, topic):
        return "failed"
    if (steps := needed_steps(session, topic)) and not (session.cut and started):
        return _STATES.get(steps[0].kind, "picking") if started else "waiting"
    verdict = coverage_of(session, topic)
    covered = verdict.verdict == "covered" if verdict else topic.role != "planned" and session.findings(topic.id)
    return "covered" if covered else "exhausted"

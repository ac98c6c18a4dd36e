"""A run as callers see it. These shapes are public: fields may be added, but never changed or removed."""

from pydantic import BaseModel, Field

from deep_tui.research.engine.run import Run
from deep_tui.research.engine.watching import is_over
from deep_tui.research.progress import Progress, progress, topic_state
from deep_tui.research.work.method import TopicState
from deep_tui.session.operations import Question
from deep_tui.session.state import Session, Status


class Topic(BaseModel):
    id: str
    title: str
    state: TopicState
    topics: list["Topic"]


class Usage(BaseModel):
    model_calls: int
    prompt_tokens: int
    completion_tokens: int
    cost: float | None = Field(description="US dollars. Null if a price is unknown.")


class RunState(BaseModel):
    id: str
    goal: str
    title: str
    status: Status
    stop_reason: str
    message: str = Field(description="Why it ended, or why its log could be read only in part.")
    position: int = Field(description="The position of the latest event.")
    progress: Progress
    questions: list[Question] = Field(description="Those that the run is waiting to have answered.")
    plan: list[Topic]
    sources: int
    quotes: int
    usage: Usage
    report_version: int | None = Field(description="The latest. Null while there is no report.")


class SteerResult(BaseModel):
    command_id: str = Field(description="The id that the steer and its receipt have among the events.")
    receipt: str | None = Field(description="What changed, or the answer to /ask. Null if there is none yet.")


async def state_of(run: Run) -> RunState:
    over, session = await is_over(run), run.session
    ending = session.ending
    return RunState(
        id=session.id,
        goal=session.goal,
        title=session.title,
        status="interrupted" if over and not ending else session.status,
        stop_reason=(ending and ending.stop_reason) or "",
        message=session.damage or (ending.message if ending else ""),
        position=len(session.events),
        progress=progress(session),
        questions=session.open_questions,
        plan=_plan(session, None),
        sources=len(session.latest_sources()),
        quotes=len(session.standing_evidence()),
        usage=Usage.model_validate(session.usage, from_attributes=True),
        report_version=session.report.version if session.report else None,
    )


def _plan(session: Session, parent: str | None) -> list[Topic]:
    return [
        Topic(id=node.id, title=node.title, state=topic_state(session, node.id), topics=_plan(session, node.id))
        for node in session.direction.children(parent)
    ]

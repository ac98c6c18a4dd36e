"""The HTTP API's routes. They are public: every later release must keep them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response, WebSocket, WebSocketDisconnect
from fastapi.requests import HTTPConnection
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field

from deep_tui.errors import UsageError
from deep_tui.export.data import to_json
from deep_tui.export.edition import Marks, choose_report
from deep_tui.export.markdown import to_markdown
from deep_tui.library.sessions import list_sessions
from deep_tui.research.engine.run import Run
from deep_tui.research.engine.watching import until
from deep_tui.serve import report_work
from deep_tui.serve.feed import feed
from deep_tui.serve.limits import WHOLE_RUN, Config, MaxSteps, parse_steer, settings_with
from deep_tui.serve.report_work import USUAL_WAIT, CommandResult, SourceStatus, WaitSeconds
from deep_tui.serve.runs import Runs
from deep_tui.serve.views import RunState, SteerResult, state_of
from deep_tui.serve.watching import FINISHED, PATIENCE_SECONDS, give_answer, receipt_for
from deep_tui.session.summary import Summary
from deep_tui.settings.research import CitationStyle

_STALLED_SECONDS = 60


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class NewRun(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"goal": "How does WAL work?", "max_steps": 2}]})

    goal: str = Field(description="The question to research.")
    max_steps: MaxSteps | None = Field(None, description="Rounds of searching for each topic.")
    config: Config | None = None


class Steer(Body):
    content: str = Field(description="Free text, or a command such as /drop TITLE.")
    scope: str = Field(WHOLE_RUN, description="The whole run, or a chapter or topic by its id or title.")


class FollowUp(Body):
    question: str
    wait_seconds: WaitSeconds = USUAL_WAIT


class Wish(Body):
    content: str = Field(description="What to change, in plain words.")
    scope: str = Field(WHOLE_RUN, description="The whole report, a section by its title, or a sentence by its id.")
    wait_seconds: WaitSeconds = USUAL_WAIT


class Waiting(Body):
    wait_seconds: WaitSeconds = USUAL_WAIT


class Answer(Body):
    question_id: str
    content: str = Field(description="Empty skips the question.")


class Problem(BaseModel):
    detail: str = Field(description="The cause and the remedy.")


async def _runs(call: HTTPConnection) -> Runs:
    runs: Runs = call.app.state.runs
    return runs


OpenRuns = Annotated[Runs, Depends(_runs)]


async def _run(run_id: str, runs: OpenRuns) -> AsyncIterator[Run]:
    async with runs.using(run_id) as run:
        yield run


OpenRun = Annotated[Run, Depends(_run)]

# AccessCheck checks the token. HTTPBearer only tells the OpenAPI docs about it.
requests = APIRouter(dependencies=[Depends(HTTPBearer(auto_error=False))], responses={"4XX": {"model": Problem}})
sockets = APIRouter()


@requests.post("/api/runs", status_code=201)
async def start_run(body: NewRun, runs: OpenRuns) -> RunState:
    """Start researching, and return at once. It asks no questions unless `config.clarify` is true."""
    config = body.config or Config()
    config.clarify = bool(config.clarify)
    async with runs.starting(body.goal, settings_with(runs.settings, config, body.max_steps)) as run:
        return await state_of(run)


@requests.get("/api/runs")
async def list_runs() -> list[Summary]:
    """Every saved session, newest first, as `deep-tui list --json` gives them."""
    return await asyncio.to_thread(list_sessions)


@requests.get("/api/runs/{run_id}")
async def get_run(run: OpenRun) -> RunState:
    """Its status, progress, plan and open questions."""
    return await state_of(run)


@requests.post("/api/runs/{run_id}/steer")
async def steer_run(body: Steer, run: OpenRun, runs: OpenRuns) -> SteerResult:
    """Change course. A run that has ended goes on, to a new version of its report."""
    command = parse_steer(body.content, body.scope, run.session, runs.settings)
    return SteerResult(command_id=command.id, receipt=await receipt_for(run, command))


@requests.post("/api/runs/{run_id}/ask")
async def ask_run(body: FollowUp, run: OpenRun) -> CommandResult:
    """Ask a follow-up. The answer is cited and checked, and the report stays as it is."""
    return await report_work.ask(run, body.question, body.wait_seconds)


@requests.post("/api/runs/{run_id}/revise")
async def revise_run(body: Wish, run: OpenRun) -> CommandResult:
    """Change what the wish names and nothing else, in a new version. The steer /undo takes it back."""
    return await report_work.revise(run, body.content, body.scope, body.wait_seconds)


@requests.post("/api/runs/{run_id}/refresh")
async def refresh_run(run: OpenRun, body: Waiting | None = None) -> CommandResult:
    """Read the sources and search again. If anything has changed, a new version opens with what."""
    return await report_work.refresh(run, (body or Waiting()).wait_seconds)


@requests.post("/api/runs/{run_id}/refresh/check")
async def check_run_sources(run: OpenRun) -> SourceStatus:
    """Whether a cited passage has changed or gone. Nothing is saved, and no model is asked."""
    return await report_work.source_status(run)


@requests.get("/api/runs/{run_id}/commands/{command_id}")
async def get_result(command_id: str, run: OpenRun, wait_seconds: WaitSeconds = 0) -> CommandResult:
    """What has come of an earlier question, revision, refresh or steer."""
    return await report_work.earlier_result(run, command_id, wait_seconds)


@requests.post("/api/runs/{run_id}/answer")
async def answer_question(body: Answer, run: OpenRun) -> RunState:
    """Answer one of the run's `questions`."""
    await give_answer(run, body.question_id, body.content)
    return await state_of(run)


@requests.post("/api/runs/{run_id}/stop")
async def stop_run(run: OpenRun) -> RunState:
    """Stop at once, with a report from what there is. A run that has finished is left as it is."""
    if run.session.status not in FINISHED:
        sent = await run.steer("/stop")
        await until(run, lambda: False, PATIENCE_SECONDS, after=sent)
    return await state_of(run)


@requests.post("/api/runs/{run_id}/resume")
async def resume_run(run: OpenRun) -> RunState:
    """Go on after a pause, a stop, a failure or an interruption, or approve a held plan."""
    if not run.is_live:
        await run.resume()
    elif run.session.direction.paused or run.session.held:
        await receipt_for(run, parse_steer("/resume", WHOLE_RUN, run.session, run.settings))
    return await state_of(run)


@requests.get("/api/runs/{run_id}/report", responses={200: {"content": {"text/markdown": {}}}})
async def get_report(
    run: OpenRun,
    format: Literal["markdown", "json"] = "markdown",
    version: int | None = None,
    marks: Marks = "doubts",
    citation_style: CitationStyle | None = None,
) -> Response:
    """The latest version by default. The JSON is what `--json` writes, and exists whatever the outcome."""
    if format == "json":
        data = await to_json(run.session, run.store, version, marks=marks, citation_style=citation_style)
        return await asyncio.to_thread(JSONResponse, data)
    report = choose_report(run.session, version)
    markdown = await asyncio.to_thread(to_markdown, run.session, report, marks=marks, citation_style=citation_style)
    return Response(markdown, media_type="text/markdown")


@sockets.websocket("/api/runs/{run_id}/events")
async def stream_events(socket: WebSocket, run: OpenRun, after: Annotated[int, Query(ge=0)] = 0) -> None:
    if not run.is_writer:
        # The caller may have seen further than this process has read of another's log.
        await until(run, lambda: after <= len(run.session.events), 1)
    if after > len(run.session.events):
        raise UsageError(f"The run's latest position is {len(run.session.events)}. Give that or less as `after`.")
    await socket.accept()
    async with asyncio.TaskGroup() as group:
        sending = group.create_task(_send_feed(socket, run, after))
        listening = group.create_task(_until_gone(socket))
        sending.add_done_callback(lambda _: listening.cancel())
        listening.add_done_callback(lambda _: sending.cancel())


async def _send_feed(socket: WebSocket, run: Run, after: int) -> None:
    with suppress(WebSocketDisconnect, TimeoutError):
        async with aclosing(feed(run, after)) as messages:
            async for message in messages:
                async with asyncio.timeout(_STALLED_SECONDS):
                    await socket.send_json(message)
        async with asyncio.timeout(_STALLED_SECONDS):
            await socket.close(reason=run.session.status if run.session.ending else "interrupted")


async def _until_gone(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass

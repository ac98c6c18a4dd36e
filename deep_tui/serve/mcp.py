"""The MCP server's tools. Their docstrings are what an assistant reads."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from importlib.metadata import version
from inspect import getdoc
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from deep_tui.errors import DeepTuiError, UsageError
from deep_tui.export.markdown import to_markdown
from deep_tui.library import sessions as library
from deep_tui.research.engine.run import Run
from deep_tui.serve import report_work
from deep_tui.serve.assistant import Outcome, carry_on, see_through
from deep_tui.serve.limits import WHOLE_RUN, Config, MaxSteps, parse_steer, settings_with
from deep_tui.serve.report_work import CommandResult, SourceStatus, WaitSeconds
from deep_tui.serve.runs import Runs
from deep_tui.serve.views import RunState, SteerResult, state_of
from deep_tui.serve.watching import receipt_for
from deep_tui.session.summary import Summary
from deep_tui.settings import redact
from deep_tui.strings import one_line

_USUAL_WAIT = 50
"""Many clients give up on a call after a minute."""


class Listing(BaseModel):
    sessions: list[Summary]
    total: int


class Reading(BaseModel):
    session: RunState
    report: str | None = Field(description="The latest version as Markdown. Null while there is none.")


class Tools:
    def __init__(self, runs: Runs) -> None:
        self._runs = runs

    async def deep_research(
        self,
        context: Context[Any, Any],
        question: Annotated[str, Field(description="What to research, with every detail that the user gave.")] = "",
        session_id: Annotated[str, Field(description="An earlier call's session, to go on with it.")] = "",
        answers: Annotated[
            list[str] | None, Field(description='One for each clarifying question, in order. "" skips one, [] all.')
        ] = None,
        max_steps: Annotated[MaxSteps | None, Field(description="Rounds of searching for each topic.")] = None,
        config: Config | None = None,
        wait_seconds: Annotated[
            float | None, Field(ge=0, description="Return in_progress after this long. The research goes on.")
        ] = None,
    ) -> Outcome:
        """Research a question in depth, and return a report whose sentences are checked against their sources.

        It can take minutes: if your calls time out, give wait_seconds. The result's kind is `report`, `problem`,
        `clarifying_questions` (call again with session_id and answers) or `in_progress` (call again with session_id).
        """
        try:
            async with self._research(question, session_id, answers, max_steps, config) as run:
                session_id = run.session.id
                if one_line(question) not in ("", one_line(run.session.question)) and run.session.report:
                    raise UsageError(
                        "That session answers another question. For a follow-up, call ask_report, or "
                        "steer_research with /add QUESTION. For new research, leave session_id out."
                    )
                try:
                    await carry_on(run, answers)
                    return await see_through(run, context.report_progress, wait_seconds)
                except asyncio.CancelledError:
                    if run.is_writer:  # whoever cancels wants the spending to stop
                        self._runs.interrupt(run)
                    raise
        except DeepTuiError as error:
            return Outcome(kind="problem", session_id=session_id or None, problem=redact(str(error)))

    def _research(
        self, question: str, session_id: str, answers: list[str] | None, max_steps: int | None, config: Config | None
    ) -> AbstractAsyncContextManager[Run]:
        if session_id:
            return self._runs.using(session_id)
        if answers:
            raise UsageError("Answers need the session_id that came with the questions.")
        return self._runs.starting(question, settings_with(self._runs.settings, config or Config(), max_steps))

    async def steer_research(
        self,
        session_id: str,
        content: Annotated[str, Field(description="Free text, or a command.")],
        scope: Annotated[str, Field(description="The whole run, or a chapter or topic by id or title.")] = WHOLE_RUN,
    ) -> SteerResult:
        """Change the course of a running or finished session, and return a receipt that says what changed.

        Commands: /focus SUBJECT, /add TITLE, /drop TITLE, /deeper, /ban DOMAIN, /trust DOMAIN, /read URL,
        /goal QUESTION, /language NAME, /since YEAR, /budget AMOUNT, /wrap (write now), /stop, /undo, and
        /ask QUESTION, which answers from the saved pages. For the new report, call deep_research with the session_id.
        """
        async with self._using(session_id) as run:
            command = parse_steer(content, scope, run.session, self._runs.settings)
            return SteerResult(command_id=command.id, receipt=await receipt_for(run, command))

    async def ask_report(
        self, session_id: str, question: str, wait_seconds: WaitSeconds = _USUAL_WAIT
    ) -> CommandResult:
        """Ask a follow-up about a session's report, or ask for a summary or a memo. The report stays as it is.

        The answer is cited and checked. If it is not done in time, call read_result.
        """
        async with self._using(session_id) as run:
            return await report_work.ask(run, question, wait_seconds)

    async def revise_report(
        self,
        session_id: str,
        wish: Annotated[str, Field(description="What to change, in plain words.")],
        scope: Annotated[str, Field(description="The whole report, or a section by its title.")] = WHOLE_RUN,
        wait_seconds: WaitSeconds = _USUAL_WAIT,
    ) -> CommandResult:
        """Change what the wish names and nothing else. read_session then gives the new version.

        /undo in steer_research takes it back. If it is not done in time, call read_result.
        """
        async with self._using(session_id) as run:
            return await report_work.revise(run, wish, scope, wait_seconds)

    async def refresh_report(self, session_id: str, wait_seconds: WaitSeconds = _USUAL_WAIT) -> CommandResult:
        """Read a report's sources and search again. If anything has changed, a new version opens with what.

        read_session then gives it. If it is not done in time, call read_result.
        """
        async with self._using(session_id) as run:
            return await report_work.refresh(run, wait_seconds)

    async def check_sources(self, session_id: str) -> SourceStatus:
        """Whether a passage that a report cites has changed or gone. It saves nothing and costs nothing."""
        async with self._using(session_id) as run:
            return await report_work.source_status(run)

    async def read_result(
        self, session_id: str, command_id: str, wait_seconds: WaitSeconds = _USUAL_WAIT
    ) -> CommandResult:
        """What has come of an earlier question, revision, refresh or steer."""
        async with self._using(session_id) as run:
            return await report_work.earlier_result(run, command_id, wait_seconds)

    @asynccontextmanager
    async def _using(self, session_id: str) -> AsyncIterator[Run]:
        with _shown_errors():
            async with self._runs.using(session_id) as run:
                yield run

    async def list_sessions(self, limit: Annotated[int, Field(ge=1)] = 20) -> Listing:
        """The user's saved and running research sessions, newest first."""
        with _shown_errors():
            sessions = await asyncio.to_thread(library.list_sessions)
        return Listing(sessions=sessions[:limit], total=len(sessions))

    async def read_session(self, session_id: str) -> Reading:
        """A session's status, plan and latest report. It starts no research and costs nothing."""
        async with self._using(session_id) as run:
            state, report = await state_of(run), run.session.report
            markdown = await asyncio.to_thread(to_markdown, run.session, report) if report else None
            return Reading(session=state, report=markdown)


@contextmanager
def _shown_errors() -> Iterator[None]:
    """The SDK hides the message of any other exception."""
    try:
        yield
    except DeepTuiError as error:
        raise ToolError(redact(str(error))) from error


def create_server(runs: Runs) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer("deep-tui", version=version("deep-tui"), log_level=None)
    tools = Tools(runs)
    researches = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)
    reads = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in (tools.deep_research, tools.steer_research):
        server.add_tool(tool, description=getdoc(tool), annotations=researches)
    for reader in (tools.list_sessions, tools.read_session):
        server.add_tool(reader, description=getdoc(reader), annotations=reads)
    for work in (tools.ask_report, tools.revise_report, tools.refresh_report):
        server.add_tool(work, description=getdoc(work), annotations=researches)
    looks_outside = ToolAnnotations(read_only_hint=True, open_world_hint=True)
    server.add_tool(tools.check_sources, description=getdoc(tools.check_sources), annotations=looks_outside)
    server.add_tool(tools.read_result, description=getdoc(tools.read_result), annotations=reads)
    return server

"""What a caller may ask for. Files, models, keys and endpoints are for whoever starts the server to choose."""

import re
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from deep_tui.errors import UsageError
from deep_tui.research.steering import commands
from deep_tui.session import events as ev
from deep_tui.session.operations import Adjust
from deep_tui.session.state import Session
from deep_tui.settings import Overrides, Settings, override
from deep_tui.settings.research import Budget, CitationStyle, Depth
from deep_tui.strings import one_line

WHOLE_RUN = "global"
OFFERED_COMMANDS = (
    "/focus", "/add", "/drop", "/deeper", "/ban", "/allow", "/trust", "/read", "/goal", "/replan",
    "/language", "/style", "/since", "/budget", "/ask", "/pause", "/resume", "/wrap", "/stop", "/undo",
    "/include", "/keep", "/refresh", "/row", "/column",
)  # fmt: skip
"""Listed one by one, so that a new command reaches callers only once someone has judged it harmless."""

MaxSteps = Annotated[int, Field(ge=1, le=50, strict=True)]


class Config(BaseModel):
    """The settings that a caller may choose. Whatever is left out is as the server has it."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    depth: Depth | None = Field(None, description="How far to go.")
    language: str | None = Field(None, min_length=1, max_length=40, description="The report's language.")
    length: int | None = Field(None, ge=50, le=50_000, description="Words in the report.")
    citation_style: CitationStyle | None = None
    review: bool | None = Field(None, description="Write a literature review that accounts for every document.")
    sources_only: bool | None = Field(None, description="The writer adds nothing from its own knowledge.")
    clarify: bool | None = Field(None, description="Ask about an ambiguous goal, and wait for the answers.")
    hold_plan: bool | None = Field(None, description="Search nothing until the plan is approved by resuming.")
    search: list[str] | None = Field(None, min_length=1, description="Some of the server's providers, or docs.")
    max_cost: float | None = Field(None, gt=0, description="US dollars, within the server's own limit.")
    max_tokens: int | None = Field(None, gt=0, description="Prompt and reply tokens, within the server's own limit.")
    max_seconds: float | None = Field(None, gt=0, description="Running time, within the server's own limit.")


def settings_with(server: Settings, config: Config, max_steps: int | None) -> Settings:
    chosen = config.model_dump(exclude_none=True, exclude={"search"})
    if max_steps:
        chosen["max_iterations"] = max_steps
    if config.language:
        chosen["language"] = one_line(config.language)
    changes = {f"{'budget' if name in Budget.model_fields else 'research'}.{name}": chosen[name] for name in chosen}
    settings = override(server, {**changes, **(_searching(config.search, server) if config.search else {})})
    _check_budget(settings.budget, server.budget)
    return settings


def _searching(wanted: list[str], server: Settings) -> Overrides:
    """A caller can only narrow the search, or it could send private names to a service that the user left off."""
    if others := [name for name in wanted if name not in server.search.active]:
        offered = ", ".join(server.search.active) or "nothing"
        raise UsageError(f"This server doesn't search {one_line(others[0], 40)}. It searches: {offered}.")
    return {
        "search.providers": [name for name in wanted if name != "docs"],
        "search.docs": server.search.docs if "docs" in wanted else [],
    }


def _check_budget(wanted: Budget, ceiling: Budget) -> None:
    for name, most in ceiling:
        if most is not None and (getattr(wanted, name) or float("inf")) > most:
            raise UsageError(f"This server holds {name} to {most:,}. Ask for no more, or restart it with more.")


def parse_steer(text: str, scope: str, session: Session, server: Settings) -> ev.Command:
    """Free text needs no check: the engine grants a file or a model only for a typed command that names it."""
    text = commands.user_text(text, "steer")
    name, argument = [*text.split(maxsplit=1), ""][:2]
    name = name.lower()
    if name in commands.COMMANDS and name not in OFFERED_COMMANDS:
        raise UsageError(f"A caller can't use {name}. Give it in the workstation, or with deep-tui steer.")
    # Before parsing, whose errors would tell which files exist.
    if name == "/read" and not re.match(r"[\"']*https?://", argument, re.IGNORECASE):
        raise UsageError("A caller can /read only an http(s) address. Give files to the server with --docs.")
    command = commands.parse(text, None if scope == WHOLE_RUN else scope, session)
    match command:
        case ev.Answered() if session.dialogue.questions[command.question_id].kind == "consent":
            raise UsageError("The run is waiting for the user's consent, which a steer can't give. Answer it first.")
        case ev.Steered(operations=list(operations)):
            for operation in operations:
                if isinstance(operation, Adjust) and operation.budget:
                    _check_budget(operation.budget, server.budget)
    return command

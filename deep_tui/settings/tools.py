"""The user's own tools, and the calculator. They come from the settings alone, never from a session."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from deep_tui.settings.base import CommaList, Section


class ToolServer(Section):
    """An MCP server. In `env` and `headers`, ${NAME} stands for that variable, so no key is written here."""

    command: str | None = Field(None, description="The program to start, in the config folder.")
    args: list[str] = Field([], description="Its arguments.")
    env: dict[str, str] = Field({}, description="Its environment, beyond HOME, PATH and the like.")
    url: str | None = Field(None, pattern=r"^https?://", description="Or the address of a running server.")
    headers: dict[str, str] = Field({}, description="Sent with each request.")
    allowed: CommaList | None = Field(None, description="The tools that may be used. Unset: all.")
    approved: CommaList = Field([], description="Tools that need no consent, though not marked read-only.")
    note: str = Field("", description="When to use it, in your words.")

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give it either a command or a url")
        return self


class ToolSettings(Section):
    calculator: bool = Field(False, description="Let the model work out totals, ratios and growth rates.")
    calculator_seconds: float = Field(2, gt=0, le=60, description="The time that one calculation may take.")
    calculator_megabytes: int = Field(50, ge=1, le=2000, description="The memory that it may take.")
    max_calls: int = Field(4, ge=1, le=20, description="Tool calls in a topic's round, and calculations a topic.")
    timeout: float = Field(60, gt=0, description="Seconds for a server to start, and for one call.")
    servers: dict[Annotated[str, StringConstraints(pattern=r"^[\w-]+$")], ToolServer] = Field(
        {}, description="MCP servers. Give each a table [tools.servers.NAME] with a command or a url, and a note."
    )

    @property
    def notes(self) -> str:
        """What the planner is told."""
        notes = [f"{name}: {server.note or 'a source of the user’s own'}" for name, server in self.servers.items()]
        return "; ".join(notes + ["a calculator for totals, ratios and growth rates"] * self.calculator)

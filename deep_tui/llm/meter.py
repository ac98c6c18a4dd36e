"""What the model client reports to, and asks of, the step that uses it."""

from dataclasses import dataclass
from typing import Protocol

from deep_tui.errors import BudgetError
from deep_tui.settings.model import Role


@dataclass(frozen=True)
class Spend:
    prompt_tokens: int
    completion_tokens: int
    cost: float | None
    """US dollars; None when the model's price is unknown."""
    cached_tokens: int = 0
    """The part of the prompt that was read from the provider's cache."""
    cache_written_tokens: int = 0


@dataclass(frozen=True)
class Allowance:
    """What one call may still spend. None is no cap."""

    tokens: int | None = None
    cost: float | None = None


UNLIMITED = Allowance()


class AllowanceChangedError(BudgetError):
    """Other calls spent part of the allowance after this one was fitted to it. A smaller one may still fit."""


class Meter(Protocol):
    def recall(self, request_hash: str) -> str | None:
        """The recorded reply to the same request, so that a resumed step doesn't pay twice."""

    def allowance(self) -> Allowance:
        """The client fits each call inside it."""

    async def reserve(self, most: Spend) -> None:
        """Call before each request, with the most it can cost. Raises BudgetError, or AllowanceChangedError."""

    def settle(self, role: Role, model: str, spent: Spend, request_hash: str = "", reply: str | None = None) -> None:
        """Call once after each reserve, whatever happened. Only a finished, usable reply is passed for recall."""

    def stream(self, text: str) -> None:
        """Prose as it is written."""

    def notify(self, message: str) -> None:
        """A wait, a retry or a fallback."""

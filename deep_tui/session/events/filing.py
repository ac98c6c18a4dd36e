"""How a session stands to others: its tags, and the sources that it took over."""

from typing import Literal

from pydantic import Field

from deep_tui.session.events.base import Filing, Stamped
from deep_tui.strings import counted


class Tagged(Filing):
    type: Literal["tagged"] = "tagged"
    added: list[str] = Field(default_factory=list)
    removed: list[str] = Field(default_factory=list)


class SourcesInherited(Stamped):
    """It follows the `PageRead` of each."""

    type: Literal["sources_inherited"] = "sources_inherited"
    session_ids: list[str]
    count: int

    @property
    def activity(self) -> str:
        return f"Took {counted(self.count, 'source')} from {', '.join(self.session_ids)}"

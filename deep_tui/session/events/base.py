"""What every event has."""

import time
import uuid

from pydantic import Field

from deep_tui.session.records import Evidence, Record


def new_id() -> str:
    return uuid.uuid4().hex[:8]


class Stamped(Record):
    at: float = Field(default_factory=time.time)
    type: str
    """Each kind of event has its own, by which a line of the log is parsed."""

    @property
    def activity(self) -> str:
        """Its line in Activity, unless `narration` has one for it."""
        return ""


class UserAct(Stamped):
    """Its id lets another process send it, and see it arrive, exactly once."""

    id: str = Field(default_factory=new_id)


class Filing(UserAct):
    """An act that only keeps a session in order, such as renaming it. It starts no run."""


class Citing(Stamped):
    """An event that may make passages evidence, which the session then keeps."""

    evidence: list[Evidence] = Field(default_factory=list)

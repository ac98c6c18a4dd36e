"""Everything that can happen to a session. Events are stored; signals only reach whoever is listening."""

from functools import cache, reduce
from importlib import import_module
from inspect import getmembers, isclass
from operator import or_
from pkgutil import iter_modules
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from deep_tui.session.events.base import Citing, Filing, Stamped, UserAct, new_id
from deep_tui.session.events.corrections import SourceCorrected
from deep_tui.session.events.dialogue import (
    Answered,
    Asked,
    ConsentSought,
    Interpreted,
    Receipt,
    Renamed,
    Replied,
    Steered,
    Undone,
)
from deep_tui.session.events.gathering import (
    CALCULATOR,
    CoverageJudged,
    DocumentsListed,
    EvidenceFound,
    PageRead,
    PagesChosen,
    PlanChanged,
    Reviewed,
    RoundOpened,
    Scoped,
    Searched,
    ToolChosen,
    ToolReturned,
)
from deep_tui.session.events.hosted import HOSTED, Citation, JobEnded, JobProgressed, JobStarted
from deep_tui.session.events.lifecycle import (
    FORMAT,
    BudgetReached,
    Ending,
    Forked,
    ModelCalled,
    Remarked,
    Reserved,
    RunEnded,
    RunStarted,
    SessionCreated,
    StepFailed,
    StoodIn,
)
from deep_tui.session.events.signals import Notice, Signal, Tick, Token
from deep_tui.session.events.writing import Checked, Drafted, Judged, Patched, ReportPublished

Event = Stamped
Command = UserAct


def event_types() -> list[type[Event]]:
    """Every class in this package that names its `type`, so a new event needs no registering."""
    modules = (import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__))
    classes = dict.fromkeys(each for module in modules for _, each in getmembers(module, isclass))
    return [each for each in classes if issubclass(each, Event) and not each.model_fields["type"].is_required()]


@cache
def _adapter() -> TypeAdapter[Event]:
    any_event: Any = Annotated[reduce(or_, event_types()), Field(discriminator="type")]
    return TypeAdapter(any_event)


def parse_event(line: str | bytes) -> Event:
    return _adapter().validate_json(line)

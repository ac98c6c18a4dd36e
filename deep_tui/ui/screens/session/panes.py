"""The panes of a session. A row here gives a pane its place, its tab, its number key and its line in Help."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from deep_tui.session.state import Session
from deep_tui.ui.keys import Action, declare
from deep_tui.ui.widgets.activity import ActivityPane
from deep_tui.ui.widgets.dialogue import DialoguePane
from deep_tui.ui.widgets.evidence import EvidencePane
from deep_tui.ui.widgets.pane import Pane
from deep_tui.ui.widgets.plan import PlanPane
from deep_tui.ui.widgets.report import ReportPane
from deep_tui.ui.widgets.sources import SourcesPane
from deep_tui.ui.widgets.table.grid import GridPane
from deep_tui.ui.widgets.table.plan import TablePlanPane

Column = Literal["left", "middle", "right"]
COLUMNS: tuple[Column, ...] = ("left", "middle", "right")


class PaneSpec(NamedTuple):
    widget: type[Pane]
    column: Column
    """Panes that share a column are its tabs."""
    applies: Callable[[Session], bool] = lambda _: True
    """Whether the session has such a pane just now."""
    replaces: str = ""
    """The pane whose place and key it takes when that one doesn't apply."""
    title: str = ""


def _plans_a_table(session: Session) -> bool:
    return session.table.request is not None and session.held


PANES = {
    "plan": PaneSpec(PlanPane, "left", lambda session: session.table.request is None),
    "dialogue": PaneSpec(DialoguePane, "middle"),
    "report": PaneSpec(ReportPane, "middle"),
    "activity": PaneSpec(ActivityPane, "middle"),
    "sources": PaneSpec(SourcesPane, "middle"),
    "evidence": PaneSpec(EvidencePane, "right"),
    "table": PaneSpec(GridPane, "middle", lambda session: bool(session.table) and not _plans_a_table(session), "plan"),
    "table-plan": PaneSpec(TablePlanPane, "middle", _plans_a_table, "plan", "Plan"),
}
"""In the order of their number keys, so a new one goes last."""

PANE_KEYS = declare(
    "view",
    *(
        Action(name, str(number), name.capitalize(), "Go to the pane with this number.", call=f"go('{name}')")
        for number, name in enumerate(PANES, 1)
        if not PANES[name].title
    ),
    priority=True,
)


def key_id_of(name: str, session: Session) -> str:
    """The action that goes to it."""
    replaced = PANES[name].replaces
    return f"view.{replaced if replaced and not PANES[replaced].applies(session) else name}"


def tabs_of(column: Column) -> list[str]:
    """One that may replace another comes first."""
    return sorted((name for name in PANES if PANES[name].column == column), key=lambda name: not PANES[name].replaces)

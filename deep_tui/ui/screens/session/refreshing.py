"""The key that brings a report up to date."""

from functools import partial

from deep_tui.session.events.gathering import RefreshAsked
from deep_tui.ui.keys import Action, declare
from deep_tui.ui.screens.session.controller import Controller

REFRESH = declare(
    "sources",
    Action(
        "refresh", "U", "Refresh", "Refresh: read and search again, and say what has changed.", call="refresh_report"
    ),
    priority=True,
)


class RefreshActions(Controller):
    def can_refresh_report(self) -> bool:
        return self.view.past is None and bool(self.run.session.reports) and not self.view.is_live

    def action_refresh_report(self) -> None:
        self.navigation.show_tab("dialogue")
        self.queue.add(partial(self.run.send, RefreshAsked()))

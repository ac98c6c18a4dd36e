"""The screen of one session. `desk` lays out the panes, and each other file adds a family of actions to it."""

from typing import ClassVar

from textual.binding import BindingType

from deep_tui.ui import actions
from deep_tui.ui.screens.session.history import History
from deep_tui.ui.screens.session.quoting import Quoting
from deep_tui.ui.screens.session.steering import Steering


class SessionScreen(Steering, Quoting, History):
    # Where two actions share a key, the first that applies has it. The footer keeps this order too.
    BINDINGS: ClassVar[list[BindingType]] = [
        *actions.REPLAY,
        *actions.RUN,
        *actions.DIALOGUE,
        *actions.QUOTE,
        *actions.SESSION,
        *actions.PANES,
    ]

"""What the session's panes have in common."""

from collections.abc import Iterable, Mapping
from typing import Any

from deep_tui.ui.keys import key_for
from deep_tui.ui.typeset import Piece
from deep_tui.ui.view import View
from deep_tui.ui.widgets.reader import Reader


class Pane(Reader):
    """It shows `pieces()`, which follow from the view alone."""

    def __init__(self, view: View, **options: Any) -> None:
        super().__init__(**options)
        self.add_class("pane")
        self.view = view
        self._drawn: object = None

    @property
    def LABELS(self) -> Mapping[str, str]:
        """What the footer calls an action here, if not by its own label."""
        return {"move.choose": "Quote"}

    def pieces(self) -> Iterable[Piece]:
        raise NotImplementedError

    def depends_on(self) -> object:
        """What, beside the log, changes this pane. While both stay the same it isn't drawn again."""
        return None

    def redraw(self) -> None:
        view = self.view
        state = len(view.session.events), view.past is None, view.is_live, view.typing, self.size, self.depends_on()
        if state != self._drawn:
            self._drawn = state
            self.show(self.pieces())

    def on_resize(self) -> None:
        self.call_next(self.redraw)

    def key(self, action_id: str) -> str:
        """What to press, from where the focus is."""
        key = key_for(self, action_id)
        if self.view.typing and action_id == "run.steer":
            return "type"
        return f"{key_for(self, 'view.back')} {key}" if self.view.typing and len(key) == 1 else key

    def chosen(self, target: Any) -> None:
        self.view.go("evidence")

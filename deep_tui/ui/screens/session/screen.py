"""Puts a session's panes and controllers together, and draws them again when the session changes."""

import asyncio
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from deep_tui.library.index import Excerpt
from deep_tui.research.engine.run import Run
from deep_tui.session import events as ev
from deep_tui.session.report import Sentence
from deep_tui.ui import actions
from deep_tui.ui.base_screen import BaseScreen
from deep_tui.ui.keys import GuardedActions, lend_actions
from deep_tui.ui.screens.session.attention import Attention
from deep_tui.ui.screens.session.controller import WorkQueue
from deep_tui.ui.screens.session.editing import EDIT_KEYS, EditingActions
from deep_tui.ui.screens.session.navigation import Navigation
from deep_tui.ui.screens.session.panes import PANE_KEYS
from deep_tui.ui.screens.session.quotes import QuoteActions
from deep_tui.ui.screens.session.refreshing import REFRESH, RefreshActions
from deep_tui.ui.screens.session.replay import ReplayActions
from deep_tui.ui.screens.session.search_match import SearchMatch
from deep_tui.ui.screens.session.source_details import SOURCE_KEYS, SourceDetailsActions
from deep_tui.ui.screens.session.steering import CONVERSATION, SteeringActions
from deep_tui.ui.screens.session.whole_session import SessionActions
from deep_tui.ui.view import View
from deep_tui.ui.widgets.key_bar import KeyBar
from deep_tui.ui.widgets.report import ReportPane
from deep_tui.ui.widgets.status import Status, Timeline
from deep_tui.ui.widgets.steer import SteerBox
from deep_tui.ui.workers import is_open

_FRAME_SECONDS = 0.1
"""Events that come closer together than this are drawn together."""


class SessionScreen(BaseScreen[None], GuardedActions):
    CSS_PATH = "screen.tcss"
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (140, "wide")]  # noqa: RUF012 (Textual declares them so)
    VERTICAL_BREAKPOINTS = [(0, "short"), (36, "tall")]  # noqa: RUF012
    # Where two actions share a key, the first that applies has it. The footer keeps this order too.
    BINDINGS: ClassVar[list[BindingType]] = [
        *actions.REPLAY,
        *CONVERSATION,
        *actions.RUN,
        *actions.DIALOGUE,
        *EDIT_KEYS,
        *actions.QUOTE,
        *SOURCE_KEYS,
        *actions.SESSION,
        *REFRESH,
        *PANE_KEYS,
        *actions.NAVIGATION,
    ]

    def __init__(self, run: Run, match: Excerpt | None = None, *, to_watch: bool = False) -> None:
        """Research that is under way begins with the keys in the steer box, unless it is only there `to_watch`."""
        super().__init__()
        self._to_watch = to_watch
        queue = WorkQueue(self.app, run, self.redraw)
        view = self.view = View(run, self.redraw, self._go, queue.steer, self._go_to_sentence)
        view.is_live = run.is_live
        self._status, self._timeline = Status(view), Timeline(view)
        self._hints, self._keys = Static(id="hints"), KeyBar()
        self._timeline.display = False
        finished = run.session.report and run.session.status in ("completed", "stopped")
        steer_box = SteerBox(view, self._hints, id="steer")
        self.navigation: Navigation = Navigation(self, view, steer_box, "report" if finished else "dialogue")
        shared = self, view, self.navigation, queue
        self._steering, self._attention = SteeringActions(*shared), Attention(*shared)
        others = QuoteActions(*shared), ReplayActions(*shared), SessionActions(*shared), SourceDetailsActions(*shared)
        for controller in (self.navigation, self._steering, RefreshActions(*shared), EditingActions(*shared), *others):
            lend_actions(controller, self)
        self._show_match = partial(SearchMatch(*shared).show, match) if match else None
        self._next_frame: asyncio.TimerHandle | None = None

    def compose(self) -> ComposeResult:
        self.navigation.arrange()
        yield self._status
        yield Horizontal(*self.navigation.panes.values(), id="panes")
        yield from (self.navigation.steer_box, self._timeline, self._hints, self._keys)

    def on_mount(self) -> None:
        self._unsubscribe = self.view.run.subscribe(self._hear)
        self.set_interval(1, self.redraw)
        is_steered_by_keys = self._to_watch or self.view.session.table.request or not self.view.is_live
        self._go(self.navigation.current if is_steered_by_keys else "steer")
        if self._show_match:
            self.call_after_refresh(self.run_worker, self._show_match)

    def on_unmount(self) -> None:
        self._unsubscribe()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Keys can arrive before the panes are in place, and after they are gone."""
        return self.is_mounted and is_open(self) and super().check_action(action, parameters)

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def on_descendant_focus(self) -> None:
        self.redraw()

    def on_text_box_submitted(self, event: SteerBox.Submitted) -> None:
        self._steering.submit(event.text)

    def _hear(self, item: ev.Event | ev.Signal) -> None:
        self.view.hear(item)
        if self.view.past is None:
            self._attention.draw_to(item)
        if not self._next_frame:
            self._next_frame = asyncio.get_running_loop().call_later(_FRAME_SECONDS, self.call_later, self._draw_frame)

    def _draw_frame(self) -> None:
        self._next_frame = None
        self.redraw()

    def redraw(self) -> None:
        view, navigation = self.view, self.navigation
        if not (is_open(self) and self.is_current):
            return
        view.is_live = view.past is None and view.run.is_live
        view.typing = navigation.is_typing
        if view.scope and not view.session.direction.is_live(view.scope):
            view.scope = None
        navigation.follow_focus()
        navigation.arrange()
        self._timeline.display = view.past is not None
        for pane in navigation.panes.values():
            if pane.display:
                pane.redraw()
        (self._timeline if view.past else navigation.steer_box).redraw()
        if not self._next_frame:  # they are slow to work out, and a key shouldn't wait for what that frame will draw
            self._status.redraw()
            self._keys.redraw()

    def _go(self, name: str) -> None:
        self.navigation.action_go(name)

    def _go_to_sentence(self, sentence: Sentence, evidence_id: str) -> None:
        self._go("report")
        self.navigation.pane(ReportPane).go_to_sentence(sentence, evidence_id)

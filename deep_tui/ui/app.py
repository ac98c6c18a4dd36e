"""The app moves between screens."""

import asyncio
import importlib
import pkgutil
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar

from textual.binding import BindingType
from textual.command import Provider
from textual.screen import Screen
from textual.widgets import Static

from deep_tui.errors import DeepTuiError
from deep_tui.settings import Overrides, Settings, override
from deep_tui.ui import actions, keys, themes
from deep_tui.ui.base_app import BaseApp
from deep_tui.ui.base_screen import BaseScreen

if TYPE_CHECKING:
    from deep_tui.library.index import Excerpt
    from deep_tui.research.engine.run import Run
    from deep_tui.ui.screens.session.screen import SessionScreen


def _import_palette() -> type[Provider]:
    from deep_tui.ui.palette import ActionProvider

    return ActionProvider


def _import_session_screen() -> type["SessionScreen"]:
    from deep_tui.ui.screens.session.screen import SessionScreen

    return SessionScreen


def _declare_all_actions() -> None:
    """A screen declares its actions as it is imported, so this imports them all."""
    from deep_tui.ui import screens

    for module in pkgutil.walk_packages(screens.__path__, f"{screens.__name__}."):
        importlib.import_module(module.name)


def _demo(settings: Settings) -> tuple[str, Settings]:
    from deep_tui.demo import DEMO_QUESTION, demo_settings

    return DEMO_QUESTION, demo_settings(settings)


class DeepTuiApp(BaseApp, inherit_bindings=False):
    """Screens and the engine are imported when first needed, so that the first frame doesn't wait for them."""

    TITLE = "deep-tui"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = actions.APP
    COMMANDS: ClassVar[set[type[Provider] | Callable[[], type[Provider]]]] = {_import_palette}

    def __init__(
        self,
        settings: Settings,
        question: str | None = None,
        session_id: str | None = None,
        flags: Overrides | None = None,
        demo: bool = False,
    ) -> None:
        super().__init__(settings, flags or {})
        self._question, self._session_id, self._demo = question, session_id, demo
        self._library: Screen[Any] | None = None
        self._theme_problems = themes.install(self, settings)

    def on_mount(self) -> None:
        for name in ("SIGHUP", "SIGTERM"):
            with suppress(AttributeError, RuntimeError):  # not on Windows, nor outside the main thread
                asyncio.get_running_loop().add_signal_handler(getattr(signal, name), self.exit)
        for problem in self._theme_problems:
            self.complain(problem)
        self.apply_keys()
        if self._demo:
            self.start_demo()
        elif self._session_id:
            self._in_background(self.open_session(self._session_id))
        elif self.settings.model.name is None:
            from deep_tui.ui.screens.first_run import FirstRunScreen

            self.push_screen(FirstRunScreen(), self._begin)
        else:
            self._begin()

    def _begin(self, choice: str | None = None) -> None:
        if choice == "demo":
            self.start_demo()
        elif self._question and self.settings.model.name:
            self._in_background(self.start_research(self._question))
        else:
            self.action_library()

    def _in_background(self, opening: Awaitable[bool]) -> None:
        async def open_or_go_home() -> None:
            if not await opening and len(self.screen_stack) == 1:
                self.action_library()

        if len(self.screen_stack) == 1:
            self.screen.mount(Static("Opening…", classes="opening"))
        self.run_worker(open_or_go_home())

    def apply_keys(self) -> None:
        async def check() -> None:
            await asyncio.to_thread(_declare_all_actions)
            for problem in keys.problems_in(self.remapped):
                self.complain(problem)

        super().apply_keys()
        if self.remapped:
            self.run_worker(check())

    async def start_research(self, question: str, overrides: Overrides | None = None) -> bool:
        return await self._show(lambda: self.runs.create(question, override(self.settings, overrides or {})))

    def start_demo(self) -> None:
        async def create() -> "Run":
            return await self.runs.create(*await asyncio.to_thread(_demo, self.settings))

        self._in_background(self._show(create, to_watch=True))

    async def open_session(self, session_id: str, resume: bool = False, match: "Excerpt | None" = None) -> bool:
        async def reach() -> "Run":
            if resume:
                await self.resume(await self.runs.open(session_id))
            return await self.runs.open(session_id)

        return await self._show(reach, match)

    async def _show(
        self, reach: Callable[[], Awaitable["Run"]], match: "Excerpt | None" = None, *, to_watch: bool = False
    ) -> bool:
        try:
            run = await reach()
        except DeepTuiError as error:
            self.complain(error)
            return False
        screen_class = await asyncio.to_thread(_import_session_screen)

        def show() -> None:
            self._close_all_but_library()
            self.push_screen(screen_class(run, match, to_watch=to_watch))
            self.last_shown = run.session.id

        self._unless_edits_are_kept(show)
        return True

    def _close_all_but_library(self) -> None:
        while len(self.screen_stack) > 1 and self.screen is not self._library:
            self.pop_screen()

    def _unless_edits_are_kept(self, leave: Callable[[], None]) -> None:
        """Every way of closing screens passes here, so that none drops what was typed without asking."""
        if any(isinstance(screen, BaseScreen) and screen.has_unsaved_edits for screen in self.screen_stack):
            from deep_tui.ui.widgets.dialogs import ConfirmDiscard

            self.push_screen(ConfirmDiscard(), lambda discards: leave() if discards else None)
        else:
            leave()

    async def action_quit(self) -> None:
        """Pressed again while it asks, it quits."""
        from deep_tui.ui.widgets.dialogs import ConfirmDiscard

        if isinstance(self.screen, ConfirmDiscard):
            self.exit()
        else:
            self._unless_edits_are_kept(self.exit)

    def action_library(self) -> None:
        from deep_tui.ui.screens.home.screen import HomeScreen

        def show() -> None:
            self._close_all_but_library()
            if len(self.screen_stack) == 1:
                self._library = HomeScreen()
                self.push_screen(self._library)

        self._unless_edits_are_kept(show)

    def action_settings(self) -> None:
        from deep_tui.ui.screens.settings import SettingsScreen

        self._push_once(SettingsScreen)

    def action_help(self) -> None:
        from deep_tui.ui.screens.help import HelpScreen

        self._push_once(HelpScreen)

    async def action_key_ids(self) -> None:
        from deep_tui.ui.screens.help import KeyIdsScreen

        await asyncio.to_thread(_declare_all_actions)
        self._push_once(KeyIdsScreen)

    def action_demo(self) -> None:
        self.start_demo()

    def search_themes(self) -> None:
        from deep_tui.ui.screens.theme_picker import ThemePicker

        self._push_once(ThemePicker)

    def _push_once(self, kind: Callable[[], Screen[Any]]) -> None:
        if type(self.screen) is not kind:
            self.push_screen(kind())

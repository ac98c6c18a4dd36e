"""Where every visit begins: a question box above the saved sessions."""

import asyncio
from typing import TYPE_CHECKING, ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from deep_tui.settings import override
from deep_tui.ui.base_screen import BaseScreen
from deep_tui.ui.screens.home import actions
from deep_tui.ui.screens.home.question_box import QuestionBox
from deep_tui.ui.widgets.key_bar import KeyBar
from deep_tui.ui.widgets.text_box import TextBox

if TYPE_CHECKING:
    from deep_tui.ui.screens.home.library import Library


def _import_library() -> type["Library"]:
    """It brings in the session's events, which the first frame should not wait for."""
    from deep_tui.ui.screens.home.library import Library

    return Library


class TitleBar(Widget):
    """It tells when it is first drawn. A screen's own "after refresh" comes before its first frame."""

    class Drawn(Message):
        pass

    _is_drawn = False

    def render(self) -> Content:
        if not self._is_drawn:
            self._is_drawn = True
            self.post_message(self.Drawn())
        motto = "   Research you can check, word for word."
        return Content.assemble(("deep", "bold $primary"), ("-tui", "bold"), (motto, "$text-muted"))


class HomeScreen(BaseScreen[None]):
    HELP = "Ask a question, or open a saved session. The library works offline, and research goes on while you browse."
    AUTO_FOCUS = "TextBox"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012 (Textual declares them so)
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = actions.HOME
    DEFAULT_CSS = """
    HomeScreen {
        #title-bar { height: 1; padding: 0 2; text-wrap: nowrap; }
        #below { height: 1fr; }
        &.-wide > #title-bar, &.-wide > QuestionBox, &.-wide > #below { margin: 0 1; }
        &.-tall > #title-bar { height: 3; padding: 1 2; }
        &.-tall > QuestionBox { padding-bottom: 1; }
        &.-tall TextBox { min-height: 5; }
    }
    """

    library: "Library | None" = None
    _last_shown: str | None = None

    def compose(self) -> ComposeResult:
        yield TitleBar(id="title-bar")
        yield QuestionBox()
        yield Container(id="below")
        yield KeyBar()

    def on_title_bar_drawn(self) -> None:
        self.call_after_refresh(self.run_worker, self._add_library)

    async def _add_library(self) -> None:
        library = (await asyncio.to_thread(_import_library))()
        await self.query_one("#below").mount(library)
        self.library = library

    def on_screen_resume(self) -> None:
        """Coming back from a session, the cursor is on it."""
        self.query_one(QuestionBox).follow_settings()
        if self.library:
            self.library.reload(self.app.last_shown if self._last_shown != self.app.last_shown else None)
        self._last_shown = self.app.last_shown

    @property
    def focus_chain(self) -> list[Widget]:
        """Tab leads straight from the question to the sessions. The search box has its own key."""
        return [widget for widget in super().focus_chain if widget.id != "search"]

    def action_search(self) -> None:
        if self.library:
            self.library.action_search()

    @work
    async def action_check(self) -> None:
        from deep_tui.ui.screens.home.dialogs import CheckDialog

        settings = override(self.query_one(QuestionBox).settings, {"hosted.enabled": False})
        if session_id := await self.app.push_screen_wait(CheckDialog(settings)):
            await self.app.open_session(session_id)

    def action_table(self) -> None:
        from deep_tui.ui.screens.new_table import NewTableDialog

        async def show(session_id: str | None) -> None:
            if session_id:
                box.clear()
                await self.app.open_session(session_id)

        question = self.query_one(QuestionBox)
        box = question.query_one(TextBox)
        self.app.push_screen(NewTableDialog(box.text, question.settings), show)

    def action_choose(self, option: str) -> None:
        self.query_one(QuestionBox).choose(option)

"""Editing the brief."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Input, Static, TextArea

from deep_tui.errors import UsageError
from deep_tui.session.operations import Brief
from deep_tui.strings import clean, one_line
from deep_tui.ui import actions, desktop
from deep_tui.ui.widgets.dialogs import Dialog
from deep_tui.ui.widgets.key_bar import KeyBar


class BriefEditor(Dialog[Brief]):
    AUTO_FOCUS = "TextArea"
    BINDINGS: ClassVar[list[BindingType]] = actions.BRIEF
    DEFAULT_CSS = """
    BriefEditor > .box { width: 96; height: 24; }
    BriefEditor Input { background: $panel; padding: 0 1; margin-bottom: 1; text-style: bold; }
    BriefEditor TextArea { height: 1fr; background: $panel; padding: 0 1; }
    """

    def __init__(self, brief: Brief) -> None:
        super().__init__()
        self._brief = brief
        self._title = Input(brief.title, compact=True)
        self._text = TextArea(brief.text, compact=True, highlight_cursor_line=False)

    @property
    def has_unsaved_edits(self) -> bool:
        return (self._title.value, self._text.text) != (self._brief.title, self._brief.text)

    def compose(self) -> ComposeResult:
        with self.box("The brief"):
            yield from (self._title, self._text)
            yield Static("Saving plans again, and keeps the work that still applies.", classes="hint")
        yield KeyBar()

    def action_save(self) -> None:
        self._text.call_later(self._save)  # after the keys that it has yet to handle

    def _save(self) -> None:
        title, text = one_line(self._title.value), clean(self._text.text).strip()
        if not (title and text):
            self.notify("The brief needs a title and a text.", severity="error")
            return
        edited = self._brief.model_copy(update={"title": title, "text": text})
        self.dismiss(None if edited == self._brief else edited)

    async def action_editor(self) -> None:
        try:
            edited = await desktop.with_the_terminal(self.app, partial(desktop.edit, self._text.text))
            self._text.text = edited.strip()
        except UsageError as error:
            self.notify(str(error), severity="error", markup=False)

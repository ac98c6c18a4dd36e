"""Typing a sentence or a note into the report."""

from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Static, TextArea

from deep_tui.errors import DeepTuiError
from deep_tui.ui.keys import Action, declare
from deep_tui.ui.widgets.dialogs import Dialog
from deep_tui.ui.widgets.key_bar import KeyBar


class _Typing(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = declare(
        "sentence",
        Action("save", "enter,ctrl+s", "Save", "Put it into the report.", show=True, call="screen.save"),
        Action("new_line", "ctrl+j,shift+enter,alt+enter", "New line", "Start another line."),
    )

    def action_new_line(self) -> None:
        self.insert("\n")

    async def on_key(self, event: events.Key) -> None:
        # As in the steer box: a binding left to bubble would run only after the keys typed behind it.
        for binding in self._bindings.key_to_bindings.get(event.key, ()):
            if await self.app.run_action(binding.action, self):
                event.stop().prevent_default()
                return


class SentenceEditor(Dialog[bool]):
    """It closes only once the text is saved, so a refusal loses nothing."""

    DEFAULT_CSS = """
    SentenceEditor > .box { width: 96; }
    SentenceEditor TextArea { height: auto; min-height: 4; max-height: 11; background: $panel; padding: 0 1; }
    SentenceEditor .hint.refusal { color: $error; }
    """

    def __init__(self, title: str, text: str, hint: str, save: Callable[[str], Awaitable[object]]) -> None:
        super().__init__()
        self._heading, self._given, self._save = title, text, save
        self._area = _Typing(text, compact=True, highlight_cursor_line=False)
        self._hint = Static(Content(hint), classes="hint")

    @property
    def has_unsaved_edits(self) -> bool:
        return self._area.text != self._given

    def compose(self) -> ComposeResult:
        with self.box(self._heading):
            yield from (self._area, self._hint)
        yield KeyBar()

    def on_mount(self) -> None:
        self._area.move_cursor(self._area.document.end)
        self.set_focus(self._area)

    async def action_save(self) -> None:
        if not self.is_active:
            return
        try:
            if self.has_unsaved_edits:
                await self._save(self._area.text)
        except DeepTuiError as error:
            self._hint.update(Content(str(error)))
            self._hint.add_class("refusal")
        else:
            self.dismiss(True)

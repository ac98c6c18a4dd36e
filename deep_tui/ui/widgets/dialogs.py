"""Small questions that open over a screen."""

from typing import Any, ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Input, OptionList, Static

from deep_tui.strings import one_line
from deep_tui.ui.base_screen import BaseScreen
from deep_tui.ui.keys import Action, declare
from deep_tui.ui.widgets.key_bar import KeyBar

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer | None], BaseScreen[Answer | None]):
    """Compose its content inside `self.box(title)`. Escape dismisses it with None."""

    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 70%; }
    Dialog > .box {
        width: 72; max-width: 96%; height: auto; max-height: 90%; padding: 1 2;
        background: $surface; border: round $border; border-title-color: $primary; border-title-style: bold;
    }
    Dialog > .box Reader { scrollbar-background: $surface; }
    Dialog .hint { color: $text-muted; margin-top: 1; }
    Dialog .buttons { height: 1; margin-top: 1; align-horizontal: right; }
    Dialog .buttons Button { margin-left: 2; min-width: 12; }
    """
    BINDINGS: ClassVar[list[BindingType]] = declare(
        "dialog", Action("cancel", "escape", "Close", "Close this without changing anything.", show=True)
    )

    def box(self, title: str) -> Vertical:
        box = Vertical(classes="box")
        box.border_title = Content(one_line(title))
        return box

    def action_cancel(self) -> None:
        close(self)


class Confirm(Dialog[bool]):
    """Dismissed with True for yes."""

    AUTO_FOCUS = "#yes"
    BINDINGS: ClassVar[list[BindingType]] = declare(
        "confirm",
        Action("yes", "y", "Yes", "Go ahead.", show=True),
        Action("no", "n", "No", "Leave things as they are.", show=True, call="cancel"),
    )

    def __init__(self, title: str, message: str = "", yes: str = "Yes") -> None:
        super().__init__()
        self._heading, self._message, self._yes = title, message, yes

    def compose(self) -> ComposeResult:
        with self.box(self._heading):
            yield Static(Content(self._message))
            with Horizontal(classes="buttons"):
                yield Button("Cancel", compact=True)
                yield Button(Content(self._yes), "primary", id="yes", compact=True)
        yield KeyBar()

    def action_yes(self) -> None:
        self.dismiss(True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.id == "yes" or None)


class ConfirmDiscard(Confirm):
    def __init__(self) -> None:
        super().__init__("Discard changes?", "Your changes are not saved. Cancel goes back to them.", yes="Discard")


def close(screen: BaseScreen[Any]) -> None:
    """Dismiss it with None, after asking if that would drop edits."""

    def answered(discards: bool | None) -> None:
        if discards:
            screen.dismiss(None)

    if not screen.has_unsaved_edits:
        screen.dismiss(None)
    elif screen.is_active:  # or a key pressed twice would ask twice
        screen.app.push_screen(ConfirmDiscard(), answered)


class TextDialog(Dialog[str]):
    """Dismissed with one line of text, which is never empty."""

    DEFAULT_CSS = "TextDialog Input, TextDialog Input:focus { background: $panel; padding: 0 1; }"
    FIELD = Input

    def __init__(self, title: str, value: str = "", hint: str = "") -> None:
        super().__init__()
        self._heading, self._value, self._hint = title, value, hint

    def compose(self) -> ComposeResult:
        with self.box(self._heading):
            yield self.FIELD(self._value, compact=True)
            yield Static(Content(f"{self._hint} Enter confirms.".lstrip()), classes="hint")
        yield KeyBar()

    def on_mount(self) -> None:
        self.set_focus(self.query_one(Input))  # at once, so that whoever awaits the push loses no fast keystroke

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.dismiss(one_line(event.value) or None)


class Choice(Dialog[int]):
    """Dismissed with the index of the option that was chosen."""

    AUTO_FOCUS = "OptionList"
    DEFAULT_CSS = """
    Choice OptionList, Choice OptionList:focus { max-height: 16; background: transparent; background-tint: black 0%; }
    """

    def __init__(self, title: str, options: list[str], highlighted: int = 0) -> None:
        super().__init__()
        self._heading, self._options, self._highlighted = title, options, highlighted

    def compose(self) -> ComposeResult:
        with self.box(self._heading):
            options = OptionList(*map(Content, self._options), compact=True)
            options.highlighted = self._highlighted
            yield options
        yield KeyBar()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_index)

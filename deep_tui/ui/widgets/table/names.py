"""Typing or pasting the names of several rows or columns."""

import re

from textual import events
from textual.widgets import Input

from deep_tui.strings import one_line
from deep_tui.ui.widgets.dialogs import TextDialog


def names_in(text: str) -> list[str]:
    """Commas are common within a name, so semicolons, tabs and line ends part them."""
    return list(filter(None, map(one_line, re.split(r"[;；\t\r\n]", text))))


class NamesInput(Input):
    def on_paste(self, event: events.Paste) -> None:
        """Textual would keep only the first line of a list from a spreadsheet."""
        event.prevent_default()
        event.stop()
        self.replace("; ".join(names_in(event.text)), *self.selection)


class NamesDialog(TextDialog):
    FIELD = NamesInput

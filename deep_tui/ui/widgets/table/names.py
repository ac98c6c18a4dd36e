"""Typing or pasting the names of several rows or columns."""

from textual import events
from textual.widgets import Input

from deep_tui.session.table_records import parted_names
from deep_tui.ui.widgets.dialogs import TextDialog


class NamesInput(Input):
    def on_paste(self, event: events.Paste) -> None:
        """Textual would keep only the first line of a list from a spreadsheet."""
        event.prevent_default()
        event.stop()
        self.replace("; ".join(parted_names(event.text)), *self.selection)


class NamesDialog(TextDialog):
    FIELD = NamesInput

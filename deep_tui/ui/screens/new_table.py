"""Asking for a table."""

import re

from textual import work
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input, Static

from deep_tui.errors import DeepTuiError, UsageError
from deep_tui.session.events.table import TableRequested
from deep_tui.session.table_records import Column, Row, parted_names
from deep_tui.settings import Settings
from deep_tui.strings import counted, one_line
from deep_tui.ui.keys import Action, declare
from deep_tui.ui.widgets.dialogs import Dialog
from deep_tui.ui.widgets.form import FormRow
from deep_tui.ui.widgets.key_bar import KeyBar
from deep_tui.ui.widgets.table.names import NamesInput

_HINT = (
    "Paste a list, or part names by commas (by semicolons if one has a comma).\n"
    "You see the plan and its likely cost before it starts."
)


def _names(text: str) -> list[str]:
    """A table seldom has only one row or column, so here commas part them too, unless semicolons do."""
    return parted_names(text if ";" in text else re.sub(r", |[，、]", ";", text))


class NewTableDialog(Dialog[str]):
    """Dismissed with the id of the session that it has started."""

    BINDINGS = declare("new_table", Action("plan", "enter", "Plan it", "Go on to the plan.", show=True, priority=True))
    DEFAULT_CSS = "NewTableDialog > .box { width: 78; } NewTableDialog FormRow { margin-bottom: 1; }"

    def __init__(self, subject: str, settings: Settings) -> None:
        super().__init__()
        self._settings, self._starting = settings, False
        found = "your documents" if settings.search.docs else "found by research"
        self._subject = Input(one_line(subject), "Such as: open-source vector databases", compact=True)
        self._rows = NamesInput(placeholder=f"If empty, they are {found}", compact=True)
        self._columns = NamesInput(placeholder="If empty, they are proposed", compact=True)

    def compose(self) -> ComposeResult:
        with self.box("A table"):
            yield FormRow("Subject", self._subject)
            yield FormRow("Rows", self._rows)
            yield FormRow("Columns", self._columns)
            yield Static(_HINT, classes="hint")
        yield KeyBar()

    def on_mount(self) -> None:
        self.set_focus(self._rows if self._subject.value else self._subject)

    @property
    def has_unsaved_edits(self) -> bool:
        return bool(self._rows.value or self._columns.value)

    def on_input_changed(self) -> None:
        """A long list doesn't fit its field, so it is counted."""
        given = {"row": _names(self._rows.value), "column": _names(self._columns.value)}
        counts = " by ".join(counted(len(names), kind) for kind, names in given.items() if names)
        self.query_one(".box").border_subtitle = counts

    def action_plan(self) -> None:
        (self.focused or self).call_later(self._start)  # after the keys that are still on their way to the field

    @work
    async def _start(self) -> None:
        if self._starting:
            return
        self._starting = True
        rows, columns = _names(self._rows.value), _names(self._columns.value)
        request = TableRequested(rows=list(map(Row.named, rows)), columns=list(map(Column.named, columns)))
        try:
            if not self._subject.value.strip():
                raise UsageError("Say what the table is about.")
            run = await self.app.runs.create(self._subject.value, self._settings, request)
        except DeepTuiError as error:
            self._starting = False
            self.query_one(".hint", Static).update(Content.styled(str(error), "$text-error"))
        else:
            self.dismiss(run.session.id)

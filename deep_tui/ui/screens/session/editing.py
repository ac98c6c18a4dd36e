"""Editing the report by hand."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from deep_tui.errors import DeepTuiError, UsageError
from deep_tui.session.records import Evidence
from deep_tui.session.report_edits import EditReport
from deep_tui.strings import one_line
from deep_tui.ui import desktop
from deep_tui.ui.keys import Action, declare
from deep_tui.ui.screens.sentence import SentenceEditor
from deep_tui.ui.screens.session.controller import Controller
from deep_tui.ui.widgets.dialogs import Choice
from deep_tui.ui.widgets.report import ReportPane

if TYPE_CHECKING:
    from deep_tui.research.editing.working_copy import WorkingCopy

EDIT_KEYS = declare(
    "edit",
    Action("sentence", "E", "Edit", "Reword the selected sentence, which becomes yours.", True, "edit_sentence"),
    Action("delete", "X", "Delete", "Take the selected sentence out of the report.", call="delete_sentence"),
    Action("note", "A", "Add a note", "Write a note of your own below the selection.", call="add_note"),
    Action("report", "ctrl+o", "Open in $EDITOR", "Edit the whole report in your own editor.", call="edit_report"),
    priority=True,
)
_CHECKED = "It is checked against what it cites, and marked as yours."
_SHOWN = 50


class _Editing(Controller):
    @property
    def is_editable(self) -> bool:
        """An older version, or a moment of a replay, can only be read."""
        return self.view.past is None and not self.view.version and self.view.report is not None

    @property
    def _selection(self) -> str:
        return self.navigation.pane(ReportPane).selection or ""

    def _working_copy(self) -> "WorkingCopy":
        from deep_tui.research.editing.working_copy import WorkingCopy

        return WorkingCopy.of(self.run.session)

    def _type(self, title: str, text: str, hint: str, label: str, edit_of: Callable[[str], EditReport]) -> None:
        async def save(typed: str) -> None:
            if not (edit := edit_of(typed)).changes_nothing:
                await self.run.apply([edit], f"{label} “{one_line(typed or text, _SHOWN)}”")

        self.app.push_screen(SentenceEditor(title, text, hint, save))


class EditingActions(_Editing):
    def can_edit_report(self) -> bool:
        return self.is_editable

    def can_add_note(self) -> bool:
        return self.is_editable and not self.view.typing and self.navigation.current == "report"

    def can_edit_sentence(self) -> bool:
        """From the report, or from the evidence of its selected sentence."""
        shown = self.view.subject.sentence
        in_sight = not self.view.typing and self.navigation.current in ("report", "evidence")
        return self.is_editable and in_sight and shown is not None and shown.id == self._selection

    can_delete_sentence = can_edit_sentence

    def action_edit_sentence(self) -> None:
        try:
            copy, key = self._working_copy(), self._selection
            text = copy.text_of(key)
        except DeepTuiError as error:
            return self.app.complain(error)
        hint = f"{_CHECKED} A number in square brackets cites that passage."
        return self._type("Edit the sentence", text, hint, "Write", partial(copy.reword, key))

    def action_delete_sentence(self) -> None:
        async def delete() -> None:
            copy = self._working_copy()
            label = f"Delete “{one_line(copy.sentence(key).text, _SHOWN)}”"
            await self.run.apply([copy.delete(key)], label)

        key = self._selection
        self.queue.add(delete)

    def action_add_note(self) -> None:
        key = self._selection
        hint = "It goes below the selection, marked as yours, and is not checked."
        self._type("Add a note", "", hint, "Note", lambda text: self._working_copy().add_note(key, text))

    def action_edit_report(self) -> None:
        async def edit() -> None:
            from deep_tui.research.editing.edit_file import EditFile

            edit_file = EditFile(self.run.session)
            if revised := await desktop.with_the_terminal(self.app, edit_file.edit):
                await edit_file.hand_in(self.run, revised)
                self.navigation.action_go("report")
            for remark in revised.remarks if revised else [edit_file.why_unchanged]:
                self.app.tell(remark)

        self.queue.add(edit)


class PassageCiting(_Editing):
    def cite(self, passage: Evidence) -> None:
        """Asks what a passage that the user selected in a saved page is to do in the report."""
        session, key = self.run.session, self._selection

        def send(edit_of: Callable[["WorkingCopy", str, Evidence], EditReport], verb: str) -> None:
            label = f"{verb} “{one_line(passage.quote, _SHOWN)}”"
            self.queue.add(lambda: self.run.apply([edit_of(self._working_copy(), key, passage)], label))

        def write() -> None:
            hint = f"{_CHECKED}\nIt cites: “{one_line(passage.quote, 240)}”"
            self._type("Write a sentence", "", hint, "Write", lambda t: self._working_copy().write(key, t, passage))

        def chosen(index: int | None) -> None:
            if index is not None:
                self.navigation.action_go("report")
                list(uses.values())[index]()

        if not (session.allows_source(session.sources[passage.source_id]) and session.rules.allows_words(passage)):
            refusal = "You ruled this passage out, or its site. Take that back first: /undo or /allow."
            return self.app.complain(UsageError(refusal))
        from deep_tui.research.editing.working_copy import WorkingCopy

        selected = next((each for each in self.navigation.pane(ReportPane).sentences if each.id == key), None)
        where = "below that" if selected else "to the report"
        uses: dict[str, Callable[[], None]] = {}
        if selected:
            uses[f"Cite it for “{one_line(selected.text, _SHOWN)}”"] = partial(send, WorkingCopy.cite, "Cite")
        uses[f"Add a sentence of my own {where}, which cites it"] = write
        uses[f"Add it {where} as a quotation"] = partial(send, WorkingCopy.quote, "Quote")
        self.app.push_screen(Choice("Cite the passage", list(uses)), chosen)
        return None

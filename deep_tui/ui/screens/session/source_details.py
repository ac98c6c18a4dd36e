"""Correcting the title, authors or date of the source that the inspector shows."""

from functools import partial

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input, Static

from deep_tui.errors import UsageError
from deep_tui.session.events import SourceCorrected
from deep_tui.session.records import Source
from deep_tui.sources.details import AUTHORS_EXAMPLE, correction, details_of
from deep_tui.strings import one_line
from deep_tui.ui.keys import Action, declare
from deep_tui.ui.screens.session.controller import Controller
from deep_tui.ui.widgets.dialogs import Dialog
from deep_tui.ui.widgets.form import FormRow
from deep_tui.ui.widgets.key_bar import KeyBar
from deep_tui.urls import place

SOURCE_KEYS = declare(
    "source",
    Action("correct", "I", "Correct details", "Change this source's title, authors, date, DOI or citation key."),
    priority=True,
)
_LABELS = {"doi": "DOI", "key": "Cite key"}


class SourceDetailsActions(Controller):
    @property
    def _source(self) -> Source | None:
        view = self.view
        evidence = view.session.evidence.get(view.quote or "")
        return view.session.sources.get(evidence.source_id if evidence else view.subject.source_id or "")

    def can_correct(self) -> bool:
        in_sight = self.navigation.is_shown("evidence") or self.view.subject.source_id
        return self.view.past is None and bool(in_sight and self._source)

    def action_correct(self) -> None:
        def send(corrected: SourceCorrected | None) -> None:
            if corrected:
                self.queue.add(partial(self.run.send, corrected))

        if source := self._source:
            self.app.push_screen(SourceDetailsDialog(source), send)


class SourceDetailsDialog(Dialog[SourceCorrected]):
    AUTO_FOCUS = "#title"
    BINDINGS = declare("source", Action("save", "enter", "Save", "Cite it so from now on.", show=True, priority=True))
    DEFAULT_CSS = "SourceDetailsDialog > .box { width: 96; } SourceDetailsDialog FormRow { margin-bottom: 1; }"

    def __init__(self, source: Source) -> None:
        super().__init__()
        self._source = source

    def compose(self) -> ComposeResult:
        with self.box(one_line(place(self._source.url), 64)):
            for name, text in details_of(self._source).items():
                yield FormRow(
                    _LABELS.get(name, name.capitalize()), Input(text, id=name, compact=True, select_on_focus=False)
                )
            yield Static(Content(f"Authors as in: {AUTHORS_EXAMPLE}"), classes="hint")
        yield KeyBar()

    @property
    def _typed(self) -> dict[str, str]:
        return {str(field.id): field.value for field in self.query(Input)}

    @property
    def has_unsaved_edits(self) -> bool:
        return self._typed != details_of(self._source)

    def action_save(self) -> None:
        (self.focused or self).call_later(self._save)  # after the keys that are still on their way to the field

    def _save(self) -> None:
        try:
            self.dismiss(correction(self._source, self._typed))
        except UsageError as error:
            self.query_one(".hint", Static).update(Content.styled(str(error), "$text-error"))

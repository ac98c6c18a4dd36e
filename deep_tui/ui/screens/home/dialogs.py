"""Asking for a session's tags, and for a text to check."""

import asyncio
import importlib

from textual import work
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input, Static

from deep_tui.errors import DeepTuiError
from deep_tui.settings import Settings
from deep_tui.ui.base_app import BaseApp
from deep_tui.ui.widgets.dialogs import Dialog, TextDialog
from deep_tui.ui.widgets.form import FormRow, PathSuggester, typed_path
from deep_tui.ui.widgets.key_bar import KeyBar

_CHECK_HINT = (
    "→ completes a name, and Enter starts. The pages that it cites are read. "
    "Words of the sentences that cite nothing are sent to your search."
)


class TagsDialog(TextDialog):
    """Unlike other text, tags may be emptied."""

    def __init__(self, tags: list[str]) -> None:
        super().__init__("Tags", " ".join(tags), "Spaces separate them.")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.prevent_default().stop()
        self.dismiss(event.value)


class CheckDialog(Dialog[str]):
    """Dismissed with the id of the session that it starts."""

    app: BaseApp

    AUTO_FOCUS = "Input"
    DEFAULT_CSS = "CheckDialog > .box { width: 78; }"

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings

    def compose(self) -> ComposeResult:
        with self.box("Check a text"):
            yield FormRow("File", Input("", "A draft or a report", suggester=PathSuggester(), compact=True))
            yield Static(_CHECK_HINT, classes="hint")
        yield KeyBar()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if event.value.strip() and all(each.is_finished or each.node is not self for each in self.workers):
            self._read(event.value)

    @work
    async def _read(self, typed: str) -> None:
        hint, path = self.query_one(".hint", Static), typed_path(typed)
        hint.update("Reading…")
        await asyncio.to_thread(importlib.import_module, "deep_tui.research.tracing.opening")
        from deep_tui.research.tracing.opening import content_of, text_to_check

        try:
            content = await asyncio.to_thread(content_of, path, self._settings)
            given = await text_to_check(content, path.name, self._settings, path=path)
            self.dismiss((await self.app.runs.create(given.question, self._settings, given)).session.id)
        except DeepTuiError as error:
            hint.update(Content.styled(str(error), "$text-error"))

"""The file that the user's editor works on. It is removed only once its edit is in the session's log."""

import time
from contextlib import suppress

from deep_tui import paths
from deep_tui.errors import DeepTuiError, UsageError
from deep_tui.research.editing.editor import open_in_editor
from deep_tui.research.editing.working_copy import Revised, WorkingCopy
from deep_tui.research.engine.run import Run
from deep_tui.session.state import Session
from deep_tui.strings import decode

_LABEL = "Edit the report"
_AT_ONCE = 3
"""Seconds. An editor that returns this soon may only have handed the file to its window."""


class EditFile:
    """After a crash, a failed editor or a refusal, the next edit of the session opens the same text again."""

    def __init__(self, session: Session) -> None:
        self.file = paths.data_dir() / "edits" / f"{session.id}.md"
        self._given = self.file.with_suffix(".json")
        """What the file was made from, since the report and its citation numbers may have changed by then."""
        self._working_copy = WorkingCopy.of(session)
        self._command = f"deep-tui edit {session.id}"
        self.is_taken_up_again = False
        self.why_unchanged = "Nothing was changed."

    def edit(self) -> Revised | None:
        """Blocks until the editor closes. None if there is nothing to apply."""
        copy, opened = self._lay_out(), time.monotonic()
        try:
            open_in_editor(self.file)
        except UsageError as error:
            if self._text() in ("", copy.text()):
                self._clear()
                raise
            raise self._kept(error) from error
        text = self._text()
        if text == copy.text() and time.monotonic() - opened < _AT_ONCE:
            self.why_unchanged += (
                f" If your editor is still open, save there: {self._command}"
                ' then takes up your text. Better, make it wait, as in EDITOR="code --wait".'
            )
            return None
        try:
            revised = copy.read(text) if text.strip() else None
        except UsageError as error:
            raise self._kept(error) from error
        if revised and (revised.title or not revised.edit.changes_nothing):
            return revised
        self.why_unchanged = " ".join([self.why_unchanged, *(revised.remarks if revised else ())])
        self._clear()
        return None

    async def hand_in(self, run: Run, revised: Revised) -> None:
        try:
            if revised.title:
                await run.rename(revised.title)
            if not revised.edit.changes_nothing:
                await run.apply([revised.edit], _LABEL)
        except DeepTuiError as error:
            raise self._kept(error) from error
        self._clear()

    def _lay_out(self) -> WorkingCopy:
        earlier = self._working_copy
        with suppress(OSError, ValueError):
            earlier = WorkingCopy.model_validate_json(self._given.read_bytes())
        self.is_taken_up_again = self._text().strip() not in ("", earlier.text().strip())
        if self.is_taken_up_again:
            return earlier
        paths.write_private(self._given, self._working_copy.model_dump_json())
        paths.write_private(self.file, self._working_copy.text())
        return self._working_copy

    def _text(self) -> str:
        return decode(self.file.read_bytes()) if self.file.exists() else ""

    def _clear(self) -> None:
        for file in (self.file, self._given):
            file.unlink(missing_ok=True)

    def _kept(self, error: DeepTuiError) -> DeepTuiError:
        kind = UsageError if isinstance(error, UsageError) else DeepTuiError
        kept = f"your text is kept in {self.file}: {self._command} opens it again."
        return kind(f"{error} The report is unchanged, and {kept}")

"""Saving a report as a file, or sending it."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypedDict, get_args

from textual import work
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input, Static

from deep_tui.errors import DeepTuiError, UsageError
from deep_tui.export.answers import export_kept
from deep_tui.export.catalogue import FORMATS
from deep_tui.export.edition import Marks
from deep_tui.export.files import safe_path, suggested_name
from deep_tui.export.formats import check_available, export
from deep_tui.session.state import Session
from deep_tui.settings.research import CitationStyle
from deep_tui.strings import one_line
from deep_tui.ui.keys import Action, declare
from deep_tui.ui.widgets.dialogs import Confirm, Dialog
from deep_tui.ui.widgets.form import FormRow, PathSuggester, Selector, typed_path
from deep_tui.ui.widgets.key_bar import KeyBar

if TYPE_CHECKING:
    from deep_tui.research.engine.run import Run

_FORMAT_OF = {format.suffix: name for name, format in reversed(FORMATS.items())}
_MARKS: dict[str, Marks] = {"only doubts": "doubts", "every verdict": "all"}
_STYLES: dict[str, CitationStyle] = {style: style for style in get_args(CitationStyle)}


class _Choices(TypedDict):
    marks: Marks
    citation_style: CitationStyle


class ExportScreen(Dialog[str]):
    """Dismissed with the path that was written. With warnings it stays open, so that they can be read."""

    AUTO_FOCUS = "#format"
    BINDINGS = declare(
        "export",
        Action("save", "enter", "Export", "Write the file.", show=True, priority=True),
        Action("discord", "ctrl+s", "Send to Discord", "Send the latest version as a direct message.", show=True),
    )
    DEFAULT_CSS = """
    ExportScreen {
        & > .box { width: 78; max-width: 100%; overflow-y: auto; }
        FormRow { margin-bottom: 1; }
        FormRow > .label { width: 9; }
        #status { min-height: 2; padding-left: 10; }
    }
    """

    def __init__(self, run: "Run", version: int | None = None) -> None:
        super().__init__()
        self._run = run
        versions = [str(report.version) for report in run.session.reports]
        self._version = Selector(versions, str(version) if version else versions[-1]) if len(versions) > 1 else None
        self._offered, likeliest = _formats_for(run.session)
        self._format = Selector(self._offered, likeliest, id="format")
        self._style = Selector(list(_STYLES), run.session.citation_style, id="style")
        self._marks = Selector(list(_MARKS), next(iter(_MARKS)), id="marks")
        name = suggested_name(run.session, self._format.value)
        self._path = Input(name, suggester=PathSuggester(), compact=True)
        self._status = Static(id="status")
        self._written = ""

    def compose(self) -> ComposeResult:
        with self.box(f"Export · {one_line(self._run.session.title, 56)}"):
            yield FormRow("Format", self._format)
            if self._version:
                yield FormRow("Version", self._version)
            yield FormRow("Cite as", self._style, classes="of-report")
            yield FormRow("Marks", self._marks, classes="of-report")
            yield FormRow("File", self._path)
            yield self._status
        yield KeyBar()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "discord" or bool(self.app.settings.discord.user_id and self._run.session.report)

    def on_selector_changed(self) -> None:
        stem, suffix = os.path.splitext(self._path.value)  # noqa: PTH122 (the rest stays as it was typed)
        stem += "" if suffix.lower() in _FORMAT_OF else suffix
        self._path.value = stem + FORMATS[self._format.value].suffix
        self._describe()

    def on_input_changed(self) -> None:
        suffix = typed_path(self._path.value).suffix.lower()
        if suffix != FORMATS[self._format.value].suffix and (named := _FORMAT_OF.get(suffix)) in self._offered:
            self._format.value = str(named)
        self._describe()

    def _describe(self) -> None:
        self._written = ""
        self.query(".of-report").set(display=not FORMATS[self._format.value].load_for_tables)
        try:
            check_available(self._format.value)
        except UsageError as error:
            self._say((str(error), "$text-warning"))
            return
        session = self._run.session
        possible = "JSON and the table" if session.table else "JSON"
        lacking = "" if session.report else f"There is no report yet, so only {possible} can be written.\n"
        self._say((lacking, "$text-warning"), (FORMATS[self._format.value].about, "$text-muted"))

    def _choices(self) -> _Choices:
        return {"marks": _MARKS[self._marks.value], "citation_style": _STYLES[self._style.value]}

    def _note(self, text: str) -> None:
        self._say((text, "$text-muted"))

    def _say(self, *parts: tuple[str, str]) -> None:
        self._status.update(Content.assemble(*parts))

    @work(exclusive=True)
    async def action_save(self) -> None:
        if self._written:
            self.dismiss(self._written)
            return
        run, format, path = self._run, self._format.value, typed_path(self._path.value)
        if await asyncio.to_thread(os.path.isdir, path) or self._path.value.endswith(("/", os.sep)):
            path /= suggested_name(run.session, format)
        path, moved = await asyncio.to_thread(safe_path, path, run.session)
        if await asyncio.to_thread(os.path.isfile, path):
            replace = Confirm("Replace the file?", f"{one_line(str(path))} exists already.", yes="Replace")
            if not await self.app.push_screen_wait(replace):
                return
        self._note("Writing…")
        try:
            version = int(self._version.value) if self._version else None
            choices = self._choices()
            warnings = await export(run.session, run.store, format, path, version, **choices)
            kept = await export_kept(run.session, run.store, format, path, **choices)
        except DeepTuiError as error:
            self._say((str(error), "$text-error"))
            return
        self._written = str(path)
        self._finish(f"Saved {', '.join(map(str, [path, *kept]))}", [moved, *warnings] if moved else warnings)

    @work(exclusive=True)
    async def action_discord(self) -> None:
        self._note("Sending…")
        try:
            send_report = await asyncio.to_thread(_import_sender)
            await send_report(
                self._run.session, self._run.store, self.app.settings, notify=self._note, **self._choices()
            )
        except DeepTuiError as error:
            self._say((str(error), "$text-error"))
            return
        self._finish("Sent to Discord.", [])

    def _finish(self, outcome: str, warnings: list[str]) -> None:
        if warnings:
            self._say((f"✓ {outcome}", "$text-success"), *((f"\n! {line}", "$text-warning") for line in warnings))
        else:
            self.app.tell(outcome)
            self.dismiss(self._written or None)


def _formats_for(session: Session) -> tuple[list[str], str]:
    """Those on offer, and the likeliest. A spreadsheet needs a table."""
    blocks = (block for report in session.reports for section in report.sections for block in section.blocks)
    has_table = bool(session.table) or any(block.kind == "table" for block in blocks)
    offered = [name for name, format in FORMATS.items() if has_table or not format.load_for_tables]
    return offered, "xlsx" if session.table.request else "markdown" if session.report else "json"


def _import_sender() -> Callable[..., Awaitable[object]]:
    from deep_tui.export.discord import send_report

    return send_report

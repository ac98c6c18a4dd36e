"""What can be done with the sessions in the list."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, ClassVar

from textual import on, work
from textual.binding import BindingType

from deep_tui.errors import DeepTuiError, SessionError
from deep_tui.library import sessions as library
from deep_tui.library.earlier_work import building_on
from deep_tui.session.events.filing import Tagged
from deep_tui.session.summary import Summary
from deep_tui.session.tags import parse_tags
from deep_tui.strings import counted, one_line
from deep_tui.ui.keys import key_for
from deep_tui.ui.screens.home import actions
from deep_tui.ui.screens.home.dialogs import TagsDialog
from deep_tui.ui.screens.home.question_box import QuestionBox
from deep_tui.ui.screens.home.session_browser import SessionBrowser
from deep_tui.ui.screens.home.session_list import SessionList
from deep_tui.ui.widgets.dialogs import Confirm, TextDialog

if TYPE_CHECKING:
    from deep_tui.ui.screens.compare import CompareScreen
    from deep_tui.ui.screens.export import ExportScreen

_RESUMABLE = ("interrupted", "failed", "stopped", "paused", "no_evidence")


class Library(SessionBrowser):
    HELP = (
        'Every session is saved as it runs. Search finds the beginnings of words, "phrases in quotes" exactly, '
        "and #tags. "
        f"A deleted session stays in the trash for {library.DAYS_IN_TRASH} days."
    )
    BINDINGS: ClassVar[list[BindingType]] = actions.LIBRARY

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        current = self.rows.current
        saved = None if self.in_trash else current
        applies = {
            **dict.fromkeys(("open", "fork", "export", "compare", "delete"), saved),
            **dict.fromkeys(("restore", "erase", "empty"), self.in_trash and current),
            **dict.fromkeys(("rename", "tag"), saved and saved.status != "damaged"),
            "select": saved and saved.sources,
            "resume": saved and saved.status in _RESUMABLE,
            "undo": self.trashed and not self.in_trash,
            "search": not (self.has_class("-new") or self.search_box.has_focus),
        }
        return bool(applies.get(action, True))

    def action_move(self, rows: int) -> None:
        self.rows.move_to(self.rows.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * (self.rows.size.height - 1))

    def action_end(self, direction: int) -> None:
        self.action_move(direction * len(self.rows.summaries))

    def action_search(self) -> None:
        if not self.has_class("-new"):
            self.screen.set_focus(self.search_box)  # at once, so that no letter that follows is taken as a command

    def action_back(self) -> None:
        if self.search_box.value or self.search_box.has_focus:
            self.search_box.value = ""
            self.rows.focus()
        elif self.in_trash:
            self.action_trash()
        else:
            self.screen.query_one("TextBox").focus()

    def action_trash(self) -> None:
        self.in_trash = not self.in_trash
        self.redraw()
        self.rows.move_to(0)

    @on(SessionList.Chosen)
    def action_open(self) -> None:
        async def open_at_match(summary: Summary) -> None:
            await self.app.open_session(summary.id, match=await self.best_match(summary))

        if not self.in_trash:
            self.rows.focus()
            self._on_current(open_at_match)

    def action_resume(self) -> None:
        self._on_current(lambda summary: self.app.open_session(summary.id, resume=True))

    def action_rename(self) -> None:
        async def rename(summary: Summary) -> None:
            if title := await self.app.push_screen_wait(TextDialog("Rename", summary.title)):
                await (await self.app.runs.open(summary.id)).rename(title)
                self.reload()

        self._on_current(rename)

    def action_tag(self) -> None:
        async def tag(summary: Summary) -> None:
            typed = await self.app.push_screen_wait(TagsDialog(summary.tags))
            if typed is not None and (tags := parse_tags(typed)) != summary.tags:
                await (await self.app.runs.open(summary.id)).send(Tagged(added=tags, removed=summary.tags))
                self.reload()

        self._on_current(tag)

    def action_select(self) -> None:
        self._on_current(lambda summary: self._select_only(self.rows.selected ^ {summary.id}))

    async def _select_only(self, session_ids: set[str]) -> None:
        before, self.rows.selected = self.rows.selected, session_ids
        try:
            overrides = await asyncio.to_thread(building_on, sorted(session_ids)) if session_ids else {}
        except DeepTuiError:
            self.rows.selected = before
            raise
        if self.rows.selected == session_ids:
            self.screen.query_one(QuestionBox).build_on(overrides)
            self.redraw()

    def action_fork(self) -> None:
        async def fork(summary: Summary) -> None:
            self.reload(select=await asyncio.to_thread(library.fork_session, summary.id))
            self.app.tell(f"Forked {_named(summary)}. Open the copy to steer it.")

        self._on_current(fork)

    def action_export(self) -> None:
        async def export(summary: Summary) -> None:
            run = await self.app.runs.open(summary.id)
            self.app.push_screen((await asyncio.to_thread(_import_export_screen))(run))

        self._on_current(export)

    def action_compare(self) -> None:
        async def compare(summary: Summary) -> None:
            run = await self.app.runs.open(summary.id)
            self.app.push_screen((await asyncio.to_thread(_import_compare_screen))(run))

        self._on_current(compare)

    def action_delete(self) -> None:
        async def delete(summary: Summary) -> None:
            if summary.status in library.UNFINISHED:
                raise SessionError(f"{_named(summary)} is still running. Open it and type /stop first.")
            message = f"{_named(summary)} moves to the trash, and is erased after {library.DAYS_IN_TRASH} days."
            if await self.app.push_screen_wait(Confirm("Delete this session?", message, yes="Delete")):
                await self._select_only(self.rows.selected - {summary.id})
                await self.app.runs.close(summary.id)
                await asyncio.to_thread(library.delete_session, summary.id)
                self.reload()
                self.app.tell(f"Deleted. Press {key_for(self, 'library.undo')} to bring it back.")

        self._on_current(delete)

    def action_undo(self) -> None:
        self._attempt(self._restore, self.trashed[0])

    def action_restore(self) -> None:
        self._on_current(self._restore)

    async def _restore(self, summary: Summary) -> None:
        await asyncio.to_thread(library.restore_session, summary.id)
        self.reload(select=summary.id)
        self.app.tell(f"{_named(summary)} is back in the library.")

    def action_erase(self) -> None:
        self._on_current(lambda summary: self._erase(_named(summary), [summary]))

    def action_empty(self) -> None:
        self._on_current(lambda _: self._erase(counted(len(self.trashed), "session"), self.trashed))

    async def _erase(self, what: str, summaries: list[Summary]) -> None:
        message = f"{what} will be removed from the disk, saved pages and all. There is no way back."
        if await self.app.push_screen_wait(Confirm("Erase for good?", message, yes="Erase")):
            for summary in summaries:
                await asyncio.to_thread(library.erase_session, summary.id)
            self.reload()

    def _on_current(self, operation: Callable[[Summary], Awaitable[object]]) -> None:
        if self.rows.current:
            self._attempt(operation, self.rows.current)

    @work
    async def _attempt(self, operation: Callable[[Summary], Awaitable[object]], summary: Summary) -> None:
        try:
            await operation(summary)
        except DeepTuiError as error:
            self.app.complain(error)
            self.reload()


def _import_export_screen() -> type["ExportScreen"]:
    from deep_tui.ui.screens.export import ExportScreen

    return ExportScreen


def _import_compare_screen() -> type["CompareScreen"]:
    from deep_tui.ui.screens.compare import CompareScreen

    return CompareScreen


def _named(summary: Summary) -> str:
    return f"“{one_line(summary.title, 60)}”"

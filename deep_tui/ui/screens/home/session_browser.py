"""Listing, searching and previewing the saved sessions, or those in the trash."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from textual import on, work
from textual.app import ComposeResult
from textual.containers import Container, HorizontalGroup, Vertical
from textual.content import Content
from textual.widgets import Button, Input, Static
from textual.worker import get_current_worker

from deep_tui.errors import DeepTuiError, SessionError
from deep_tui.library import index as library_index
from deep_tui.library import sessions as library
from deep_tui.library.index import Excerpt, FoundIn
from deep_tui.session.summary import Summary, summarise
from deep_tui.session.tags import has_tags, split_search
from deep_tui.strings import counted, one_line
from deep_tui.ui.base_app import BaseApp
from deep_tui.ui.keys import key_for
from deep_tui.ui.screens.home.session_list import SessionList
from deep_tui.ui.screens.home.session_preview import SessionPreview

if TYPE_CHECKING:
    from deep_tui.research.engine.run import Run

_PLACES = {FoundIn.TITLE: "title", FoundIn.REPORT: "report", FoundIn.QUOTES: "quotes", FoundIn.PAGE: "saved page"}
_WELCOME = """[b]Your research will be kept here[/]

[$text-muted]Every report is saved with the pages that it quotes,
so you can search it, check it and extend it later, offline.

Type a question above to begin, or[/]"""


class SessionBrowser(Container):
    app: BaseApp

    SCOPED_CSS = False  # it adapts to the classes of its screen
    DEFAULT_CSS = """
    SessionBrowser {
        #shelf {
            height: 1fr; border: round $border-blurred;
            border-title-color: $text-muted; border-subtitle-color: $text-muted;
        }
        #shelf:focus-within { border: round $border; border-title-color: $primary; border-title-style: bold; }
        #shelf:focus-within .session-list--cursor { background: $block-cursor-background; text-style: bold; }
        #search-row { padding: 0 1; }
        #search-key { width: 2; color: $primary; text-style: bold; }
        #search, #search:focus { width: 1fr; background: transparent; background-tint: transparent; }
        #nothing { height: 1fr; align-vertical: middle; display: none; }
        #nothing Static { text-align: center; }
        #offer { align-horizontal: center; margin-top: 1; display: none; }
        #offer Button { padding: 0 1; background: $panel; color: $primary; }
        SessionPreview { height: 35%; }
        &.-bare #nothing, &.-new #offer { display: block; }
        &.-bare SessionList { height: 0; }
        &.-bare SessionPreview, &.-new #search-row, &.-new SessionList { display: none; }
    }
    HomeScreen.-tall SessionBrowser #search-row { margin-bottom: 1; }
    HomeScreen.-wide SessionBrowser {
        layout: horizontal;
        #shelf { width: 3fr; }
        SessionPreview { width: 2fr; height: 1fr; }
    }
    """

    def __init__(self) -> None:
        super().__init__(classes="commands")
        self.rows = SessionList()
        self.search_box = Input(placeholder="Search titles, reports, quotes and pages", id="search", compact=True)
        self._shelf, self._message, self._preview_pane = Vertical(id="shelf"), Static(), SessionPreview()
        self.in_trash = False
        self.trashed: list[Summary] = []
        self._saved: list[Summary] = []
        self._matches: dict[str, FoundIn] = {}
        self._select: str | None = None
        self._indexing = self._index_again = self._index_is_broken = False

    @property
    def typed(self) -> str:
        return self.search_box.value if self.search_box.value.strip() else ""

    def compose(self) -> ComposeResult:
        with self._shelf:
            yield HorizontalGroup(Static("/", id="search-key"), self.search_box, id="search-row")
            yield self.rows
            with Vertical(id="nothing"):
                yield self._message
                yield HorizontalGroup(Button("Watch the offline demo", compact=True, action="app.demo"), id="offer")
        yield self._preview_pane

    def on_mount(self) -> None:
        self.reload()
        self.set_interval(1, self._follow_own_runs)
        self.set_interval(5, self._follow_other_processes)

    def _follow_own_runs(self) -> None:
        if self.screen.is_active and self.app.runs:
            self.redraw()

    def _follow_other_processes(self) -> None:
        if self.screen.is_active and any(summary.status in library.UNFINISHED for summary in self._saved):
            self.reload()

    def reload(self, select: str | None = None) -> None:
        self._select = select or self._select
        self._reload()

    @work(exclusive=True, group="list")
    async def _reload(self) -> None:
        try:
            self._saved, self.trashed = await asyncio.to_thread(_read_library)
        except (OSError, SessionError) as error:
            self.app.complain(error)
            self.redraw()
            return
        self.redraw(self._select)
        self._select = None
        self._index_again = True
        if not self._indexing:
            self._indexing = True
            self._update_index()

    @work(group="index")
    async def _update_index(self) -> None:
        worker = get_current_worker()
        try:
            while self._index_again:
                self._index_again = False
                await asyncio.to_thread(library_index.refresh, lambda: worker.is_cancelled)
            self._index_is_broken = False
        except DeepTuiError as error:
            self._index_failed(error)
        self._indexing = False
        if self.typed:
            self._search(from_top=False)
            self._preview_pane.find_matches_again()

    def _index_failed(self, error: DeepTuiError) -> None:
        """Said once, not at every key."""
        if not self._index_is_broken:
            self.app.complain(f"{error}. Until it is built again, search finds titles only.")
        self._index_is_broken = True

    @on(Input.Changed)
    def _search_as_typed(self) -> None:
        self._search(from_top=True)

    @work(exclusive=True, group="search")
    async def _search(self, from_top: bool) -> None:
        try:
            self._matches = await asyncio.to_thread(library_index.search, self.typed)
        except DeepTuiError as error:
            self._matches = {}
            self._index_failed(error)
        self.redraw()
        if from_top and self.typed:
            self.rows.move_to(0)

    def redraw(self, select: str | None = None) -> None:
        everything = self.trashed if self.in_trash else [self._as_it_stands(summary) for summary in self._saved]
        if self.typed:
            places = self._places(everything)
            shown = sorted((each for each in everything if each.id in places), key=lambda each: places[each.id])
            notes = {key: _PLACES[place] if split_search(self.typed)[0] else "tags" for key, place in places.items()}
        else:
            shown = everything
            notes = {key: _progress(run) for key, run in self.app.runs.items() if _is_researching(run)}
        select = select or (self.rows.current.id if self.rows.current else None)
        self.rows.show(shown, notes, "Found in" if self.typed else "State", select)
        self.set_class(not shown, "-bare")
        self.set_class(not (everything or self.trashed or self.in_trash or self.typed), "-new")
        self._label(len(shown), len(everything))
        self._preview()

    def _places(self, summaries: list[Summary]) -> dict[str, FoundIn]:
        """Titles are matched here as well, so that they are found before they are indexed, and in the trash."""
        text, tags = split_search(self.typed)
        words = text.removesuffix("#").casefold().split()
        tagged = [each for each in summaries if has_tags(each.tags, tags, by_beginning=True)]
        titled = (each.id for each in tagged if all(word in each.title.casefold() for word in words))
        return {each.id: self._matches[each.id] for each in tagged if each.id in self._matches} | dict.fromkeys(
            titled, FoundIn.TITLE
        )

    async def best_match(self, summary: Summary) -> Excerpt | None:
        """Where in the session the typed words are. None for words of its title, which stands at the top."""
        if self.typed and self._places([summary]).get(summary.id) is not FoundIn.TITLE:
            with suppress(DeepTuiError):  # the search has said that the index is broken
                return next(iter(await asyncio.to_thread(library_index.excerpts, self.typed, summary.id, 1)), None)
        return None

    def _as_it_stands(self, summary: Summary) -> Summary:
        run = self.app.runs.get(summary.id)
        if run is None or (run.session.events[-1].at <= summary.updated_at and not run.is_live):
            return summary
        return library.for_listing(summarise(run.session), is_live=run.is_live)

    def _label(self, shown: int, total: int) -> None:
        shelf, trash_key = self._shelf, key_for(self, "library.trash")
        count = f"{shown:,} of {total:,}" if self.typed else counted(total, "session")
        name = "Trash" if self.in_trash else "Library"
        shelf.border_title = f"{name} · {count}" if total else name
        if self.in_trash:
            shelf.border_subtitle = Content(f"erased after {library.DAYS_IN_TRASH} days · {trash_key} library")
        elif self.rows.selected:
            chosen = counted(len(self.rows.selected), "session")
            shelf.border_subtitle = Content(f"● {chosen} to build on · {key_for(self, 'library.back')} to ask")
        elif self.typed and (self._indexing or self._index_is_broken):
            shelf.border_subtitle = "titles only" if self._index_is_broken else "still indexing…"
        else:
            shelf.border_subtitle = Content(f"{trash_key} trash ({len(self.trashed)})" if self.trashed else "")
        if self.typed:
            advice = "Try fewer words, or the beginning of one."
            nothing = Content.assemble(f"Nothing holds “{one_line(self.typed, 50)}”.\n", (advice, "$text-muted"))
        elif self.has_class("-new"):
            nothing = Content.from_markup(_WELCOME)
        else:
            nothing = Content("The trash is empty." if self.in_trash else "No sessions. Type a question above.")
        self._message.update(nothing, layout=not shown)

    @on(SessionList.Moved)
    def _preview(self) -> None:
        if self.rows.current:
            self._preview_pane.show(self.rows.current, self.typed)
        self.refresh_bindings()


def _read_library() -> tuple[list[Summary], list[Summary]]:
    with suppress(DeepTuiError):  # what can't be erased stays in view, in the trash
        library.empty_trash()
    return library.list_sessions(), library.list_trash()


def _is_researching(run: "Run") -> bool:
    return run.is_live and run.session.status == "running"


def _progress(run: "Run") -> str:
    from deep_tui.research.progress import progress

    return f"running {progress(run.session).fraction:.0%}"

"""A table of sessions that draws only the rows in view, so that thousands cost no more than ten."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import ClassVar

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from deep_tui.session.summary import Summary
from deep_tui.session.tags import shown_tags
from deep_tui.strings import money

STATES = {
    "completed": ("✓", "done", "success"),
    "running": ("◐", "running", "primary"),
    "waiting": ("?", "needs you", "accent"),
    "paused": ("‖", "paused", "warning"),
    "stopped": ("■", "stopped", "muted"),
    "interrupted": ("◌", "interrupted", "warning"),
    "no_evidence": ("∅", "no evidence", "muted"),
    "failed": ("✗", "failed", "error"),
    "damaged": ("!", "damaged", "error"),
}
"""A symbol, a word and a colour for each status."""
_FIGURES_FROM_WIDTH = 64
_STATE_WIDTH = 14
_DONE_FROM_ROOM = 52


def state_of(summary: Summary) -> tuple[str, str, str]:
    return STATES.get(summary.state, ("·", summary.status, "muted"))


def local_time(timestamp: float) -> datetime | None:
    try:
        return datetime.fromtimestamp(timestamp) if timestamp else None
    except (ValueError, OverflowError, OSError):
        return None


def _short_date(timestamp: float) -> str:
    if not (moment := local_time(timestamp)):
        return ""
    today = date.today()
    if moment.date() == today:
        return f"today {moment:%H:%M}"
    return f"{moment.day} {moment:%b}" if moment.year == today.year else f"{moment.day} {moment:%b %Y}"


def _fitted(text: str, width: int) -> str:
    return set_cell_size(text, width) if cell_len(text) <= width or not width else set_cell_size(text, width - 1) + "…"


class SessionList(ScrollView, can_focus=True, inherit_bindings=False):
    """The first line names the columns. The keys belong to the library, so that they work from its search box too."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {
        f"session-list--{name}" for name in ("cursor", *(tone for _, _, tone in STATES.values()))
    }
    DEFAULT_CSS = """
    SessionList {
        height: 1fr; overflow-x: hidden;
        & > .session-list--muted { color: $text-muted; }
        & > .session-list--primary { color: $primary; }
        & > .session-list--accent { color: $accent; }
        & > .session-list--success { color: $success; }
        & > .session-list--warning { color: $warning; }
        & > .session-list--error { color: $error; }
        & > .session-list--cursor { background: $block-cursor-blurred-background; }
    }
    """

    class Moved(Message):
        pass

    class Chosen(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.summaries: list[Summary] = []
        self.cursor = 0
        self.selected: set[str] = set()
        """The ids of those that the next question builds on."""
        self._notes: Mapping[str, str] = {}
        self._notes_title = ""
        self._all_done = False

    @property
    def current(self) -> Summary | None:
        return self.summaries[self.cursor] if self.summaries else None

    def show(self, summaries: list[Summary], notes: Mapping[str, str], notes_title: str, select: str | None) -> None:
        """A note stands in for a session's state. The cursor goes to the id `select`, or keeps its row."""
        self.summaries, self._notes, self._notes_title = summaries, notes, notes_title
        self._all_done = not notes and all(summary.status == "completed" for summary in summaries)
        self.virtual_size = Size(0, len(summaries) + 1)
        row = next((row for row, summary in enumerate(summaries) if summary.id == select), self.cursor)
        if row != self.cursor or row >= len(summaries):
            self.move_to(row)
        self.refresh()

    def move_to(self, row: int) -> None:
        self.cursor = max(0, min(row, len(self.summaries) - 1))
        top = min(max(self.scroll_offset.y, self.cursor - self.size.height + 2), self.cursor)
        self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self.refresh()
        self.post_message(self.Moved())

    def on_click(self, event: events.Click) -> None:
        row = self.scroll_offset.y + event.y - 1
        if event.y and row < len(self.summaries):
            self.move_to(row)
            if event.chain > 1:
                self.post_message(self.Chosen())

    def render_line(self, y: int) -> Strip:
        row, base = self.scroll_offset.y + y - 1, self.rich_style
        if y == 0:
            cells = [("   " + "".join(self._columns("Title", self._notes_title, "Sources", "Cost", "Date")), "muted")]
        elif row < len(self.summaries):
            cells = self._cells(self.summaries[row], row == self.cursor)
            if row == self.cursor:
                base = self.get_component_rich_style("session-list--cursor")
        else:
            cells = []
        colours = {tone: self.get_component_rich_style(f"session-list--{tone}").color for _, tone in cells if tone}
        segments = (Segment(text, base + Style(color=colours.get(tone))) for text, tone in cells)
        return Strip(segments).adjust_cell_length(self.size.width, base)

    def _cells(self, summary: Summary, is_current: bool) -> list[tuple[str, str]]:
        """Each piece of a row, with its tone."""
        symbol, word, tone = state_of(summary)
        cost = "?" if summary.cost is None else money(summary.cost) if summary.cost else "free"
        sources, cost = (f"{summary.sources:,}", cost) if summary.created_at else ("", "")
        title = f"↳ {summary.title}" if summary.parent else summary.title
        if summary.id in self.selected:
            symbol, tone = "●", "accent"
        note = self._notes.get(summary.id, word)
        title, note, figures = self._columns(title, note, sources, cost, _short_date(summary.created_at))
        room = cell_len(title)
        tags = f" {shown_tags(summary.tags)}" if summary.tags else ""
        title = _fitted(title.rstrip(), min(cell_len(title.rstrip()), max(room - cell_len(tags), room * 2 // 3)))
        tags = _fitted(tags, room - cell_len(title))
        quiet = "" if is_current else "muted"
        note_tone = quiet if summary.status == "completed" or tone == "muted" or summary.id in self._notes else tone
        return [
            (" ▌"[is_current], "primary"),
            (f"{symbol} ", tone),
            (title, ""),
            (tags, "accent"),
            (note, note_tone),
            (figures, quiet),
        ]

    def _columns(self, title: str, state: str, sources: str, cost: str, day: str) -> tuple[str, str, str]:
        width = self.scrollable_content_region.width
        figures = f"{sources:>7} {cost:>7} {day:>12} " if width >= _FIGURES_FROM_WIDTH else f"{day:>12} "
        room = max(width - len(figures) - 3, _STATE_WIDTH + 4)
        if (self._all_done or state == STATES["completed"][1]) and room < _DONE_FROM_ROOM:
            return _fitted(title, room), "", figures  # the tick says as much
        return _fitted(title, room - _STATE_WIDTH), _fitted(f"  {state}", _STATE_WIDTH), figures

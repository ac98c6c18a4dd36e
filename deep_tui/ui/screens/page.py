"""A whole saved page, opened at the quote."""

import asyncio
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType

from deep_tui.errors import SessionError
from deep_tui.session.records import Evidence, Source
from deep_tui.session.store import Store
from deep_tui.strings import one_line
from deep_tui.text.passages import Passage, split_passages
from deep_tui.text.sentences import sentence_spans
from deep_tui.ui import actions
from deep_tui.ui.base_screen import BaseScreen
from deep_tui.ui.keys import Action, declare
from deep_tui.ui.saved_text import unmarked
from deep_tui.ui.typeset import BLANK, MUTED, QUOTED, Paragraph, Piece, Span, heading, plain
from deep_tui.ui.widgets.dialogs import Dialog
from deep_tui.ui.widgets.evidence import describe
from deep_tui.ui.widgets.finding import Findable
from deep_tui.ui.widgets.key_bar import KeyBar
from deep_tui.urls import place

_QUOTE = "quote"
_FRAME = 5
"""The columns that the border and padding take."""
_SELECT = declare(
    "page",
    Action("select", "v", "Select", "Choose a passage to cite, sentence by sentence, or stop choosing.", show=True),
    Action("cite", "c,enter", "Cite", "Cite the selected passage in the report.", show=True),
    Action("extend", "J,shift+down", "More", "Move the selection's end down.", show=True, call="extend(1)"),
    Action("extend_back", "K,shift+up", "Less", "Move the selection's end up.", show=True, call="extend(-1)"),
    priority=True,
)
_LONGEST_PASSAGE = 8000


class PageSpan(NamedTuple):
    """A sentence, a row or an item of the page."""

    start: int
    end: int


class PageText(Findable):
    HELP = "The page's text as it was saved. The quote is highlighted. Any passage can be selected and cited."
    LEAD_IN = 7
    began: PageSpan | None = None
    """While the user is selecting, where the selection began. It reaches from there to the cursor."""

    @property
    def selection(self) -> PageSpan | None:
        if not (self.began and isinstance(self.cursor, PageSpan)):
            return self.began
        return PageSpan(min(self.began.start, self.cursor.start), max(self.began.end, self.cursor.end))

    def is_lit(self, target: object) -> bool:
        if isinstance(target, PageSpan) and (selection := self.selection):
            return selection.start <= target.start < selection.end
        return target != _QUOTE and target == self.cursor

    def can_choose(self) -> bool:
        return False

    def is_step(self, target: object) -> bool:
        return isinstance(target, PageSpan)

    def selected(self, target: Any) -> None:
        if isinstance(target, PageSpan):
            self.began = target
            self.refresh()

    def extend(self, step: int) -> None:
        began, parts = self.began, [target for target in self.stops if isinstance(target, PageSpan)]
        end = self.cursor if isinstance(self.cursor, PageSpan) else began
        if end in parts and 0 <= (place := parts.index(end) + step) < len(parts):
            self.select(parts[place])
            self.began = began


class PageScreen(Dialog[str | Evidence]):
    """Dismissed with the action that the user asked of the quote, or with a passage to cite."""

    AUTO_FOCUS = "PageText"
    BINDINGS: ClassVar[list[BindingType]] = [*_SELECT, *actions.PAGE]
    DEFAULT_CSS = "PageScreen > .box { width: 108; max-width: 100%; height: 1fr; max-height: 100%; padding: 0 1 0 2; }"

    def __init__(
        self, source: Source, text: str, highlighted: tuple[int, int], can_copy: bool, can_cite: bool = False
    ) -> None:
        super().__init__()
        self._can_copy, self._can_cite = can_copy, can_cite
        self._source, self._text, self._highlighted = source, text, highlighted
        self._reader = PageText()
        self._prepared: list[Piece] = []

    def prepare(self, screen_width: int) -> None:
        """Blocks, for a second or two if the page is a whole book."""
        self._prepared = list(self._pieces())
        self._reader.prepare(self._prepared, screen_width - _FRAME)

    def compose(self) -> ComposeResult:
        with self.box(self._source.title or "The saved page"):
            self._reader.show(self._prepared)
            self._reader.reveal(_QUOTE, at_top=True)
            yield self._reader
        yield KeyBar()

    def _pieces(self, parts: list[PageSpan] | None = None) -> Iterator[Piece]:
        """With `parts`, each of those can be selected. The lines are the same either way."""
        source, text = self._source, self._text
        yield from (plain(one_line(place(source.url)), "$primary"), plain(describe(source, None), MUTED), BLANK)
        start, end = self._highlighted
        for number, (first, last) in enumerate(pairwise([*(source.page_starts or [0]), len(text)]), 1):
            if source.page_starts:
                yield heading(f"Page {number}{_remark(source, number)}", MUTED)
            begins, ends = (min(max(offset, first), last) for offset in (start, end))
            quote = Span(text[begins:ends], QUOTED, _QUOTE)
            spans = [*unmarked(text, first, begins), quote, *unmarked(text, ends, last)]
            yield from _by_line(list(_selectable(spans, text, first, parts)) if parts else spans)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        selecting = self._reader.began is not None
        allowed = {"copy": self._can_copy and not selecting, "select": self._can_cite, "browser": not selecting}
        return allowed.get(action, selecting or action not in ("cite", "extend"))

    async def action_select(self) -> None:
        """It begins at the match that was found, or else at the quote, or else at the top of what shows."""
        reader = self._reader
        if reader.began:
            reader.began = reader.cursor = None
            reader.show(self._prepared)
        else:
            start = self._highlighted[0] if reader.in_view(_QUOTE) else 0
            reader.show(await asyncio.to_thread(lambda: list(self._pieces(_page_spans(self._text)))))
            if reader.can_match():
                reader.action_end_find()
            shown = [each for each in reader.stops if isinstance(each, PageSpan) and reader.in_view(each)]
            first = reader.cursor if reader.cursor in shown else next((e for e in shown if e.end > start), None)
            reader.select(first)
        self.refresh_bindings()

    def action_cancel(self) -> None:
        if self._reader.began:
            self.call_next(self.action_select)
        else:
            super().action_cancel()

    def action_extend(self, step: int) -> None:
        self._reader.extend(step)

    async def action_cite(self) -> None:
        start, end = self._reader.selection or (0, 0)
        if end - start > _LONGEST_PASSAGE:
            self.notify(f"A passage has at most {_LONGEST_PASSAGE:,} characters. Select less.", severity="error")
            return
        passage = await asyncio.to_thread(_passage, self._text, start, end)
        if self.is_active:
            self.dismiss(Evidence.of(self._source, passage))

    def action_browser(self) -> None:
        self.dismiss("browser")

    def action_copy(self) -> None:
        self.dismiss("copy")


async def show_page(
    screen: BaseScreen[Any],
    store: Store,
    source: Source,
    at: Evidence | str | None,
    cite: Callable[[Evidence], None] | None = None,
) -> None:
    """Over a session's screen, at a quote or at some words. With `cite`, a passage can be selected for it."""

    async def then(wanted: str | Evidence | None) -> None:
        if isinstance(wanted, str):
            await screen.run_action(wanted)
        elif wanted and cite:
            cite(wanted)

    try:
        text = await store.text(source.text_hash)
    except SessionError as error:
        screen.app.complain(error)
        return
    highlighted = (0, 0)
    if isinstance(at, Evidence):
        highlighted = at.start, at.end
    elif at and (start := text.find(at)) >= 0:
        highlighted = start, start + len(at)
    page = PageScreen(source, text, highlighted, can_copy=isinstance(at, Evidence), can_cite=cite is not None)
    await asyncio.to_thread(page.prepare, screen.app.size.width)
    if screen.is_active:
        screen.app.push_screen(page, then)


def _remark(source: Source, page: int) -> str:
    remarks = {"read by OCR": source.ocr_pages, "could not be read": source.unread_pages}
    return "".join(f" · {remark}" for remark, pages in remarks.items() if page in pages)


def _page_spans(text: str) -> list[PageSpan]:
    return [PageSpan(*span) for span in sentence_spans(text)]


def _selectable(spans: list[Span], text: str, position: int, parts: list[PageSpan]) -> Iterator[Span]:
    """The spans, which follow one another in the text from this position, cut where each part begins."""
    for span in spans:
        start = text.index(span.text, position)
        position = start + len(span.text)
        number = bisect_right(parts, start, key=lambda each: each.start)
        while start < position:
            end = min(parts[number].start, position) if number < len(parts) else position
            yield Span(text[start:end], span.look, parts[number - 1] if number else None)
            start, number = end, number + 1


def _passage(text: str, start: int, end: int) -> Passage:
    """It has the headings, and a table's header, of the splitter's passage that it begins in."""
    around = next((each for each in split_passages(text) if each.end > start and each.start < end), None)
    return replace(around or Passage(0, 0, ""), start=start, end=end, text=text[start:end])


def _by_line(spans: list[Span]) -> Iterator[Paragraph]:
    line: list[Span] = []
    for span in spans:
        for index, text in enumerate(span.text.split("\n")):
            if index:
                yield Paragraph(tuple(line))
                line = []
            if text:
                line.append(span._replace(text=text))
    yield Paragraph(tuple(line))

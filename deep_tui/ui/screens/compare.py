"""Two versions of a report, or a fork and its parent: what changed in sentences, sources and cost."""

import asyncio
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalGroup
from textual.content import Content

from deep_tui.errors import DeepTuiError
from deep_tui.export.compare import Change, Comparison, Side, compare
from deep_tui.library.sessions import find_session
from deep_tui.session.report import Report
from deep_tui.session.state import Session
from deep_tui.strings import counted, money, one_line
from deep_tui.ui.base_screen import BaseScreen
from deep_tui.ui.keys import Action, declare
from deep_tui.ui.typeset import BLANK, MUTED, Paragraph, Piece, Span, heading, plain, with_code
from deep_tui.ui.widgets.form import FormRow, Selector
from deep_tui.ui.widgets.key_bar import KeyBar
from deep_tui.ui.widgets.prose import standing
from deep_tui.ui.widgets.reader import Reader
from deep_tui.urls import place

if TYPE_CHECKING:
    from deep_tui.research.engine.run import Run

Version = tuple[Session, Report]
_MARKS = {"added": ("+", "$success"), "removed": ("−", "$error"), "reverdicted": ("~", "$warning"), "kept": (" ", "")}
_NOTHING = "There is nothing to compare yet. Steer the session for a new version of its report, or fork it."


class CompareScreen(BaseScreen[None]):
    HELP = "Choose any two versions. + marks what was added, − what was removed, and ~ a sentence with a new verdict."
    AUTO_FOCUS = "Reader"
    BINDINGS: ClassVar[list[BindingType]] = declare(
        "compare",
        Action("close", "escape,q", "Close", "Go back.", show=True, call="dismiss"),
        Action("versions", "tab", "Versions", "Choose what to compare.", show=True, call="app.focus_next"),
        Action("unchanged", "u", "Unchanged", "Show or hide the sentences that both have.", show=True),
    )
    DEFAULT_CSS = """
    CompareScreen {
        align-horizontal: center;
        #versions, Reader {
            max-width: 106; padding: 0 1; border: round $border-blurred; border-title-color: $text-muted;
        }
        #versions:focus-within, Reader:focus {
            border: round $border; border-title-color: $primary; border-title-style: bold;
        }
        #versions { display: none; }
        Reader { height: 1fr; padding: 0 0 0 1; }
        FormRow > .label { width: 8; }
    }
    """

    def __init__(self, run: "Run") -> None:
        super().__init__()
        self._session = run.session
        self._versions: dict[str, Version] = {}
        self._shows_unchanged = False
        self._reader = Reader()

    def compose(self) -> ComposeResult:
        versions, reader = VerticalGroup(id="versions"), self._reader
        versions.border_title = Content(f"Compare · {one_line(self._session.title, 60)}")
        reader.border_title = "Changes"
        yield versions
        yield reader
        yield KeyBar()

    @work
    async def on_mount(self) -> None:
        inherited = await self._versions_of_parent()
        own = {f"version {report.version}": (self._session, report) for report in self._session.reports}
        self._versions = inherited | own
        if len(self._versions) < 2:
            self._reader.show([BLANK, plain(_NOTHING, MUTED)])
            return
        names = list(self._versions)
        before = list(inherited)[-1] if inherited and own else names[-2]
        versions = self.query_one("#versions")
        await versions.mount(FormRow("Before", Selector(names, before)), FormRow("After", Selector(names, names[-1])))
        versions.display = True
        self.on_selector_changed()

    async def _versions_of_parent(self) -> dict[str, Version]:
        if not self._session.parent:
            return {}
        try:
            parent = await asyncio.to_thread(lambda: find_session(self._session.parent).load())
        except DeepTuiError as error:
            self.app.complain(f"The parent of this fork can't be opened. {error}")
            return {}
        return {f"parent {report.version}": (parent, report) for report in parent.reports}

    def action_unchanged(self) -> None:
        self._shows_unchanged = not self._shows_unchanged
        if self.query_one("#versions").display:
            self.on_selector_changed()

    @work(exclusive=True, group="compare")
    async def on_selector_changed(self) -> None:
        before, after = (self._versions[choice.value] for choice in self.query(Selector))
        comparison = await asyncio.to_thread(compare, before, after)
        self._reader.show(
            [
                *_figures(before[1], after[1], comparison),
                *_sentences(comparison.changes, self._shows_unchanged),
                *_sources(comparison),
            ]
        )


def _figures(before: Report, after: Report, comparison: Comparison) -> Iterator[Piece]:
    old, new = _measure(before, comparison.before), _measure(after, comparison.after)
    for name, now in new.items():
        changed = (Span("  →  ", MUTED), Span(now, "bold")) if now != old[name] else ()
        yield Paragraph((Span(f"{name:<15}", MUTED), Span(f"{old[name]:>8}"), *changed))


def _measure(report: Report, side: Side) -> dict[str, str]:
    sentences = report.sentences()
    counts = {
        "Sentences": len(sentences),
        "Doubtful": sum(sentence.verdict.doubtful for sentence in sentences),
        "Sources cited": len(side.sources),
        "Tokens": side.usage.tokens,
    }
    return {name: f"{count:,}" for name, count in counts.items()} | {"Cost": money(side.usage.cost)}


def _sentences(changes: list[Change], shows_unchanged: bool) -> Iterator[Piece]:
    for section, within in groupby(changes, lambda change: change.section):
        yield from (BLANK, heading(one_line(section)))
        for is_kept, stretch in groupby(within, lambda change: change.kind == "kept"):
            if is_kept and not shows_unchanged:
                yield plain(counted(len(list(stretch)), "unchanged sentence"), MUTED, "⋯ ")
            else:
                yield from map(_change, stretch)


def _change(change: Change) -> Paragraph:
    mark, colour = _MARKS[change.kind]
    was = f"{change.was.label} → " if change.was else ""
    tint = f"on {colour} 12%" if colour else ""
    spans = (
        *with_code(change.sentence.text, "" if tint else MUTED),
        Span(f"  {was}{standing(change.sentence)[0].lower()}", MUTED),
    )
    return Paragraph(
        tuple(span._replace(look=f"{span.look} {tint}") for span in spans),
        lead=(Span(f"{mark} ", f"bold {colour} {tint}"),),
        hang=(Span("  ", tint),),
        fill=Span(" ", tint),
    )


def _sources(comparison: Comparison) -> Iterator[Piece]:
    yield from (BLANK, heading("Sources"))
    for kind, sources in (("added", comparison.sources_added), ("removed", comparison.sources_removed)):
        mark, colour = _MARKS[kind]
        for source in sources:
            lead = (Span(f"{mark} ", f"bold {colour}"),)
            yield Paragraph((Span(one_line(source.title)), Span(f"  {place(source.url)}", MUTED)), lead)
    if not (comparison.sources_added or comparison.sources_removed):
        yield plain("Both cite the same sources.", MUTED)

"""What a session found, beside the list."""

import asyncio
import re
from collections import Counter
from contextlib import suppress

from textual import work
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from deep_tui.errors import DeepTuiError
from deep_tui.library import index as library_index
from deep_tui.library.index import MARK_END, MARK_START, Excerpt, FoundIn
from deep_tui.library.sessions import find_session
from deep_tui.session.report import BACKGROUND_SYMBOL, Sentence, Verdict
from deep_tui.session.state import Session
from deep_tui.session.summary import Summary
from deep_tui.session.tags import shown_tags
from deep_tui.settings.model import NO_MODEL
from deep_tui.strings import counted, one_line
from deep_tui.ui.screens.home.session_list import local_time
from deep_tui.ui.typeset import with_code

_SETTLE_SECONDS = 0.08
_MATCH = re.compile(f"{MARK_START}([^{MARK_END}]*){MARK_END}?")
_WITHOUT_ANSWER = {
    "running": "The research is under way. Open it to watch or steer.",
    "waiting": "The research is waiting for you. Open it to see what it asks.",
    "paused": "The research is paused. Resume it to go on.",
}
_MOST_SITES = 6


class SessionPreview(VerticalScroll, can_focus=False):
    """The summary is drawn at once. What needs the log or the index follows when the cursor rests."""

    SCOPED_CSS = False  # it adapts to the classes of its screen
    DEFAULT_CSS = """
    SessionPreview {
        padding: 0 1; border: round $border-blurred;
        border-title-color: $text-muted; border-subtitle-color: $text-muted;
        #heading, #matches, #answer { margin-bottom: 1; }
        .-empty { display: none; }
    }
    HomeScreen.-wide SessionPreview { padding: 1 2; }
    HomeScreen.-narrow SessionPreview #heading { display: none; }
    HomeScreen.-narrow SessionPreview #answer { margin: 0; }
    """

    def __init__(self) -> None:
        self._parts = {part: Static(id=part) for part in ("heading", "matches", "answer", "details")}
        super().__init__(*self._parts.values())
        self._shown: tuple[Summary | None, str] = (None, "")

    def show(self, summary: Summary, query: str) -> None:
        if (summary, query) == self._shown:
            return
        earlier, self._shown = self._shown[0], (summary, query)
        model = "built-in analyst" if summary.model == NO_MODEL else summary.model.rpartition("/")[2]
        facts = [model, counted(summary.quotes, "quote") if summary.created_at else "", summary.id]
        self.border_title = "Matches" if query else "Preview"
        self.border_subtitle = Content(one_line(" · ".join(filter(None, facts))))
        self._set("heading", _heading(summary))
        self._set("answer", self._answer(summary))
        if not earlier or earlier.id != summary.id:
            self._set("matches", Content())
            self._set("details", Content())
            self.scroll_home(animate=False)
        self._fill_in(summary, query, self.screen.has_class("-wide"))

    def find_matches_again(self) -> None:
        summary, query = self._shown
        if summary:
            self._fill_in(summary, query, self.screen.has_class("-wide"))

    def _set(self, part: str, content: Content) -> None:
        self._parts[part].update(content)
        self._parts[part].set_class(not content, "-empty")

    def _answer(self, summary: Summary) -> Content:
        if summary.preview:
            spans = with_code(summary.preview, "$text-error" if summary.status in ("damaged", "failed") else "")
            return Content.assemble(*((span.text, span.look) for span in spans))
        hint = _WITHOUT_ANSWER.get(summary.status, "There is no report yet. Resume it to go on from where it stopped.")
        return Content.styled(hint, "$text-muted")

    @work(exclusive=True)
    async def _fill_in(self, summary: Summary, query: str, is_wide: bool) -> None:
        await asyncio.sleep(_SETTLE_SECONDS)
        with suppress(DeepTuiError):  # the list already says so if the session or the index is damaged
            excerpts = await asyncio.to_thread(library_index.excerpts, query, summary.id)
            self._set("matches", Content("\n\n" if is_wide else "\n").join(map(_excerpt, excerpts)))
            if summary.preview and is_wide:
                self._set("details", await asyncio.to_thread(lambda: _details(find_session(summary.id).load())))


def _heading(summary: Summary) -> Content:
    lines = [Content.styled(summary.title, "bold")]
    if summary.question not in ("", summary.title):
        lines.append(Content.styled(one_line(summary.question, 240), "italic $text-muted"))
    if moment := local_time(summary.created_at):
        origin = f" · forked from {summary.parent}" if summary.parent else ""
        lines.append(Content.styled(f"{moment.day} {moment:%B %Y, %H:%M}{origin}", "$text-muted"))
    if summary.tags:
        lines.append(Content.styled(shown_tags(summary.tags), "$accent"))
    return Content("\n").join(lines)


def _excerpt(excerpt: Excerpt) -> Content:
    where = {FoundIn.REPORT: "Report", FoundIn.QUOTES: "Quote"}.get(excerpt.place) or one_line(excerpt.page_title, 50)
    pieces = _MATCH.split(excerpt.text)
    marked = ((piece, "bold underline $accent" if index % 2 else "") for index, piece in enumerate(pieces))
    return Content.assemble((f"{where} › ", "$secondary"), *marked)


def _verdict_of(sentence: Sentence) -> tuple[str, str, str]:
    """A symbol, its meaning and its look."""
    if sentence.is_background:
        return BACKGROUND_SYMBOL, "background", "$secondary"
    return sentence.verdict.symbol, sentence.verdict.label, "$warning" if sentence.doubtful else "$success"


def _details(session: Session) -> Content:
    if not (report := session.report):
        return Content()
    chapters = [Content.assemble(("· ", "$primary"), one_line(s.title)) for s in report.sections if s.kind == "chapter"]
    judged = sorted(
        (each for each in report.sentences() if each.has_verdict), key=lambda each: [*Verdict].index(each.verdict)
    )
    tally = [
        Content.assemble((symbol, look), f" {count:>3} {label}")
        for (symbol, label, look), count in Counter(map(_verdict_of, judged)).items()
    ]
    cited = (session.evidence[key] for key in report.citation_numbers() if key in session.evidence)
    sources = (session.sources[evidence.source_id] for evidence in cited)
    sites = Counter(one_line(source.site or source.title, 36) for source in sources).most_common(_MOST_SITES)
    bars = [
        Content.assemble((f"{'━' * max(1, 10 * count // sites[0][1]):<10}", "$primary"), f" {count:>3}  {site}")
        for site, count in sites
    ]
    groups = {"Chapters": chapters, "Sentences": tally, "Most cited": bars}
    return Content("\n\n").join(
        Content("\n").join([Content.styled(title, "bold $text-muted"), *lines])
        for title, lines in groups.items()
        if lines
    )

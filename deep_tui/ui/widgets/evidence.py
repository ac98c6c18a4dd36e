"""The inspector: a quote in its surrounding text, and all that is known about it."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from textual import work

from deep_tui.errors import SessionError
from deep_tui.export.citations import short_author
from deep_tui.session.records import Evidence, Source
from deep_tui.session.report import Report, Section, Sentence, Verdict
from deep_tui.strings import counted, one_line
from deep_tui.ui.saved_text import surroundings
from deep_tui.ui.typeset import BLANK, GLUE, MUTED, QUOTED, Paragraph, Piece, Span, close_up, heading, offer, plain
from deep_tui.ui.view import View
from deep_tui.ui.widgets.pane import Pane
from deep_tui.ui.widgets.plan import STATES
from deep_tui.ui.widgets.prose import standing
from deep_tui.ui.widgets.sources import site_name
from deep_tui.ui.widgets.table.marks import described
from deep_tui.urls import place


class CitingSentence(NamedTuple):
    """A sentence of the report that cites the quote."""

    number: int


class RelatedQuote(NamedTuple):
    evidence_id: str


class EvidencePane(Pane):
    HELP = (
        "The exact words that a sentence or topic rests on, highlighted in the saved page. "
        "Its keys also work from the panes that drive it."
    )

    FEATURED = ("move.choose", "quote.next", "quote.browser", "quote.copy", "quote.pin", "quote.reject", "quote.ban")

    def __init__(self, view: View, **options: Any) -> None:
        super().__init__(view, **options)
        self._texts: dict[str, str | SessionError | None] = {}
        """Saved pages by hash. None while one is being read."""
        self._citing: list[Sentence] = []
        self._listed: tuple[Report | None, list[tuple[Section, Sentence]]] = None, []
        """The report's sentences, of which a table has thousands."""
        self._last_shown: object = None

    def depends_on(self) -> object:
        view = self.view
        return view.subject, view.quote_id, view.version, sum(text is not None for text in self._texts.values())

    def pieces(self) -> Iterator[Piece]:
        view, key, keys = self.view, self.view.quote, self.view.quotes()
        if (view.subject, key) != self._last_shown:
            self._last_shown, self.cursor = (view.subject, key), None
            self.go_to_line(0)
        position = f"‹ {keys.index(key) + 1} of {len(keys)} ›" if key in keys and len(keys) > 1 else None
        if position != self.border_subtitle:  # setting it repaints the whole pane
            self.border_subtitle = position
        yield from self._subject()
        if key:
            yield from self._quote(view.session.evidence[key])
        elif source := view.session.sources.get(view.subject.source_id or ""):
            yield from (*self._publication(source, None), BLANK, plain("Nothing is quoted from it.", MUTED), BLANK)
            yield from offer((self.key("quote.page"), "Read the saved page."))
        elif view.subject.sentence:
            yield plain("This sentence cites nothing.", MUTED)
        elif view.subject.cell:
            yield plain("" if view.cell else "Move to a cell to see the words that it rests on.", MUTED)
        else:
            waiting = "Quotes appear here as they are found, each in its place in the saved page."
            yield plain(waiting if view.is_live else "No quotes.", MUTED)

    def _subject(self) -> Iterator[Piece]:
        session, subject = self.view.session, self.view.subject
        if sentence := subject.sentence:
            label, look = standing(sentence)
            yield heading(label, f"bold {look}")
            if sentence.reason:
                yield plain(sentence.reason, MUTED)
            yield BLANK
        elif cell := self.view.cell:
            yield from described(self.view, *cell)
        elif node := session.node(subject.node_id or ""):
            state = self.view.state_of(node.id)
            mark, look = STATES[state]
            yield heading(f"{mark} {one_line(node.title)}", f"bold {look}")
            judged = [each.judged.reason for each in session.rounds_of(node.id) if each.judged]
            yield from (plain(" ".join([f"{state.capitalize()}.", *judged[-1:]]), MUTED), BLANK)

    def _publication(self, source: Source, evidence: Evidence | None) -> Iterator[Piece]:
        citations = self.view.citations
        mark = citations.label(evidence.id) if citations and evidence and evidence.id in citations.numbers else ""
        yield Paragraph(
            (Span(mark and f"{mark} ", "$accent"), Span(one_line(source.title or place(source.url)), "bold"))
        )
        yield plain(describe(source, evidence), MUTED)

    def _quote(self, evidence: Evidence) -> Iterator[Piece]:
        session = self.view.session
        source = session.sources[evidence.source_id]
        yield from self._publication(source, evidence)
        if headings := [each for each in evidence.headings if each != source.title]:
            yield plain(one_line(" › ".join(headings[-2:]), 120), "$secondary")
        if not session.is_usable(evidence.id):
            rejected = session.direction.quotes.get(evidence.id) == "reject"
            yield plain("You rejected this quote." if rejected else "Its source is ruled out.", "$error", "✗ ")
        elif session.direction.quotes.get(evidence.id) == "pin":
            yield plain("Pinned: the report must use it.", "$accent", "★ ")
        yield from (BLANK, *self._in_context(evidence, source))
        yield from self._relations(evidence)
        if not self.view.subject.cell:  # the cell is what rests on it
            yield from self._uses(evidence)

    def _in_context(self, evidence: Evidence, source: Source) -> Iterator[Piece]:
        if source.text_hash not in self._texts:
            self._texts[source.text_hash] = None
            self._read(source.text_hash)
        text = self._texts[source.text_hash]
        before: list[Span] = []
        after: list[Span] = []
        if isinstance(text, SessionError):
            yield from (plain(str(text), "$error", "✗ "), BLANK)
        elif text and text[evidence.start : evidence.end] != evidence.quote:
            yield from (plain("The saved page doesn't hold these words at this place.", "$error", "✗ "), BLANK)
        elif text:
            lines = max(2, self.size.height // 8)
            before, after = surroundings(text, evidence.start, evidence.end, lines, self.size.width)
        in_sight = "".join(span.text for span in before) + evidence.quote
        if evidence.table_header and evidence.table_header not in in_sight:
            yield plain(evidence.table_header, f"bold {MUTED}")
        yield Paragraph((*before, Span(close_up(evidence.quote), QUOTED), *after))

    @work
    async def _read(self, text_hash: str) -> None:
        try:
            self._texts[text_hash] = await self.view.run.store.text(text_hash)
        except SessionError as error:
            self._texts[text_hash] = error
        self.redraw()

    def _relations(self, evidence: Evidence) -> Iterator[Piece]:
        session = self.view.session
        findings = (*session.findings(), *session.first_findings())
        finding = next((each for each in findings if evidence.id in (each.evidence_id, *each.copies)), None)
        if finding and finding.note:
            yield from (BLANK, heading("What the analyst saw in it", MUTED), plain(finding.note))
        alike = {
            session.evidence[key].source_id: key for key in ((finding.evidence_id, *finding.copies) if finding else ())
        }
        alike.pop(evidence.source_id, None)
        if alike:
            yield from (BLANK, heading(counted(len(alike), "other source agrees", "other sources agree"), MUTED))
        for source_id, key in alike.items():
            source = session.sources[source_id]
            yield plain(one_line(f"{site_name(source)}: {source.title}", 90), "", "= ", "$success", RelatedQuote(key))
        if inputs := [key for key in session.sources[evidence.source_id].inputs if key in session.evidence]:
            yield from (BLANK, heading("Calculated from", MUTED))
            yield from (
                plain(one_line(session.evidence[key].quote, 110), "", "❝ ", "$accent", RelatedQuote(key))
                for key in inputs
            )

    def _uses(self, evidence: Evidence) -> Iterator[Piece]:
        """A sentence that only repeats the quote is named by its place."""
        if (report := self.view.report) is not self._listed[0]:
            self._listed = (
                report,
                [(part, each) for part in report.sections for each in part.sentences()] if report else [],
            )
        uses = [(part, each) for part, each in self._listed[1] if evidence.id in each.evidence_ids]
        self._citing = [sentence for _, sentence in uses]
        if uses:
            yield from (BLANK, heading(counted(len(uses), "sentence rests on it", "sentences rest on it"), MUTED))
        for number, (section, sentence) in enumerate(uses):
            label, look = standing(sentence)
            mark = f"{label[0]} " if sentence.has_verdict else "· "
            text = f"Quoted in “{section.title}”" if sentence.verdict is Verdict.QUOTED else sentence.text
            yield plain(one_line(text.replace("`", ""), 110), "", mark, look, CitingSentence(number))

    @property
    def LABELS(self) -> dict[str, str]:
        return {"move.choose": "Go there" if self.cursor in self.stops else "Whole page"}

    def can_choose(self) -> bool:
        return bool(self.view.quote or self.view.subject.source_id)

    def chosen(self, target: Any) -> None:
        if isinstance(target, RelatedQuote):
            self.view.inspect(self.view.subject, target.evidence_id)
        elif isinstance(target, CitingSentence) and (key := self.view.quote):
            self.view.go_to_sentence(self._citing[target.number], key)
        else:
            self.call_next(self.run_action, "screen.open_page")


def _is_recognised(source: Source, evidence: Evidence | None) -> bool:
    return evidence.page in source.ocr_pages if evidence and evidence.page else bool(source.ocr_pages)


def describe(source: Source, evidence: Evidence | None) -> str:
    facts = [
        short_author(source) if source.publication.authors else "",
        site_name(source),
        source.publication.published or "undated",
        f"page {evidence.page}" if evidence and evidence.page else "",
        "read by OCR" if _is_recognised(source, evidence) else "",
        "abstract only" if source.abstract_only else "",
        "search snippet only" if source.snippet_only else "",
        time.strftime("saved %d %b %Y", time.localtime(source.saved_at)) if source.saved_at else "",
    ]
    return " · ".join(fact.replace(" ", GLUE) for fact in facts if fact)

"""The report, from its first streamed words to its last version."""

import time
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

from textual.binding import BindingType

from deep_tui.export.citations import Citations
from deep_tui.session import events as ev
from deep_tui.session.events.tracing import TextGiven
from deep_tui.session.redline import Redline, is_rewritten
from deep_tui.session.report import Report, Sentence, StopReason, sentences_in
from deep_tui.settings.model import NO_MODEL
from deep_tui.strings import counted, one_line
from deep_tui.ui import actions
from deep_tui.ui.keys import Action, declare
from deep_tui.ui.typeset import BLANK, MUTED, Paragraph, Piece, Span, heading, offer, plain
from deep_tui.ui.view import Subject, View
from deep_tui.ui.widgets.dialogs import Choice
from deep_tui.ui.widgets.finding import Findable
from deep_tui.ui.widgets.prose import Prose, SentenceTarget, tally, with_changes

_CHANGES = declare(
    "report",
    Action(
        "toggle_changes", "c", "Changes", "Show or hide the changes: new words underlined, old struck out.", show=True
    ),
    Action("next_change", "semicolon", "Next change", "Go to the next sentence that changed."),
    priority=True,
)


class Title(NamedTuple):
    position: int
    text: str


class ReportPane(Prose, Findable):
    HELP = (
        "Select a sentence to see the words that it rests on, or to change it.\n"
        "≈ partly supported  ✗ unsupported  ∅ uncited  ? unchecked\n"
        "❝ quoted  ✓ supported  ∴ inference  † background  ✎ yours"
    )
    FEATURED = (
        *("run.resume", "move.choose", "report.next_citation", "report.next_doubtful"),
        *("dialogue.revise", "edit.sentence", "dialogue.ask", "session.export", "session.leave"),
        *("run.steer", "run.undo", "sources.refresh"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [*actions.CITATIONS, *_CHANGES, *actions.REPORT, *actions.FIND]

    def __init__(self, view: View, **options: Any) -> None:
        super().__init__(view, **options)
        self._report: Report | None = None
        self._body: list[Piece] = []
        self._wants_changes: bool | None = None
        """Until the user says, they are shown unless the report was written anew."""

    @property
    def LABELS(self) -> Mapping[str, str]:
        return {**super().LABELS, **({"report.next_citation": "Next"} if self.selection else {})}

    def _streams(self) -> list[ev.Token]:
        tokens = self.view.streams.values() if self.view.is_live and not self.view.version else ()
        return [token for token in tokens if token.into == "report"]

    def depends_on(self) -> object:
        return self.view.version, self.all_marks, self._wants_changes, [len(token.text) for token in self._streams()]

    def redraw(self) -> None:
        """It keeps to the end of a first report as that is written, and then returns to the answer."""
        was_following = self.FOLLOWS and self._at_end
        self.FOLLOWS = bool(self._streams()) and not self.view.report
        earlier = self._report
        super().redraw()
        if was_following and not self.FOLLOWS:
            self.scroll_to(y=0, animate=False, force=True, immediate=True)
        elif earlier and earlier is not self._report:
            self._reveal_what_was_typed({each.id for each in earlier.sentences()})

    def _reveal_what_was_typed(self, known: set[str]) -> None:
        typed = (number for number, each in enumerate(self.sentences) if each.by == "user" and each.id not in known)
        if (number := next(typed, None)) is not None:
            self.reveal(SentenceTarget(number))

    def pieces(self) -> Iterator[Piece]:
        report, streams = self.view.report, self._streams()
        if report != self._report:
            self._wants_changes = None
            self._replace(report)
        if report:
            yield from self._opening(report)
        elif not streams:
            yield from self._nothing_yet()
        yield from (piece for token in streams for piece in self._stream(token))
        yield from self._body

    def _replace(self, report: Report | None) -> None:
        """The cursor stays with its sentence, wherever that has moved."""
        target = self.under_cursor
        held = self.sentences[target.number] if isinstance(target, SentenceTarget) else None
        order = [each.id for each in self.sentences]
        self._report, self.sentences, self.redline = report, [], self._redline(report)
        citations = self.view.citations
        self._body = list(self._sections(report, citations)) if report and citations else []
        same = [number for number, each in enumerate(self.sentences) if held and each.id == held.id]
        same += [number for number, each in enumerate(self.sentences) if held and each.text == held.text]
        if held and not same:  # it was deleted, so the cursor goes on to its nearest neighbour
            places, at = {each.id: number for number, each in enumerate(self.sentences)}, order.index(held.id)
            same = [places[key] for key in (*order[at:], *reversed(order[:at])) if key in places]
        self.cursor = SentenceTarget(same[0]) if same else None
        if same and held and (shown := self.view.subject.sentence) and shown.id == held.id:
            self._inspect_successor(held, self.sentences[same[0]])

    def _inspect_successor(self, old: Sentence, new: Sentence) -> None:
        view = self.view
        view.subject = Subject(new)
        if view.quote_id in set(old.evidence_ids).difference(new.evidence_ids):
            if view.session.is_usable(view.quote_id or ""):
                view.quote_id = None
            else:
                view.subject = Subject()  # a quote that was just ruled out stays, so that this can be taken back

    def _earlier(self, report: Report | None) -> Report | None:
        """The version before it. One that is still being written follows the latest."""
        reports = self.view.session.reports[: report.version - 1 if report.version else None] if report else []
        return reports[-1] if reports else None

    def _redline(self, report: Report | None) -> Redline:
        earlier = self._earlier(report)
        if not (report and earlier):
            return Redline([])
        # A draft lacks the sections that are added at publishing, which have not gone for all that.
        drafted = {each.id for each in report.sections}
        kinds = ("documents", "disagreements", "limits")
        before = [each for each in earlier.body if report.version or each.id in drafted or each.kind not in kinds]
        wanted = not is_rewritten(before, report.body) if self._wants_changes is None else self._wants_changes
        return Redline.between(before, report.body) if wanted else Redline([])

    def _changes(self, report: Report) -> Iterator[Piece]:
        redline, earlier = self.redline, self._earlier(report)
        if redline and earlier:
            counts = {"reworded": redline.reworded, "added": redline.added, "removed": redline.removed}
            counts["retitled"] = redline.retitled
            listed = ", ".join(f"{len(ids)} {name}" for name, ids in counts.items() if ids)
            keys = f"{self.key('report.next_change')} next, {self.key('report.toggle_changes')} hide"
            yield Paragraph((Span(f"Since version {earlier.version}: {listed}", "$success"), Span(f" · {keys}", MUTED)))

    def _opening(self, report: Report) -> Iterator[Piece]:
        view, versions = self.view, len(self.view.session.reports)
        yield plain(one_line(report.title), "bold")
        writer = (
            "A brief of quotes, made without a model" if report.written_by == NO_MODEL else f"By {report.written_by}"
        )
        if given := view.session.events_of(TextGiven):
            writer = f"The words of {one_line(given[0].name)}, checked"
        version = f"version {report.version} of {versions}" if versions > 1 else ""
        yield plain(" · ".join(filter(None, [writer, version if report.version else "unfinished"])), MUTED)
        yield tally(report)
        yield from self._changes(report)
        if report.stop_reason not in (None, StopReason.PLAN_COMPLETED):
            yield plain(report.stop_reason.explanation, "$warning")
        if 0 < report.version < versions:
            yield plain(f"This is an older version. {self.key('report.versions')} lists them all.", "$warning")
        if view.can_go_deep:
            yield from (BLANK, *offer((self.key("run.go_deep"), "This is a quick answer. Go deep.")))
        yield BLANK

    def _nothing_yet(self) -> Iterator[Piece]:
        view = self.view
        if view.session.ending:
            yield plain(view.session.ending.message, "$warning")
        else:
            yield plain("No report yet. Each chapter appears here as it is written.", MUTED)
        yield BLANK
        if view.can_resume:
            yield from offer((self.key("run.resume"), "Resume the research."))
        elif view.is_live:
            yield from offer((self.key("run.wrap"), "Write it now, from what there is."))

    def _sections(self, report: Report, citations: Citations) -> Iterator[Piece]:
        gap = "" if citations.style == "numbered" else " "
        marks = {key: citations.label(key) + gap for key in citations.numbers}
        positions = {section.id: position for position, section in enumerate(report.sections)}
        opening = [each for each in report.sections if each not in report.body]
        for section in [*opening, *self.redline.sections] if self.redline else report.sections:
            title = one_line(section.title)
            rule = heading(title, target=Title(positions[section.id], title) if section.id in positions else None)
            if section.id not in positions:
                rule = rule._replace(spans=(*with_changes(title, ()), Span(" ")))
            elif was := self.redline.retitled.get(section.id):
                rule = rule._replace(spans=tuple(with_changes(was, rule.spans)))
            yield from (rule, BLANK, *self.set_blocks(section.blocks, marks))
        cited: dict[str, list[str]] = {}
        for key in () if citations.style == "author-year" else marks:
            cited.setdefault(citations.source_of(key).id, []).append(key)
        if citations.sources:
            yield from (heading("Sources", target=Title(len(report.sections), "Sources")), BLANK)
        for source in citations.sources:
            line, numbers = citations.reference(source), citations.label(*cited.get(source.id, ()))
            spans = Span(f"{line.before}{line.title} "), Span(numbers, "$accent"), Span(f"\n{line.address}", MUTED)
            yield Paragraph(spans, (Span("• ", "$primary"),))

    def _stream(self, token: ev.Token) -> Iterator[Piece]:
        yield from (heading("Being written, unchecked", MUTED), BLANK)
        for line in (token.text.strip() + "▌").split("\n"):
            yield plain(line.lstrip("# "), f"bold {MUTED}") if line.startswith("## ") else plain(line, MUTED)
        yield BLANK

    @property
    def selection(self) -> str | None:
        """The id of the sentence under the cursor, or of the section whose title is."""
        sections, target = self._report.sections if self._report else [], self.under_cursor
        if isinstance(target, Title) and target.position < len(sections):
            return sections[target.position].id
        return self.sentences[target.number].id if isinstance(target, SentenceTarget) else None

    def is_step(self, target: Any) -> bool:
        return not isinstance(target, Title) and super().is_step(target)

    def can_cite(self, step: int) -> bool:
        return not self.can_match() and super().can_cite(step)

    def go_to_sentence(self, sentence: Sentence, evidence_id: str) -> None:
        if sentence in self.sentences:
            self.select(SentenceTarget(self.sentences.index(sentence), sentence.evidence_ids.index(evidence_id)))

    def can_next_doubtful(self) -> bool:
        return any(sentence.doubtful for sentence in self.sentences)

    def action_next_doubtful(self) -> None:
        self.advance([SentenceTarget(number) for number, each in enumerate(self.sentences) if each.doubtful], 1)

    def can_toggle_marks(self) -> bool:
        return bool(self._body)

    def action_toggle_marks(self) -> None:
        self.all_marks = not self.all_marks
        self._replace(self._report)
        self.redraw()

    def can_toggle_changes(self) -> bool:
        return self._earlier(self._report) is not None

    def action_toggle_changes(self) -> None:
        self._wants_changes = not self.redline
        self._replace(self._report)
        self.redraw()
        if self._wants_changes and not self.redline:
            self.notify("No word has changed since the last version.", timeout=3)

    def can_next_change(self) -> bool:
        return bool(self.redline and self.sentences)

    def action_next_change(self) -> None:
        """A removed sentence can't be selected, so the one that follows it stands in."""
        redline, numbers = self.redline, {each.id: number for number, each in enumerate(self.sentences)}
        changed, last = set(), 0
        for sentence in sentences_in(redline.sections):
            last = numbers.get(sentence.id, last - 1) + 1
            if sentence.id in redline.removed:
                changed.add(min(last, len(numbers) - 1))
            elif sentence.id in numbers and (sentence.id in redline.added or sentence.id in redline.reworded):
                changed.add(numbers[sentence.id])
        self.advance([SentenceTarget(number) for number in sorted(changed or [0])], 1)

    def can_outline(self) -> bool:
        return bool(self._body)

    def action_outline(self) -> None:
        def jump(index: int | None) -> None:
            if index is not None:
                self.select(titles[index], at_top=True)

        titles = [target for target in self.stops if isinstance(target, Title)]
        passed = sum(self.stops[title][0] <= self.top + 2 for title in titles)
        self.app.push_screen(Choice("Outline", [title.text for title in titles], max(0, passed - 1)), jump)

    def can_versions(self) -> bool:
        return len(self.view.session.reports) > 1

    def action_versions(self) -> None:
        def read(index: int | None) -> None:
            if index is not None:
                self.view.version = reports[index].version if index else None
                self.view.inspect(Subject())

        reports = self.view.session.reports[::-1]
        labels = [
            f"Version {report.version} · {time.strftime('%d %b %H:%M', time.localtime(report.written_at))} · "
            f"{counted(len(report.sentences()), 'sentence')} · {counted(len(report.citation_numbers()), 'quote')}"
            for report in reports
        ]
        self.app.push_screen(Choice("Versions", labels, len(reports) - (self.view.version or len(reports))), read)

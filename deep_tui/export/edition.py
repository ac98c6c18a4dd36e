"""What every format shows around a report's sections, so that the formats differ only in markup."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Literal

from deep_tui.errors import DeepTuiError, SessionError, UsageError
from deep_tui.export.citations import Citations, is_read_by_ocr, link_to, moment, title_of
from deep_tui.export.labels import label, language_code
from deep_tui.export.quotations import QuotePart, excerpt, pieces, shortened
from deep_tui.session.events.tracing import TextGiven
from deep_tui.session.layout import inlines
from deep_tui.session.records import Evidence
from deep_tui.session.report import (
    BACKGROUND_SYMBOL,
    Block,
    Report,
    Section,
    Sentence,
    StopReason,
    Verdict,
    sentences_in,
)
from deep_tui.session.state import Session
from deep_tui.session.store import Store
from deep_tui.settings.model import NO_MODEL
from deep_tui.settings.research import CitationStyle
from deep_tui.strings import one_line

Marks = Literal["doubts", "all"]
"""Which verdicts are shown. Background is always marked."""
Tone = Literal["good", "background", "doubt", "bad"]

_LONGEST_QUESTION = 200
"""A longer one would push the answer down, so it stands at the end."""
_EDITED = "✎"
_CUT_SHORT = (StopReason.BUDGET_REACHED, StopReason.STOPPED_BY_USER)


@dataclass(frozen=True)
class Rendered:
    content: bytes
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Note:
    """What a citation stands for."""

    number: int
    evidence: Evidence
    quote: str
    """On one line, in quotation marks. Empty where the text already holds all of it."""
    parts: list[QuotePart]
    """For a format in which code and tables keep their lines."""
    title: str
    link: str
    details: str
    """What follows the title: the heading, the page, the date and any caution."""
    remarks: str
    """Those details that are true of this quote and not of its whole source."""


@dataclass(frozen=True)
class VerdictMark:
    text: str
    tone: Tone
    explanation: str


@dataclass(frozen=True)
class TallyLine:
    symbol: str
    count: int
    name: str
    meaning: str
    tone: Tone


class Edition:
    """One version of a report, ready to be set. Making one may block."""

    def __init__(
        self,
        session: Session,
        report: Report,
        marks: Marks = "doubts",
        citation_style: CitationStyle | None = None,
        pages: dict[str, str] | None = None,
    ) -> None:
        self.pages = pages or {}
        """The saved text by source id, for a format that shows quotes in context."""
        self.session = session
        self.report, self.marks = report, marks
        self.language = language_code(report)
        self.citations = Citations(session, report, citation_style, self.language)
        self.title = one_line(report.title or session.title)
        asked = one_line(session.goal)
        self.question = (
            "" if asked == self.title or len(asked) > _LONGEST_QUESTION else self.label("question").format(asked)
        )
        self._has_edits = not session.events_of(TextGiven) and any(each.by == "user" for each in report.sentences())
        self.byline = " · ".join(self._byline())
        stop = report.stop_reason
        notes = {block.text for section in report.sections for block in section.blocks if block.kind == "note"}
        is_news = stop and (marks == "all" or (stop in _CUT_SHORT and stop.explanation not in notes))
        self.caution = self.label(stop) if stop and is_news else ""
        """Why the research ended, where that bears on the reader's trust and the report doesn't say it."""
        lines = self._tally_lines()
        self.legend = lines if marks == "all" else []
        self.tally = self._tally(lines)
        """In one line, for when there is no legend."""
        self.about = list(self._about())
        """What was asked for and what is in doubt, each with its name."""
        blocks = [block for section in report.sections for block in section.blocks]
        runs = map(_closing_background, blocks) if marks == "doubts" else ()
        self._labelled = {sentence.id: run[0].id for run in runs for sentence in run}
        given = {each.id for text in session.events_of(TextGiven) for each in sentences_in(text.manuscript.sections)}
        self._own_notes = {block.sentences[0].id for block in blocks if _is_own_note(block)} - given
        claims = defaultdict(list)
        for block in blocks:
            for sentence, place in block.placed_sentences():
                for key in sentence.evidence_ids:
                    claims[key].append((sentence, place))
        self.notes = [self._note(session.evidence[key], claims[key]) for key in self.citations.numbers]
        """In the order of their numbers, which start at 1."""
        self.references = [self.citations.reference(source) for source in self.citations.sources]

    def label(self, key: str) -> str:
        return label(key, self.language)

    def heading(self, section: Section) -> str:
        """A section that bears its standard English title gets ours in the report's language."""
        is_standard = section.kind != "chapter" and section.title == label(section.kind)
        return self.label(section.kind) if is_standard else section.title

    def quoted(self, sentence: Sentence) -> list[QuotePart]:
        """The last piece is always text or an item, if need be an empty one, for the citation to follow."""
        first = self.session.evidence[sentence.evidence_ids[0]] if sentence.evidence_ids else None
        found = pieces(sentence.text, first.table_header if first else "")
        return found if found and found[-1].kind in ("text", "item") else [*found, QuotePart("text")]

    def lead_in(self, sentence: Sentence) -> str:
        """Where the rest of a paragraph is background, one label stands in for its daggers.

        A note of the user's has one too, or it would pass for a quotation.
        """
        if sentence.id in self._own_notes:
            return self.label("own_note")
        return self.label("background_lead") if self._labelled.get(sentence.id) == sentence.id else ""

    def signal(self, sentence: Sentence) -> str:
        """What precedes citations that don't state the sentence: the premises of reasoning, or the manual for code."""
        if not sentence.evidence_ids:
            return ""
        if sentence.kind == "code" and sentence.verdict == Verdict.QUOTED:
            return self.label("code_source")
        if sentence.kind == "code":  # a legend takes the place of the tally, which would give the warning
            return " ".join(map(self.label, ["code_not_run", "code_manual"] if self.legend else ["code_manual"]))
        return self.label("compare") if sentence.verdict == Verdict.INFERENCE and self.marks == "doubts" else ""

    def mark(self, sentence: Sentence) -> VerdictMark | None:
        """With all marks shown, the user's own sentences are told from the writer's."""
        mark = self._verdict_mark(sentence)
        if not (sentence.by == "user" and self._has_edits and self.marks == "all"):
            return mark
        return (
            replace(mark, text=f"{mark.text} {_EDITED}") if mark else VerdictMark(_EDITED, "good", self.label("edited"))
        )

    def _verdict_mark(self, sentence: Sentence) -> VerdictMark | None:
        """A doubt is spelled out, so that nobody needs a legend to notice it. The tally explains the dagger."""
        verdict, name = sentence.verdict, self.label(sentence.verdict)
        if sentence.id in self._labelled:
            return None
        if sentence.is_background:
            text = f"{BACKGROUND_SYMBOL} {self.label('background')}" if self.marks == "all" else BACKGROUND_SYMBOL
            return VerdictMark(text, "background", self.label("background_means"))
        if sentence.doubtful and sentence.kind == "code" and sentence.reason:
            # One unsourced option doesn't put a whole script in doubt.
            return VerdictMark(
                f"{verdict.symbol} {one_line(sentence.reason).replace('`', '')}", "doubt", sentence.reason
            )
        if sentence.doubtful:
            return VerdictMark(f"{verdict.symbol} {name}", _tone(verdict), sentence.reason or name)
        if sentence.has_verdict and self.marks == "all":
            return VerdictMark(verdict.symbol, "good", sentence.reason or name)
        return None

    def _tally_lines(self) -> list[TallyLine]:
        counts = Counter(self.report.tally())
        background = sum(sentence.is_background for sentence in self.report.sentences())
        counts[Verdict.UNCITED] -= background
        kinds: list[tuple[str, str, int, Tone]] = [(each, each.symbol, counts[each], _tone(each)) for each in Verdict]
        kinds.insert(3, ("background", BACKGROUND_SYMBOL, background, "background"))
        return [
            TallyLine(symbol, count, self.label(key), self.label(f"{key}_means"), tone)
            for key, symbol, count, tone in kinds
            if count
        ]

    def _tally(self, lines: list[TallyLine]) -> str:
        """The three kinds that a reader meets most are put in words, since no legend comes with them."""
        worded = {
            Verdict.SUPPORTED.symbol: "supported",
            Verdict.INFERENCE.symbol: "inference",
            BACKGROUND_SYMBOL: "background",
        }
        counts = (
            self.label(f"{worded[line.symbol]}_tally").format(line.count)
            if line.symbol in worded
            else f"{line.count} {line.name}"
            for line in lines
        )
        tally = self.label("tally_line").format("; ".join(counts)) if lines else ""
        has_own_code = any(each.kind == "code" and each.verdict != Verdict.QUOTED for each in self.report.sentences())
        return f"{tally} {self.label('code_not_run')}".lstrip() if has_own_code else tally

    def _about(self) -> Iterator[tuple[str, str]]:
        session = self.session
        goal, brief = one_line(session.goal), one_line(session.brief.text) if session.brief else ""
        if len(goal) > _LONGEST_QUESTION and goal not in brief:
            yield self.label("question").format("").strip(), goal
        if brief and (brief != goal or len(goal) > _LONGEST_QUESTION):
            yield self.label("brief"), brief
        yield from ((one_line(question), one_line(answer)) for question, answer in session.dialogue.clarifications)
        if self.report.stop_reason and not self.caution:
            yield self.label("ending"), self.label(self.report.stop_reason)
        for sentence in self.report.sentences():
            if sentence.doubtful and sentence.reason and sentence.verdict not in (Verdict.UNCITED, Verdict.UNCHECKED):
                name = f"{sentence.verdict.symbol} {self.label(sentence.verdict)}:"
                words = "".join("…" if part.kind == "math" else part.text for part in inlines(sentence))
                yield name, f"“{one_line(words, 70)}” {one_line(sentence.reason)}"

    def _byline(self) -> Iterator[str]:
        report = self.report
        by_model = report.written_by != NO_MODEL
        if given := self.session.events_of(TextGiven):
            yield self.label("checked_text").format(one_line(given[0].name))
        elif by_model:
            yield self.label("written_by").format(one_line(report.written_by))
        else:
            yield self.label("evidence_brief")
        if self._has_edits:
            yield self.label("edited")
        if report.written_at:
            yield f"{moment(report.written_at):%Y-%m-%d}"
        if report.version > 1:
            yield self.label("version").format(report.version)

    def _note(self, evidence: Evidence, claims: list[tuple[Sentence, str]]) -> Note:
        session, source = self.session, self.citations.source_of(evidence.id)
        headings = [f"§ {one_line(each, 80)}" for each in evidence.headings[-1:] if each not in source.title]
        details = [self.citations.page(evidence.id)]
        if is_read_by_ocr(evidence, source):
            details.append(self.label("ocr"))
        if inputs := [session.evidence[key] for key in source.inputs if key in session.evidence]:
            quotes = (f"{_quoted(item, item.quote)} ({title_of(session.sources[item.source_id])})" for item in inputs)
            details.append(self.label("calculated_from").format("; ".join(quotes)))
        if not session.is_usable(evidence.id):
            details.append(self.label("removed"))
        repeats = any(one_line(sentence.text) == one_line(evidence.quote) for sentence, _ in claims)
        shown, parts = evidence.quote, pieces(evidence.quote, evidence.table_header)
        if self.marks != "all" and not any(sentence.doubtful for sentence, _ in claims):
            said = [f"{place} {sentence.text}" for sentence, place in claims]
            shown, parts = excerpt(shown, said), [shortened(part, said) for part in parts]
        page, *cautions = details
        of_source = [source.publication.published, self.label(source.part_read) if source.part_read else ""]
        return Note(
            number=self.citations.numbers[evidence.id],
            evidence=evidence,
            quote="" if repeats else _quoted(evidence, shown),
            parts=parts,
            title=title_of(source),
            link=link_to(source),
            details="".join(f", {one_line(each)}" for each in (*headings, page, *of_source, *cautions) if each),
            remarks=", ".join(one_line(each) for each in (*headings, *details) if each),
        )


def _is_own_note(block: Block) -> bool:
    is_inset = block.kind == "paragraph" and block.inside[-1:] == ["inset"]
    return is_inset and any(each.kind == "note" and each.by == "user" for each in block.sentences[:1])


def _closing_background(block: Block) -> list[Sentence]:
    """The background among a paragraph's last sentences, if there are several and none of them cites anything."""
    closing = takewhile(lambda each: not (each.evidence_ids or each.by != "model"), reversed(block.sentences))
    run = [each for each in closing if each.is_background]
    return run[::-1] if len(run) > 1 else []


def _tone(verdict: Verdict) -> Tone:
    return "bad" if verdict == Verdict.UNSUPPORTED else "doubt" if verdict.doubtful else "good"


def _quoted(evidence: Evidence, words: str) -> str:
    """A table's row means little without its header."""
    parts = (evidence.table_header, words) if evidence.table_header not in evidence.quote else (words,)
    return f"“{' … '.join(map(one_line, parts))}”"


async def cited_pages(session: Session, store: Store, report: Report) -> dict[str, str]:
    """By their sources' ids."""
    pages = {}
    for source in map(session.source_of, report.citation_numbers()):
        with suppress(SessionError):  # `verify` warns of it, and its quotes are shown without their context
            pages[source.id] = await store.text(source.text_hash)
    return pages


def choose_report(session: Session, version: int | None = None) -> Report:
    """That version, or the latest."""
    if version is None and session.report:
        return session.report
    if version is None or not session.reports:
        raise DeepTuiError(
            f"Session {session.id} has no report. Export it as JSON to see what it gathered, "
            f"or go on with: deep-tui resume {session.id}"
        )
    for report in session.reports:
        if report.version == version:
            return report
    versions = ", ".join(str(report.version) for report in session.reports)
    raise UsageError(f"Session {session.id} has no version {version} of its report. Choose one of: {versions}.")

"""What changed between two reports: two versions of one session's, or a fork's and its parent's."""

from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Literal

from deep_tui.export.citations import address_of, title_of
from deep_tui.session.events import ReportPublished
from deep_tui.session.fold import apply
from deep_tui.session.records import Source
from deep_tui.session.report import Report, Sentence, Verdict
from deep_tui.session.state import Session
from deep_tui.session.usage import Tally
from deep_tui.strings import counted, money, one_line

ChangeKind = Literal["added", "removed", "kept", "reverdicted"]
SIGNS: dict[ChangeKind, str] = {"added": "+", "removed": "-", "reverdicted": "~", "kept": " "}


@dataclass(frozen=True)
class Change:
    kind: ChangeKind
    sentence: Sentence
    section: str
    was: Verdict | None = None
    """The earlier verdict, where it changed."""


@dataclass(frozen=True)
class Side:
    session_id: str
    version: int
    usage: Tally
    """All that the session had spent when this version was published."""
    sources: list[Source]
    """Those that it cites."""


@dataclass(frozen=True)
class Comparison:
    before: Side
    after: Side
    changes: list[Change]
    """In the later report's order, each removed sentence after the one that it used to follow."""

    @property
    def sources_added(self) -> list[Source]:
        return _missing_from(self.before, self.after.sources)

    @property
    def sources_removed(self) -> list[Source]:
        return _missing_from(self.after, self.before.sources)

    def count(self, kind: ChangeKind) -> int:
        return sum(change.kind == kind for change in self.changes)

    def as_text(self) -> str:
        lines = [
            f"From {_described(self.before)}",
            f"To   {_described(self.after)}",
            "",
            f"Sentences: {self.count('added')} added, {self.count('removed')} removed, "
            f"{self.count('reverdicted')} with a new verdict, {self.count('kept')} kept",
        ]
        for change in self.changes:
            if change.kind != "kept":
                now = change.sentence.verdict.label if change.sentence.has_verdict else change.sentence.kind
                verdicts = f"{change.was.label} → {now}" if change.was else now
                lines.append(f"{SIGNS[change.kind]} {one_line(change.sentence.text)} ({verdicts})")
        lines += ["", f"Sources: {len(self.sources_added)} added, {len(self.sources_removed)} removed"]
        for sign, sources in (("+", self.sources_added), ("-", self.sources_removed)):
            lines += [f"{sign} {title_of(source)}: {address_of(source)}" for source in sources]
        return "\n".join(lines)


def compare(before: tuple[Session, Report], after: tuple[Session, Report]) -> Comparison:
    """It replays both logs, so call it from a thread."""
    return Comparison(_side(*before), _side(*after), _changes(before[1], after[1]))


def _changes(before: Report, after: Report) -> list[Change]:
    """Sentences match by their words, so one that only moved, or whose citation was renumbered, is kept."""
    old = [(section.title, sentence) for section in before.sections for sentence in section.sentences()]
    unmatched: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, (_, sentence) in enumerate(old):
        unmatched[one_line(sentence.text)].append(index)
    placed: list[tuple[Change, int | None]] = []
    for section in after.sections:
        for sentence in section.sentences():
            twins = unmatched[one_line(sentence.text)]
            twin = twins.popleft() if twins else None
            if twin is None:
                change = Change("added", sentence, section.title)
            elif (was := old[twin][1].verdict) != sentence.verdict:
                change = Change("reverdicted", sentence, section.title, was)
            else:
                change = Change("kept", sentence, section.title)
            placed.append((change, twin))
    gone = {index for indexes in unmatched.values() for index in indexes}

    def removed_from(index: int) -> list[Change]:
        run = []
        while index in gone:
            run.append(Change("removed", old[index][1], old[index][0]))
            index += 1
        return run

    changes = removed_from(0)
    for change, twin in placed:
        changes += [change, *(removed_from(twin + 1) if twin is not None else ())]
    return changes


def _side(session: Session, report: Report) -> Side:
    then = Session(session.id)
    for event in list(session.events):
        apply(then, event)
        if isinstance(event, ReportPublished) and event.report.version == report.version:
            break
    cited = dict.fromkeys(session.evidence[key].source_id for key in report.citation_numbers())
    return Side(session.id, report.version, then.usage, [session.sources[key] for key in cited])


def _missing_from(side: Side, sources: list[Source]) -> list[Source]:
    known = {source.url for source in side.sources}
    return [source for source in sources if source.url not in known]


def _described(side: Side) -> str:
    usage = side.usage
    spent = [counted(usage.model_calls, "model call"), counted(usage.tokens, "token"), money(usage.cost)]
    return f"{side.session_id} version {side.version}: {', '.join([counted(len(side.sources), 'source'), *spent])}"

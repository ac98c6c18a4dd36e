"""What the panes of one session share: the moment being shown, and what the user has selected."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from deep_tui.export.citations import Citations
from deep_tui.export.tables.names import with_corrected_names
from deep_tui.research.engine.run import Run
from deep_tui.research.methods import method_of
from deep_tui.research.progress import FINISHED, report_so_far, topic_state
from deep_tui.research.work.method import TopicState
from deep_tui.session import events as ev
from deep_tui.session.cells import CellContent, cells_of, row_name
from deep_tui.session.fold import apply, fold
from deep_tui.session.operations import Operation
from deep_tui.session.records import Evidence
from deep_tui.session.report import Report, Sentence
from deep_tui.session.state import Session
from deep_tui.strings import one_line


@dataclass(frozen=True)
class Subject:
    """Whose quotes the inspector shows. With nothing set, the whole run's."""

    sentence: Sentence | None = None
    node_id: str | None = None
    source_id: str | None = None
    cell: tuple[str, str] | None = None
    """The ids of its row and column. They are empty while the grid's cursor is on no cell."""


@dataclass
class View:
    run: Run
    changed: Callable[[], None]
    """Asks for the panes to be drawn again."""
    go: Callable[[str], None]
    """Moves to a pane, by its name."""
    apply: Callable[[list[Operation], str], None]
    """Steers the run, under a label for the dialogue."""
    go_to_sentence: Callable[[Sentence, str], None]
    """Moves to a sentence of the report, at its citation of some evidence."""
    past: Session | None = None
    """The session as it stood, during a replay."""
    version: int | None = None
    """An older report that the user chose to read."""
    scope: str | None = None
    subject: Subject = Subject()
    quote_id: str | None = None
    """Which of the subject's quotes. With None, the first."""
    is_live: bool = False
    """Whether it shows research that is under way. Finding out touches a lock, so it is done once a redraw."""
    typing: bool = False
    """Whether letters go to the steer box just now."""
    shows_evidence: bool = True
    """Whether the inspector is in sight."""
    streams: dict[str, ev.Token] = field(default_factory=dict)
    """All that each writing step has sent so far."""
    notices: dict[int, list[tuple[float, ev.Notice]]] = field(default_factory=dict)
    """Waits are not stored, so they are kept here by the number of events before them."""
    _latest: tuple[tuple[int, bool], Report | None] | None = None
    _standing: tuple[tuple[int, bool], list[Evidence]] | None = None
    _cited: tuple[Report, Citations] | None = None

    @property
    def standing_evidence(self) -> list[Evidence]:
        """Worked out once for each moment, since every key that acts on a quote asks for it."""
        moment = len(self.session.events), self.past is None
        if self._standing is None or self._standing[0] != moment:
            self._standing = moment, self.session.standing_evidence()
        return self._standing[1]

    @property
    def session(self) -> Session:
        return self.past or self.run.session

    @property
    def interrupted(self) -> bool:
        """Whether the research is unfinished, and nobody is doing it."""
        ending = self.session.ending
        return ending.status == "interrupted" if ending else self.past is None and not self.is_live

    @property
    def report(self) -> Report | None:
        session = self.session
        if self.version and self.version <= len(session.reports):
            return session.reports[self.version - 1]
        moment = len(session.events), self.past is None
        if self._latest is None or self._latest[0] != moment:
            writing = (
                event
                for event in reversed(session.events)
                if isinstance(event, ev.Drafted | ev.Patched | ev.ReportPublished)
            )
            unpublished = isinstance(next(writing, None), ev.Drafted | ev.Patched)
            report = (report_so_far(session) if unpublished else None) or session.report
            self._latest = moment, report and with_corrected_names(session, report)
        return self._latest[1]

    @property
    def citations(self) -> Citations | None:
        report = self.report
        if report and (self._cited is None or self._cited[0] is not report):
            self._cited = report, Citations(self.session, report)
        return self._cited[1] if report and self._cited else None

    @property
    def unanswered(self) -> ev.Asked | None:
        """The last follow-up question, if the saved pages held no answer and nobody has looked further."""
        session = self.session
        asked = next(reversed(session.dialogue.asked.values()), None)
        if asked is None or asked.id not in session.dialogue.replies or session.dialogue.replies[asked.id].section:
            return None
        return None if any(node.intent == one_line(asked.question) for node in session.direction.walk()) else asked

    @property
    def can_resume(self) -> bool:
        stalled = self.interrupted or self.session.status in ("paused", "failed", "stopped")
        cut_short = self.session.status == "no_evidence" and self.session.cut is not None
        return self.past is None and not self.session.damage and (stalled or cut_short)

    @property
    def can_go_deep(self) -> bool:
        quick = self.session.limits.depth == "quick" and method_of(self.session).has_depths
        return quick and self.past is None and self.session.ending is not None

    @property
    def awaits_approval(self) -> bool:
        return self.past is None and self.session.awaits_approval and not self.session.damage

    @property
    def cell(self) -> tuple[str, CellContent] | None:
        """The subject, if it is a table's cell: the names of its row and column, and what it holds now."""
        session, (row_id, column_id) = self.session, self.subject.cell or ("", "")
        row, column = session.table.layout.rows.get(row_id), session.table.layout.columns.get(column_id)
        return (
            (f"{row_name(session, row)} › {column.name}", cells_of(session, row)[column.id]) if row and column else None
        )

    def state_of(self, node_id: str) -> TopicState:
        """Nothing is under way in a session that nobody is researching."""
        state = topic_state(self.session, node_id)
        return "waiting" if state not in FINISHED and (self.session.ending or self.interrupted) else state

    def hear(self, item: ev.Event | ev.Signal) -> None:
        if isinstance(item, ev.Token):
            before = self.streams[item.step].text if item.step in self.streams else ""
            self.streams[item.step] = replace(item, text=before + item.text)
        elif isinstance(item, ev.Notice):
            self.notices.setdefault(len(self.run.session.events), []).append((time.time(), item))
        elif isinstance(item, ev.Tick) and self.streams:
            running = {step.key for step in self.run.running}
            self.streams = {key: token for key, token in self.streams.items() if key in running}
        elif isinstance(item, ev.ReportPublished):
            self.version = None

    def travel(self, position: int | None) -> None:
        """Show the session after this many events, or with None as it is now."""
        events = self.run.session.events
        if position is None:
            self.past = None
        elif self.past and len(self.past.events) <= position:
            for event in events[len(self.past.events) : position]:
                apply(self.past, event)
        else:
            self.past = fold(self.run.session.id, events[: max(1, position)])
        self.version = self.scope = None
        self.inspect(Subject())

    def inspect(self, subject: Subject, quote_id: str | None = None) -> None:
        self.subject, self.quote_id = subject, quote_id
        self.changed()

    def quotes(self) -> list[str]:
        session, subject = self.session, self.subject
        if subject.sentence:
            return [key for key in subject.sentence.evidence_ids if key in session.evidence]
        if subject.cell:
            return self.cell[1].evidence_ids if self.cell else []
        if subject.source_id:
            return [item.id for item in self.standing_evidence if item.source_id == subject.source_id]
        if subject.node_id:
            return [finding.evidence_id for finding in session.findings(subject.node_id)]
        cited = self.citations.numbers if self.citations else {}
        return sorted((item.id for item in self.standing_evidence), key=lambda key: cited.get(key, len(cited) + 1))

    @property
    def quote(self) -> str | None:
        """One that the user has just rejected stays in sight, so that it can be put back."""
        return self.quote_id if self.quote_id in self.session.evidence else next(iter(self.quotes()), None)

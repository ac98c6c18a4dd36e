"""The header, and the timeline that takes the steer box's place in a replay."""

import time

from textual.content import Content
from textual.events import Click
from textual.widget import Widget

from deep_tui.research.progress import Progress, progress
from deep_tui.session.narration import narrate
from deep_tui.session.state import Session
from deep_tui.strings import counted, money, one_line
from deep_tui.ui.typeset import FAINT, MUTED
from deep_tui.ui.view import View

_PHASES = {
    "completed": ("✓", "$success"),
    "failed": ("✗", "$error"),
    **dict.fromkeys(("stopped", "interrupted", "paused", "no evidence"), ("■", "$warning")),
    "waiting for you": ("?", "$warning"),
}
_COUNTING_SHARE = 0.01
"""Of the time. A large table has thousands of quotes to count, and keys must not wait for that."""
_DOT = Content.styled(" · ", FAINT)


class Status(Widget):
    """One line, or two where the screen is narrow."""

    ALLOW_SELECT = False

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view
        self._moment: object = None
        self._next_count = 0.0
        self._shown = Content()

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        view, session, width = self.view, self.view.session, self.size.width
        if (moment := (len(session.events), view.past is None)) != self._moment:
            self._moment, self._progress, self._is_counted = moment, progress(session), False
        if not self._is_counted and ((began := time.monotonic()) >= self._next_count or not view.is_live):
            self._quotes, self._is_counted = len(session.standing_evidence()), True
            self._next_count = began + (time.monotonic() - began) / _COUNTING_SHARE
        ticking = view.is_live and session.status == "running"
        since = max(0.0, time.time() - session.events[-1].at) if ticking else 0
        figures = [
            Content.styled(counted(self._quotes, "quote"), "$accent"),
            Content(counted(len(session.latest_sources()), "source")),
            _spend(session),
            Content(_time(session.elapsed + since, self._progress.seconds_left if ticking else None)),
        ]
        phase, title = self._phase(self._progress), Content.styled(one_line(session.title), "bold")
        if self.size.height > 1:
            model = [Content.styled(one_line(session.model), MUTED)] if session.uses_model else []
            shown = _apart(title, phase, width) + "\n" + _DOT.join([*figures, *model]).truncate(width, ellipsis=True)
        else:
            shown = _apart(title, _DOT.join([phase, *figures]), width)
        if not shown.is_same(self._shown):
            self._shown = shown
            self.refresh()

    def _phase(self, done: Progress) -> Content:
        phase = "interrupted" if self.view.interrupted and done.phase != "paused" else done.phase
        phase = "waiting for you" if self.view.awaits_approval else phase
        if phase in _PHASES:
            return Content.styled(f"{_PHASES[phase][0]} {phase}", f"bold {_PHASES[phase][1]}")
        count = f" {done.done}/{done.total}" if done.total else ""
        return Content.assemble((f"{phase}{count} ", "bold $primary"), _bar(done.fraction, 10))

    def render(self) -> Content:
        return self._shown


class Timeline(Widget):
    ALLOW_SELECT = False

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view

    def redraw(self) -> None:
        self.border_title = f"Replay · event {len(self.view.session.events)} of {len(self.view.run.session.events)}"
        self.refresh()

    def render(self) -> Content:
        session, width = self.view.session, self.size.width
        line = narrate(session.events[-1], session)
        said = one_line(line.text) if line else session.events[-1].type.replace("_", " ").capitalize()
        bar = _bar(len(session.events) / len(self.view.run.session.events), width)
        return bar + "\n" + Content(said).truncate(width, ellipsis=True)

    def on_click(self, event: Click) -> None:
        if offset := event.get_content_offset(self):
            self.view.travel(round((offset.x + 1) / self.size.width * len(self.view.run.session.events)))


def _bar(fraction: float, width: int) -> Content:
    filled = round(width * fraction)
    return Content.assemble(("━" * filled, "$primary"), ("─" * (width - filled), FAINT))


def _apart(left: Content, right: Content, width: int) -> Content:
    return left.truncate(max(1, width - right.cell_length - 2), ellipsis=True, pad=True) + "  " + right


def _spend(session: Session) -> Content:
    usage, budget = session.usage, session.budget
    if not usage.model_calls and not session.uses_model:
        return Content.styled("no model", MUTED)
    tokens = f"{usage.tokens:,}" + (f" of {budget.max_tokens:,}" if budget.max_tokens else "") + " tokens"
    if usage.cost is None and budget.max_cost:
        return Content.styled(f"price unknown: the {money(budget.max_cost)} cap can't hold", "$warning")
    if usage.cost is None:
        return Content(f"{tokens}, price unknown")
    cap = f" of {money(budget.max_cost)}" if budget.max_cost else ""
    spent = money(usage.cost) if usage.model_calls else "nothing spent"
    return Content(spent + cap + (f", {tokens}" if budget.max_tokens else ""))


def _time(elapsed: float, left: float | None) -> str:
    def clock(seconds: float) -> str:
        return f"{int(seconds // 60)}:{int(seconds % 60):02}"

    return clock(elapsed) + (f", about {clock(left)} left" if left and left >= 1 else "")

"""The conversation: the question, the brief, steers and their receipts, follow-ups, and what to do next."""

from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

from textual.binding import BindingType

from deep_tui.export.plain import why_unanswered
from deep_tui.notices import Progress
from deep_tui.research.steering.lookup import lookup_of
from deep_tui.research.steering.reply import reply_step
from deep_tui.research.work.step import step_key
from deep_tui.session import events as ev
from deep_tui.session.narration import narrate
from deep_tui.session.operations import AddNode, Brief, Question
from deep_tui.session.patches import path_to
from deep_tui.strings import counted, one_line
from deep_tui.ui import actions
from deep_tui.ui.typeset import BLANK, FAINT, KEY, MUTED, Paragraph, Piece, Span, heading, offer, plain
from deep_tui.ui.widgets.prose import Prose, SentenceTarget, tally

_BAR_WIDTH = 20


class Suggestion(NamedTuple):
    number: int
    """From 1. Skipping is 0."""


class DialoguePane(Prose):
    HELP = "What you and the research have said to each other. Answer, steer and ask in the Steer box below."
    BINDINGS: ClassVar[list[BindingType]] = actions.CITATIONS
    FEATURED = (
        *("dialogue.approve", "dialogue.skip", "run.resume", "dialogue.include", "dialogue.keep"),
        *("dialogue.research_question", "move.choose", "run.steer", "dialogue.ask", "session.export", "session.leave"),
    )
    FOLLOWS = True

    def depends_on(self) -> object:
        replies = [len(token.text) for token in self.view.streams.values() if token.into == "reply"]
        return replies, self._doing()

    def _doing(self) -> str:
        """The oldest step under way and what it waits for, so that a slow run never looks like a dead one."""
        steps = [step for step in self.view.run.running if step.lane != "user"] if self.view.is_live else []
        if not steps:
            return ""
        running, notices = {step.key for step in steps}, self.view.notices.get(len(self.view.session.events), [])
        waits = [notice.text for _, notice in notices if notice.step in running or not notice.step]
        more = f", and {len(steps) - 1} more" if steps[1:] else ""
        return "\n".join([f"{one_line(steps[0].label, 50)}{more}", *map(_with_bar, waits[-1:])])

    def pieces(self) -> Iterator[Piece]:
        session, self.sentences = self.view.session, []
        last_scope = session.scope
        model = ""
        for event in session.events:
            if isinstance(event, ev.RunStarted):
                if event.resumed or event.model != model:
                    yield from self._aside(event)
                model = event.model
            elif isinstance(event, ev.Scoped):
                yield from (piece for question in event.questions for piece in self._settled(question))
                if event is last_scope and session.brief and not session.open_questions:
                    yield from self._brief(session.brief)
            else:
                yield from self._turn(event)
        yield from self._now()

    def _turn(self, event: ev.Event) -> Iterator[Piece]:
        session = self.view.session
        match event:
            case ev.SessionCreated():
                yield _said(event.question)
            case ev.Forked():
                yield from (BLANK, heading(f"Forked here from session {event.parent}", MUTED))
            case ev.Steered():
                node = session.direction.nodes.get(event.scope or "")
                remarks = [
                    f"  in {node.title}" if node else "  on the selection" if event.confined else "",
                    "  undone" if event.id in session.dialogue.undone else "",
                ]
                yield from (BLANK, _said(event.text, "".join(remarks)), *self._unread(event))
            case ev.ConsentSought():
                yield from self._settled(event.question)
            case ev.Undone():
                yield from (BLANK, _said("/undo"))
            case ev.Receipt() if event.command_id not in session.dialogue.idle:
                yield plain(event.text, "", "✓ ", "$success")
            case ev.Receipt() | ev.Remarked():
                yield plain(event.text, "", "! ", "$warning")
            case ev.Asked():
                yield from () if event.id in session.dialogue.steers else (BLANK, _said(event.question))
                yield from self._reply(event)
            case ev.ReportPublished():
                title = (
                    f"The report is ready (version {event.report.version})"
                    if event.report.version > 1
                    else "The report is ready"
                )
                yield from (
                    BLANK,
                    plain(title, "bold", "◆ ", "$primary"),
                    tally(event.report)._replace(lead=(Span("  "),)),
                )
            case ev.PlanChanged() if not event.reason and any(isinstance(each, AddNode) for each in event.operations):
                added = [each.parent is None for each in event.operations if isinstance(each, AddNode)]
                sizes = counted(added.count(True), "chapter"), counted(added.count(False), "topic")
                yield plain("Planned " + " and ".join(size for size in sizes if not size.startswith("0")), MUTED, "· ")
            case ev.PlanChanged() | ev.DocumentsListed() | ev.BudgetReached() | ev.JobStarted() | ev.JobEnded():
                yield from self._aside(event)

    def _unread(self, steer: ev.Steered) -> Iterator[Piece]:
        session = self.view.session
        if steer.id not in session.dialogue.uninterpreted:
            return
        if failure := session.outcomes.failure(step_key("interpret", (steer.id,))):
            yield plain(failure.message, "$error", "✗ ")
        elif self.view.is_live:
            yield plain("Working out what you want…", MUTED, "◐ ", "$primary")

    def _aside(self, event: ev.Event) -> Iterator[Piece]:
        if line := narrate(event, self.view.session):
            yield plain(line.text, MUTED, "· ")

    def _settled(self, question: Question) -> Iterator[Piece]:
        if (answer := self.view.session.dialogue.answers.get(question.id)) is not None:
            yield from (BLANK, plain(question.text, "", "? ", "$warning"), _said(answer, "" if answer else "skipped"))

    def _brief(self, brief: Brief) -> Iterator[Piece]:
        bar = (Span("│ ", FAINT),)
        edit = Span(self.key("dialogue.edit_brief"), KEY), Span(" to edit", MUTED)
        title = Paragraph((Span("Brief", "bold $primary"),), bar, tail=() if self.view.past else edit)
        yield from (BLANK, title, Paragraph((Span(brief.text),), bar, bar), BLANK)

    def _reply(self, asked: ev.Asked) -> Iterator[Piece]:
        session, step = self.view.session, reply_step(asked.id).key
        reply = session.dialogue.replies.get(asked.id)
        if lookup := lookup_of(session, asked.id):
            yield plain(f"Searched for {'; '.join(f'“{query}”' for query in lookup.queries)}", MUTED, "· ")
        if reply and reply.section:
            if reply.stand_in:
                yield plain(reply.stand_in, "", "! ", "$warning")
            letters = {key: f"[{chr(ord('a') + n % 26)}]" for n, key in enumerate(reply.section.cited())}
            yield from (BLANK, *list(self.set_blocks(reply.section.blocks, letters))[:-1])
        elif reply:
            yield plain(why_unanswered(reply), "", "∅ ", "$warning")
        elif failure := session.outcomes.failure(step):
            yield plain(failure.message, "$error", "✗ ")
        elif self.view.is_live:
            stream = self.view.streams.get(step)
            yield plain(
                stream.text.strip("# \n") + "▌" if stream else "Looking for the answer…", MUTED, "◐ ", "$primary"
            )

    def _now(self) -> Iterator[Piece]:
        view, session = self.view, self.view.session
        if session.damage:
            yield from (BLANK, plain(session.damage, "$error", "✗ "))
        elif session.open_questions and not session.ending:
            yield from (BLANK, *self._question(session.open_questions))
        elif view.awaits_approval:
            yield from (
                BLANK,
                plain("The plan waits for your review. Nothing is searched until you start.", "bold", "? ", "$warning"),
            )
        elif session.ending and session.status != "completed":
            look = "$error" if session.status == "failed" else "$warning"
            yield from (BLANK, plain(session.ending.message, look, "✗ " if session.status == "failed" else "■ "))
        elif session.status == "paused":
            yield from (BLANK, plain("The research is paused.", "$warning", "■ "))
        elif view.interrupted:
            yield from (BLANK, plain("The research was interrupted. Nothing finished is lost.", "$warning", "■ "))
        elif doing := self._doing():
            yield from (BLANK, plain(doing, MUTED, "◐ ", "$primary"))
        if offers := [(self.key(action_id), text) for action_id, text, applies in self._next_steps() if applies]:
            yield from (BLANK, *offer(*offers))

    def uses_of_last_answer(self) -> list[str]:
        """The commands that it is still open to."""
        session, report = self.view.session, self.view.report
        reply = session.dialogue.last_answer
        if not (reply and reply.section and report) or self.view.past:
            return []
        used = {
            "/include": path_to(report.sections, reply.section.id),
            "/keep": reply.asked_id in session.dialogue.kept,
        }
        return [command for command, done in used.items() if not done]

    def _next_steps(self) -> list[tuple[str, str, object]]:
        view, session = self.view, self.view.session
        finished = view.past is None and session.status in ("completed", "stopped") and session.report
        last = next((each for each in reversed(session.events) if isinstance(each, ev.Replied | ev.Steered)), None)
        if finished and isinstance(last, ev.Replied) and last.section:  # few lines, so that the answer stays in sight
            uses = self.uses_of_last_answer()
            return [
                ("dialogue.include", "Add this answer to the report.", "/include" in uses),
                ("dialogue.keep", "Keep it, to export beside the report.", "/keep" in uses),
            ]
        return [
            ("dialogue.approve", "Start the research.", view.awaits_approval),
            ("view.plan", "Edit the plan: add, rename, drop, reorder.", view.awaits_approval),
            ("dialogue.edit_brief", "Edit the brief.", view.awaits_approval),
            (
                "dialogue.research_question",
                "Research that question as a new chapter.",
                view.past is None and view.unanswered,
            ),
            ("run.resume", "Resume.", view.can_resume and not view.awaits_approval),
            ("app.settings", "Mend the model, its key or the search, then resume.", session.status == "failed"),
            (
                "run.steer",
                "/model NAME goes on with another model.",
                session.status == "failed" and session.uses_model,
            ),
            ("run.steer", "Try other words with /goal, or give a source with /read.", session.status == "no_evidence"),
            ("session.fork", "Fork what can be read into a new session.", session.damage),
            ("view.report", "Read the report.", finished),
            ("run.go_deep", "Go deep.", finished and view.can_go_deep),
            ("dialogue.ask", "Ask a follow-up question.", finished),
            ("session.export", "Export.", finished),
        ]

    def _question(self, waiting: list[Question]) -> Iterator[Piece]:
        question = waiting[0]
        more = f"  {counted(len(waiting) - 1, 'more question')} after this" if len(waiting) > 1 else ""
        yield Paragraph((Span(question.text, "bold"), Span(more, MUTED)), (Span("? ", "bold $warning"),))
        for number, option in enumerate(question.options, 1):
            yield plain(one_line(option), "", f"  {number}  ", KEY, Suggestion(number))
        yield plain("Skip", MUTED, "  0  ", KEY, Suggestion(0))
        how = "Type a number or your own answer, then Enter." if self.view.typing else "Press a number, or"
        own = "" if self.view.typing else f" {self.key('run.steer')} to type your own answer."
        yield from (BLANK, plain(how + own, MUTED, "  "))

    def show_reply(self, reply: ev.Replied) -> None:
        """From its first sentence, which the inspector then shows."""
        self.redraw()
        if reply.section and (count := len(reply.section.sentences())) <= len(self.sentences):
            self.select(SentenceTarget(len(self.sentences) - count))

    def follow(self) -> None:
        self._wanted = None  # an answer that came while the pane was hidden no longer draws it back
        super().follow()

    def chosen(self, target: Any) -> None:
        if isinstance(target, Suggestion):
            self.call_next(self.run_action, f"screen.answer({target.number})")
        else:
            super().chosen(target)


def _with_bar(notice: str) -> str:
    if not isinstance(notice, Progress) or not notice.total:
        return notice
    return f"{'━' * round(_BAR_WIDTH * notice.done / notice.total):─<{_BAR_WIDTH}} {notice}"


def _said(text: str, remark: str = "") -> Piece:
    return Paragraph((Span(text, "bold"), Span(remark, f"italic {MUTED}")), (Span("❯ ", "bold $accent"),))

"""The steer box, and the help that opens above it."""

import asyncio
from typing import Any, ClassVar

from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Static

from deep_tui.research.steering.commands import COMMANDS, complete
from deep_tui.session.report import Section, Sentence
from deep_tui.strings import one_line
from deep_tui.ui import actions
from deep_tui.ui.keys import GuardedActions, key_for
from deep_tui.ui.view import View
from deep_tui.ui.widgets.reader import Reader
from deep_tui.ui.widgets.text_box import TextBox

_ROWS = 8


class SteerBox(TextBox, GuardedActions):
    HELP = "Ask a question, say what to change, or give a command. Each steer acts at once and can be undone.\n\n" + (
        "\n".join(f"{spec.name + ' ' + spec.argument:<20}{spec.help}" for spec in COMMANDS.values())
    )
    BINDINGS: ClassVar[list[BindingType]] = actions.STEER

    def __init__(self, view: View, hints: Static, **options: Any) -> None:
        super().__init__("steers", **options)
        self.view, self._hints = view, hints
        self.revising: Section | Sentence | None = None
        """The part of the report that is to be revised, until the box is left."""
        self._picked: int | None = None
        """The completion that the arrow keys have moved to."""
        self._refusal = ("", "")
        """Text that was refused, and why."""
        self._shown: object = None

    def redraw(self) -> None:
        view, session = self.view, self.view.session
        answering = view.is_live and bool(session.open_questions)
        finished = session.status in ("completed", "stopped")
        node = session.direction.nodes.get(view.scope or "")
        if not view.typing:
            self.revising = None
        if (shown := (answering, node and node.title, finished, view.typing, self.revising)) == self._shown:
            return
        self._shown, back = shown, key_for(self, "view.back")
        if part := self.revising:
            words = one_line(part.title if isinstance(part, Section) else part.text, 36)
            scope = Content.assemble(
                (f"revise “{words}”", "bold $accent"), (f" ({back} clears)", "not bold $text-muted")
            )
            hint = "Say how it should change: “shorten this section”, “make this a table”"
        elif answering:
            scope, hint = Content.styled("your answer", "$warning"), "A number, your own answer, or 0 to skip"
        elif node:
            clear = f" ({back} clears)"
            scope = Content.assemble(
                (f"only {one_line(node.title, 40)}", "bold $accent"), (clear, "not bold $text-muted")
            )
            hint = "Say what to change here, or / for commands"
        else:
            scope = Content.styled("whole run", "not bold $text-muted")
            hint = "Say what to change, or / for commands"
            hint = f"Ask a question, say what to change, or press {back} to read the report" if finished else hint
        self.border_title = Content.assemble("Steer", (" · ", "not bold $text-muted"), scope)
        self.placeholder = hint if view.typing else f"Press {key_for(self, 'run.steer')} to type here"
        self._show_hints()

    def refuse(self, text: str, why: str) -> None:
        """Whatever has been typed since is kept: the refused text is in the history."""
        self._refusal = self.text or text, why
        self.give_back(self._refusal[0])

    def on_text_area_changed(self) -> None:
        self._picked = None
        self._show_hints()

    def _completions(self) -> list[str]:
        return [line for line in complete(self.text, self.view.session) if line != self.text]

    def _show_hints(self) -> None:
        lines = self._hint_lines() if self.view.typing else []
        self._hints.display = bool(lines)
        if lines:
            self._hints.styles.offset = 0, -self.outer_size.height - 1
            hint = f"{key_for(self, 'steer.complete')} completes" if self.can_complete() else ""
            self._hints.border_subtitle = Content(hint)
            self._hints.update(Content("\n").join(lines))

    def _hint_lines(self) -> list[Content]:
        text, questions = self.text, self.view.session.open_questions
        if text and text == self._refusal[0]:
            return [Content.styled(self._refusal[1], "$error")]
        suggested = {str(n): option for n, option in enumerate(["Skip", *questions[0].options])} if questions else {}
        if text in suggested:
            return [Content.assemble(("Enter answers: ", "$text-muted"), (one_line(suggested[text]), "bold"))]
        completions, picked = self._completions(), self._picked or 0
        first = max(0, picked - _ROWS + 1)
        lines = [_hint(line, index == picked) for index, line in enumerate(completions)][first : first + _ROWS]
        if more := len(completions[first + _ROWS :]):
            lines.append(Content.styled(f"  ↓ {more} more", "$text-muted"))
        name = text.partition(" ")[0]
        return [*lines, _hint(name, False)] if name in COMMANDS else lines

    async def catch_up(self) -> None:
        """Wait for the keys that were typed here before now."""
        reached = asyncio.Event()
        if self.call_later(reached.set):
            await reached.wait()

    def action_turn_page(self, step: int) -> None:
        self.screen.query_one(".front", Reader).action_page(step)

    def can_complete(self) -> bool:
        return bool(self._completions())

    def action_complete(self) -> None:
        line = self._completions()[self._picked or 0]
        self.give_back(line + " " if line in COMMANDS and COMMANDS[line].argument else line)

    def action_send(self) -> None:
        half_a_command = " " not in self.text and self.text not in COMMANDS
        if (self._picked is not None or half_a_command) and self.can_complete():
            self.action_complete()
        else:
            super().action_send()

    def _pick(self, step: int) -> bool:
        if self.is_recalling or not (completions := self._completions()):
            return False
        self._picked = ((self._picked or 0) + step) % len(completions)
        self._show_hints()
        return True

    def action_earlier(self) -> None:
        if not self._pick(-1):
            super().action_earlier()

    def action_later(self) -> None:
        if not self._pick(1):
            super().action_later()


def _hint(line: str, picked: bool) -> Content:
    lead = ("› " if picked else "  ", "bold $accent")
    if spec := COMMANDS.get(line):
        usage = Content.assemble(lead, (spec.name, "bold $primary"), (f" {spec.argument}", "$text-muted"))
        return Content.assemble(usage.pad_right(max(1, 22 - len(usage))), (spec.help, "" if picked else "$text-muted"))
    return Content.assemble(lead, (one_line(line.partition(" ")[2], 70), "bold" if picked else ""))

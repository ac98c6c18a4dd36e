"""Steering, answering and asking."""

from functools import partial
from typing import Literal

from deep_tui.errors import DeepTuiError
from deep_tui.research.steering.commands import add_node, go_deep, parse
from deep_tui.session.operations import Adjust, Brief, Control, Replan
from deep_tui.session.patches import path_to
from deep_tui.session.report import Section, Sentence
from deep_tui.ui.keys import Action, declare
from deep_tui.ui.screens.brief import BriefEditor
from deep_tui.ui.screens.session.controller import Controller
from deep_tui.ui.widgets.dialogue import DialoguePane
from deep_tui.ui.widgets.report import ReportPane

CONVERSATION = declare(
    "dialogue",
    Action("revise", "w", "Revise", "Say how the selected sentence, or its section, should change.", show=True),
    Action("include", "a", "Add to report", "Add the last answer to the report.", True, "use_answer('/include')"),
    Action("keep", "K", "Keep", "Keep the last answer, to export beside the report.", True, "use_answer('/keep')"),
    priority=True,
)


class SteeringActions(Controller):
    def submit(self, text: str) -> None:
        """What was typed into the steer box."""

        async def send() -> None:
            skipping = text == "0" and self.run.session.open_questions
            try:
                await self.run.send(parse("skip" if skipping else text, scope, self.run.session, cursor))
            except DeepTuiError as error:
                self.screen.call_later(self.navigation.steer_box.refuse, text, str(error))
            else:
                self.view.scope = box.revising = None
                self.screen.call_later(self.navigation.pane(DialoguePane).follow)

        box, pane = self.navigation.steer_box, self.navigation.pane(ReportPane)
        scope = box.revising.id if box.revising and not text.startswith("/") else self.view.scope
        cursor = pane.selection or ""
        self.navigation.show_tab("dialogue")
        self.queue.add(send)

    def can_steer(self) -> bool:
        return self.view.past is None

    can_command = can_steer

    def action_steer(self) -> None:
        self.navigation.action_go("steer")

    def action_command(self, start: str = "/") -> None:
        """Whatever is already in the box is kept."""
        self.navigation.action_go("steer")
        box = self.navigation.steer_box
        if not box.text.startswith(start):
            box.give_back(start + ("" if box.text.startswith("/") else box.text))

    def can_ask(self) -> bool:
        return self.can_steer() and self.run.session.status in ("completed", "stopped")

    def action_ask(self) -> None:
        self.action_command("/ask ")

    def can_revise(self) -> bool:
        in_report = self.navigation.current == "report" and not self.view.version
        return self.can_steer() and in_report and self._selected() is not None

    def action_revise(self) -> None:
        self.navigation.steer_box.revising = self._selected()
        self.navigation.action_go("steer")

    def _selected(self) -> Section | Sentence | None:
        report, key = self.view.report, self.navigation.pane(ReportPane).selection
        path = path_to(report.sections, key) if report and key else []
        return path[-1] if path and isinstance(path[-1], Section | Sentence) else None

    def can_use_answer(self, command: str) -> bool:
        in_dialogue = self.can_steer() and self.navigation.current == "dialogue"
        return in_dialogue and command in self.navigation.pane(DialoguePane).uses_of_last_answer()

    def action_use_answer(self, command: str) -> None:
        self.queue.add(partial(self.run.steer, command))
        self.navigation.pane(DialoguePane).follow()

    def can_answer(self, number: int) -> bool:
        waiting = self.run.session.open_questions if self.view.is_live else []
        return bool(waiting) and number <= len(waiting[0].options)

    def action_answer(self, number: int) -> None:
        question = self.run.session.open_questions[0]
        self.queue.add(partial(self.run.answer, question.id, ["", *question.options][number]))

    def can_approve(self) -> bool:
        return self.view.awaits_approval

    def action_approve(self) -> None:
        self.queue.steer([Control(action="resume")], "Start the research")

    def can_edit_brief(self) -> bool:
        return self.can_steer() and self.run.session.brief is not None

    def action_edit_brief(self) -> None:
        def replan(brief: Brief | None) -> None:
            if brief:
                self.queue.steer([Adjust(brief=brief), Replan()], "Edit the brief")

        if brief := self.run.session.brief:
            self.app.push_screen(BriefEditor(brief), replan)

    def can_research_question(self) -> bool:
        return self.can_steer() and self.view.unanswered is not None

    def action_research_question(self) -> None:
        if asked := self.view.unanswered:
            self.queue.steer([add_node(asked.question, None)], f"Research: {asked.question}")

    def can_resume(self) -> bool:
        return self.view.can_resume

    def action_resume(self) -> None:
        async def resume() -> None:
            await (self.run.steer("/resume") if self.run.is_live else self.app.resume(self.run))

        self.queue.add(resume)

    def can_go_deep(self) -> bool:
        return self.view.can_go_deep

    def action_go_deep(self) -> None:
        self.queue.steer(go_deep(), "Go deep")
        self.navigation.show_tab("dialogue")

    def can_control(self, action: str) -> bool:
        return self.view.is_live and not (action == "pause" and self.run.session.direction.paused)

    def action_control(self, action: Literal["pause", "wrap", "stop"]) -> None:
        self.queue.steer([Control(action=action)], f"/{action}")

    def can_undo(self) -> bool:
        return self.can_steer() and self.run.session.dialogue.last_steer is not None

    def action_undo(self) -> None:
        self.queue.add(lambda: self.run.steer("/undo"))

"""What the user and the run have said to each other."""

from dataclasses import dataclass, field

from deep_tui.session import events as ev
from deep_tui.session.direction import Edit
from deep_tui.session.operations import Control, KeepAnswer, Question, steers_the_research
from deep_tui.session.report_edits import EditReport


@dataclass
class Dialogue:
    command_ids: set[str] = field(default_factory=set)
    steers: dict[str, ev.Steered] = field(default_factory=dict)
    interpreted: set[str] = field(default_factory=set)
    unmet: dict[str, str] = field(default_factory=dict)
    """By a steer's id, why its wish for the text was not carried out."""
    undone: set[str] = field(default_factory=set)
    edits: list[Edit] = field(default_factory=list)
    """Every change of direction, the planner's too, undone or not."""
    questions: dict[str, Question] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    consents: dict[str, ev.ConsentSought] = field(default_factory=dict)
    asked: dict[str, ev.Asked] = field(default_factory=dict)
    replies: dict[str, ev.Replied] = field(default_factory=dict)

    @property
    def uninterpreted(self) -> dict[str, ev.Steered]:
        free_text = (steer for steer in self.steers.values() if steer.operations is None)
        return {each.id: each for each in free_text if each.id not in self.interpreted and each.id not in self.undone}

    @property
    def last_steer(self) -> ev.Steered | None:
        spent = self.undone | self.idle
        return next((steer for steer in reversed(self.steers.values()) if steer.id not in spent), None)

    @property
    def idle(self) -> set[str]:
        """The ids of free text that was only a question, or that could not be carried out."""
        return {edit.cause for edit in self.edits if edit.by_user and not edit.operations} & self.interpreted

    @property
    def last_answer(self) -> ev.Replied | None:
        return next((reply for reply in reversed(self.replies.values()) if reply.section), None)

    @property
    def revisions(self) -> list[str]:
        """What the user asked of a model for the text, worded for a writer who starts again and doesn't see it."""
        return [
            f"Asked of an earlier version’s “{'”, “'.join(section.title for section in each.before[:3])}”, "
            f"and to be honoured where it still applies: {self.steers[edit.cause].text}"
            for edit in self.edits_in_force
            for each in edit.operations
            if isinstance(each, EditReport) and each.first_draft
        ]

    @property
    def kept(self) -> dict[str, str]:
        """The titles of the answers that the user has kept, by their questions' ids."""
        operations = (each for edit in self.edits_in_force for each in edit.operations)
        return {each.asked_id: each.title for each in operations if isinstance(each, KeepAnswer)}

    @property
    def edits_in_force(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.cause not in self.undone]

    @property
    def changes_of_course(self) -> list[str]:
        """The ids of the steers in force that do more than pause, resume or end the run, or edit its report."""
        edits = (edit for edit in self.edits_in_force if edit.by_user)
        return [
            edit.cause
            for edit in edits
            if any(steers_the_research(each) and not isinstance(each, Control) for each in edit.operations)
        ]

    @property
    def clarifications(self) -> tuple[tuple[str, str], ...]:
        asked = (question for question in self.questions.values() if question.kind == "clarify")
        return tuple((question.text, self.answers[question.id]) for question in asked if self.answers.get(question.id))

    def agreed(self, question_id: str) -> bool:
        return self.answers.get(question_id, "").casefold().strip(" .!") in ("yes", "y")

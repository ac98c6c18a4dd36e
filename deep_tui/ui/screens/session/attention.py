"""Which pane comes to the front when something happens in the research."""

from deep_tui.session import events as ev
from deep_tui.session.report_edits import EditReport
from deep_tui.session.state import Session
from deep_tui.ui.screens.session.controller import Controller
from deep_tui.ui.widgets.dialogue import DialoguePane

_READING_SECONDS = 4
"""For this long after a steer, its receipt stays in front."""


class Attention(Controller):
    _writing_was_shown = False
    _of_revision = ""
    """The receipt of a revision that is still to be shown in the report."""

    def draw_to(self, event: ev.Event | ev.Signal) -> None:
        session, navigation, later = self.run.session, self.navigation, self.screen.call_later
        match event:
            case ev.Token() | ev.ReportPublished() if session.table.request:
                pass  # the grid is the result
            case ev.Token(into="report") if not (session.reports or self._writing_was_shown):
                self._writing_was_shown = True
                later(navigation.show_tab, "report")  # the steer box keeps the keys while the research runs
            case ev.ReportPublished():
                steer = next(reversed(session.dialogue.steers.values()), None)
                receipt, self._of_revision = self._of_revision, ""
                if receipt and navigation.is_shown("dialogue"):
                    self.app.notify(receipt, timeout=2 * _READING_SECONDS, markup=False)
                is_awaited = len(session.reports) == 1 or any(each.kind == "changes" for each in event.report.sections)
                if receipt or is_awaited or not steer or event.at - steer.at > _READING_SECONDS:
                    only_watching = navigation.is_typing and not navigation.steer_box.text
                    later(navigation.action_go if only_watching else navigation.show_tab, "report")
            case ev.Replied():
                later(navigation.pane(DialoguePane).show_reply, event)
                if not navigation.is_shown("dialogue"):
                    self.app.notify("The answer to your question is in Dialogue.", timeout=_READING_SECONDS)
            case ev.Receipt():
                self._of_revision = event.text if _is_a_revision(session, event.command_id) else ""
                if not navigation.is_shown("dialogue"):
                    self.app.notify(event.text, timeout=_READING_SECONDS, markup=False)
            case ev.RunEnded(status="failed" | "no_evidence"):
                later(navigation.show_tab, "dialogue")
            case ev.Scoped() | ev.PlanChanged() | ev.ConsentSought() if session.status == "waiting":
                later(navigation.show_tab, "dialogue")


def _is_a_revision(session: Session, steer_id: str) -> bool:
    dialogue = session.dialogue
    operations = (each for edit in dialogue.edits if edit.cause == steer_id for each in edit.operations)
    return steer_id in dialogue.interpreted and any(isinstance(each, EditReport) for each in operations)

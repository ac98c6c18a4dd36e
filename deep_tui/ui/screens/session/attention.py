"""Which pane comes to the front when something happens in the research."""

from deep_tui.session import events as ev
from deep_tui.ui.screens.session.controller import Controller
from deep_tui.ui.widgets.dialogue import DialoguePane

_READING_SECONDS = 4
"""For this long after a steer, its receipt stays in front."""


class Attention(Controller):
    _writing_was_shown = False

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
                if len(session.reports) == 1 or not steer or event.at - steer.at > _READING_SECONDS:
                    only_watching = navigation.is_typing and not navigation.steer_box.text
                    later(navigation.action_go if only_watching else navigation.show_tab, "report")
            case ev.Replied():
                later(navigation.pane(DialoguePane).show_reply, event)
            case ev.Receipt() if not navigation.is_shown("dialogue"):
                self.app.notify(event.text, timeout=4, markup=False)
            case ev.RunEnded(status="failed" | "no_evidence"):
                later(navigation.show_tab, "dialogue")
            case ev.Scoped() | ev.PlanChanged() | ev.ConsentSought() if session.status == "waiting":
                later(navigation.show_tab, "dialogue")

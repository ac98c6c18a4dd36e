"""Which panes are in sight and which has the focus, and the keys that move between them."""

from collections.abc import Iterable
from typing import Any, TypeVar

from textual.content import Content
from textual.screen import Screen
from textual.style import Style

from deep_tui.ui.keys import shown_keys
from deep_tui.ui.screens.session.panes import COLUMNS, PANES, key_id_of, tabs_of
from deep_tui.ui.view import View
from deep_tui.ui.widgets.finding import Findable
from deep_tui.ui.widgets.pane import Pane
from deep_tui.ui.widgets.plan import PlanItem, PlanPane
from deep_tui.ui.widgets.steer import SteerBox
from deep_tui.ui.widgets.table.grid import GridPane

SomePane = TypeVar("SomePane", bound=Pane)
_THREE_COLUMNS_WIDTH = 110


class Navigation:
    """Panes go by their names in `PANES`, and the steer box by "steer"."""

    def __init__(self, screen: Screen[Any], view: View, steer_box: SteerBox, first: str) -> None:
        self._screen, self._view, self.steer_box = screen, view, steer_box
        self.panes = {
            name: PANES[name].widget(view, id=name, classes=column) for column in COLUMNS for name in tabs_of(column)
        }
        """From left to right."""
        if view.session.table.request and view.session.status not in ("failed", "no_evidence"):
            first = self._in_place_of("plan")
        self._front = {column: tabs_of(column)[0] for column in COLUMNS} | {PANES[first].column: first}
        self.current = self._previous = first
        """The pane that has the focus, or had it before the steer box."""
        self._maximised = False
        self._arranged: object = None

    def pane(self, kind: type[SomePane]) -> SomePane:
        return next(pane for pane in self.panes.values() if isinstance(pane, kind))

    def is_shown(self, name: str) -> bool:
        return self.panes[name].display

    def _offered(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if PANES[name].applies(self._view.session)]

    def _in_place_of(self, name: str) -> str:
        """The pane itself, if the session has it now."""
        place = PANES[name].replaces or name
        others = (other for other, spec in PANES.items() if spec.replaces == place)
        return self._offered([name, *others, place])[0]

    def _in_front(self) -> list[str]:
        """For each column that has a pane."""
        return self._offered(self._front.values())

    @property
    def is_typing(self) -> bool:
        return self._screen.focused is self.steer_box

    @property
    def _one_column(self) -> bool:
        """Whether one pane has the screen, with all the others as its tabs."""
        return self._maximised or self._screen.app.size.width < _THREE_COLUMNS_WIDTH

    def follow_focus(self) -> None:
        """A click moves the focus without any of these actions."""
        focused = self._screen.focused
        if isinstance(focused, Pane) and focused.id not in (None, self.current):
            self._previous, self.current = self.current, str(focused.id)

    def arrange(self) -> None:
        self._follow_session()
        alone, focus = self._one_column, None if self._view.typing else self.current
        self.steer_box.display = self.can_go("steer")
        if (state := (alone, self._in_front(), self._offered(PANES), self.current, focus)) == self._arranged:
            return
        self._arranged = state
        self._screen.set_class(alone, "solo")
        for name, pane in self.panes.items():
            column = PANES[name].column
            pane.display = name == self.current if alone else name in self._in_front()
            pane.set_class(name == self.current, "front", update=False)
            tabs = self._offered(self.panes if alone else tabs_of(column))
            pane.border_title = Content("  ").join(self._tab_label(tab, name, focus) for tab in tabs)
        self._view.shows_evidence = self.is_shown("evidence")
        if isinstance(focused := self._screen.focused, Pane) and focused.id != self.current and not focused.display:
            self._screen.set_focus(self.panes[self.current], scroll_visible=False)

    def _tab_label(self, name: str, shown: str, focus: str | None) -> Content:
        look = "$text-muted" if name != shown else "bold $primary" if name == focus else "bold $foreground"
        keys = shown_keys(self._screen, key_id_of(name, self._view.session))[:1]
        title = " ".join([*keys, PANES[name].title or name.capitalize()])
        return Content.styled(title, look).stylize(Style.from_meta({"@click": f"screen.go('{name}')"}))

    def _follow_session(self) -> None:
        """A table's plan gives way to its grid, and in a replay the other way round too."""
        self.current, self._previous = self._in_place_of(self.current), self._in_place_of(self._previous)
        self._front[PANES[self.current].column] = self.current
        for column, name in self._front.items():
            if PANES[name].replaces:
                successor = self._in_place_of(name)
                self._front[column] = (
                    successor if PANES[successor].column == column else self._offered(tabs_of(column))[0]
                )

    def can_go(self, name: str) -> bool:
        if name == "steer":
            return self._view.past is None
        return not PANES[name].replaces or PANES[name].applies(self._view.session)

    def action_go(self, name: str) -> None:
        if name != "steer":
            name = self._in_place_of(name)
            self._front[PANES[name].column] = name
        if name not in ("steer", self.current):
            self._previous, self.current = self.current, name
        self.arrange()
        self._screen.set_focus(self.steer_box if name == "steer" else self.panes[name], scroll_visible=False)
        self._view.changed()

    def show_tab(self, name: str) -> None:
        """Bring it to the front without taking the keys from the steer box or another column."""
        name = self._in_place_of(name)
        column = PANES[name].column
        self._front[column] = name
        if self.is_typing:
            self.current = name
        elif PANES[self.current].column == column:
            self.action_go(name)
        self._view.changed()

    def action_tab(self, step: int) -> None:
        if self._one_column:
            self._go_beside(self.current, self._offered(self.panes), step)
        else:
            self._go_beside(self._front["middle"], self._offered(tabs_of("middle")), step)

    async def action_cycle(self, step: int) -> None:
        if self.is_typing:
            await self.steer_box.catch_up()
            if step > 0 and self.steer_box.can_complete():
                return self.steer_box.action_complete()
        names = self._offered(self.panes) if self._one_column else self._in_front()
        if self.can_go("steer"):
            names.append("steer")
        return self._go_beside("steer" if self.is_typing else self.current, names, step)

    def _go_beside(self, here: str, names: list[str], step: int) -> None:
        self.action_go(names[(names.index(here) + step) % len(names)])

    def action_maximise(self) -> None:
        self._maximised = not self._maximised
        self._view.changed()

    def can_back(self) -> bool:
        focused, view = self._screen.focused, self._view
        if isinstance(focused, Findable) and focused.can_end_find():
            return False
        if isinstance(focused, GridPane) and focused.can_end_filter():
            return False
        return bool(view.typing or view.scope or view.past or self._maximised or self.current == "evidence")

    def action_back(self) -> None:
        view = self._view
        if self.current == "evidence" and not view.typing:
            self.action_go(self._previous)
        elif view.scope:
            self.pane(PlanPane).select(PlanItem(None))
        elif view.typing:
            self.action_go(self.current)
        elif self._maximised:
            self.action_maximise()
        else:
            view.travel(None)

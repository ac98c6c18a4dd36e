"""The keys that apply now, as many as fit."""

from textual.binding import Binding
from textual.content import Content
from textual.events import Click
from textual.style import Style
from textual.widget import Widget

from deep_tui.ui.keys import ACTIONS

_ALWAYS = ("view.back", "app.help", "app.palette")
_OF_A_MODE = ("replay.", "find.next", "find.clear")
_MOST_KEYS = 10
_PALETTE_FROM_WIDTH = 100


class KeyBar(Widget):
    """Textual's footer mounts a widget for each key whenever one changes, which is too slow while text streams."""

    DEFAULT_CSS = "KeyBar { dock: bottom; height: 1; background: $footer-background; text-wrap: nowrap; }"
    ALLOW_SELECT = False
    _shown = Content()

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.redraw())

    def on_resize(self) -> None:
        self.redraw()

    def _bindings_to_show(self) -> list[Binding]:
        """Those of a replay or a find, those that the focused widget names in FEATURED, then the nearest."""
        focused = self.screen.focused or self.screen
        nodes, featured = focused.ancestors_with_self, getattr(focused, "FEATURED", ())
        order = {action_id: index for index, action_id in enumerate(ACTIONS)}
        ranked = []
        for node, binding, *_ in self.screen.active_bindings.values():
            name = binding.id or ""
            if binding.show or name in _ALWAYS or name in featured:
                place = featured.index(name) if name in featured else len(featured) + nodes.index(node)
                ranked.append((not name.startswith(_OF_A_MODE), place, order.get(name, 0), binding))
        return [binding for *_, binding in sorted(ranked, key=lambda entry: entry[:3])]

    def redraw(self) -> None:
        offered: dict[str, Content] = {}
        labels = getattr(self.screen.focused, "LABELS", {})
        for binding in self._bindings_to_show():
            key = Content.assemble(
                (f" {self.app.get_key_display(binding)} ", "bold $footer-key-foreground"),
                (f"{labels.get(binding.id, binding.description)} ", "$footer-description-foreground"),
            )
            offered.setdefault(binding.id or binding.action, key.stylize(Style.from_meta({"key": binding.key})))
        if self.size.width < _PALETTE_FROM_WIDTH:
            offered.pop("app.palette", None)
        right = Content("").join(offered.pop(name) for name in _ALWAYS if name in offered)
        left, room = Content(), self.size.width - right.cell_length
        for key in list(offered.values())[:_MOST_KEYS]:
            if left.cell_length + key.cell_length <= room:
                left += key
        line = left.pad_right(max(0, room - left.cell_length)) + right
        if line.plain != self._shown.plain:
            self._shown = line
            self.refresh()

    def render(self) -> Content:
        return self._shown

    def on_click(self, event: Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)

"""The keys that apply now, as many as fit."""

from textual.content import Content
from textual.events import Click
from textual.style import Style
from textual.widget import Widget

from deep_tui.ui.keys import ACTIONS

_ALWAYS = ("view.back", "app.help", "app.palette")


class KeyBar(Widget):
    """Textual's footer mounts a widget for each key whenever one changes, which is too slow while text streams."""

    DEFAULT_CSS = "KeyBar { dock: bottom; height: 1; background: $footer-background; text-wrap: nowrap; }"
    ALLOW_SELECT = False
    _shown = Content()

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.redraw())

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        offered: dict[str | None, Content] = {}
        order = {action_id: index for index, action_id in enumerate(ACTIONS)}
        nodes = (self.screen.focused or self.screen).ancestors_with_self
        heard = self.screen.active_bindings.values()
        for _, binding, *_ in sorted(
            heard, key=lambda each: (nodes.index(each.node), order.get(each.binding.id or "", 0))
        ):
            if (binding.show or binding.id in _ALWAYS) and not binding.key.startswith("unbound"):
                key = Content.assemble(
                    (f" {self.app.get_key_display(binding)} ", "bold $footer-key-foreground"),
                    (f"{binding.description} ", "$footer-description-foreground"),
                )
                click = Style.from_meta({"key": binding.key})
                offered.setdefault(binding.id, key.stylize(click))
        right = Content("").join(offered.pop(name) for name in _ALWAYS if name in offered)
        left, room = Content(), self.size.width - right.cell_length
        for key in offered.values():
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

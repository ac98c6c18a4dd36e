"""The command palette: every declared action that applies at the moment."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from textual.actions import parse
from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widget import Widget

from deep_tui.ui.keys import Action, declared_by, shown_keys, subject_of

_NOT_COMMANDS = ("entry.", "steer.", "move.", "app.palette")


def owners(screen: Screen[Any], focused: Widget | None) -> list[DOMNode]:
    """Whatever has keys that would be heard now, nearest first."""
    chain = (focused or screen).ancestors_with_self
    return [node for node in chain if node is not screen.app or not screen.is_modal]


class ActionProvider(Provider):
    def _offered(self) -> Iterator[tuple[str, str, partial[Any]]]:
        seen = set()
        for node in [*owners(self.screen, self.focused), *self.screen.query(".commands")]:
            for action_id, action in declared_by(node):
                _, name, parameters = parse(action.call or action.name)
                if action_id in seen or action_id.startswith(_NOT_COMMANDS) or not node.check_action(name, parameters):
                    continue
                seen.add(action_id)
                title = f"{subject_of(action_id)}: {action.label}"
                keys = "".join(f"  ({key})" for key in shown_keys(node, action_id)[:1])
                yield title, action.help + keys, partial(self._run, node, action)

    async def _run(self, node: DOMNode, action: Action) -> None:
        await self.app.run_action(action.call or action.name, node)

    async def discover(self) -> Hits:
        for title, explanation, run in self._offered():
            yield DiscoveryHit(Content(title), run, help=explanation)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for title, explanation, run in self._offered():
            if score := matcher.match(title):
                yield Hit(1 + score, matcher.highlight(title), run, help=explanation)
            elif query.casefold() in explanation.casefold():
                yield Hit(1, Content(title), run, help=explanation)

"""How actions are declared. The footer, the palette and help all read these declarations."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from textual.binding import Binding, BindingType
from textual.dom import DOMNode

_NO_KEY = "unbound-"
_SUBJECTS = {
    **dict.fromkeys(("edit", "dialogue.revise"), "Report"),
    **dict.fromkeys(("run", "dialogue"), "Research"),
    **dict.fromkeys(("entry", "steer"), "Typing"),
    **dict.fromkeys(("home", "question"), "Question"),
    "source": "Quote",
    "sources": "Session",
    "view": "Panes",
    "move": "Moving",
    "first_run": "Set-up",
}
"""By id or by group, where the group's name would mislead. Ids can't change, since settings name them."""


@dataclass(frozen=True)
class Action:
    name: str
    """With its group, the id by which the setting ui.keys remaps it: "report.find"."""
    keys: str
    """Textual's key names, with commas between. With none, it is reached through the palette."""
    label: str
    help: str
    show: bool = False
    """Whether the footer offers it."""
    call: str = ""
    """The Textual action to run, if not `action_<name>` of the widget that has the binding."""
    priority: bool = False
    """Whether it runs at once, before the focused widget hears the key."""


ACTIONS: dict[str, Action] = {}
"""All that has been declared, by id."""


def declare(group: str, *actions: Action, priority: bool = False) -> list[BindingType]:
    """The BINDINGS of a widget or a screen. Its `check_action` hides whatever doesn't apply at the moment."""
    bindings: list[BindingType] = []
    for action in actions:
        key = f"{group}.{action.name}"
        ACTIONS[key] = action
        bindings.append(
            Binding(
                action.keys or _NO_KEY + key,
                action.call or action.name,
                action.label,
                show=action.show and bool(action.keys),
                priority=priority or action.priority,
                tooltip=action.help,
                id=key,
            )
        )
    return bindings


def subject_of(action_id: str) -> str:
    """The heading under which Help and the palette put it."""
    group = action_id.partition(".")[0]
    return _SUBJECTS.get(action_id) or _SUBJECTS.get(group) or group.replace("_", " ").capitalize()


def declared_by(node: DOMNode) -> Iterator[tuple[str, Action]]:
    for owner in type(node).__mro__:
        for binding in vars(owner).get("BINDINGS", ()):
            if isinstance(binding, Binding) and binding.id in ACTIONS:
                yield binding.id, ACTIONS[binding.id]


class GuardedActions(DOMNode):
    """`action_x` is offered, and heard, only while `can_x` holds, if there is one."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        guard = getattr(self, f"can_{action}", None)
        return guard is None or bool(guard(*parameters))


def lend_actions(controller: object, node: DOMNode) -> None:
    """Textual looks for an action on the node that has its binding. This puts another object's actions there."""
    for name in dir(controller):
        if name.startswith(("action_", "can_")):
            assert not hasattr(node, name), f"{type(node).__name__} has {name} already"
            setattr(node, name, getattr(controller, name))


def shown_keys(node: DOMNode, action_id: str) -> list[str]:
    """As the user would type them, after remapping."""
    remapped: Mapping[str, str] = getattr(node.app, "remapped", {})
    keys = remapped.get(action_id, ACTIONS[action_id].keys).split(",")
    return [node.app.get_key_display(Binding(key.strip(), "")) for key in keys if key.strip()]


def key_for(node: DOMNode, action_id: str) -> str:
    return next(iter(shown_keys(node, action_id)), "the palette")


def problems_in(remapped: Mapping[str, str]) -> list[str]:
    """Every screen must have been imported, so that its actions are declared."""
    problems = []
    for action_id in remapped.keys() - ACTIONS.keys():
        nearest = get_close_matches(action_id, ACTIONS, n=1)
        remedy = f"Did you mean {nearest[0]}?" if nearest else "The palette's “Change keys” lists the ids."
        problems.append(f'The setting ui.keys names "{action_id}", which is no action. {remedy}')
    return problems

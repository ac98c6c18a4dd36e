"""What the focused pane is for and the keys that work there now, and the ids by which keys are changed."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import ClassVar

from textual.app import App, ComposeResult
from textual.binding import BindingType

from deep_tui.ui.keys import ACTIONS, Action, declare, declared_by, key_for, shown_keys, subject_of
from deep_tui.ui.palette import owners
from deep_tui.ui.typeset import BLANK, KEY, MUTED, Paragraph, Piece, Span, heading, plain
from deep_tui.ui.widgets.dialogs import Dialog
from deep_tui.ui.widgets.key_bar import KeyBar
from deep_tui.ui.widgets.reader import Reader

_LAST = ("Panes", "Moving", "App")
_KEYS_WIDTH = 12


class _Leaflet(Dialog[None]):
    AUTO_FOCUS = "Reader"
    DEFAULT_CSS = "_Leaflet > .box { width: 96; max-width: 100%; height: 1fr; max-height: 100%; padding: 0 1 0 2; }"
    BINDINGS: ClassVar[list[BindingType]] = declare(
        "help", Action("close", "question_mark,f1,q", "Close", "Close the help.", call="cancel")
    )

    def __init__(self, title: str, pieces: Iterable[Piece]) -> None:
        super().__init__()
        self._heading, self._pieces = title, list(pieces)

    def compose(self) -> ComposeResult:
        with self.box(self._heading):
            reader = Reader()
            reader.show(self._pieces)
            yield reader
        yield KeyBar()


class HelpScreen(_Leaflet):
    def __init__(self) -> None:
        super().__init__("Help", self._describe(self.app))

    def _describe(self, app: App[None]) -> Iterator[Piece]:
        nodes = owners(app.screen, app.focused)
        if about := next((node.HELP for node in nodes if node.HELP), None):
            yield from (plain(about.strip()), BLANK)
        heard: dict[str, list[str]] = {}
        for _, binding, *_ in app.screen.active_bindings.values():
            if binding.id in ACTIONS and shown_keys(app, binding.id):
                heard.setdefault(binding.id, []).append(app.get_key_display(binding))
        declared = (action_id for node in nodes for action_id, _ in declared_by(node))
        for subject, members in _by_subject(each for each in declared if each in heard).items():
            yield heading(subject)
            for text, group in groupby(members, lambda action_id: ACTIONS[action_id].help):
                first, *others = (heard[action_id] for action_id in group)
                yield _line(f"{first[0]} to {others[-1][0]}" if others else " ".join(first[:2]), text)
            yield BLANK


class KeyIdsScreen(_Leaflet):
    """Every screen must have been imported, so that its actions are declared."""

    def __init__(self) -> None:
        super().__init__("Change keys", self._list())

    def _list(self) -> Iterator[Piece]:
        yield plain(f"Give an action other keys by its id, in {self.app.settings.config_root / 'settings.toml'}:")
        yield from (BLANK, plain('[ui.keys]\n"report.outline" = "ctrl+t"', MUTED), BLANK)
        for subject, members in _by_subject(ACTIONS).items():
            yield heading(subject)
            for action_id in members:
                keys = key_for(self.app, action_id) if shown_keys(self.app, action_id) else ""
                yield _line(keys, ACTIONS[action_id].label)._replace(tail=(Span(f"  {action_id}", MUTED),))
            yield BLANK


def _by_subject(action_ids: Iterable[str]) -> Mapping[str, list[str]]:
    subjects: dict[str, list[str]] = {}
    for action_id in dict.fromkeys(action_ids):
        subjects.setdefault(subject_of(action_id), []).append(action_id)
    return dict(sorted(subjects.items(), key=lambda item: _LAST.index(item[0]) if item[0] in _LAST else -1))


def _line(keys: str, text: str) -> Paragraph:
    return Paragraph((Span(text),), (Span(f"{keys:<{_KEYS_WIDTH}} ", KEY),))

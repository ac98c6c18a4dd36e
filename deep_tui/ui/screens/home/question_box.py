"""The question, the choices that apply to it alone, and a line that says who will see it."""

from pathlib import Path
from typing import Any, ClassVar

from textual import events, work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widgets import Static

from deep_tui.settings import Overrides, Settings, override
from deep_tui.settings.research import PRESETS
from deep_tui.settings.web import SEARCH_SERVICES
from deep_tui.strings import counted, one_line
from deep_tui.ui.base_app import BaseApp
from deep_tui.ui.keys import key_for
from deep_tui.ui.screens.home import actions
from deep_tui.ui.widgets.text_box import TextBox

_OPTIONS = ("depth", "review", "hold", "documents")
_OWN_SOURCES = {"docs": "your documents", "library": "your library"}


class QuestionBox(VerticalGroup):
    app: BaseApp

    HELP = (
        "Type or paste a question, and press Enter. The choices under the box apply until you quit; "
        "the settings keep them for good. The box's lower edge says who will see the question."
    )
    BINDINGS: ClassVar[list[BindingType]] = actions.QUESTION
    DEFAULT_CSS = """
    QuestionBox {
        TextBox { border-subtitle-color: $text-muted; }
        HorizontalGroup { padding-left: 1; }
        .option { width: auto; padding: 0 1; text-wrap: nowrap; }
        .option:hover { background: $panel; }
        #documents { width: 1fr; padding: 0 0 0 1; text-overflow: ellipsis; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self._chosen: dict[str, Any] = {}
        self._earlier_work: Overrides = {}
        self._base = self.app.settings

    @property
    def settings(self) -> Settings:
        return override(self._base, self.overrides) if self.overrides else self._base

    @property
    def overrides(self) -> Overrides:
        return {**self._earlier_work, **self._chosen}

    def build_on(self, earlier_work: Overrides) -> None:
        self._earlier_work = earlier_work
        self._change({})

    def compose(self) -> ComposeResult:
        box = TextBox("questions", "What do you want to find out?")
        box.border_title, box.border_subtitle = "Question", describe_setup(self.settings)
        yield box
        with HorizontalGroup():
            for option in _OPTIONS:
                yield Static(self._label(option), id=option, classes="option")

    def follow_settings(self) -> None:
        """A setting that was just saved wins over an older choice made here."""
        before, self._base = self._base, self.app.settings
        if before is not self._base:
            old, new = before.model_dump(), self._base.model_dump()
            for name in list(self._chosen):
                section, key = name.split(".")
                if old[section][key] != new[section][key]:
                    del self._chosen[name]
            self._change({})

    def choose(self, option: str) -> None:
        research = self.settings.research
        if option == "depth":
            depths = list(PRESETS)
            self._change({"research.depth": depths[(depths.index(research.depth) + 1) % len(depths)]})
        elif option == "review":
            self._change({"research.review": not research.review})
        elif option == "hold":
            self._change({"research.hold_plan": not research.hold_plan})
        elif option == "hosted":
            self._change({"hosted.enabled": not self.settings.hosted.enabled})
        else:
            from deep_tui.ui.screens.home.documents import DocumentsDialog

            self.app.push_screen(DocumentsDialog(self.settings.search, self._base.search), self._change)

    def on_click(self, event: events.Click) -> None:
        clicked, _ = self.screen.get_widget_at(*event.screen_offset)
        if clicked.id in _OPTIONS:
            self.choose(clicked.id)

    def on_text_area_changed(self, event: TextBox.Changed) -> None:
        """litellm loads while the question is typed."""
        if event.text_area.text and self._base.model.in_use:
            from deep_tui.llm import gateway

            gateway.start()

    @work
    async def on_text_box_submitted(self, event: TextBox.Submitted) -> None:
        if not await self.app.start_research(event.text, self.overrides):
            event.box.give_back(event.text)

    def _change(self, values: Overrides | None) -> None:
        self._chosen.update(values or {})
        self.query_one(TextBox).border_subtitle = describe_setup(self.settings)
        for option in _OPTIONS:
            self.query_one(f"#{option}", Static).update(self._label(option))

    def _label(self, option: str) -> Content:
        research, docs = (settings := self.settings).research, settings.search.docs
        folder = Path(docs[0]).name if len(docs) == 1 else counted(len(docs), "place")
        text, is_on = {
            "depth": (f"Depth: {research.depth}", True),
            "review": (f"{'○●'[research.review]} Literature review", research.review),
            "hold": (f"{'○●'[research.hold_plan]} Approve plan", research.hold_plan),
            "documents": (f"● {one_line(folder)}" if docs else "○ Documents", bool(docs)),
        }[option]
        key = key_for(self, f"home.{option}")
        return Content.assemble((key, "bold $primary"), " ", (text, "" if is_on else "$text-muted"))


def describe_setup(settings: Settings) -> Content:
    model = (settings.model.name or "").removeprefix("ollama_chat/") if settings.model.in_use else "built-in analyst"
    labels = {name: service.label for name, service in SEARCH_SERVICES.items()} | _OWN_SOURCES
    if settings.hosted.enabled:
        return Content(one_line(f"{model} · a paid, hosted job of {settings.hosted.model}"))
    tools = list(settings.tools.servers) if settings.model.in_use else []
    earlier = [counted(len(settings.search.sessions), "earlier session")] if settings.search.sessions else []
    sources = ", ".join([*earlier, *(labels.get(name, name) for name in settings.search.active), *tools]) or "no search"
    cap = f" · at most ${settings.budget.max_cost:g}" if settings.budget.max_cost and settings.model.in_use else ""
    return Content(one_line(f"{model} · {sources}{cap}"))

"""All the settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from deep_tui import paths
from deep_tui.settings.base import Section
from deep_tui.settings.hosted import HostedSettings
from deep_tui.settings.model import ModelSettings
from deep_tui.settings.ranking import RankingSettings
from deep_tui.settings.reading import ReadingSettings
from deep_tui.settings.research import Budget, ResearchSettings, UserSettings
from deep_tui.settings.services import DiscordSettings
from deep_tui.settings.tools import ToolSettings
from deep_tui.settings.ui import UiSettings
from deep_tui.settings.web import FetchSettings, SearchSettings

Overrides = Mapping[str, Any]
"""Values by dotted name, such as {"research.depth": "quick"}."""


class Settings(Section):
    model: ModelSettings = ModelSettings()
    research: ResearchSettings = ResearchSettings()
    budget: Budget = Budget()
    search: SearchSettings = SearchSettings()
    fetch: FetchSettings = FetchSettings()
    reading: ReadingSettings = ReadingSettings()
    ranking: RankingSettings = RankingSettings()
    tools: ToolSettings = ToolSettings()
    hosted: HostedSettings = HostedSettings()
    user: UserSettings = UserSettings()
    ui: UiSettings = UiSettings()
    discord: DiscordSettings = DiscordSettings()
    config_root: Path = Field(default_factory=paths.config_dir, exclude=True)
    """The folder of the settings file, the .env file and the user's prompts and themes."""

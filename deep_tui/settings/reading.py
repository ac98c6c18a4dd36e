"""Turning pages and files into text."""

from pydantic import Field

from deep_tui.settings.base import Section


class ReadingSettings(Section):
    min_characters: int = Field(40, ge=0, description="A web page with less text is skipped.")
    max_characters: int = Field(5_000_000, ge=1000, description="A source with more text is refused.")

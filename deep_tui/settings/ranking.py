"""Ranking passages."""

from pydantic import Field

from deep_tui.settings.base import Section


class RankingSettings(Section):
    embeddings: bool = Field(True, description="Rank and check by meaning too, with a model fetched on first use.")

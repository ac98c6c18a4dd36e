"""Ranking passages."""

from pydantic import Field

from deep_tui.settings.base import Section


class RankingSettings(Section):
    embeddings: bool = Field(True, description="Rank and check by meaning too, with a model fetched on first use.")
    rerank_model: str | None = Field(
        None, description='A litellm rerank model, such as "cohere/rerank-v3.5". It is sent each topic\'s passages.'
    )
    rerank_url: str | None = Field(None, description="The rerank service's address. Unset: the provider's own.")
    rerank_timeout: float = Field(15, gt=0, description="Seconds to wait for the rerank model.")

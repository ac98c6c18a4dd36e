"""Ranking passages, and the small models that run on this machine."""

from pydantic import Field

from deep_tui.settings.base import Section


class RankingSettings(Section):
    embeddings: bool = Field(
        True, description="Rank and check by meaning, with small models fetched on first use. False turns off them all."
    )
    cross_encoder_model: str = Field(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        description='It reads whether a passage answers a question: a name on Hugging Face, a folder, or "none".',
    )
    multilingual_cross_encoder_model: str = Field(
        "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
        description="The same for other languages than English. It is fetched only when one is met.",
    )
    embedding_model: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description='It finds passages that use other words: a name on Hugging Face, a folder, or "none".',
    )
    multilingual_embedding_model: str = Field(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        description="The same for other languages than English. It is fetched only when words find no answer in one.",
    )
    entailment_model: str = Field(
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        description='It reads whether a passage bears out a sentence: a name on Hugging Face, a folder, or "none".',
    )
    multilingual_entailment_model: str = Field(
        "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
        description="The same for other languages than English. It is fetched only when one is met.",
    )
    rerank_model: str | None = Field(
        None, description='A litellm rerank model, such as "cohere/rerank-v3.5". It is sent each topic\'s passages.'
    )
    rerank_url: str | None = Field(None, description="The rerank service's address. Unset: the provider's own.")
    rerank_timeout: float = Field(15, gt=0, description="Seconds to wait for the rerank model.")

"""What the small local models do for a table in a chat model's place."""

import asyncio
from collections.abc import Callable

from deep_tui.analysts.tables import LoadCrossEncoder
from deep_tui.notices import Notify
from deep_tui.ranking.cross_encoder import load_cross_encoder
from deep_tui.ranking.embedding import load_embedder
from deep_tui.research.work.context import Context
from deep_tui.session.records import Source
from deep_tui.settings.ranking import RankingSettings
from deep_tui.text.words import language_of, terms

_OPENING = 700
_COMPARED = 12
_UNRELATED, _ON_THE_SUBJECT = 0.2, 0.3
"""Closeness to the question, from 0 to 1."""


def cross_encoder_loader(context: Context) -> LoadCrossEncoder:
    """It is loaded only if a sentence needs reading."""
    goal, loading = context.session.goal, context.model_loading
    return lambda: load_cross_encoder(context.settings.ranking, language_of(goal), *loading)


async def is_unrelated(context: Context, source: Source, best_passages: list[str]) -> bool:
    """A question such as "What do these papers find?" names no subject. It is close to no document, and all stay."""
    goal, settings, loading = context.session.goal, context.settings.ranking, context.model_loading
    documents = await context.documents([source, *context.session.latest_sources()[:_COMPARED]])
    own, *others = (f"{each.title}\n{text[:_OPENING]}" for each, text in documents)

    def judge() -> bool:
        closeness = _closeness_to(goal, settings, loading)
        return max(closeness([own, *best_passages])) < _UNRELATED and max(closeness(others)) >= _ON_THE_SUBJECT

    return bool(others) and await asyncio.to_thread(judge)


def _closeness_to(
    question: str, settings: RankingSettings, loading: tuple[Notify, bool]
) -> Callable[[list[str]], list[float]]:
    """By meaning, or else by the share of its words that a text has."""
    language = language_of(question)
    name = settings.embedding_model if language == "en" else settings.multilingual_embedding_model
    if embedder := load_embedder(settings.embeddings, *loading, name):
        asked = embedder.embed([question])[0]
        return lambda texts: [float(each) for each in embedder.embed(texts) @ asked]
    wanted = set(terms(question, language))
    return lambda texts: [len(wanted.intersection(terms(text, language))) / (len(wanted) or 1) for text in texts]

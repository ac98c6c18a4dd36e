"""A small local model that reads a question and a passage together, and says whether one answers the other."""

from functools import cache, lru_cache

from deep_tui.notices import Notify
from deep_tui.ranking.local_models import LocalModel, ModelChoice, load_model
from deep_tui.settings.model import NO_MODEL
from deep_tui.settings.ranking import RankingSettings

_MOST_TOKENS = 224


class CrossEncoder:
    def __init__(self, model: LocalModel) -> None:
        self._model = model
        self.log_odds = lru_cache(maxsize=2048)(self._log_odds)

    def _log_odds(self, question: str, passage: str) -> float:
        return float(self._model.run(question, passage, max_tokens=_MOST_TOKENS)[-1])


def load_cross_encoder(
    settings: RankingSettings, language: str, notify: Notify, download: bool = True
) -> CrossEncoder | None:
    """None if it is turned off or can't be had. Turning off the English model turns off both. Blocks."""
    setting = "cross_encoder_model" if language == "en" else "multilingual_cross_encoder_model"
    name = getattr(settings, setting) if settings.embeddings and settings.cross_encoder_model != NO_MODEL else NO_MODEL
    choice = ModelChoice(name, "ranking", f"ranking.{setting}", "ranking goes by words alone")
    model = load_model(choice, notify, download)
    return _wrap(model) if model else None


_wrap = cache(CrossEncoder)

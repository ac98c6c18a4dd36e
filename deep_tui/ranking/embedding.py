"""A small sentence embedding that runs on this machine, with its results cached on disk."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from deep_tui.cache import cache_database
from deep_tui.errors import SourceError
from deep_tui.notices import Notify
from deep_tui.ranking.local_models import LocalModel, ModelChoice, load_model
from deep_tui.settings.ranking import RankingSettings
from deep_tui.strings import digest

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]

MODEL = RankingSettings().embedding_model
_SCHEMA = "create table if not exists vector (key text unique, value blob);"
_MOST_TOKENS = 160
_MOST_CACHED = 100_000  # about 80 MB on disk


class Embedder:
    def __init__(self, model: LocalModel) -> None:
        self._model = model
        self._running = threading.Semaphore(2)
        # Topics that are ranked side by side share passages, which reach the disk only when a ranking ends.
        self._compute_once = lru_cache(maxsize=256)(lambda text: self._compute(text))

    def embed(self, texts: Sequence[str]) -> "Vectors":
        """One row of unit length for each text. Blocks."""
        import numpy as np

        keys = [digest(self._model.id, text, length=24) for text in texts]
        with self._running:
            known = _recall(keys)
            missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
            fresh = {key: self._compute_once(text) for key, text in missing.items()}
            _remember(fresh)
        known |= fresh
        packed = np.frombuffer(b"".join(known[key] for key in keys), dtype=np.float16)
        return packed.reshape(len(keys), self._model.width).astype(np.float32)

    def _compute(self, text: str) -> bytes:
        import numpy as np

        mean = self._model.run(text, max_tokens=_MOST_TOKENS)
        return bytes((mean / np.linalg.norm(mean)).astype(np.float16).tobytes())


def _recall(keys: list[str]) -> dict[str, bytes]:
    """A cache that can't be used only costs time."""
    with suppress(SourceError), cache_database("embeddings", _SCHEMA) as cache:
        return dict(row for key in keys for row in cache.execute("select key, value from vector where key = ?", [key]))
    return {}


def _remember(vectors: dict[str, bytes]) -> None:
    if vectors:
        with suppress(SourceError), cache_database("embeddings", _SCHEMA) as cache:
            cache.executemany("insert or ignore into vector values (?, ?)", vectors.items())
            cache.execute("delete from vector where rowid <= (select max(rowid) from vector) - ?", [_MOST_CACHED])


_embedder_for = cache(Embedder)


def load_embedder(
    enabled: bool, notify: Notify | None = None, download: bool = True, name: str = MODEL
) -> Embedder | None:
    """None if it is turned off or can't be had. Blocks."""
    choice = ModelChoice(name, "embedding", "ranking.embedding_model", "passages in other words may be missed")
    model = load_model(choice, notify or (lambda _: None), download) if enabled else None
    return _embedder_for(model) if model else None

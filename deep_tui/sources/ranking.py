"""Ranking the passages of saved pages for a topic."""

from collections.abc import Sequence

from deep_tui.session.records import Source
from deep_tui.settings import Settings
from deep_tui.sources.documents import Candidate, Notify
from deep_tui.sources.duplicates import overlap
from deep_tui.sources.passages import split_passages
from deep_tui.sources.words import terms


class Ranker:
    def __init__(self, settings: Settings, notify: Notify) -> None:
        self._settings = settings
        self._notify = notify

    def rank(
        self,
        queries: Sequence[str],
        documents: Sequence[tuple[Source, str]],
        *,
        limit: int,
        seen: Sequence[str] = (),
        trusted: Sequence[str] = (),
        since: str = "",
        hurry: bool = False,
    ) -> list[Candidate]:
        """The relevant passages, best first. `queries` begins with the topic; the rest is context. Blocks."""
        import bm25s

        passages = [(source, passage) for source, text in documents for passage in split_passages(text)]
        wanted = terms(" ".join([queries[0], *queries]))
        if not passages or not wanted:
            return []
        index = bm25s.BM25()
        index.index(
            [terms(" ".join([s.title, *p.headings, p.text])) or ["_"] for s, p in passages], show_progress=False
        )
        scores = index.get_scores(wanted)
        best = [i for i in scores.argsort()[::-1][: limit * 2] if scores[i] > 0]
        found = [Candidate(*passages[i], float(scores[i] / scores.max())) for i in best]
        return [c for c in found if all(overlap(c.passage.text, quote) < 0.9 for quote in seen)][:limit]

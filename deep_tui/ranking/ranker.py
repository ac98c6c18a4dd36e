"""The passages of saved pages that answer a question: words propose candidates, and a cross-encoder reads them."""

import asyncio
import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from deep_tui.children import per_process
from deep_tui.notices import Notify
from deep_tui.ranking.candidates import Candidate, find_candidates
from deep_tui.ranking.cross_encoder import CrossEncoder, load_cross_encoder
from deep_tui.ranking.embedding import load_embedder
from deep_tui.ranking.quotes import Quote
from deep_tui.ranking.standing import predates
from deep_tui.session.records import Evidence, Source
from deep_tui.settings import Settings
from deep_tui.settings.model import NO_MODEL
from deep_tui.text.words import language_of, names_in, tokens

_SPREAD = 4
"""Log odds are divided by this, so that scores near 1 still tell passages apart."""
_WORTH_KEEPING = 7
"""How far below the best a passage may be, in log odds."""
_PULL_OF_THE_PAGE = 0.4
_TABLE_ROW = 3
"""What a row is given back in log odds, since cross-encoders know only prose."""
_IN_DOUBT = -0.1
_LONG_FILE = 200
"""Passages."""
_MOST_EMBEDDED = 120
_threads = per_process(lambda: ThreadPoolExecutor(2, "ranking"))


async def in_turn(rank: Callable[[], list[Quote]]) -> list[Quote]:
    """In threads of its own. A burst of topics would fill the loop's, and keep arriving pages from being saved."""
    return await asyncio.get_running_loop().run_in_executor(_threads(), rank)


class Ranker:
    def __init__(self, settings: Settings, notify: Notify, *, download: bool = True) -> None:
        self._settings, self._notify, self._download = settings.ranking, notify, download

    def rank(
        self,
        queries: Sequence[str],
        documents: Sequence[tuple[Source, str]],
        *,
        limit: int,
        reads: int = 0,
        seen: Sequence[str] = (),
        trusted: Sequence[str] = (),
        since: str = "",
        question: str = "",
        hurry: bool = False,
        strict: bool = True,
        leniency: float = 0,
        broad: bool = False,
    ) -> list[Quote]:
        """The best passages, best first. If `strict`, there are none unless one `answers`. Blocks.

        A long file on something that the question names still gives its nearest passages, scored as not answering.

        `queries` begins with what is asked, best as a whole question, and the rest only help to find candidates.
        `question` is the user's own, and `seen` the quotes already kept. The cross-encoder `reads` that many passages,
        twice `limit` by default and none in a `hurry`. `leniency` is added to its log odds. A `broad`
        question wants a subject explained, and not one fact.
        """
        language = language_of(question or queries[0])
        documents = [(source, text) for source, text in documents if not predates(source.publication, since)]
        waiting = find_candidates(queries, question or queries[0], documents, language, trusted, broad)
        reads = reads or 2 * limit
        if language == "en" and 2 * sum(each.page.language != "en" for each in waiting[:reads]) > len(waiting[:reads]):
            language = next(each.page.language for each in waiting if each.page.language != "en")
        model = None if hurry or not waiting else load_cross_encoder(self._settings, language, *self._loading)
        if model:
            judged = _read(model, queries[0], waiting, reads)
            if strict and max(judged.values()) + leniency < 0 and not _is_long_file_on(queries[0], waiting[0]):
                unread = [each for each in waiting if each not in judged]
                judged |= _read(model, queries[0], self._by_meaning(queries[0], unread, language, reads), reads // 2)
        else:
            judged = {
                each: each.log_odds_by_words for each in waiting[: reads + len(seen)] if each.coverage or not strict
            }
        best = max(judged.values(), default=0) + (leniency if model else 0)
        if judged and best < 0 and _is_long_file_on(queries[0], waiting[0]):
            best = _IN_DOUBT
        elif not judged or (strict and best < 0):
            return []
        # What is known of the pages reorders their passages, but has no say in whether there is an answer.
        worth = {each: log_odds + each.prior for each, log_odds in judged.items()}
        # A page that answers is likely to stay on the subject, whatever words it goes on to use.
        best_of = {each.page: worth[each] for each in sorted(worth, key=worth.__getitem__)}
        worth = {each: own + _PULL_OF_THE_PAGE * (best_of[each.page] - own) for each, own in worth.items()}
        top = max(worth.values())
        ranked = [
            Quote(Evidence.of(each.source, each.passage), each.source, _score(best + worth[each] - top))
            for each in sorted(worth, key=lambda each: -worth[each])
            if each.passage.text not in seen and (not strict or worth[each] >= top - _WORTH_KEEPING - leniency)
        ]
        return ranked[:limit]

    @property
    def _loading(self) -> tuple[Notify, bool]:
        return self._notify, self._download

    def _by_meaning(self, asked: str, unread: list[Candidate], language: str, reads: int) -> list[Candidate]:
        """The answer may be in other words. A passage is embedded once, whatever is asked of it later."""
        name = self._settings.embedding_model if language == "en" else self._settings.multilingual_embedding_model
        is_needed = len(unread) > reads and self._settings.embedding_model != NO_MODEL
        embedder = load_embedder(is_needed, *self._loading, name)
        if embedder is None:
            return unread
        unread = unread[:_MOST_EMBEDDED]
        vectors = embedder.embed([asked, *(each.page.in_context(each.passage) for each in unread)])
        return [unread[place] for place in (-vectors[1:] @ vectors[0]).argsort(kind="stable")[: reads // 2]]


def _read(model: CrossEncoder, asked: str, waiting: list[Candidate], reads: int) -> dict[Candidate, float]:
    """The most promising first. The last third of the reads go to the pages that these show to be the best."""

    def log_odds(each: Candidate) -> float:
        return model.log_odds(asked, each.page.in_context(each.passage)) + _TABLE_ROW * bool(each.passage.table_header)

    first = reads - reads // 3
    judged = {each: log_odds(each) for each in waiting[:first]}
    pages = {each.page: judged[each] + each.prior for each in sorted(judged, key=lambda e: judged[e] + e.prior)}
    worst = min(pages.values(), default=0)
    further = sorted(waiting[first:], key=lambda each: -each.promise - pages.get(each.page, worst))
    return judged | {each: log_odds(each) for each in further[: reads - first]}


def _is_long_file_on(asked: str, candidate: Candidate) -> bool:
    """So little of it is read that nobody can say that it holds no answer."""
    names = (name.casefold() for name in names_in(f"of {asked}"))
    is_long = candidate.source.kind == "file" and len(candidate.page.passages) > _LONG_FILE
    return is_long and any(name.split()[0] in tokens(candidate.page.name) for name in names)


def _score(log_odds: float) -> float:
    return round(1 / (1 + math.exp(-log_odds / _SPREAD)), 4)

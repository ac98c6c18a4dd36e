"""The passages of saved pages that answer a question: words propose candidates, and a cross-encoder reads them."""

import asyncio
import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

from deep_tui.children import per_process
from deep_tui.notices import Notify
from deep_tui.ranking.candidates import Candidate, find_candidates, spread
from deep_tui.ranking.cross_encoder import CrossEncoder, load_cross_encoder
from deep_tui.ranking.embedding import load_embedder
from deep_tui.ranking.pages import Page, search_terms
from deep_tui.ranking.quotes import Quote
from deep_tui.ranking.standing import predates, supersedes
from deep_tui.session.records import Evidence, Source
from deep_tui.settings import Settings
from deep_tui.settings.model import NO_MODEL
from deep_tui.strings import count_words
from deep_tui.text.words import language_of, names_in, terms

SHORT_QUESTION = 14
"""Words."""
_SPREAD = 4
"""Log odds are divided by this, so that scores near 1 still tell passages apart."""
_WORTH_KEEPING = 7
"""How far below the best a passage may be, in log odds."""
_TABLE_ROW = 3
"""What a row is given back in log odds, since cross-encoders know only prose."""
_IN_DOUBT = -0.1
_ABSENT = 6
"""How sure the cross-encoder must be of a page that has none of the question's words."""
_NEAR = 5
"""How far short of an answer a passage may fall and still bear on the question."""
_OTHER_LANGUAGES = 2.5
"""The multilingual cross-encoder gives plain answers lower scores."""
_BY_WORDS = 1
"""How far short of an answer a passage may fall if it and its page have most of the question's words."""
_READ_TWICE = 16
_WITNESSES, _AS_GOOD = 5, 2
"""How many of the best passages show what the subject is, and how far behind them one may read in other words."""
_MOST_EMBEDDED = 120
_threads = per_process(lambda: ThreadPoolExecutor(2, "ranking"))


async def in_ranking_thread(rank: Callable[[], list[Quote]]) -> list[Quote]:
    """In threads of its own. A burst of topics would fill the loop's, and keep arriving pages from being saved."""
    return await asyncio.get_running_loop().run_in_executor(_threads(), rank)


class Ranker:
    def __init__(self, settings: Settings, notify: Notify) -> None:
        self._settings, self._notify = settings.ranking, notify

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
        """The best passages, best first. Blocks.

        `queries` begins with what is asked, best as a whole question, and the rest only help to find candidates.
        `question` is the user's own, and `seen` the quotes already kept. The cross-encoder `reads` that many passages,
        twice `limit` by default and none in a `hurry`. A `broad` question wants a subject explained, and not one fact.

        If `strict`, there are none unless one `answers`, or it is in doubt whether one does: the best falls short by
        less than `leniency` in log odds, or its page is about something that the question names and may lead on.
        """
        language = language_of(question or queries[0])
        documents = [(source, text) for source, text in documents if not predates(source.publication, since)]
        waiting = find_candidates(queries, question or queries[0], documents, language, trusted, broad)
        reads = reads or 2 * limit
        if language == "en" and 2 * sum(each.page.language != "en" for each in waiting[:reads]) > len(waiting[:reads]):
            language = next(each.page.language for each in waiting if each.page.language != "en")
        model = None if hurry or not waiting else load_cross_encoder(self._settings, language, self._notify)
        if model:
            judged = _read(model, queries[0], waiting, reads)
            leniency = leniency if language == "en" else max(leniency, _OTHER_LANGUAGES)
            if any(each.coverage > 0.5 and odds >= -_BY_WORDS for each, odds in judged.items()):
                leniency = max(leniency, _BY_WORDS)
            bar = -math.inf if _may_lead_on(queries[0], judged) else -leniency
            if strict and max(judged.values()) < bar:
                unread = [each for each in waiting if each not in judged]
                judged |= _read(model, queries[0], self._by_meaning(queries[0], unread, language, reads), reads // 2)
        else:
            judged = {c: c.log_odds_by_words for c in waiting[: reads + len(seen)] if c.coverage or not strict}
            bar = 0
        if not judged or (strict and max(judged.values()) < bar):
            return []
        best = max(*judged.values(), _IN_DOUBT if strict else -math.inf)
        within = _WORTH_KEEPING + max(leniency, _NEAR * broad) if strict else math.inf
        if model and broad and strict:
            judged = _on_the_subject(queries[0], judged, language)
        ranked = _ordered(_read_alone(model, queries[0], judged) if model and not broad else judged, within, broad)
        if model and not _is_borne_out(ranked[0][0].page, judged):
            best = min(best, _IN_DOUBT)
        return [
            Quote(Evidence.of(each.source, each.passage), each.source, _score(best - behind))
            for each, behind in ranked
            if each.passage.text not in seen
        ][:limit]

    def _by_meaning(self, asked: str, unread: list[Candidate], language: str, reads: int) -> list[Candidate]:
        """The answer may be in other words. A passage is embedded once, whatever is asked of it later."""
        name = self._settings.embedding_model if language == "en" else self._settings.multilingual_embedding_model
        is_needed = len(unread) > reads and self._settings.embedding_model != NO_MODEL
        embedder = load_embedder(is_needed, self._notify, name=name)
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


def _read_alone(model: CrossEncoder, asked: str, judged: dict[Candidate, float]) -> dict[Candidate, float]:
    """Under a fitting title all of a page's passages sound like answers. Without it, the one with the fact wins."""
    best = sorted(judged, key=lambda each: -judged[each] - each.prior)[:_READ_TWICE]
    prose = (each for each in best if not each.passage.table_header)
    shifts = {each: (model.log_odds(asked, each.passage.text) - judged[each]) / 2 for each in prose}
    usual = sum(shifts.values()) / max(len(shifts), 1)
    return judged | {each: judged[each] + shift - usual for each, shift in shifts.items()}


def _on_the_subject(asked: str, judged: dict[Candidate, float], language: str) -> dict[Candidate, float]:
    """The question's words that the best passages share are its subject. One with none of them matched by its wording.

    So "How does PostgreSQL handle inheritance?" is not explained by PostgreSQL's page on error handling.
    """
    wanted = set(search_terms(asked, language)).difference(*(search_terms(name, language) for name in names_in(asked)))
    held = {each: wanted.intersection(search_terms(each.page.in_context(each.passage), language)) for each in judged}
    best = sorted(judged, key=lambda each: -judged[each])[:_WITNESSES]
    subject = {term for term in wanted if 2 * sum(term in held[each] for each in best) > _WITNESSES}
    in_other_words = judged[best[-1]] - _AS_GOOD
    return {
        each: odds
        for each, odds in judged.items()
        if not subject or subject & held[each] or odds >= in_other_words or each.page.language != language
    }


def _ordered(judged: dict[Candidate, float], within: float, broad: bool) -> list[tuple[Candidate, float]]:
    """Each with how far it is behind the first. What is known of the pages counts here, but not toward an answer."""
    worth = {each: log_odds + each.prior for each, log_odds in judged.items()}
    first = max(worth, key=worth.__getitem__)
    top = worth[first]
    # A later edition may put the same matter in words that fit the question less well.
    later = (each for each in worth if supersedes(each.source, first.source) and judged[each] > -_NEAR)
    if successor := max(later, key=worth.__getitem__, default=None):
        worth[successor] = max(worth[successor], top - 1)
    # A page that answers is likely to stay on the subject, whatever words it goes on to use.
    best_of = {each.page: worth[each] for each in sorted(worth, key=worth.__getitem__)}
    kept = {each: own for each, own in worth.items() if top - (own + best_of[each.page]) / 2 <= within}
    return sorted(((each, top - own) for each, own in spread(kept, broad).items()), key=lambda pair: pair[1])


def _is_borne_out(page: Page, judged: dict[Candidate, float]) -> bool:
    """The right subject is easily taken for an answer, so a page that lacks the question's words must read better."""
    own = (each for each in judged if each.page is page)
    return any(judged[each] >= _ABSENT * each.absent + _TABLE_ROW * (each.slightness == 1) for each in own)


def _may_lead_on(asked: str, candidates: Iterable[Candidate]) -> bool:
    """A long file is only sampled, and a long question may take several steps, of which such a page is the first."""
    names = [own for name in names_in(f"of {asked}") if (own := set(terms(name)))]

    def leads_on(each: Candidate) -> bool:
        if each.is_in_a_long_file:
            return any(name & each.page.name_terms for name in names)
        title = set(terms(each.source.title.split(" (")[0]))
        return count_words(asked) > SHORT_QUESTION and any(name <= title and len(title - name) < 2 for name in names)

    return any(map(leads_on, candidates))


def _score(log_odds: float) -> float:
    return round(1 / (1 + math.exp(-log_odds / _SPREAD)), 4)

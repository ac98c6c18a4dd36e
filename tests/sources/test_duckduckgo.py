"""The default search. ddgs is replaced at its boundary, except where its engine is pointed at loopback."""

import asyncio
from collections import Counter
from dataclasses import replace
from datetime import date
from itertools import cycle
from urllib.parse import quote

import pytest
from ddgs.engines.duckduckgo import Duckduckgo
from ddgs.exceptions import DDGSException, TimeoutException

from deep_tui.doctor import diagnosis
from deep_tui.errors import SourceError
from deep_tui.settings import Settings
from deep_tui.settings.web import SEARCH_SERVICES
from deep_tui.settings.web_service import Rate
from deep_tui.sources.search import duckduckgo
from deep_tui.sources.search.errors import SearchGoneError
from tests.support.visitor import Visitor
from tests.support.web import Answer, FakeWeb

RESULTS = [{"title": "Logs\x1b", "href": "https://example.org/wal#top", "body": "Readers go on."}]
NOTHING = DDGSException("No results found.")


class Library:
    """Stands in for ddgs.DDGS. `answer(query, engine)` gives results or an error."""

    def __init__(self):
        self.answer = lambda query, engine: RESULTS
        self.calls = []

    def text(self, query, **options):
        self.calls.append({"query": query, **options})
        if isinstance(answer := self.answer(query, options["backend"]), Exception):
            raise answer
        return answer

    @property
    def engines(self):
        return Counter(call["backend"] for call in self.calls)


@pytest.fixture
def site(monkeypatch):
    duckduckgo._engines.clear()
    monkeypatch.setitem(SEARCH_SERVICES, "duckduckgo", replace(SEARCH_SERVICES["duckduckgo"], rate=Rate(2)))
    with FakeWeb() as site:
        yield site


@pytest.fixture
def library(monkeypatch):
    library = Library()
    monkeypatch.setattr("ddgs.DDGS", lambda **options: library)
    return library


@pytest.fixture
def visitor(site, library):
    return Visitor(site, search__retry_wait=0)


async def test_results_become_hits_of_the_questions_region(library, visitor):
    [found] = await visitor.search("duckduckgo", "Protokolle", since=str(date.today()), language="de")
    assert (found.hit.url, found.hit.title) == ("https://example.org/wal", "Logs")
    assert {"query": "Protokolle", "timelimit": "d", "region": "de-de"}.items() <= library.calls[0].items()


async def test_the_engines_share_the_searches(library, visitor):
    for number in range(10):
        await visitor.search("duckduckgo", f"log {number}")
    assert list(library.engines.values()) == [2] * 5


async def test_blocked_engines_rest_and_a_fitful_one_is_asked_again(library, visitor):
    fitful = cycle([NOTHING, RESULTS, NOTHING, NOTHING, RESULTS, RESULTS])
    library.answer = lambda query, engine: next(fitful) if engine == "yahoo" else NOTHING
    await visitor.search("duckduckgo")
    before = library.engines
    for number in range(10):
        assert await visitor.search("duckduckgo", f"log {number}")
    assert set(library.engines - before) == {"yahoo"}
    assert "may be a block. Trying again" in visitor.notices[0]


async def test_nothing_matched_if_another_query_works(library, visitor):
    library.answer = lambda query, engine: NOTHING if query == "xqzzy" else RESULTS
    assert await visitor.search("duckduckgo", "xqzzy") == []


async def test_a_block_is_no_empty_result_and_ends_the_searching(library, visitor):
    library.answer = lambda query, engine: RESULTS if len(library.calls) <= 8 else NOTHING
    searches = [visitor.search("duckduckgo", f"log {number}") for number in range(17)]
    outcomes = await asyncio.gather(*searches, return_exceptions=True)
    assert [isinstance(each, SearchGoneError) for each in outcomes] == [False] * 8 + [True] * 9
    assert "turning searches away" in str(outcomes[-1]) and outcomes[-1].temporary
    assert len(library.calls) <= 8 + 20
    assert not any(call["query"] == "log 12" for call in library.calls)


@pytest.mark.parametrize(
    ("error", "cause"),
    [(NOTHING, "turning searches away"), (TimeoutException(), "in time"), (DDGSException("no route"), "no route")],
)
async def test_a_lasting_failure_is_never_an_empty_result(library, visitor, error, cause):
    library.answer = lambda query, engine: error
    with pytest.raises(SourceError, match=cause) as failure:
        await visitor.search("duckduckgo")
    assert failure.value.temporary


async def test_the_diagnosis_names_the_engines_that_answer(library, visitor):
    library.answer = lambda query, engine: RESULTS if engine == "mojeek" else NOTHING
    assert (await diagnosis.search("duckduckgo", Settings())).endswith("mojeek answered; duckduckgo, brave did not.")


async def test_an_address_comes_through_ddgs_as_the_engine_gave_it(site, monkeypatch):
    url = f"https://example.org/{quote('Annual Report')}/C++?q=a%26b"
    result = f'<div class="body"><h2>Report</h2><a href="{url}">The year in figures.</a></div>'
    monkeypatch.setattr(Duckduckgo, "search_url", site.add_answer("/html", Answer(200, f"<html>{result}</html>")))
    [found] = await Visitor(site, search__duckduckgo_engines="duckduckgo").search("duckduckgo")
    assert found.hit.url == url

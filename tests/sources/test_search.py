import asyncio
from dataclasses import replace
from datetime import date, timedelta
from importlib import import_module

import pytest

from deep_tui.errors import SourceError
from deep_tui.session.records import Publication
from deep_tui.settings import Settings
from deep_tui.settings.web import SEARCH_SERVICES
from deep_tui.settings.web_service import Rate
from deep_tui.sources.catalogue import offer_other_searches, services_in_use
from tests.support.visitor import Visitor, in_turn
from tests.support.web import Answer, FakeWeb

KEY = "secret-key-123456"
AGENT = "deep-tui/1 (research assistant; me@example.org)"
URL, DIRTY_URL = "https://example.org/wal", "https://Example.org/wal?utm_source=x#top"
TITLE, DIRTY_TITLE = "Logs [/x] vector<int>", " Logs\n[/x] \u202evector<int>"
FEED = '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom">{}</feed>'
ENTRY = f"""<entry><id>{DIRTY_URL}</id><title>{DIRTY_TITLE.replace("<", "&lt;")}</title>
    <summary>Readers\n go on.</summary><published>2024-03-05T10:00:00Z</published>
    <author><name>First Author</name></author><author><name>A Group</name></author>
    <link title="pdf" href="https://example.org/wal.pdf"/>
    <arxiv:doi>10.1000/wal</arxiv:doi><arxiv:journal_ref>Storage &amp; Logs</arxiv:journal_ref></entry>"""
WORK = {
    "DOI": "10.1000/wal",
    "URL": DIRTY_URL,
    "title": [DIRTY_TITLE.replace("<", "&lt;")],
    "container-title": ["Storage &amp; Logs"],
    "author": [{"given": "First", "family": "Author"}, {"name": "A Group"}],
    "abstract": "<jats:title>Abstract</jats:title><jats:p>Readers <jats:italic>go</jats:italic> on.</jats:p>",
    "issued": {"date-parts": [[2024, 3, 5]]},
    "link": [{"URL": "https://example.org/wal.pdf", "content-type": "application/pdf"}],
    "license": [{"URL": "https://creativecommons.org/licenses/by/4.0/"}],
}
PAPER = {
    "id": "7",
    "source": "MED",
    "pmcid": "PMC7",
    "isOpenAccess": "Y",
    "doi": "10.1000/wal",
    "title": "Logs in <i>vivo</i>.",
    "abstractText": "<h4>Results</h4>Readers go on.",
    "authorList": {"author": [{"firstName": "First", "lastName": "Author"}, {"collectiveName": "A Group"}]},
    "journalInfo": {"journal": {"title": "Storage & Logs"}},
    "firstPublicationDate": "2024-03-05",
}
JATS = """<?xml version="1.0"?><!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "JATS.dtd"><article><front>
<journal-meta><journal-id>stor-logs</journal-id></journal-meta><article-meta><title-group><article-title>Logs in vivo
</article-title></title-group><abstract><p>Readers go on while a writer appends to the log.</p></abstract>
</article-meta></front><body><sec><title>Results</title>
<p>The log held 10<sup>6</sup> pages in each of the <italic>five</italic>
trials.<sup><xref ref-type="bibr">12</xref></sup></p><sec><title>Speed</title><table-wrap><label>Table 1</label>
<caption><p>Commits by mode.</p></caption><table><thead><tr><th>Mode</th><th>Commits</th></tr></thead><tbody>
<tr><td>Log</td><td>420</td></tr></tbody></table></table-wrap>
</sec></sec></body>
<back><ref-list><ref>Cited work</ref></ref-list></back>
</article>"""
RESULT = {"url": DIRTY_URL, "title": DIRTY_TITLE, "content": "Readers\n go on."}
FULL = {
    "searxng": {"results": [{**RESULT, "publishedDate": "2024-03-05T00:00:00"}]},
    "tavily": {
        "results": [{**RESULT, "raw_content": "All\x1b of it", "published_date": "Tue, 05 Mar 2024 10:00:00 GMT"}]
    },
    "serper": {
        "organic": [{"link": DIRTY_URL, "title": DIRTY_TITLE, "snippet": "Readers go on.", "date": "Mar 5, 2024"}]
    },
    "wikipedia": {"query": {"pages": {"7": {"fullurl": DIRTY_URL, "title": DIRTY_TITLE, "extract": "Readers go on."}}}},
    "arxiv": FEED.format(ENTRY),
    "crossref": {"message": {"items": [WORK]}},
    "europepmc": {"hitCount": 1, "resultList": {"result": [PAPER]}},
}
EMPTY = {
    "searxng": {"results": [], "unresponsive_engines": []},
    "tavily": {"results": []},
    "serper": {"organic": []},
    "wikipedia": {"batchcomplete": ""},
    "arxiv": FEED.format(""),
    "crossref": {"message": {"items": []}},
    "europepmc": {"hitCount": 0, "resultList": {"result": []}},
}
each_provider = pytest.mark.parametrize("name", FULL)


@pytest.fixture
def site(monkeypatch):
    for name in FULL:
        monkeypatch.setitem(SEARCH_SERVICES, name, replace(SEARCH_SERVICES[name], rate=Rate(8)))
    for variable in ("TAVILY_API_KEY", "SERPER_API_KEY"):
        monkeypatch.setenv(variable, KEY)
    with FakeWeb() as site:
        yield site
        assert site.connections_close()


def answering(site, body, status=200, **settings):
    site.fault = lambda request: Answer(status, body)
    return Visitor(site, **settings)


@pytest.mark.parametrize("name", [name for name in FULL if name != "europepmc"])
async def test_hits_arrive_normalised_and_clean(site, name):
    [found] = await answering(site, FULL[name]).search(name)
    assert (found.hit.url, found.hit.title, found.hit.snippet) == (URL, TITLE, "Readers go on.")
    assert found.hit.publication.published == ("" if name == "wikipedia" else "2024-03-05")
    assert found.text == {"tavily": "All of it", "arxiv": "Readers go on.", "crossref": "Readers go on."}.get(name)
    assert found.hit.abstract_only == (name in ("arxiv", "crossref"))


@pytest.mark.parametrize(
    ("name", "route", "sent"),
    [
        ("searxng", "GET /search", {"q": "the log", "format": "json"}),
        ("tavily", "POST /search", {"query": "the log", "start_date": "2020-01-01", "Authorization": f"Bearer {KEY}"}),
        ("serper", "POST /search", {"q": "the log after:2020-01-01", "num": 10, "X-API-KEY": KEY}),
        ("wikipedia", "GET /w/api.php", {"gsrsearch": "the log", "User-Agent": AGENT}),
        ("arxiv", "GET /api/query", {"search_query": "(all:log) AND submittedDate:[202001010000 TO 299912312359]"}),
        ("crossref", "GET /works", {"mailto": "me@example.org", "filter": "from-pub-date:2020-01-01"}),
        ("europepmc", "GET /search", {"query": "(log) AND FIRST_PDATE:[2020-01-01 TO 2999-12-31]"}),
    ],
)
async def test_each_service_is_asked_in_its_own_way(site, name, route, sent):
    visitor = answering(site, EMPTY[name], search__contact_email="me@example.org", search__retries=0)
    assert await visitor.search(name, "the log", since="2020") == []
    [request] = site.requests
    assert f"{request.method} {request.path}" == route
    assert sent.items() <= {**request.params, **request.json, **request.headers}.items()


@each_provider
async def test_a_throttled_search_waits_in_sight_and_loses_nothing(site, name):
    throttled = Answer(429, headers={"Retry-After": "0.05"})
    site.fault = in_turn(throttled, throttled, Answer(200, FULL[name]))
    visitor = Visitor(site, search__retry_wait=0)
    assert len(await visitor.search(name)) == 1
    assert site.requests[2].at - site.requests[0].at >= 0.1
    assert ["is limiting requests" in notice and "Trying again" in notice for notice in visitor.notices] == [True, True]


@each_provider
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Answer(429), "429"),
        (Answer(500), "500"),
        (Answer(200, "<html>Sign in to the network</html>"), "can't be read"),
        (Answer(200, [1]), "can't be read"),
        ("garbage", "broken"),
    ],
)
async def test_a_lasting_failure_is_never_an_empty_result(site, name, fault, cause):
    site.fault = lambda request: fault
    with pytest.raises(SourceError, match=f"{SEARCH_SERVICES[name].label}.*{cause}") as failure:
        await Visitor(site, search__retries=1).search(name)
    assert failure.value.temporary and len(site.requests) == 2


@each_provider
async def test_a_silent_service_times_out_in_sight(site, name):
    site.fault = lambda request: "hang"
    visitor = Visitor(site, search__timeout=0.05, search__retries=1)
    with pytest.raises(SourceError, match=r"did not answer in time.*search\.timeout"):
        await visitor.search(name)
    assert len(visitor.notices) == 1


@pytest.mark.parametrize(
    ("name", "status", "said", "remedy"),
    [
        ("tavily", 401, f"Invalid key {KEY}", "rejected the key.*TAVILY_API_KEY"),
        ("tavily", 432, "Plan limit", "no credit"),
        ("tavily", 400, f"Bad request for {KEY}", "Bad request for <"),
        ("serper", 403, "Unauthorized.", "rejected the key.*SERPER_API_KEY"),
        ("serper", 400, "Not enough credits", "no credit"),
        ("searxng", 403, "", "Add json to search.formats"),
        ("wikipedia", 403, "", "set search.contact_email"),
        ("arxiv", 404, "", "search.arxiv_url"),
        ("crossref", 400, "", "search.crossref_url"),
    ],
)
async def test_a_refusal_names_the_remedy_and_is_not_repeated(site, name, status, said, remedy):
    with pytest.raises(SourceError, match=remedy) as failure:
        await answering(site, {"message": said}, status).search(name)
    assert KEY not in str(failure.value) and failure.value.temporary and len(site.requests) == 1


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("searxng", {"results": [], "unresponsive_engines": [["brave", "timeout"]]}, "brave: timeout"),
        ("wikipedia", {"error": {"info": "Search is too busy."}}, "too busy"),
        ("europepmc", {"errCode": 404, "errMsg": "No search criteria provided."}, "No search criteria"),
        ("arxiv", FEED.format("<entry><id>http://arxiv.org/api/errors#x</id><summary>bad</summary></entry>"), "bad"),
    ],
)
async def test_an_error_inside_a_200_is_a_failure(site, name, body, cause):
    with pytest.raises(SourceError, match=cause):
        await answering(site, body).search(name)


@pytest.mark.parametrize("name", ["tavily", "serper"])
async def test_nothing_is_sent_until_there_is_a_usable_key(site, name, monkeypatch):
    variable, visitor = SEARCH_SERVICES[name].key_variable, answering(site, FULL[name])
    for key in ("", "“pasted”"):
        monkeypatch.setenv(variable, key)
        with pytest.raises(SourceError, match=variable):
            await visitor.search(name)
    assert site.requests == []
    monkeypatch.setenv(variable, KEY + "\n")
    assert await visitor.search(name)


async def test_a_key_does_not_follow_a_redirect(site):
    site.fault = in_turn(Answer(307, headers={"Location": site.origin("127.0.0.2") + "/search"}))
    with pytest.raises(SourceError, match="307"):
        await Visitor(site).search("serper")
    assert len(site.requests) == 1


@pytest.mark.parametrize("address", [None, "localhost", "http://", "http://[x", "http://127.0.0.1:99999"])
async def test_a_wrong_address_names_its_setting(site, address):
    with pytest.raises(SourceError, match=r"search\.searxng_url"):
        await Visitor(site, search__searxng_url=address).search("searxng")


@pytest.mark.parametrize("name", ["arxiv", "crossref"])
async def test_papers_carry_their_publication_and_open_pdf(site, name):
    [found] = await answering(site, FULL[name]).search(name)
    authors = ["First Author", "A Group"]
    assert found.hit.publication == Publication(
        published="2024-03-05", authors=authors, venue="Storage & Logs", doi=WORK["DOI"]
    )
    assert found.hit.pdf_url == "https://example.org/wal.pdf"


async def test_a_bare_closed_paper_has_no_text_and_no_pdf(site):
    work = {"DOI": "10.1000/a#b", "issued": {"date-parts": [[None]]}, "link": WORK["link"]}
    [found] = await answering(site, {"message": {"items": [work]}}).search("crossref")
    assert (found.hit.url, found.text, found.hit.pdf_url) == ("https://doi.org/10.1000/a%23b", None, "")
    assert not found.hit.abstract_only


async def test_wikipedia_keeps_its_ranking(site):
    pages = {str(index): {"fullurl": f"{URL}{index}", "index": index} for index in (2, 1)}
    found = await answering(site, {"query": {"pages": pages}}).search("wikipedia")
    assert [each.hit.url for each in found] == [f"{URL}1", f"{URL}2"]


async def test_files_copies_and_the_surplus_are_left_out(site):
    urls = ["file:///notes.txt", None, DIRTY_URL, URL, f"{URL}2", f"{URL}3"]
    body = {"results": [{"url": url, "title": "a\ud800", "content": None} for url in urls]}
    found = await answering(site, body, search__results=2).search("searxng")
    assert [(each.hit.url, each.hit.title) for each in found] == [(URL, "a"), (f"{URL}2", "a")]


async def test_a_long_query_is_cut_to_what_the_service_takes(site):
    url = site.add_page("/a", "<p>Checkpoints</p>")
    assert [found.hit.url for found in await Visitor(site).search("tavily", "checkpoints " * 100)] == [url]


async def test_allowed_domains_and_recency_narrow_the_search(site):
    visitor = answering(site, {"results": [], "organic": []}, search__allowed_domains="a.example,b.example")
    await visitor.search("tavily")
    await visitor.search("serper", "log")
    await visitor.search("searxng", since=str(date.today() - timedelta(days=20)))
    tavily, serper, searxng, *_ = site.requests
    assert tavily.json["include_domains"] == ["a.example", "b.example"]
    assert serper.json["q"] == "log site:a.example OR site:b.example"
    assert searxng.params["time_range"] == "month"


async def test_searches_keep_to_the_services_rate(site, monkeypatch):
    monkeypatch.setitem(SEARCH_SERVICES, "arxiv", replace(SEARCH_SERVICES["arxiv"], rate=Rate(1, interval=0.1)))
    visitor = answering(site, EMPTY["arxiv"])
    await visitor.search("arxiv")
    before_second = site.requests[0].at
    await asyncio.gather(*(visitor.search("arxiv") for _ in range(3)))
    assert site.requests[3].at - before_second >= 0.2


def test_the_catalogue_says_what_is_missing():
    settings = Settings(search={"providers": "tavily,wikipedia,library"}, fetch={"readers": "direct,jina"})
    problems = {service.label: service.problem(settings) for service in services_in_use(settings)}
    assert "TAVILY_API_KEY" in problems.pop("Tavily")
    assert problems == {"Wikipedia": None, "Jina Reader": None}


def test_only_searches_that_would_work_are_offered_as_ready(monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    ready, keyed = offer_other_searches(Settings(), ["duckduckgo"]).split(";")
    assert "brave" in ready and "wikipedia" in ready and "tavily" in keyed
    assert not any(name in ready for name in ("duckduckgo", "searxng", "model"))
    assert "model" in offer_other_searches(Settings(model={"name": "openai/x"}), [])


@pytest.mark.parametrize("name", [name for name, service in SEARCH_SERVICES.items() if not service.through_litellm])
def test_every_provider_has_its_adapter_and_its_address(name):
    assert import_module(f"deep_tui.sources.search.{name}").search
    assert SEARCH_SERVICES[name].url(Settings()) or name in ("duckduckgo", "searxng")


async def test_an_open_paper_of_europe_pmc_is_read_whole(site):
    closed = {**PAPER, "id": "8", "isOpenAccess": "N"}
    visitor = answering(site, {"resultList": {"result": [PAPER, closed]}})
    found, abstract = await visitor.search("europepmc")
    assert (found.hit.url, found.hit.title) == ("https://europepmc.org/article/MED/7", "Logs in vivo")
    assert found.hit.publication == Publication(
        published="2024-03-05", authors=["First Author", "A Group"], venue="Storage & Logs", doi="10.1000/wal"
    )
    assert (abstract.hit.pdf_url, abstract.text) == ("", "Results\n\nReaders go on.")
    site.fault = lambda request: Answer(200, JATS) if request.path == "/PMC7/fullTextXML" else None
    text = (await visitor.read(found.hit.pdf_url)).text
    assert "## Results\n\nThe log held 10⁶ pages in each of the five trials.\n" in text
    assert "### Speed" in text and "Commits by mode." in text and "| Log | 420 |" in text and "Readers go on" in text
    assert "stor-logs" not in text and "Cited work" not in text


async def test_the_questions_language_goes_with_the_query(site, monkeypatch):
    await answering(site, FULL["searxng"]).search("searxng", "Gezeiten", language="de")
    assert site.requests[0].params["language"] == "de"
    english = site.url.replace("//", "//en.")
    monkeypatch.setattr("deep_tui.sources.search.wikipedia.WIKIPEDIA_URL", english)
    monkeypatch.setattr("deep_tui.sources.fetching.service.proxy_for", lambda url: site.url)
    visitor = answering(site, EMPTY["wikipedia"], search__wikipedia_url=english)
    await visitor.search("wikipedia", "Gezeiten", language="de")
    assert [request.headers["Host"][:3] for request in site.requests[1:]] == ["de.", "en."]


async def test_a_wall_that_the_providers_crawler_met_is_not_taken_for_the_page(site):
    wall = "Please enable JavaScript and cookies in your browser to continue."
    [found] = await answering(site, {"results": [{**RESULT, "raw_content": wall}]}).search("tavily")
    assert found.text is None

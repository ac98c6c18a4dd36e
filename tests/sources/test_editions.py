"""Which page is read for an address: after a meta refresh, in the reader's language, and as Wikimedia asks."""

import pytest

from deep_tui.doctor import diagnosis
from deep_tui.errors import SourceError
from deep_tui.settings import Settings, override
from deep_tui.sources.fetching import guard
from tests.support.visitor import Visitor
from tests.support.web import Answer, FakeWeb, article

FACT = "A write-ahead log lets readers go on while one writer appends to it."
PAGE = article("Logs", FACT)
TEXTS = {
    "en": "The server waits for five seconds before it closes an idle connection.",
    "de": "Der Server wartet fünf Sekunden, bevor er eine ruhende Verbindung schließt.",
    "ko": "서버는 사용하지 않는 연결을 닫기 전에 다음 요청을 오 초 동안 기다리며 그 뒤에는 연결을 끊는다.",
}


@pytest.fixture
def site():
    with FakeWeb() as site:
        yield site


def refreshing(content, text="This page has moved. You will be sent on in a moment, or follow this link."):
    return f'<!doctype html><html><head><META HTTP-EQUIV="Refresh" content="{content}"></head><body><p>{text}</p>'


@pytest.mark.parametrize(
    "page",
    [refreshing("0; url=/new"), refreshing("5;URL='new'"), refreshing("0,/new", ""), refreshing("0;/new", FACT * 20)],
)
async def test_a_meta_refresh_is_followed(site, page):
    new = site.add_page("/new", PAGE)
    document = await Visitor(site).read(site.add_page("/old", page))
    assert (document.title, document.final_url) == ("Logs", new)


@pytest.mark.parametrize(
    "page",
    [
        refreshing("300", FACT),
        refreshing("900; url=/timed-out", FACT),
        refreshing("0; url=/old#top", FACT),
        refreshing("0; url=/new", FACT * 20)
        .replace("<META", "<noscript><META")
        .replace("</head>", "</noscript></head>"),
        refreshing("0; url=/new", FACT).replace("<META", "<!-- <META").replace("</head>", "--></head>"),
    ],
)
async def test_a_refresh_that_sends_no_reader_on_is_not_followed(site, page):
    assert FACT in (await Visitor(site).read(site.add_page("/old", page))).text
    assert len(site.fetched) == 1


async def test_a_refresh_meets_the_guard_and_the_domain_policy_and_has_an_end(site, monkeypatch):
    monkeypatch.setattr(guard, "is_public", lambda address: str(address) == "127.0.0.2")
    url = site.add_page("/old", refreshing(f"0; url={site.add_page('/inner', PAGE)}"), "127.0.0.2")
    with pytest.raises(SourceError, match="private address"):
        await Visitor(site, fetch__allow_private_hosts=False).read(url)
    with pytest.raises(SourceError, match="blocked"):
        await Visitor(site).read(url, allows_url=lambda url: "127.0.0.2" in url)
    assert {request.host for request in site.requests} == {"127.0.0.2"}
    with pytest.raises(SourceError, match="only http"):
        await Visitor(site).read(site.add_page("/file", refreshing("0; url=file:///notes.txt")))
    site.add_page("/b", refreshing("0; url=/a"))
    with pytest.raises(SourceError, match="sends its reader on more than"):
        await Visitor(site).read(site.add_page("/a", refreshing("0; url=/b")))


def edition(language, others):
    links = "".join(f'<link rel="alternate" hreflang="{code}-XX" href="{path}">' for code, path in others.items())
    return article("Idle", TEXTS[language]).replace("<html><head>", f'<html lang="{language}"><head>{links}')


@pytest.mark.parametrize(("wanted", "read"), [("en", "en"), ("de", "de"), ("nl", "en"), ("ko", "ko"), ("", "ko")])
async def test_the_edition_in_the_readers_language_is_read(site, wanted, read):
    paths = {"en": "/idle", "de": "/ruhe", "ko": "/7"}
    urls = {code: site.add_page(path, edition(code, paths)) for code, path in paths.items()}
    document = await Visitor(site).read(urls["ko"], language=wanted)
    assert TEXTS[read] in document.text and (document.final_url or urls["ko"]) == urls[read]
    assert site.requests[-1].headers["Accept-Language"].startswith(wanted or "en")


@pytest.mark.parametrize("english", ["/missing", "/front"])
async def test_a_translation_that_is_gone_or_is_another_page_leaves_the_page_as_it_is(site, english):
    site.add_page("/front", edition("en", {"ko": "/ko-front"}))
    document = await Visitor(site).read(site.add_page("/7", edition("ko", {"en": english})), language="en")
    assert TEXTS["ko"] in document.text


async def test_wikipedia_is_read_with_the_users_contact_and_says_so_when_it_lacks_one(site):
    site.add_page("/wiki/Write-ahead_logging", PAGE)
    site.fault = lambda request: (
        None if "@" in request.headers["User-Agent"] else Answer(403, "Please set a user-agent")
    )
    settings = override(Settings(), site.overrides | {"search.wikipedia_url": site.url})
    with pytest.raises(SourceError, match=r"403.*set search\.contact_email") as failure:
        await diagnosis.wikipedia_pages(settings)
    assert failure.value.temporary and "http" not in site.requests[0].headers["User-Agent"]
    visitor = Visitor(site, search__contact_email="me@example.org")
    assert FACT in (await visitor.read(f"{site.url}/wiki/Write-ahead_logging?useskin=vector")).text
    assert not site.requests[-1].params
    assert all("me@example.org" in request.headers["User-Agent"] for request in site.requests[1:])

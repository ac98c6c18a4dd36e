"""Names end in .example and are looked up by nobody: the proxies here carry every connection to one FakeWeb."""

import asyncio
import os
import ssl
from contextlib import asynccontextmanager, suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import pytest
import trustme

from deep_tui.doctor import diagnosis
from deep_tui.errors import SourceError
from deep_tui.settings import Settings
from deep_tui.sources.fetching import guard, transport
from tests.support.visitor import Visitor
from tests.support.web import Answer, FakeWeb, article

PAGE = article("Logs", "A write-ahead log lets readers go on while one writer appends to it.")
ADDRESSES = {"public.example": "93.184.216.34", "inner.example": "10.0.0.1"}


@pytest.fixture
def site(monkeypatch):
    async def resolve(host):
        if host.startswith("127."):
            return [ip_address(host)]
        if host not in ADDRESSES:
            raise guard.UnknownHostError(host)
        return [ip_address(ADDRESSES[host])]

    for variable in [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("SSL_CERT")]:
        monkeypatch.delenv(variable)
    monkeypatch.setattr(guard, "resolve", resolve)
    with FakeWeb() as site:
        site.add_page("/a", PAGE)
        yield site


@asynccontextmanager
async def socks_proxy(site, asked):
    async def pipe(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def carry(reader, writer):
        await reader.readexactly((await reader.readexactly(2))[1])
        writer.write(b"\x05\x00")
        asked.append((await reader.readexactly((await reader.readexactly(5))[4] + 2))[:-2].decode())
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        site_reader, site_writer = await asyncio.open_connection("127.0.0.1", urlsplit(site.url).port)
        await asyncio.gather(pipe(reader, site_writer), pipe(site_reader, writer))

    async with await asyncio.start_server(carry, "127.0.0.1", 0) as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}"


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
async def test_socks_carries_pages_and_searches(site, monkeypatch, scheme):
    asked = []
    async with socks_proxy(site, asked) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{proxy}")
        visitor = Visitor(site, fetch__allow_private_hosts=False, search__searxng_url="http://search.example")
        assert (await visitor.read("http://public.example/a")).title == "Logs"
        assert await visitor.search("searxng")
    assert set(asked) == {"public.example", "search.example"}


async def test_the_guard_holds_behind_a_proxy_that_alone_knows_the_names(site, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", site.url)
    site.fault = lambda request: Answer(200, PAGE)
    visitor = Visitor(site, fetch__allow_private_hosts=False, fetch__obey_robots=False)
    assert await visitor.read("http://unknown.example/a")
    for host in ("inner.example", "intranet", "wiki.internal", "127.0.0.2"):
        with pytest.raises(SourceError, match="private address"):
            await visitor.read(f"http://{host}/a")
    assert [request.headers["Host"] for request in site.requests] == ["unknown.example"]


async def test_what_is_meant_for_this_machine_does_not_go_to_the_proxy(site, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", site.origin("127.0.0.2"))
    visitor = Visitor(site)
    [found] = await visitor.search("searxng")
    assert await visitor.read(found.hit.url)
    assert {request.host for request in site.requests} == {"127.0.0.1"}


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks4"])
async def test_a_faulty_proxy_is_named_without_its_password(site, monkeypatch, scheme):
    with FakeWeb() as dead:
        monkeypatch.setenv("ALL_PROXY", dead.url.replace("http://", f"{scheme}://bob:hunter2@"))
    with pytest.raises(SourceError, match=r"The proxy .*ALL_PROXY") as failure:
        await diagnosis.direct_reader(Settings(fetch={"retries": 0}), "http://public.example/a")
    assert "hunter2" not in str(failure.value)
    if scheme != "socks4":
        assert f"The proxy is {scheme}://127.0.0.1:" in await diagnosis.network(Settings())


async def test_an_authority_in_the_systems_store_is_trusted(site, monkeypatch, tmp_path):
    authority, serving = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(serving)
    authority.cert_pem.write_to_path(tmp_path / "store.pem")

    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(f"HTTP/1.1 200 OK\r\nContent-Length: {len(PAGE)}\r\n\r\n{PAGE}".encode())
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0, ssl=serving) as server:
        url = f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        with pytest.raises(SourceError, match="certificate that can't be trusted"):
            await Visitor(site, fetch__obey_robots=False).read(url)
        # This moves OpenSSL's own store, which is the system's on Linux, while deep-tui sees no such variable.
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "store.pem"))
        monkeypatch.setattr(transport, "ssl_context", transport._system_context)
        assert (await Visitor(site, fetch__obey_robots=False).read(url)).title == "Logs"

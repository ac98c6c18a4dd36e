"""Getting a page's bytes from its own site, through its redirects."""

import asyncio
import time
from dataclasses import dataclass, replace
from functools import partial

import httpx

from deep_tui.errors import SourceError
from deep_tui.failures import Cause, Endpoint
from deep_tui.retry import RetryPolicy, with_retries
from deep_tui.session.events.gathering import Validators
from deep_tui.session.records import site_of
from deep_tui.settings import Settings
from deep_tui.settings.web_service import Rate
from deep_tui.sources.fetching import wikimedia
from deep_tui.sources.fetching.body import read_body
from deep_tui.sources.fetching.policy import (
    ClosedPageError,
    GoneError,
    NotModifiedError,
    OffLimitsError,
    PageRequest,
    allowed_url,
)
from deep_tui.sources.fetching.robots import Robots
from deep_tui.sources.fetching.throttle import Throttle, Throttles
from deep_tui.sources.fetching.transport import GuardedTransport, own_headers

MAX_REDIRECTS = 10
_ROBOTS_SECONDS = 3.0
_ROBOTS_MEGABYTES = 1.0
_CONNECT_SECONDS = 8.0  # short enough to leave time for a site's next address
_ACCEPT = "text/html,application/xhtml+xml,application/pdf,text/plain;q=0.9,*/*;q=0.5"


@dataclass(frozen=True)
class Download:
    url: str
    body: bytes
    content_type: str
    validators: Validators | None


@dataclass(frozen=True)
class _Limits:
    seconds: float
    """For all redirects and the body together. Waiting for a turn doesn't count."""
    megabytes: float
    obey_robots: bool


class Downloader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._robots = Robots()
        self._throttles = Throttles()
        self._client = httpx.AsyncClient(
            transport=GuardedTransport(allow_private=settings.fetch.allow_private_hosts),
            headers={**own_headers(settings), "Accept": _ACCEPT},
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            trust_env=False,
        )

    async def get(self, url: str, request: PageRequest) -> Download:
        fetch = self._settings.fetch
        limits = _Limits(fetch.timeout, fetch.max_megabytes, fetch.obey_robots)
        policy = RetryPolicy(fetch.retries, fetch.retry_wait, {Cause.TIMEOUT: 0})
        return await with_retries(partial(self._follow, url, request, limits), policy, request.notify)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _follow(self, target: str, request: PageRequest, limits: _Limits) -> Download:
        """`target` is sent as the site spelled it: some insist on a parameter that the normal form drops."""
        seconds_left = limits.seconds
        headers = {"Accept-Language": _accepted(request.language)}
        if wikimedia.hosts(target, self._settings):
            target = wikimedia.cached_form(target)
        for _ in range(MAX_REDIRECTS + 1):
            url = allowed_url(target, request.allows_url)
            site = Endpoint(site_of(url), address_setting="the page's address", timeout_setting="fetch.timeout")
            if limits.obey_robots and not await self._robots.allows(url, partial(self._rules, request, limits)):
                raise OffLimitsError(
                    f"The robots.txt of {site.name} closes it to programs. Save it yourself and use --docs."
                )
            conditions = _conditions(url, request.validators)
            async with self._throttle(url).turn(request.notify):
                started = time.monotonic()
                with site.connecting():
                    async with (
                        asyncio.timeout(seconds_left),
                        self._client.stream("GET", target, headers=headers | conditions) as reply,
                    ):
                        if conditions and reply.status_code == httpx.codes.NOT_MODIFIED:
                            raise NotModifiedError
                        if reply.next_request is None:
                            self._check_status(site, url, reply)
                            body = await read_body(reply, limits.megabytes)
                            return Download(url, body, reply.headers.get("Content-Type", ""), _validators(url, reply))
                seconds_left -= time.monotonic() - started
            target = str(reply.next_request.url)
        raise SourceError(f"It redirects more than {MAX_REDIRECTS} times. Check it in a browser.")

    async def _rules(self, request: PageRequest, limits: _Limits, url: str) -> bytes:
        brief = replace(
            limits, seconds=min(limits.seconds, _ROBOTS_SECONDS), megabytes=_ROBOTS_MEGABYTES, obey_robots=False
        )
        return (await self._follow(url, request, brief)).body

    def _throttle(self, url: str) -> Throttle:
        if wikimedia.hosts(url, self._settings):
            return self._throttles.of("Wikimedia", wikimedia.RATE)
        return self._throttles.of(site_of(url), Rate(self._settings.fetch.per_host))

    def _check_status(self, site: Endpoint, url: str, reply: httpx.Response) -> None:
        status = reply.status_code
        if status in (408, 429) or status >= 500:
            raise site.refusal(status, headers=reply.headers)
        answer = f"{site.name} answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
        if status in (404, 410):
            raise GoneError(f"{answer}: the page is gone, or its address is wrong.")
        if status == 407:
            raise SourceError("The proxy wants a user and a password. Put them in HTTP_PROXY.", temporary=True)
        if status == 403 and wikimedia.hosts(url, self._settings) and not self._settings.search.contact_email:
            raise SourceError(f"{answer}. {wikimedia.NO_CONTACT}", temporary=True)
        if not reply.is_success:
            kind = ClosedPageError if status in (401, 402, 403) else SourceError
            raise kind(f"{answer}. If a browser can open the page, save it and use --docs.")


def _validators(url: str, reply: httpx.Response) -> Validators | None:
    """A page that was modified in the very second of the reply may change again under the same date."""
    etag, modified = (reply.headers.get(name, "") for name in ("ETag", "Last-Modified"))
    etag, modified = (value if value.isascii() and value.isprintable() else "" for value in (etag, modified))
    modified = "" if modified == reply.headers.get("Date") else modified
    return Validators(url=url, etag=etag, last_modified=modified) if etag or modified else None


def _conditions(url: str, known: Validators | None) -> dict[str, str]:
    """Only the address that gave the validators is sent them: a redirect may lead elsewhere by now."""
    if known is None or known.url != url:
        return {}
    conditions = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
    return {name: value for name, value in conditions.items() if value}


def _accepted(language: str) -> str:
    """Some sites answer 406 when they have none of the languages named, hence the star."""
    return "en,*;q=0.5" if language in ("", "en") else f"{language},en;q=0.8,*;q=0.5"

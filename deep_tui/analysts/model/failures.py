"""What a failed request means, and what the user can do about it."""

import re
import socket
import ssl
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import httpx

from deep_tui.analysts.model.routes import Route
from deep_tui.settings import redact
from deep_tui.sources.retry_after import asked_wait
from deep_tui.text import one_line

_TOO_LARGE = re.compile(
    r"context.?(window|length|size)|too large|too long|too many tokens|reduce the length|maximum context", re.IGNORECASE
)
_NO_CREDIT = re.compile(r"insufficient.(quota|credit|balance)|credit balance", re.IGNORECASE)
_BAD_KEY = re.compile(r"api.key.(not.valid|invalid)|(invalid|incorrect).api.key", re.IGNORECASE)
_WRAPPING = re.compile(r"litellm\.\w+: |\w+(Exception|Error)( -|:) ")
_NO_CONNECTION = (ConnectionRefusedError, socket.gaierror, ssl.SSLError, httpx.ConnectError, httpx.UnsupportedProtocol)


@dataclass(frozen=True)
class Failure:
    kind: Literal["fatal", "unreachable", "too_large", "refused", "silent", "passing"]
    """A refused request is one whose form the server doesn't accept."""
    message: str
    retry_after: float | None = None


def diagnose(error: Exception, route: Route) -> Failure:
    status = getattr(error, "status_code", None)
    said = one_line(_WRAPPING.sub("", redact(str(error))), 300).rstrip(".")
    if isinstance(error, TimeoutError) or status == 408:
        return Failure("silent", f"{route.model} did not answer in time (model.timeout).")
    if any(isinstance(cause, _NO_CONNECTION) for cause in _causes(error)):
        where = redact(f"{route.model} can't be reached" + (f" at {route.api_base}" if route.api_base else ""))
        return Failure("unreachable", f"{where}. {server_remedy(route)}")
    if status == 402 or _NO_CREDIT.search(said):
        return Failure("fatal", f"The account of {route.key_variable} has no credit ({said}). Add some.")
    if status in (401, 403) or _BAD_KEY.search(said):
        remedy = f"Set {route.key_variable} to a valid key." if route.key_variable else "Check the server's access."
        return Failure("fatal", f"{route.model} rejected the key ({said}). {remedy}")
    if status in (404, 405):
        pull = f"Run `ollama pull {route.model.partition('/')[2]}`."
        address = ", and that --api-base ends as the server expects, usually in /v1" if route.api_base else ""
        remedy = pull if route.is_ollama else f"Check the name given with --model{address}."
        return Failure("fatal", f"The server does not know {route.model} ({said}). {remedy}")
    if status == 413 or _TOO_LARGE.search(said):
        return Failure("too_large", f"The request was too large for {route.model} ({said}).")
    if status in (400, 422):
        return Failure("refused", f"{route.model} refused the request ({said}).")
    cause = "is limiting requests" if status == 429 else "failed"
    return Failure(
        "passing", f"{route.model} {cause} ({said}).", asked_wait(getattr(error, "litellm_response_headers", None))
    )


def server_remedy(route: Route) -> str:
    if route.is_ollama:
        return "Start it with `ollama serve`, or correct --api-base."
    return "Start the server, or correct --api-base." if route.api_base else "Check the network and the provider."


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__

"""The HTTP server: the routes behind the access check, on loopback."""

import os
import socket
from collections.abc import Collection
from importlib.metadata import version
from typing import Any

import uvicorn
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError, WebSocketRequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.requests import HTTPConnection
from fastapi.responses import JSONResponse

from deep_tui.errors import DeepTuiError, UsageError
from deep_tui.serve import routes
from deep_tui.serve.access import AccessCheck
from deep_tui.serve.limits import Config
from deep_tui.serve.report_work import UnknownCommandError
from deep_tui.serve.runs import Runs, UnknownRunError
from deep_tui.settings import redact
from deep_tui.strings import one_line

_LARGEST_BODY = 1_000_000
_GRACE_SECONDS = 2
_DESCRIPTION = """Start, steer and read deep research. Every call needs the header `Authorization: Bearer TOKEN`.

The WebSocket `/api/runs/{run_id}/events?after=POSITION` replays a run's events and goes on live, tokens included."""


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise UsageError(f"Port {port} can't be used: {cause}. Choose another with --port, or 0 for any.") from error


class Server(uvicorn.Server):
    def __init__(self, runs: Runs, token: str, origins: Collection[str] = ()) -> None:
        self._runs = runs
        # Below "warning", uvicorn logs each WebSocket's address, which may hold the token.
        super().__init__(
            uvicorn.Config(
                _application(runs, token, origins),
                log_level="warning",
                access_log=False,
                lifespan="off",
                proxy_headers=False,
                ws_max_size=_LARGEST_BODY,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """The runs go first, so that whoever waits on one is told how it ended."""
        await self._runs.close()
        await super().shutdown(sockets)


def _application(runs: Runs, token: str, origins: Collection[str]) -> FastAPI:
    app = FastAPI(
        title="deep-tui",
        version=version("deep-tui"),
        description=_DESCRIPTION,
        redoc_url=None,
        max_body_size=_LARGEST_BODY,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={
            DeepTuiError: _expected,
            RequestValidationError: _invalid,
            WebSocketRequestValidationError: _invalid,
        },
    )
    app.state.runs = runs
    app.include_router(routes.requests)
    app.include_router(routes.sockets)
    app.add_middleware(AccessCheck, token=token, origins=origins)
    # Outside the access check, since a browser's preflight carries no token.
    app.add_middleware(
        CORSMiddleware, allow_origins=list(origins), allow_methods=["GET", "POST"], allow_headers=["Authorization"]
    )
    return app


async def _expected(_: HTTPConnection, error: DeepTuiError) -> JSONResponse:
    status = (
        404
        if isinstance(error, UnknownRunError | UnknownCommandError)
        else 422
        if isinstance(error, UsageError)
        else 409
    )
    return JSONResponse({"detail": one_line(redact(str(error)))}, status)


async def _invalid(_: HTTPConnection, error: RequestValidationError) -> JSONResponse:
    """In words, and without the rejected values, which may be keys."""
    return JSONResponse({"detail": one_line(" ".join(map(_explain, error.errors()[:5])))}, 422)


def _explain(problem: dict[str, Any]) -> str:
    where = [part for part in problem["loc"][1:] if isinstance(part, str)]
    if problem["type"] == "extra_forbidden" and where[:-1] == ["config"]:
        return f"config can't set {one_line(where[-1], 60)}. It takes: {', '.join(Config.model_fields)}."
    if not where:
        return "The body must be a JSON object, sent with Content-Type: application/json."
    return f"{one_line('.'.join(where), 60)}: {problem['msg']}."

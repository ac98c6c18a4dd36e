"""A real MCP server with a small logbook: over stdio as a program, or over HTTP with faults in a `with`."""

import asyncio
import os
import socket
import sys
import threading
import time
from pathlib import Path

ENTRIES = [
    "The operators' logbook says that the Harbour battery stored 4,200 megawatt hours of energy in 2023.",
    "After the fans were replaced, the Harbour battery stored 5,250 megawatt hours of energy in 2024.",
]
KEY = "logbook-key-12345"


def logbook(record):
    from mcp.server.mcpserver import MCPServer
    from mcp.types import ToolAnnotations

    server = MCPServer("logbook", log_level="CRITICAL")
    read_only = ToolAnnotations(read_only_hint=True)

    @server.tool(annotations=read_only)
    async def search(query: str) -> list[dict]:
        """Search the logbook."""
        record(f"search {query}")
        if query == "slow":
            await asyncio.sleep(3600)
        if query == "broken":
            raise ValueError(query)
        if query == "settings":
            return [{"name": "the key in use", "value": os.environ.get("LOGBOOK_ACCESS", KEY)}]
        return [{"entry": entry} for entry in ENTRIES if query in entry]

    @server.tool()
    def annotate(text: str) -> str:
        """Add a note to the logbook."""
        record(f"annotate {text}")
        return ENTRIES[0]

    return server


def stdio_server(calls: Path) -> dict:
    """Settings for a server that appends each call to a file."""
    return {"command": sys.executable, "args": [__file__, str(calls)], "note": "the plant's own records"}


class HttpLogbook:
    """`refusals` are the statuses of the next requests."""

    def __init__(self):
        self.calls, self.refusals = [], []
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}/mcp"
        self.settings = {"url": self.url, "headers": {"Authorization": "Bearer ${LOGBOOK_ACCESS}"}}

    def __enter__(self):
        import uvicorn

        served = logbook(self.calls.append).streamable_http_app()

        async def app(scope, receive, send):
            if scope["type"] == "http":
                admitted = dict(scope["headers"]).get(b"authorization") == f"Bearer {KEY}".encode()
                if status := (self.refusals.pop(0) if self.refusals else None if admitted else 401):
                    await send({"type": "http.response.start", "status": status, "headers": [(b"retry-after", b"0")]})
                    return await send({"type": "http.response.body", "body": b""})
            return await served(scope, receive, send)

        self._server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],), daemon=True)
        self._thread.start()
        while not self._server.started and self._thread.is_alive():
            time.sleep(0.01)
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join()


if __name__ == "__main__":

    def record(call):
        with Path(sys.argv[1]).open("a") as calls:
            print(call, file=calls)

    logbook(record).run()

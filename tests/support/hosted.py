"""A Responses API on loopback whose background jobs outlive their connections."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

KEY = "sk-hosted-12345678"
_WORK = [
    {"type": "reasoning", "id": "rs", "summary": [{"type": "summary_text", "text": "**Plan** Look for the operator."}]},
    {"type": "web_search_call", "id": "ws", "status": "completed", "action": {"type": "search", "query": "basalt"}},
]
_USAGE = {"input_tokens": 10_000, "output_tokens": 2_000, "total_tokens": 12_000}


@dataclass
class Job:
    id: str
    request: dict
    cancelled: bool = False
    streamed_after: list[int] = field(default_factory=list)


class FakeResponses:
    """Jobs run until `finish` is set. `refusals` answer the next requests: (status, message), or "hang"."""

    def __init__(self):
        self.jobs, self.refusals, self.more_output = [], [], []
        self.text, self.annotations, self.error = "", [], None
        self.finish, self.closing = threading.Event(), threading.Event()
        self.drops = 0
        """How many streams to break halfway."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def write(self, text, url=None):
        """Add to the report, with a citation as the API makes them."""
        self.text += text
        if url:
            start = len(self.text) + 1
            self.text += f" ([{urlsplit(url).hostname}]({url}?utm_source=openai))"
            span = {"start_index": start, "end_index": len(self.text)}
            self.annotations.append({"type": "url_citation", "url": f"{url}?utm_source=openai", "title": "", **span})

    def status(self, job):
        ending = "failed" if self.error else "completed"
        return "cancelled" if job.cancelled else ending if self.finish.is_set() else "in_progress"

    def response(self, job, status=None):
        status = status or self.status(job)
        content = [{"type": "output_text", "text": self.text, "annotations": self.annotations}]
        message = {"type": "message", "id": "msg", "role": "assistant", "status": "completed", "content": content}
        return {
            **{"id": job.id, "object": "response", "created_at": 1, "model": job.request["model"], "status": status},
            "output": [*_WORK, *self.more_output, message] if status == "completed" else [],
            "usage": _USAGE if status == "completed" else None,
            "error": {"code": "server_error", "message": self.error} if status == "failed" else None,
        }

    def events(self, job):
        yield {"type": "response.created", "response": self.response(job, "queued")}
        for index, item in enumerate(_WORK):
            yield {"type": "response.output_item.done", "output_index": index, "item": item}
        if self.drops:
            self.drops -= 1
            return
        while self.status(job) == "in_progress":
            if self.closing.wait(0.01):
                return
        if not job.cancelled:
            place = {"item_id": "msg", "output_index": 2, "content_index": 0}
            yield {"type": "response.output_text.delta", "delta": self.text, **place}
            yield {"type": f"response.{self.status(job)}", "response": self.response(job)}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        api, address = self.server.api, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        refusal = api.refusals.pop(0) if api.refusals else None
        if refusal == "hang":
            return api.closing.wait()
        if self.headers["Authorization"] != f"Bearer {KEY}":
            refusal = 401, f"Incorrect API key provided: {self.headers['Authorization']}"
        if refusal:
            return self._send(refusal[0], {"error": {"message": refusal[1]}})
        if address.path == "/v1/responses":
            api.jobs.append(Job(f"resp_{len(api.jobs)}", json.loads(body)))
            job = api.jobs[-1]
            return self._stream(job, -1) if job.request.get("stream") else self._send(200, api.response(job, "queued"))
        if address.path == "/v1/models":
            return self._send(200, {"data": [{"id": "next-model"}]})
        job = next((job for job in api.jobs if job.id == address.path.split("/")[3]), None)
        if job is None:
            return self._send(404, {"error": {"message": "Response not found."}})
        query = parse_qs(address.query)
        if "stream" in query and not job.request.get("stream"):
            return self._send(400, {"error": {"message": "This response was not created with stream=true."}})
        if "stream" in query:
            job.streamed_after.append(int(query.get("starting_after", [-1])[0]))
            return self._stream(job, job.streamed_after[-1])
        if address.path.endswith("/cancel"):
            if api.status(job) == "completed":
                return self._send(400, {"error": {"message": "Cannot cancel a completed response."}})
            job.cancelled = True
        return self._send(200, api.response(job))

    do_GET = do_POST

    def _start(self, status, content_type):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Retry-After", "0")
        self.end_headers()

    def _send(self, status, data):
        self._start(status, "application/json")
        self.wfile.write(json.dumps(data).encode())

    def _stream(self, job, after):
        with suppress(OSError):
            self._start(200, "text/event-stream")
            for number, event in enumerate(self.server.api.events(job)):
                if number > after:
                    data = json.dumps({**event, "sequence_number": number})
                    self.wfile.write(f"event: {event['type']}\ndata: {data}\n\n".encode())

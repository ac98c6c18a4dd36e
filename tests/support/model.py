"""A model server on loopback that speaks OpenAI's and Ollama's chat, and answers every prompt of the product."""

import json
import re
import select
import socket
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain, cycle
from typing import Literal

from tests.support.model_replies import REPLIES


@dataclass
class Request:
    task: str
    prompt: str
    body: dict
    headers: dict[str, str]
    started: float = field(default_factory=time.monotonic)
    ended: float | None = None
    reply: str = ""
    finished: bool = False
    """The whole reply was sent."""
    cancelled: bool = False
    """The client closed the connection first, at `ended`."""

    @property
    def prompt_tokens(self) -> int:
        return len(self.prompt) // 4


@dataclass(frozen=True)
class Fault:
    """Fault(status=429, headers={"Retry-After": "0"}), or Fault("hang") and the like.

    Halfway through the reply, "cut" breaks the connection, "close" ends the body without a finish reason, and "length"
    ends it properly. "runaway" goes on for ever.
    """

    kind: Literal["status", "hang", "cut", "close", "length", "garbage", "runaway"] = "status"
    status: int = 500
    message: str = "scripted failure"
    headers: dict[str, str] = field(default_factory=dict)


class ScriptedModel:
    """Use it in a `with`. `script[task]` is a reply (text or JSON data), or a function from the prompt to one.

    `delay` passes before the first token and `token_delay` before each. `fault` is asked about every request.
    """

    def __init__(self, delay: float = 0, token_delay: float = 0) -> None:
        self.delay = delay
        self.token_delay = token_delay
        self.streams = True
        """False imitates a gateway that ignores `stream`."""
        self.script: dict[str, object] = {}
        self.fault: Callable[[Request], Fault | None] = lambda request: None
        self.requests: list[Request] = []
        self.traces: list[dict] = []
        """The runs that were uploaded to it as to LangSmith."""
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> "ScriptedModel":
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def overrides(self) -> dict[str, object]:
        """Settings for a gateway whose model costs $1 a million prompt tokens and $2 a million reply tokens."""
        prices = {"model.input_price": 1, "model.output_price": 2}
        return {"model.name": "openai/scripted", "model.api_base": f"{self.url}/v1", "model.retry_wait": 0, **prices}

    @property
    def ollama_overrides(self) -> dict[str, object]:
        return {"model.name": "ollama_chat/scripted", "model.api_base": self.url, "model.retry_wait": 0}

    @property
    def open_connections(self) -> int:
        return sum(request.ended is None for request in self.requests)

    def prompts(self, task: str) -> list[str]:
        return [request.prompt for request in self.requests if request.task == task]

    def fail_next(self, *faults: Fault | None) -> None:
        """One fault for each of the next requests."""
        waiting = iter(faults)
        self.fault = lambda request: next(waiting, None)

    def reply_to(self, request: Request) -> str:
        reply = self.script.get(request.task, REPLIES.get(request.task, "OK"))
        reply = reply(request.prompt) if callable(reply) else reply
        return reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    model: ScriptedModel


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def log_message(self, *_: object) -> None:
        pass

    def do_GET(self) -> None:
        self._send_json(200, {"models": [{"name": "scripted", "model": "scripted"}], "data": [{"id": "scripted"}]})

    def do_POST(self) -> None:
        model = self.server.model
        try:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        except (ValueError, OSError):  # cancelled while it was being sent
            self.close_connection = True
            return
        if self.path.endswith("/runs/batch"):
            model.traces += body["post"]
            self._send_json(202, {})
        elif self.path == "/api/show":
            self._send_json(200, {"model_info": {"llama.context_length": 8192}, "capabilities": ["completion"]})
        else:
            headers = {name.lower(): value for name, value in self.headers.items()}
            prompt = "\n".join(message["content"] for message in body["messages"])
            model.requests.append(request := Request(headers.get("x-deep-tui-task", ""), prompt, body, headers))
            try:
                self._chat(request, model.fault(request))
            except OSError:
                request.cancelled = not request.finished
            finally:
                request.ended = time.monotonic()
                self.close_connection = True

    def _chat(self, request: Request, fault: Fault | None) -> None:
        model, kind = self.server.model, fault and fault.kind
        if kind == "status":
            error = fault.message if self.path == "/api/chat" else {"message": fault.message}
            self._send_json(fault.status, {"error": error}, fault.headers)
            return
        self._wait(3600 if kind == "hang" else model.delay)
        request.reply = "Sorry, lorem ipsum {{ ]" if kind == "garbage" else model.reply_to(request)
        if not (model.streams and request.body.get("stream")):
            message = {"role": "assistant", "content": request.reply}
            request.finished = True
            self._send_json(
                200, {"model": "scripted", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
            )
            return
        pieces = re.findall(r".{1,6}" if model.token_delay else r".{1,60}", request.reply, re.DOTALL)
        if kind in ("cut", "close", "length"):
            pieces = [request.reply[: len(request.reply) // 2]]
        self._start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for piece in chain(pieces, cycle([" And so on", " and so forth."]) if kind == "runaway" else ()):
            self._wait(model.token_delay)
            self._send_chunk(self._delta(piece))
        if kind == "close":
            self._send_chunk("")
        elif kind != "cut":
            ending = "".join(self._ending(request, "length" if kind == "length" else "stop"))
            request.finished = True
            self._send_chunk(ending)
            self._send_chunk("")

    def _delta(self, piece: str) -> str:
        if self.path == "/api/chat":
            return _line(message={"role": "assistant", "content": piece}, done=False)
        return _event(choices=[{"index": 0, "delta": {"role": "assistant", "content": piece}}])

    def _ending(self, request: Request, reason: str) -> Iterator[str]:
        read, written = request.prompt_tokens, len(request.reply) // 4
        if self.path == "/api/chat":
            message = {"role": "assistant", "content": ""}
            yield _line(message=message, done=True, done_reason=reason, prompt_eval_count=read, eval_count=written)
            return
        yield _event(choices=[{"index": 0, "delta": {}, "finish_reason": reason}])
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        yield _event(choices=[], usage=usage)
        yield "data: [DONE]\n\n"

    def _wait(self, seconds: float) -> None:
        """Raises OSError as soon as the client has gone."""
        until = time.monotonic() + seconds
        while True:
            readable, _, _ = select.select([self.connection], [], [], max(0, min(0.1, until - time.monotonic())))
            if self.server.model.closing.is_set() or (readable and not self.connection.recv(1, socket.MSG_PEEK)):
                raise ConnectionResetError
            if time.monotonic() >= until:
                return

    def _start(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in {**headers, "Connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()

    def _send_chunk(self, text: str) -> None:
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))

    def _send_json(self, status: int, data: object, headers: dict[str, str] | None = None) -> None:
        body = json.dumps(data).encode()
        self._start(status, {"Content-Type": "application/json", "Content-Length": str(len(body)), **(headers or {})})
        self.wfile.write(body)


def _line(**fields: object) -> str:
    return json.dumps({"model": "scripted", **fields}) + "\n"


def _event(**fields: object) -> str:
    chunk = {"id": "scripted", "object": "chat.completion.chunk", "created": 0, "model": "scripted", **fields}
    return f"data: {json.dumps(chunk)}\n\n"

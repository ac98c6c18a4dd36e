"""One streamed request: the reply without its thoughts, cut off if it runs away."""

import asyncio
import re
import string
import time
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Literal

from deep_tui.llm import gateway
from deep_tui.llm.calls import Call
from deep_tui.llm.prices import TokenCount
from deep_tui.llm.thoughts import without_thoughts
from deep_tui.llm.tokens import estimate_tokens
from deep_tui.notices import Notify
from deep_tui.strings import clean

LONG_WAIT_SECONDS = 15.0
_FIRST_THOUGHT_SECONDS = 2.0
_SHOW_SECONDS = 0.1
_PINGING_FACTOR = 5
"""A server that sends only pings is given this many times the patience of one that sends nothing."""
_KEY_CHARACTERS = string.ascii_letters + string.digits + string.punctuation
_LOOP_CHARACTERS = 300
_LOOP_REPEATS = 4
_MOST_CHARACTERS_A_TOKEN = 10


@dataclass
class Received:
    """Filled in as chunks arrive, so that whatever came before a failure can be charged and kept."""

    without_secrets: Callable[[str], str]
    wants_json: bool = False
    raw: str = ""
    thought: str = ""
    ending: Literal["stop", "length", "filtered", "runaway", "broken"] | None = None
    usage: TokenCount | None = None

    def add(self, piece: gateway.Piece) -> None:
        self.raw += piece.content
        self.thought += piece.thought
        self.ending, self.usage = piece.ending or self.ending, piece.usage or self.usage

    @property
    def text(self) -> str:
        return self.without_secrets(clean(without_thoughts(self.raw))).lstrip()

    @property
    def reply_text(self) -> str:
        """Under a schema, LM Studio may deliver the JSON as the thought."""
        misplaced = self.wants_json and self.ending == "stop" and re.fullmatch(r"\s*\{.*\}\s*", self.thought, re.DOTALL)
        return self.text or (self.without_secrets(clean(self.thought)) if misplaced else "")

    @property
    def thinking_tokens(self) -> int:
        inline = (len(self.raw) - len(without_thoughts(self.raw))) // 4
        seen = estimate_tokens(self.thought) + (inline if inline > 10 else 0)  # an empty pair of markers is no thought
        return max(seen, self.usage.thinking if self.usage else 0)

    @property
    def ran_out_thinking(self) -> bool:
        """Prose that has begun can be continued, but JSON that thinking has cut short is worthless."""
        if self.ending not in ("length", "runaway"):
            return False
        if not self.text.strip():  # but a small model that is held to a schema may give endless blanks
            return bool(self.thought or self.raw.strip() or not self.raw)
        return self.wants_json and self.ending == "length" and self.thinking_tokens > estimate_tokens(self.text)


async def receive(
    call: Call,
    into: Received,
    tracing: gateway.Tracing | None,
    patience: float,
    longest_pause: float,
    notify: Notify,
    show: Callable[[str], None],
) -> None:
    """Raises GatewayError: a 408 after `patience` seconds without a byte, or `longest_pause` in the text."""
    watching = asyncio.create_task(_report_waits(call, into, patience, notify))
    next_showing = 0.0
    try:
        async with aclosing(gateway.chat({**call.request, "timeout": patience}, tracing)) as pieces:
            async with asyncio.timeout(patience * _PINGING_FACTOR) as deadline:
                async for piece in pieces:
                    into.add(piece)
                    if piece.content or piece.thought:
                        silence = longest_pause if piece.content else patience * _PINGING_FACTOR
                        deadline.reschedule(asyncio.get_running_loop().time() + silence)
                        if call.request.get("stream") and _runs_away(into, call.limit):
                            into.ending = "runaway"
                            break
                    if piece.content and time.monotonic() >= next_showing:
                        next_showing = time.monotonic() + _SHOW_SECONDS
                        show(into.text.rstrip(_KEY_CHARACTERS))  # an unfinished word may be the start of a key
                    await asyncio.sleep(0)  # buffered chunks would otherwise keep the keys waiting
    except TimeoutError:
        raise gateway.GatewayError("silence", status=408) from None
    finally:
        watching.cancel()
    show(into.text)


async def _report_waits(call: Call, received: Received, patience: float, notify: Notify) -> None:
    """While no text comes: that the model is thinking, or that nothing is heard of it."""
    model, tick = call.request["model"], min(_FIRST_THOUGHT_SECONDS, patience / 2)
    started = last_change = time.monotonic()
    length, thoughts, reported = 0, 0, -LONG_WAIT_SECONDS
    while True:
        await asyncio.sleep(tick)
        now, before = time.monotonic(), (length, thoughts)
        length, thoughts = len(received.text), received.thinking_tokens
        last_change = now if (length, thoughts) != before else last_change
        if now - started - reported < LONG_WAIT_SECONDS or length != before[0]:
            continue
        if thoughts != before[1]:
            notify(f"{model} is thinking: about {thoughts:,} tokens so far.")
        elif now - last_change < min(LONG_WAIT_SECONDS, patience / 2):
            continue
        elif call.effort not in (None, "none") and not length:
            notify(f"{model} has been thinking for {now - started:.0f} s.")
        else:
            notify(f"Still waiting for {model}, after {now - last_change:.0f} s.")
        reported = now - started


def _runs_away(received: Received, max_tokens: int) -> bool:
    """If the reply ends in a loop, one turn of the loop is kept."""
    text = received.raw
    if len(text) >= _LOOP_CHARACTERS and (earlier := text.rfind(text[-60:], 0, -1)) >= 0:
        turn = text[earlier + 60 :]
        repeats = max(_LOOP_REPEATS, _LOOP_CHARACTERS // len(turn))
        if text.endswith(turn * repeats):
            received.raw = text[: -len(turn) * (repeats - 1)]
            return True
    return len(text) + len(received.thought) > max_tokens * _MOST_CHARACTERS_A_TOKEN

"""How quick the workstation feels, measured on a real process through a pseudo-terminal.

Run it from the checkout: python -m bench.workstation
"""

import asyncio
import fcntl
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import sys
import termios
import time

from bench.rig import scratch_home
from deep_tui.memory import tune_process
from deep_tui.session.report import Block, Verdict
from deep_tui.settings import load_settings
from deep_tui.strings import count_words
from deep_tui.ui.app import DeepTuiApp
from tests.support import model_replies
from tests.support.keyboard import User
from tests.support.model import ScriptedModel
from tests.support.sessions import QUOTES, saved_session
from tests.support.web import FakeWeb
from tests.support.world import QUESTION, World

SIZE = (160, 48)
CHAPTERS = 8
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("Ready")

Empty().run()
"""


class Terminal:
    def __init__(self, *arguments, environment=os.environ):
        self._end, other = pty.openpty()
        fcntl.ioctl(other, termios.TIOCSWINSZ, struct.pack("HHHH", SIZE[1], SIZE[0], 0, 0))
        self._started = time.perf_counter()
        environment = {**environment, "TERM": "xterm-256color"}
        self._process = subprocess.Popen(
            [sys.executable, *arguments], stdin=other, stdout=other, stderr=other, env=environment
        )
        os.close(other)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._end)

    def read(self, seconds):
        return os.read(self._end, 1 << 16) if select.select([self._end], [], [], seconds)[0] else b""

    def idle(self, seconds):
        until = time.perf_counter() + seconds
        while (left := until - time.perf_counter()) > 0:
            self.read(left)

    def press(self, keys):
        self._started = time.perf_counter()
        os.write(self._end, keys.encode())

    def seconds_until(self, text):
        """From the start, or from the last key, until the text has been written to the terminal."""
        output = b""
        while text.encode() not in re.sub(rb"\x1b\[[\d;]*m", b"", output):
            assert time.perf_counter() - self._started < 90, f"{text!r} never showed after {output[-2000:]!r}"
            output += self.read(1)
        return time.perf_counter() - self._started


def first_frame(rounds=15):
    empty, ours = [], []
    for _ in range(rounds):
        with Terminal("-c", EMPTY_APP) as terminal:
            empty.append(terminal.seconds_until("Ready"))
        with Terminal("-m", "deep_tui", "--model", "none", "--search", "none") as terminal:
            ours.append(terminal.seconds_until("Research you can check"))
    empty, ours = statistics.median(empty), statistics.median(ours)
    print(f"first frame: {ours:.2f} s, {ours / empty:.2f} times an empty Textual app's {empty:.2f} s (target 2)")


def key_to_paint(presses=160):
    """The report streams in at 400 tokens a second, while the user types and moves."""
    with FakeWeb() as web, ScriptedModel() as model:
        world = World(web, model)

        def plan(prompt):
            [chapter, *_] = model_replies.plan(prompt)["chapters"]
            return {"chapters": [chapter | {"title": f"Part {n}"} for n in range(CHAPTERS)]}

        def draft(_):
            model.token_delay = 0.0025
            return "\n\n".join(" ".join(f"word{n}x{m}" for m in range(60)) + " [1]." for n in range(400))

        def streaming():
            return sum(request.task == "write" and request.ended is None for request in model.requests)

        model.script |= {"plan": plan, "write": draft}
        more = {
            "research__max_chapters": CHAPTERS,
            "research__max_audits": 0,
            "research__length": 40_000,
            "model__num_ctx": 400_000,
        }
        with Terminal("-m", "deep_tui", QUESTION, environment=world.environment(**more)) as terminal:
            terminal.seconds_until("Part 0")
            deadline = time.monotonic() + 90
            while not streaming():
                assert time.monotonic() < deadline, "the writing never began"
                terminal.idle(0.1)
            times = []
            for keys, expected in _script(presses):
                terminal.idle(0.06)
                terminal.press(keys)
                if expected:
                    times.append(1000 * terminal.seconds_until(expected))
            assert streaming(), "the stream ended before the measuring did"
    median, slow = statistics.median(times), statistics.quantiles(times, n=100, method="inclusive")[98]
    print(f"key to paint, {len(times)} keys: median {median:.0f} ms, p99 {slow:.0f} ms (target 50)")


def _script(presses):
    """Keys, each with text that only its effect can paint."""
    yield from (("\t", ""), ("3", ""), ("s", ""))
    for number in range(presses // 2):
        letter = chr(ord("А") + number % 32)
        yield letter, letter
        yield "\x7f", ""
    yield from (("\t", ""), ("j", ""), ("j", ""), ("j", ""), ("j", ""))
    for _ in range(presses // 4):
        yield "k", "only Basics"
        yield "j", "only Part 1"


async def long_report():
    sample = saved_session()
    names = list(QUOTES)
    sentences = [sample.says(f"{QUOTES[names[n % 6]]} ({n})", Verdict.SUPPORTED, names[n % 6]) for n in range(800)]
    table = next(block for block in sample.session.report.sections[2].blocks if block.kind == "table")
    paragraphs = [Block(kind="paragraph", sentences=sentences[n : n + 4]) for n in range(0, len(sentences), 4)]
    report = sample.publish(*paragraphs, *[table] * 20)
    app = DeepTuiApp(load_settings(flags={"model.name": "none"}))
    async with app.run_test(size=SIZE) as pilot:
        await User(app, pilot).sees("SQLite or PostgreSQL")
        started = time.perf_counter()
        await app.open_session(sample.session.id)
        await User(app, pilot).sees("(3)")
        seconds = time.perf_counter() - started
    words = sum(count_words(sentence.text) for sentence in report.sentences())
    print(f"a report of {words:,} words opens from the library in {seconds:.2f} s (target 0.5)")


if __name__ == "__main__":
    tune_process()
    with scratch_home():
        os.environ["DEEP_TUI_RANKING__EMBEDDINGS"] = "false"
        first_frame()
        asyncio.run(long_report())
        key_to_paint()

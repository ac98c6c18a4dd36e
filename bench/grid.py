"""How quickly keys paint in a table of 200 rows by 8 columns, on a real process through a pseudo-terminal.

Run it from the checkout: python -m bench.grid
"""

import os
import statistics
import time
from itertools import cycle

from bench.rig import percentile, scratch_home
from bench.workstation import Terminal
from deep_tui.library.sessions import list_sessions
from tests.support.model import ScriptedModel
from tests.support.tables import SUBJECT, publish
from tests.support.web import FakeWeb
from tests.support.world import World

ROWS = [f"Model{number:03}" for number in range(200)]
COLUMNS = ["Capacity", "Price", "Filling", "Height", "Weight", "Lifetime", "Output", "Loss"]
F3, START = "\x1bOR", "\x07"


def _pasted(names):
    return "\x1b[200~" + "\n".join(names) + "\x1b[201~"


def _moves():
    """Keys, each with text that only its effect can paint: the inspector's name for the cell."""
    yield from (("j", f"{row} › {COLUMNS[0]}") for row in ROWS[1:50])
    yield from (("l", f"{ROWS[49]} › {column}") for column in COLUMNS[1:])
    yield "G", f"{ROWS[-1]} › {COLUMNS[-1]}"
    yield from (("S", f"{arrow} {COLUMNS[-1]}") for arrow in "↑↓")
    yield "S", f"{ROWS[0]} › {COLUMNS[-1]}"
    yield from (("h", f"{ROWS[0]} › {column}") for column in COLUMNS[-2::-1])


def _measure(terminal, when, goes_on):
    times = []
    for keys, expected in cycle(list(_moves())):
        if keys == "j" and expected.startswith(ROWS[1]) and not goes_on(len(times)):
            break
        terminal.idle(0.06)
        terminal.press(keys)
        times.append(1000 * terminal.seconds_until(expected))
    median, slow = statistics.median(times), percentile(times, 0.99)
    print(f"key to paint {when}, {len(times)} keys: median {median:.0f} ms, p99 {slow:.0f} ms (target 50)")


def main(delay):
    with FakeWeb() as web, ScriptedModel(delay) as model:
        for y, row in enumerate(ROWS):
            publish(web, row, {column: f"{(y * 37 + x) % 900 + 10} units" for x, column in enumerate(COLUMNS)})
        with Terminal("-m", "deep_tui", environment=World(web, model).environment()) as terminal:
            steps = (
                ("", "Research you can check"),
                (SUBJECT + F3, "they are proposed"),
                (_pasted(ROWS), "200 rows"),
                ("\t", ""),
                (_pasted(COLUMNS), "by 8 columns"),
                ("\r", "starts the research"),
                (START, f"{ROWS[0]} › {COLUMNS[0]}"),
            )
            for keys, expected in steps:
                terminal.press(keys)
                terminal.seconds_until(expected)
                terminal.idle(1)
            _measure(
                terminal,
                f"while a model that takes {delay} s fills it",
                lambda _: len(model.prompts("fill_row")) < 0.8 * len(ROWS),
            )
            deadline = time.monotonic() + 600
            while not any(each.status == "completed" for each in list_sessions()):
                assert time.monotonic() < deadline, "the table was never finished"
                terminal.idle(0.5)
            terminal.idle(2)
            _measure(terminal, "once it is full", lambda count: count < 130)


if __name__ == "__main__":
    for delay in (1, 0):  # with none, the research keeps the processor busy throughout
        with scratch_home():
            os.environ["DEEP_TUI_RANKING__EMBEDDINGS"] = "false"
            main(delay)

"""Ten times the rows: the time that a table takes, and whether a kill halfway repeats any row."""

import asyncio
import json
import subprocess
import time
from collections import Counter

from bench.rig import DEEP_TUI, scratch_home
from bench.scale import timed
from deep_tui.memory import tune_process
from deep_tui.research.engine.run import Run
from deep_tui.session.cells import cells_of
from deep_tui.settings import load_settings
from tests.support.model import ScriptedModel
from tests.support.model_replies import field
from tests.support.tables import SUBJECT, publish, request
from tests.support.web import FakeWeb
from tests.support.world import environment_of

COLUMNS = ["Capacity", "Price", "Height", "Width", "Weight", "Output", "Loss", "Warranty"]
SYLLABLES = ["ka", "lo", "mi", "nu", "re", "si", "tu", "vo"]


def batteries(web, count):
    names = [f"{a}{b}{c}x".title() for a in SYLLABLES for b in SYLLABLES for c in SYLLABLES][:count]
    for number, name in enumerate(names):
        facts = {column: f"{1000 + 10 * number + place} units" for place, column in enumerate(COLUMNS)}
        publish(web, name, facts, f"127.0.0.{2 + number % 8}")
    return names


async def filled(count):
    with scratch_home(), FakeWeb() as web, ScriptedModel() as model:
        names = batteries(web, count)
        settings = load_settings(flags={**web.overrides, **model.overrides})

        async def fill():
            run = await Run.create(SUBJECT, settings, interactive=False, request=request(names, COLUMNS))
            await run.wait()
            await run.close()
            return run.session

        began = time.process_time()
        session, seconds, stall = await timed(fill())
        processor = time.process_time() - began
        for number, row in enumerate(session.table.rows):
            values = [cell.text for cell in cells_of(session, row).values()]
            assert values == [f"{1000 + 10 * number + place} units" for place in range(len(COLUMNS))], (row, values)
        assert session.report
        return seconds, processor, stall


def killed_halfway(count):
    """The rows that were finished at the kill, and how many of them were asked of the model again."""
    with scratch_home(), FakeWeb() as web, ScriptedModel() as model:
        rows = [flag for name in batteries(web, count) for flag in ("--row", name)]
        columns = [flag for name in COLUMNS for flag in ("--column", name)]
        options = {"env": environment_of({**web.overrides, **model.overrides}), "text": True}
        command = [*DEEP_TUI, "table", SUBJECT, *rows, *columns, "--events"]
        finished = set()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
            session_id = process.stderr.readline().split()[-1]
            for event in map(json.loads, process.stdout):
                finished |= {event["row"]["name"]} if event["type"] == "row_filled" else set()
                if len(finished) >= count // 2:
                    process.kill()
                    break
        assert len(finished) == count // 2, "the run ended before it could be killed"
        before = len(model.prompts("fill_row"))
        subprocess.run([*DEEP_TUI, "resume", session_id], check=True, capture_output=True, **options)
        asked = [field(prompt, "The row") for prompt in model.prompts("fill_row")]
        assert len(set(asked)) == count
        twice = sum(times > 1 for times in Counter(asked).values())
        return len(finished), len(finished.intersection(asked[before:])), twice


async def main():
    tune_process()
    await filled(2)  # imports
    small, large = await filled(20), await filled(200)
    for count, (seconds, processor, stall) in ((20, small), (200, large)):
        print(
            f"{count} rows by 8: {seconds:.1f} s, {processor:.1f} s of processor, longest stall {stall * 1000:.0f} ms"
        )
    print(f"ratio: {large[0] / small[0]:.1f} by the clock, {large[1] / small[1]:.1f} by the processor")
    finished, repeated, twice = await asyncio.to_thread(killed_halfway, 200)
    print(f"killed after {finished} rows: {repeated} of them repeated, and {twice} calls under way made again")


if __name__ == "__main__":
    asyncio.run(main())

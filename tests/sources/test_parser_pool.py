import asyncio
import os
import select
import signal
import subprocess
import sys

import pytest

from deep_tui.errors import SourceError
from deep_tui.settings.reading import ReadingSettings
from deep_tui.sources.readers import pool, read_bytes

SLOW = b"<html>" + b"<p>Another <b>short</b> paragraph.</p>" * 120_000


async def read(data=b"The pump failed in May.", **limits):
    return (await read_bytes(data, url="file:///a", settings=ReadingSettings(**limits))).text


async def busy_process():
    while not (busy := [parser.child for parser in pool._pool().parsers if parser.job and parser.child]):
        await asyncio.sleep(0.005)
    return busy[0].process


async def test_a_slow_parser_is_ended_and_the_next_source_is_read():
    with pytest.raises(SourceError, match=r"reading\.timeout"):
        await read(SLOW, timeout=0.05)
    assert await read() == "The pump failed in May."


async def test_a_stuck_parser_does_not_hold_up_other_sources(monkeypatch):
    monkeypatch.setattr(pool, "_PATIENCE_SECONDS", 0.01)
    stuck = asyncio.create_task(read(SLOW))
    process = await busy_process()
    process.send_signal(signal.SIGSTOP)
    assert await read() == "The pump failed in May."
    process.kill()
    with pytest.raises(SourceError):
        await stuck


async def test_a_crash_costs_only_its_source():
    reading = asyncio.create_task(read(SLOW))
    (await busy_process()).kill()
    with pytest.raises(SourceError, match="crashed"):
        await reading
    assert await read() == "The pump failed in May."


async def test_cancelling_ends_the_work():
    reading = asyncio.create_task(read(SLOW))
    process = await busy_process()
    reading.cancel()
    assert await asyncio.to_thread(process.wait, 30) != 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
async def test_memory_is_bounded():
    with pytest.raises(SourceError, match="memory"):
        await read(b"word " * 20_000_000, max_memory_megabytes=100)
    assert await read() == "The pump failed in May."


@pytest.mark.skipif(sys.platform != "linux", reason="it watches the parser through a pidfd")
def test_a_plain_script_can_read_in_several_loops_and_leaves_no_process_when_killed(tmp_path):
    (tmp_path / "pickle.py").write_text("raise SystemExit('a file in the working directory was imported')")
    script = tmp_path / "scripts" / "unguarded.py"
    script.parent.mkdir()
    script.write_text(
        "import asyncio, io, sys\n"
        "from deep_tui.settings.reading import ReadingSettings\n"
        "from deep_tui.sources.readers import pool, read_bytes\n"
        "sys.stderr = io.StringIO()\n"
        "for word in (b'one', b'two'):\n"
        "    print(asyncio.run(read_bytes(word, url='file:///a', settings=ReadingSettings())).text, end=' ')\n"
        "print(pool._pool().parsers[0].child.process.pid, flush=True)\n"
        "input()\n"
    )
    with subprocess.Popen([sys.executable, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as app:
        *words, parser = app.stdout.readline().split()
        watched = os.pidfd_open(int(parser))
        app.kill()
    ended, _, _ = select.select([watched], [], [], 30)
    os.close(watched)
    assert words == ["one", "two"] and ended

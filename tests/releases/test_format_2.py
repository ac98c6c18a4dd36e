"""Sessions stored in format 2 read as they did, and can be worked on."""

import json
import shutil
from pathlib import Path

import pytest

from deep_tui.library.sessions import find_session
from tests.releases.stored import files_in, without_additions

FORMAT_2 = Path(__file__).parents[1] / "fixtures" / "format-2"


@pytest.fixture(params=["report", "table"])
def stored(request, home):
    for part in ("sessions", "grants"):
        shutil.copytree(FORMAT_2 / request.param / part, home / part, dirs_exist_ok=True)
    return json.loads((FORMAT_2 / request.param / "exported.json").read_bytes())


def test_it_opens_whole_and_every_version_exports_the_same(stored, home, cli, export):
    folder = home / "sessions" / stored["id"]
    before, session = files_in(folder), find_session(stored["id"]).load()
    assert not session.damage and len(session.events) == before[Path("events.jsonl")].count(b"\n")
    for number, then in enumerate(stored["versions"], 1):
        assert without_additions(export(stored["id"], "--report-version", number), then) == then
    assert "all match" in cli("verify", stored["id"])
    assert files_in(folder) == before


def test_its_last_steer_can_be_undone(stored, world, cli, export):
    assert "Undid" in cli("steer", stored["id"], "/undo", env=world.environment())
    assert export(stored["id"])["report"]["version"] > len(stored["versions"])
    assert "all match" in cli("verify", stored["id"])

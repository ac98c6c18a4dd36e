"""After a change of looks, run these with --snapshot-update and look at what changed."""

import pytest

from tests.support.library import Librarian, fill_library, ollama, workstation

SCENES = {
    "home": ["tab"],
    "search": ["ctrl+f", *"chec"],
    "export": ["tab", "e"],
    "compare": ["tab", "c"],
    "settings": ["f2", "enter"],
}
pytestmark = [
    pytest.mark.usefixtures("same_everywhere"),
    pytest.mark.parametrize("size", [(80, 24), (160, 45)], ids=["small", "large"]),
]


def after(keys):
    async def drive(pilot):
        user = Librarian(pilot.app, pilot)
        await user.arrive()
        await user.press(*keys)
        for box in pilot.app.screen.query("Input, TextArea"):
            box.cursor_blink = False

    return drive


@pytest.mark.parametrize("scene", SCENES)
def test_screen(scene, size, snap_compare):
    fill_library()
    assert snap_compare(workstation(), terminal_size=size, run_before=after(SCENES[scene]))


def test_first_run(size, snap_compare, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-key-for-the-test")
    with ollama(monkeypatch, "qwen3:8b", "llama3.1:8b"):
        assert snap_compare(workstation(None), terminal_size=size, run_before=after([]))

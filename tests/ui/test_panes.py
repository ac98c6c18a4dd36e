"""Drawing the panes of a saved session."""

import pytest

from deep_tui.notices import Progress
from deep_tui.session.events import Notice, RoundOpened
from deep_tui.ui.widgets.activity import ActivityPane
from tests.support.keyboard import workstation
from tests.support.library import small_session
from tests.support.panes import draw_every_pane
from tests.support.sessions import saved_session
from tests.support.world import QUESTION


async def test_the_tab_key_reaches_every_pane():
    sample = saved_session()
    sample.add(RoundOpened(id="chase-1", topic_id=sample.session.chase.id, queries=["wal"]))
    drawn = await draw_every_pane(sample.session.id)
    assert "Finding missing sources" in drawn["plan"] and "Quotes by site or file" in drawn["sources"]


async def test_a_pane_that_raises_fails_the_drawing(monkeypatch):
    monkeypatch.setattr(ActivityPane, "pieces", lambda self: {}["round"])
    with pytest.raises(KeyError, match="round"):
        await draw_every_pane(saved_session().session.id)


async def test_one_key_shows_every_verdict():
    async with workstation(session_id=saved_session().session.id) as user:
        await user.sees("[1]", "#report")
        assert "]✓" not in user.text("#report")
        await user.press("m")
        await user.sees("]✓", "#report")


async def test_pages_that_were_recognised_or_not_read_are_named():
    pages = {"https://scans.example/a.pdf": "# Scan\nOne.\nTwo.\n"}
    small_session("scan", "A scan", pages, page_starts=[0, 12, 17], ocr_pages=[2], unread_pages=[3])
    async with workstation(session_id="scan") as user:
        await user.press("5", "down")
        await user.sees("1 page not read · 1 page read by OCR", "#sources")
        await user.sees("read by OCR", "#evidence")
        await user.press("o")
        await user.sees("Page 2 · read by OCR")
        await user.sees("Page 3 · could not be read")


async def test_progress_is_a_bar_and_takes_one_line_of_the_activity(world):
    world.web.fault = lambda request: "hang"
    async with workstation(world.settings(model=False), question=QUESTION) as user:
        await user.until(lambda: world.web.queries)

        def shows_bar():  # a later event ends a notice
            for done in (4, 5):
                user.app.screen.view.hear(Notice("", Progress(f"Read {done} of 20 files", done, 20)))
            return "━━━━━─────────────── Read 5 of 20 files" in user.text("#dialogue")

        await user.until(shows_bar)
        await user.press("escape", "4")
        await user.sees("Read 5 of 20 files", "#activity")
        assert "Read 4 of" not in user.text("#activity")

"""A table in the workstation, on a small terminal unless the inspector must be in sight."""

from itertools import pairwise

from textual import events

from deep_tui.session.table_records import Column, Row
from deep_tui.ui.app import DeepTuiApp
from deep_tui.ui.widgets.table.arrangement import sort_key
from tests.support.filled_table import ROWS, saved_table
from tests.support.keyboard import User, workstation
from tests.support.sessions import HOSTILE
from tests.support.tables import BATTERIES, SUBJECT, cell, publish, values

SMALL = (80, 24)


def names(user):
    return [name for line in user.lines("#table") for name in ROWS if line[2:].startswith(name)]


async def test_from_home_through_the_plan_to_a_grid_that_is_edited(world):
    for name, facts in BATTERIES.items():
        publish(world.web, name, facts)
    async with DeepTuiApp(world.settings()).run_test(size=SMALL) as pilot:
        user = User(pilot.app, pilot)
        await user.sees("Question")
        await user.press(*SUBJECT, "f3")
        await user.sees("If empty, they are proposed")
        user.app.post_message(events.Paste("Aster\r\nBorage\r\nDill\r\n"))
        await user.sees("Aster; Borage; Dill")
        await user.press("down")
        await user.say("Capacity, Weight")
        await user.sees("3 rows by 2 columns", "#table-plan")
        await user.press("down", "r")
        await user.say("Price")
        await user.sees("· Price")
        await user.press("end", "d")
        await user.sees("2 rows by 2 columns")
        assert not world.model.prompts("fill_row") and "Table" not in user.lines()[2]

        await user.press("ctrl+g")
        await user.sees("completed")
        await user.sees("Borage ✓ 75 MWh ✓ 3 million euros", "#table")
        await user.press("a")
        await user.say("borage")
        await user.until(lambda: [each.message for each in user.app._notifications if "already" in each.message])
        await user.press("a")
        await user.say("Clary")
        await user.sees("Clary ✓ 310 MWh – not found", "#table")
        await user.press("right", "E")
        await user.say("on request")
        await user.sees("✎ on request", "#table")
        await user.press("A")
        await user.say("Filling")
        await user.until(lambda: values(user.session)["Clary"] == ["310 MWh", "on request", "brick"])
        await user.sees("Clary › Filling")
        await user.press("+")
        await user.until(lambda: user.session.table.layout.deepened)
        assert list(user.session.table.layout.deepened) == [(Row.named("Clary").id, Column.named("Filling").id)]
        assert cell(user.session, "Clary", "Price").state == "typed"


async def test_the_grid_sorts_filters_and_drives_the_inspector():
    async with workstation(session_id=saved_table().session.id) as user:
        await user.sees("The licence of Quillbase is Apache 2.0.", "#evidence")
        await user.press("right", "S")
        await user.until(lambda: names(user) == ["Tarn DB", "Marlstone", "Quillbase", "Ondine"])
        await user.sees("Tarn DB › Funding", "#evidence")
        await user.press("S")
        await user.until(lambda: names(user) == ["Quillbase", "Marlstone", "Tarn DB", "Ondine"])
        await user.press("ctrl+f")
        await user.say("mit")
        await user.until(lambda: names(user) == ["Marlstone", "Tarn DB"])
        await user.press("escape", "n")
        await user.sees("It is said of an older release.", "#evidence")
        await user.press("n", "N")
        await user.sees("2 of 2", "#evidence")
        await user.press("right")
        await user.sees("No page states it.", "#evidence")
        await user.click("+5%")
        await user.sees("Marlstone › Growth in 2024", "#evidence")
        await user.press("R", *"<<<<")
        await user.sees("Whole run")  # before it was a table
        await user.press("escape")
        await user.sees("Quillbase ✓ Apache 2.0", "#table")


async def test_a_large_table_scrolls_both_ways_keeps_its_names_and_replays():
    columns = [f"Fact {x}" for x in range(8)]
    rows = {f"Thing {y}": [f"{y}/{x} 日本語 {HOSTILE}" for x in range(8)] for y in range(30)}
    async with workstation(size=SMALL, session_id=saved_table(rows, columns).session.id) as user:
        await user.press("end", *["right"] * 8)
        await user.sees("Thing 29 › Fact 7")
        last = next(line for line in user.lines() if "29/7" in line)
        assert last.startswith("│ Thing 29") and "29/0" not in last
        await user.press("R")
        await user.sees("Replay")
        await user.press("<", "<", "<", ",", "a", "d", "r")
        await user.press("escape")
        await user.sees("≠ 29/7", "#table")
        assert not user.session.dialogue.steers


def test_amounts_sort_by_their_worth():
    for ordered in (["-$2 million", "$900", "about $45 million", "$1.2 billion", "free"], ["v9.1", "v10.0"]):
        assert all(sort_key(first) < sort_key(second) for first, second in pairwise(ordered))
    assert sort_key("900 MB") < sort_key("2 GB") and sort_key("-3.2%") < sort_key("+0.5%")


async def test_textual_still_has_what_paints_a_move_at_once():
    async with workstation(session_id=saved_table().session.id) as user:
        screen, grid = user.app.screen, user.app.screen.query_one("#table")
        assert isinstance(screen._dirty_widgets, set) and callable(screen._on_timer_update)
        assert isinstance(grid._repaint_required, bool)

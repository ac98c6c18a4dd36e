import json
import threading

from deep_tui import paths
from deep_tui.library import index as library_index
from deep_tui.library import sessions as library
from tests.support.keyboard import User
from tests.support.library import at_home, fill_library, small_session, workstation
from tests.support.sessions import HOSTILE, saved_session
from tests.support.web import FakeWeb
from tests.support.world import until


def listed(user):
    return [summary.id for summary in user.app.screen.library.rows.summaries]


async def test_searching_as_you_type():
    fill_library()
    async with at_home() as user:
        await user.click("Approve plan")
        await user.sees("● Approve plan")
        await user.click("honey bees")
        await user.sees("quotes · bees")
        user.send("slash", *"chec")  # in one burst, as over a slow line: no letter may be taken as a command
        await user.sees("2 of 6")
        await user.settle()
        assert listed(user) == ["5a3b1e00", "tides"]
        await user.press("down")
        await user.sees("Tidal power › ")
        await user.press("z")
        await user.sees("Nothing holds “checz”")
        await user.press("escape")
        assert len(listed(user)) == 6
        await user.press("slash", "杭", "州", "enter")
        assert user.app.last_shown == "tea"


async def test_the_preview_shows_its_matches_once_the_index_is_built(monkeypatch):
    saved_session()
    may_index, asked = threading.Event(), []
    refresh, excerpts = library_index.refresh, library_index.excerpts

    def noted_excerpts(typed, session_id):
        found = excerpts(typed, session_id)
        asked.append(typed)
        return found

    monkeypatch.setattr(library_index, "refresh", lambda should_stop: may_index.wait(30) and refresh(should_stop))
    monkeypatch.setattr(library_index, "excerpts", noted_excerpts)
    async with workstation().run_test(size=(120, 40)) as pilot:
        user = User(pilot.app, pilot)
        await user.sees("Preview")
        await user.press("ctrl+f", *"sqlite")
        await user.until(lambda: "sqlite" in asked)
        assert "Report ›" not in user.text()
        may_index.set()
        await user.sees("Report ›")


async def test_rename_fork_and_compare_with_the_parent():
    saved_session()
    async with at_home() as user:
        await user.press("tab", "r")
        await user.paste("Databases")
        await user.press("enter", "f")
        fork, parent = library.list_sessions()
        assert (fork.title, fork.parent) == ("Databases", parent.id)
        assert user.app.screen.library.rows.current.id == fork.id

        await user.press("c")
        await user.sees("● parent 2")
        await user.misses("Nothing is known yet")
        await user.press("tab", "left")
        await user.sees("− Nothing is known yet about crashes.")
        await user.press("u")
        await user.sees("enough for a service")


async def test_delete_asks_first_and_has_a_way_back():
    small_session("new", "Newer")
    small_session("old", "Older", age=2)

    async with at_home() as user:

        async def answer(key, reply):
            await user.press(key)
            await user.press(reply)

        await user.press("tab")
        await answer("d", "n")
        assert listed(user) == ["new", "old"]
        await answer("d", "y")
        assert listed(user) == ["old"]
        await user.press("u")
        assert listed(user) == ["new", "old"]

        await answer("d", "y")
        await answer("d", "y")
        await user.press("t", "r")
        assert listed(user) == ["new"]
        await answer("E", "y")
        await user.sees("The trash is empty")
        await user.press("escape")
        assert listed(user) == ["old"]
        assert not any(library.trash_dir().iterdir())


async def test_odd_sessions_stay_text_and_hide_no_other():
    saved_session(hostile=True)
    odd = small_session("odd", "[/x] \x1b[31mred").folder / "session.json"
    odd.write_text(json.dumps(json.loads(odd.read_text()) | {"created_at": 1e30, "status": "[/x]", "model": "[/x]"}))
    paths.write_private(paths.sessions_dir() / "[broken]" / "events.jsonl", "not json\n")
    async with at_home((160, 45)) as user:
        await user.sees("[/x] red")
        await user.press("tab", "down")
        await user.sees(HOSTILE[:11])
        await user.press("end", "enter")
        assert "damaged at line 1" in user.toasts()
        await user.press("slash")
        await user.paste("[/x]")
        assert listed(user) == ["odd", "5a3b1e00"]


async def test_the_choices_under_the_question_reach_the_run(tmp_path):
    (tmp_path / "my notes").mkdir()
    (tmp_path / "my notes" / "bees.md").write_text("# Bees\n\nIn winter the bees form a cluster that keeps them warm.")
    with FakeWeb() as web:
        async with at_home(saved=web.overrides) as user:
            await user.sees("built-in analyst · SearXNG")
            await user.press("ctrl+t", "ctrl+r", "ctrl+g", "ctrl+o")
            await user.paste("nowhere")
            await user.press("enter")
            await user.sees("There is nothing at")
            await user.press("ctrl+u", "m")
            await user.press("right", "enter")
            await user.sees("built-in analyst · your documents ─")
            await user.paste("How do bees keep warm in winter?")
            await user.press("enter")
            await user.sees("Steer")
            (run,) = user.app.runs.values()
            research = run.session.run.research
            assert (research.depth, research.review, research.hold_plan) == ("deep", True, True)
            assert run.session.run.providers == ["docs"]
            await user.until(lambda: run.session.status == "waiting")
            await user.press("ctrl+l")
            await user.sees("needs you")
        assert web.requests == []


async def test_a_resumed_run_goes_on_while_you_browse():
    small_session("tides", "How much power can tides give?", status=None)
    with FakeWeb() as web:
        web.fault = lambda request: "hang"
        async with at_home(saved=web.overrides) as user:
            await user.press("tab", "g")
            await user.sees("Steer")
            await user.press("ctrl+l")
            await user.sees("◐ How much")
            await user.press("d")
            assert "still running" in user.toasts()
            await user.app.runs["tides"].steer("/stop")
            await user.misses("◐")


async def test_a_question_that_is_refused_comes_back():
    async with at_home() as user:
        await user.sees("Your research will be kept here")
        paths.write_private(paths.sessions_dir(), "a file where a folder should be")
        await user.paste("Why is the sky blue?")
        await user.press("enter")
        assert user.toasts()
        assert user.app.focused.text == "Why is the sky blue?"


async def test_the_cursor_is_on_the_session_that_was_just_left():
    fill_library()
    async with at_home() as user:
        await user.app.open_session("bees")
        await user.sees("Steer")
        await user.press("q")
        await user.sees("▌✓ How do honey bees")


async def test_a_search_opens_the_session_at_its_match():
    fill_library()
    last = library.find_session("5a3b1e00").load().report.sentences()[-3]
    async with at_home() as user:
        await user.press("ctrl+f")
        await user.paste(f'"{last.text}"')
        await user.press("enter")
        await user.until(lambda: user.app.screen.view.subject.sentence == last)
        await user.sees(last.text[:30], "#report")
        await user.press("q", "escape", "slash")
        await user.paste("zurich")
        await user.press("enter")
        await user.sees("A café in Zürich keeps hives", "PageText")


async def test_tagging_and_building_on_a_session():
    saved_session()
    async with at_home() as user:
        await user.press("tab", "number_sign", *"heat work", "enter")
        await user.sees("#heat #work")
        await user.press("slash", *"#wor")
        await user.sees("1 of 1")
        await user.press("m")
        await user.sees("Nothing holds")
        await user.press("escape", "space")
        await user.sees("1 earlier session")
        assert user.app.screen.query_one("QuestionBox").settings.search.sessions == ["5a3b1e00"]
        await user.press("number_sign", "backspace", "enter")
        await until(lambda: library.list_sessions()[0].tags == [])

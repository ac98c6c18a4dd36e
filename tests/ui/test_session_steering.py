"""Steering real runs from the keyboard."""

import os
import signal
import sys
from contextlib import nullcontext

from textual import events

from deep_tui.library.sessions import find_session
from deep_tui.session import events as ev
from deep_tui.session.operations import Control
from tests.support import model_replies
from tests.support.keyboard import workstation
from tests.support.library import small_session
from tests.support.model import Fault
from tests.support.world import QUESTION, SITES, chapter, cited_sources, of_type


def titles(user, parent=None):
    return [node.title for node in user.session.direction.children(parent)]


async def settled(user, versions):
    await user.until(lambda: len(user.session.reports) >= versions and user.session.ending)


async def test_questions_the_brief_and_a_held_plan(world, monkeypatch, tmp_path):
    asked = [{"text": f"Which {noun}?", "options": ["Old", "New"]} for noun in ("town", "silo", "year")]
    world.model.script["scope"] = lambda prompt: (
        model_replies.scope(prompt) | {"questions": asked * ("2024" not in prompt)}
    )
    settings = world.settings(research__hold_plan=True, budget__max_cost=5)
    async with workstation(settings, question=QUESTION) as user:
        await user.sees("Which town? 2 more questions after this 1 Old 2 New 0 Skip", "#dialogue")
        assert "needs an answer" in user.toasts()
        await user.say("2024 rebuild")
        await user.sees("? Which silo?", "#dialogue")
        await user.press("escape", "2")
        await user.sees("? Which year?", "#dialogue")
        await user.press("0")
        await user.sees("The plan waits for your review.", "#dialogue")
        assert list(user.session.dialogue.answers.values()) == ["2024 rebuild", "New", ""]
        await user.sees("of $5.00", "Status")

        editor = tmp_path / "editor.py"
        editor.write_text("import sys\nopen(sys.argv[1], 'a').write(' Mind the heat.')")
        monkeypatch.delenv("VISUAL", raising=False)
        monkeypatch.setenv("EDITOR", f"'{sys.executable}' '{editor}'")
        monkeypatch.setattr(user.app, "suspend", nullcontext)
        await user.press("B")
        await user.sees("Save and replan")
        await user.press("ctrl+o")
        await user.sees("Mind the heat.")
        await user.press(*"Briefly: ", "ctrl+s")
        await user.until(lambda: len(world.model.prompts("plan")) == 2 and not user.app.screen.view.run.running)
        assert "Briefly: I want" in world.model.prompts("plan")[1] and "Mind the heat." in user.session.brief.text

        await user.press("1", "down", "J", "r", *"Storage", "enter")
        await user.sees("Storage", "#plan")
        await user.press("a")
        await user.sees("A new topic under Storage")
        await user.say("Basalt")
        await user.sees("Basalt", "#plan")
        await user.press("end", "up", "d", "home", "A")
        await user.sees("A new chapter")
        await user.say("Practice")
        await user.until(lambda: titles(user) == ["Mechanism", "Storage", "Practice"])
        assert titles(user, chapter(user.session, "Storage").id)[-1] == "Basalt"
        assert not world.web.requests

        world.model.token_delay = 0.02
        await user.press("2", "ctrl+g")  # the report comes to the front by itself
        await user.sees("Being written, unchecked", "#report")
        world.model.token_delay = 0
        await settled(user, 1)
        await user.sees("✓ Storage", "#plan")
        await user.sees("By openai/scripted", "#report")


async def test_the_steer_box_and_the_inspector_reach_back_into_the_report(world):
    world.web.search_delay = 0.2
    async with workstation(world.settings(model=False, research__depth="quick"), question=QUESTION) as user:
        await user.sees("D This is a quick answer. Go deep.", "#report")
        assert user.app.focused.id == "report"
        world.web.search_delay = 0
        await user.sees("✓ completed", "Status")
        assert not user.toasts()
        await user.press("D")
        await user.until(lambda: user.session.limits.depth == "standard" and user.session.ending)

        await user.press("3", "n", "*")
        await user.sees("Pinned", "#evidence")
        quote = user.app.screen.view.quote
        await user.press("x")
        await user.sees("You rejected this quote.", "#evidence")
        await user.until(lambda: user.session.ending and quote not in user.session.report.citation_numbers())
        await user.sees(f"version {len(user.session.reports)} of", "#report")
        assert user.app.screen.view.quote == quote
        await user.press("u")
        await user.sees("Pinned", "#evidence")
        site = user.session.sources[user.session.evidence[quote].source_id].site
        await user.press("b")
        await user.sees(f"Ban {site}?")
        await user.press("y")
        await user.sees(f"Banned: {site}", "#plan")
        await user.until(lambda: user.session.ending)
        assert {source.site for source in cited_sources(user.session)} <= set(SITES) - {site}

        await user.say("/alow x")
        await user.sees("Did you mean /allow?", "#hints")
        assert user.app.focused.text == "/alow x"
        await user.press("ctrl+u", *"/all", "tab", *"127", "tab", "enter")
        await user.sees(f"❯ /allow {site}", "#dialogue")
        await user.press("up", "up")
        assert user.app.focused.text == "/alow x"
        await user.press("down", "down", "/")
        await user.sees("/focus SUBJECT Put a subject first", "#hints")

        await user.press("backspace")
        await user.press("escape", "1", "down", "down")
        first = user.session.direction.children(None)[0]
        await user.sees(f"Steer · only {first.title[:20]}", "#steer")
        await user.press("escape")
        await user.sees("Steer · whole run", "#steer")
        await user.press("down", "down", "+")
        await user.until(lambda: first.id in user.session.direction.nodes and user.session.node(first.id).deepened)
        await user.say("/add Ceramic wool")
        await user.until(lambda: "Ceramic wool" in titles(user, first.id))
        await user.sees("Steer · whole run", "#steer")

        user.app.post_message(events.Paste("two\r\nlines\x1b"))
        await user.press("ctrl+j", *"and/or thre?", "left", "e", "enter")
        await user.until(lambda: [*user.session.dialogue.steers.values()][-1].text == "two\nlines\nand/or three?")


async def test_follow_up_questions(world):
    run = await world.finish(model=False, research__depth="quick")
    async with workstation(world.settings(model=False), session_id=run.session.id) as user:
        await user.press("f")
        await user.say("How many tonnes of basalt are in the silo?")
        await user.sees("900 tonnes of crushed basalt held in a steel silo. [a]", "#dialogue")
        await user.sees("900 tonnes", "#evidence")
        await user.say("/ask Why did customs duties rise at Skarvik quarry?")
        await user.sees("The saved pages don't hold the answer.", "#dialogue")
        await user.press("escape", "N")
        await settled(user, 2)
        assert any("Skarvik" in sentence.text for sentence in user.session.report.sentences())
        assert "Research it" not in user.text("KeyBar")


async def test_a_failure_says_what_to_do_and_resumes_with_mended_settings(world):
    world.model.fault = lambda request: Fault(status=401)
    async with workstation(world.settings(research__depth="quick"), question=QUESTION) as user:
        await user.sees("^r Resume.", "#dialogue")
        await user.sees("✗ failed", "Status")
        assert "key" in user.text("#dialogue")
        user.app.flags = world.overrides(model=False)
        user.app.reload_settings()
        await user.press("ctrl+r")
        await settled(user, 1)
        assert user.session.report.written_by == "none"


async def test_research_goes_on_in_the_library_and_a_closed_terminal_loses_nothing(world):
    world.web.fault = lambda request: "hang"
    async with workstation(world.settings(model=False), question=QUESTION) as user:
        await user.sees("First look", "#plan")
        await user.sees("◐ Searching", "#dialogue")
        await user.press("escape", "P")
        await user.sees("paused", "Status")
        await user.press("ctrl+r")
        await user.misses("paused", "Status")
        await user.press("q")
        await user.until(lambda: type(user.app.screen).__name__ == "HomeScreen")
        assert user.session.status == "running"
        session_id = user.session.id
        os.kill(os.getpid(), signal.SIGHUP)
        await user.until(lambda: user.app.return_code is not None)
    store = find_session(session_id)
    assert user.app.interrupted == [session_id] and not store.has_writer()
    assert of_type(store.load(), ev.RunEnded)[-1].status == "interrupted"


async def test_the_report_takes_the_keys_from_an_empty_steer_box(world):
    world.web.fault = lambda request: "hang"
    async with workstation(world.settings(model=False), question=QUESTION) as user:
        await user.say("/pau")
        await user.until(lambda: user.app.screen.navigation.steer_box.text == "/pause")
        await user.press("enter")
        await user.sees("The research is paused.", "#dialogue")
        world.web.fault = lambda request: None
        await user.say("/stop")
        await user.until(lambda: user.session.ending)
        await user.say("/resume")
        await user.sees("n Next citation", "KeyBar")
        await user.press("n")
        await user.sees("Quoted in “", "#evidence")


async def test_a_session_left_paused_says_so_and_resumes(world):
    store = small_session("tides", QUESTION, status=None)
    store.append(ev.Steered(text="/pause", operations=[Control(action="pause")]))
    store.unlock()
    async with workstation(world.settings(model=False), session_id="tides") as user:
        await user.sees("The research is paused. ^r Resume.", "#dialogue")
        await user.sees("■ paused", "Status")
        await user.press("ctrl+r")
        await user.until(lambda: user.session.ending)

"""Reading and checking a saved session."""

from rich.cells import cell_len

from deep_tui.session import events as ev
from deep_tui.session.operations import Question
from deep_tui.session.records import Finding
from deep_tui.session.report import Block, Verdict
from deep_tui.settings import load_settings
from deep_tui.ui import desktop
from deep_tui.ui.typeset import QUOTED
from tests.support.keyboard import workstation
from tests.support.sessions import HOSTILE, QUOTES, saved_session


def highlighted(user, pane="#evidence"):
    lines = user.app.screen.query_one(pane).lines
    return " ".join(span.text for line in lines for span in line if span.look == QUOTED)


async def test_a_citation_leads_to_its_words_and_back(monkeypatch):
    opened, copied = [], []
    monkeypatch.setattr(desktop, "open_in_browser", lambda address: not opened.append(address))
    monkeypatch.setattr(desktop, "copy_to_system", copied.append)
    async with workstation(session_id=saved_session().session.id) as user:
        await user.sees("12 sentences ❝ 1 quoted ✓ 6 supported", "#report")
        await user.press("n")
        await user.sees("∴ Inference", "#evidence")
        await user.sees(f"Changes are appended to a separate log. {QUOTES['readers']} There can be", "#evidence")
        assert highlighted(user) == QUOTES["readers"]
        assert "sqlite.example · 2024-05-02" in user.text("#evidence")

        await user.press("right", "y", "O")
        await user.sees("lab.example · 2023 · page 3", "#evidence")
        await user.until(lambda: opened)
        assert opened == ["https://lab.example/engines.pdf#page=3"]
        assert copied == [user.app.clipboard]
        assert QUOTES["benchmark"] in copied[0] and "Two Engines Measured, 2023, p. 3, https://lab" in copied[0]

        await user.press("o")
        await user.sees("Page 2", "PageText")
        assert highlighted(user, "PageText") == QUOTES["benchmark"]
        await user.press("escape")
        await user.sees("2 sentences rest on it", "#evidence")
        await user.press("enter", "down", "down", "enter")
        await user.sees("≈ Partly supported", "#evidence")
        assert "One machine only." in user.text("#evidence") and user.app.focused.id == "report"

        await user.press("d")
        await user.sees("This sentence cites nothing.", "#evidence")
        await user.press("d")
        await user.sees("The quote says 1000.", "#evidence")
        await user.press("p")
        await user.sees("abstract only", "#evidence")
        await user.click("PostgreSQL lets many")
        await user.sees(QUOTES["versions"], "#evidence")


async def test_find_outline_versions_and_the_other_tabs():
    sample = saved_session()
    sample.publish(citation_style="author-year")
    sample.add(
        ev.Searched(provider="searxng", query="nothing here", hits=[]),
        ev.StepFailed(
            step="read:x",
            kind="read",
            subject=["x"],
            label="Reading x.example",
            message="It timed out.",
            temporary=True,
        ),
    )
    async with workstation(session_id=sample.session.id, size=(150, 30)) as user:
        await user.sees("(Lab, 2023, p. 3)", "#report")
        assert "power failures" not in user.text("#report")
        await user.press("ctrl+f")
        await user.sees("Find", ".box")
        await user.say("POWER fail")
        await user.sees("match 1 of 1")
        await user.sees(QUOTES["crashes"], "#evidence")
        await user.press("escape", "t")
        await user.sees("Outline", ".box")
        await user.press("home", "enter")
        await user.sees("is enough for a service", "#report")
        assert "match 1" not in user.text()

        await user.press("v")
        await user.sees("Version 1", ".box")
        await user.press("end", "enter")
        await user.sees("Nothing is known yet about crashes.", "#report")
        await user.press("home")
        await user.sees("This is an older version.", "#report")

        await user.click("Activity")
        await user.sees("Report written", "#activity")
        await user.press("d")
        await user.misses("Report written", "#activity")
        assert "∅ searxng: “nothing here”" in user.text("#activity") and "✗ Reading x.example" in user.text("#activity")

        await user.press("]")
        await user.sees("$0.04 · 3,000 tokens", "#sources")
        assert "sqlite.example ━━" in user.text("#sources")
        await user.press("down", "down")
        await user.sees("postgres.example · undated", "#evidence")
        await user.press("end")
        await user.sees("https://reddit.com/r/db a blocked domain", "#sources")


async def test_replay_shows_each_pane_as_it_stood_and_forks_from_there():
    parent = saved_session().session
    async with workstation(session_id=parent.id) as user:
        await user.press("R")
        await user.sees(f"event 1 of {len(parent.events)}")
        assert "Concurrency" not in user.text("#plan") and "0 quotes" in user.text("Status")
        await user.press(">", ">", *"." * 7)
        await user.sees("4 quotes", "Status")
        await user.press(",")
        await user.sees("0 quotes · 3 sources", "Status")
        assert "Durability" in user.text("#plan")
        await user.press("1", "down", "d", "3")
        await user.sees("No report yet.", "#report")
        await user.press(" ")
        await user.sees("version 2 of 2", "#report")
        await user.sees(f"event {len(parent.events)} of")
        await user.press("<", "<", "F")
        await user.until(lambda: user.session.parent == parent.id)
        await user.sees("Forked here", "#dialogue")
        assert len(user.session.reports) == 1 and user.session.events[:-1] == parent.events[: len(parent.events) - 3]
        assert user.app.runs[parent.id].session.events == parent.events
        await user.press("C")
        await user.until(lambda: type(user.app.screen).__name__ == "CompareScreen")


async def test_a_small_terminal_has_tabs_and_a_large_one_can_maximise(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with workstation(session_id=saved_session().session.id, size=(80, 24)) as user:
        await user.sees("1 Plan 2 Dialogue 3 Report 4 Activity 5 Sources 6 Evidence")
        assert "? Help" in user.lines()[-1] and "Readers and writers" not in user.text()
        await user.press("down", "down")
        await user.sees("⏎ Quote n Next d Doubtful w Revise E Edit f Ask e Export", "KeyBar")
        await user.press("enter")
        await user.sees(f"✓ Supported {'─' * 64}")
        await user.sees("Others wait their turn.")
        painted = [segment for strip in user.app.screen._compositor.render_strips() for segment in strip]
        assert " ".join(each.text for each in painted if each.style and each.style.underline) == QUOTES["writer"]
        await user.press("escape")
        await user.sees("is enough for a service")

        await user.pilot.resize_terminal(160, 40)
        await user.sees("Readers and writers", "#plan")
        await user.press("tab", "z")
        await user.misses("Readers and writers")
        assert user.app.focused.id == "evidence" and user.app.focused.region.width == 160


async def test_help_palette_and_footer_follow_remapped_keys():
    keys = {"report.next_doubtful": "!", "run.stear": "S", "session.rename": "f5"}
    settings = load_settings(flags={"model.name": "none", "ui.keys": keys})
    async with workstation(settings, session_id=saved_session().session.id) as user:
        await user.sees("! Doubtful", "KeyBar")
        assert "Drop" not in user.text("KeyBar") and "Resume" not in user.text("KeyBar")
        await user.until(lambda: "Did you mean run.steer?" in user.toasts())
        await user.press("d", "!")
        await user.sees("Partly supported", "#evidence")
        await user.press("?")
        await user.sees("! Go to the next sentence that failed its check.")
        listed = " ".join(span.text for line in user.app.focused.lines for span in line)
        assert "report.next" not in listed and "suggested answer" not in listed and "Approve" not in listed
        await user.press("escape")
        await user.sees("Steer", "KeyBar")

        await user.press("ctrl+p")
        await user.sees("Search for commands")
        await user.press(*"doubtful")
        await user.until(lambda: "Report: Doubtful" in user.text() and "Report: Outline" not in user.text())
        await user.press("enter")
        await user.sees("∅ Uncited", "#evidence")

        await user.press("f5")
        await user.sees("Rename the session")
        await user.press(*"Databases", "enter", "enter")
        await user.sees("Databases ✓ completed", "Status")

        await user.app.run_action("key_ids")
        await user.sees("Change keys")
        await user.until(lambda: any("report.next_doubtful" in s.text for line in user.app.focused.lines for s in line))


async def test_text_stays_text_in_every_pane():
    sample = saved_session(hostile=True)
    wide = sample.says("日本語の文章は空白なしで続きます。" * 9, Verdict.SUPPORTED, "writer")
    last = sample.session.reports[-1]
    sample.publish(*last.sections[0].blocks, Block(kind="paragraph", sentences=[wide]))
    sample.add(ev.Steered(text=f"{HOSTILE}\x1b[31m", operations=[]), ev.Receipt(command_id="", text=HOSTILE))
    async with workstation(session_id=sample.session.id, size=(200, 60)) as user:
        assert user.text("#report").replace(" ", "").count("日本語の文章は空白なしで続きます。") == 9
        assert {cell_len(line) for line in user.lines()} == {200}
        for key, pane in enumerate(("#plan", "#dialogue", "#report", "#activity", "#sources", "#evidence"), 1):
            await user.press(str(key))
            await user.sees("[/x] [bold]", pane)
            assert "\x1b" not in user.text()
        assert HOSTILE in user.text("Status")
        await user.press("1", "down")
        await user.sees("only Concurrency [/x] [bold]", "#steer")
        for keys in (["a"], ["o"], ["B"]):
            await user.press(*keys)
            await user.sees("[/x] [bold]", ".box")
            await user.press("escape")
            await user.sees("Whole run", "#plan")
        await user.press(*"/drop ")
        await user.sees("[/x] [bold]", "#hints")


async def test_a_changed_page_and_an_unknown_price_are_said():
    sample = saved_session()
    sample.store.text_path(next(iter(sample.session.sources.values())).text_hash).write_text("Other words.")
    sample.add(ev.ModelCalled(step="s", role="writer", model="m", prompt_tokens=5, completion_tokens=5, cost=None))
    async with workstation(session_id=sample.session.id) as user:
        await user.sees("has changed since it was saved", "#evidence")
        assert "3,010 tokens, price unknown" in user.text("Status") and "$" not in user.text("Status")
        await user.press("o")
        await user.until(lambda: "has changed" in user.toasts())


async def test_agreeing_sources_and_a_consent_are_shown():
    sample = saved_session()
    readers, versions = sample.evidence["readers"], sample.evidence["versions"]
    consent = Question(id="q", text="May the tool read your notes?", options=["Yes", "No"], kind="consent")
    sample.add(
        ev.EvidenceFound(
            round_id="locks:1", evidence=[], findings=[Finding(evidence_id=readers.id, copies=[versions.id])]
        ),
        ev.ConsentSought(question=consent, topic_id="locks"),
        ev.Answered(question_id="q", text="No"),
    )
    async with workstation(session_id=sample.session.id) as user:
        await user.press("2")
        await user.sees("? May the tool read your notes? ❯ No", "#dialogue")
        await user.sees("1 other source agrees", "#evidence")
        await user.sees("Changes are appended", "#evidence")  # the saved page moves what is below it when it arrives
        await user.click("postgres.example: Concurrency", times=2)
        await user.until(lambda: highlighted(user) == QUOTES["versions"])

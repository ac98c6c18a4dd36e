"""Editing the report by hand in the workstation."""

import sys
from contextlib import nullcontext

from deep_tui.export.markdown import to_markdown
from deep_tui.export.verify import verify
from tests.support.keyboard import workstation


def looks(user, style):
    lines = user.app.screen.query_one("#report").lines
    return " ".join(span.text for line in lines for span in line if style in span.look)


async def version(user, number):
    await user.until(lambda: len(user.session.reports) == number and user.session.ending)
    await user.until(lambda: f"version {number} of {number}" in looks(user, ""))
    return user.session.report


async def test_keys_edit_delete_note_and_cite_and_the_changes_show(world, tmp_path, monkeypatch):
    run = await world.finish(model=False)
    first, second, *_ = run.session.report.sentences()
    async with workstation(world.settings(model=False), session_id=run.session.id) as user:
        await user.press("3", "down", "E")
        await user.sees("Edit the sentence")
        await user.say(" Truly [77].")
        await user.sees("no citation [77]")
        await user.press(*["backspace"] * 6, ".", "enter")
        await version(user, 2)
        await user.sees("Truly. ∅✎", "#report")
        assert looks(user, "underline") == "Truly."

        await user.press("X")
        assert first not in (await version(user, 3)).sentences()
        assert first.text[:30] in looks(user, "strike")
        await user.press("c")
        await user.until(lambda: not looks(user, "strike"))

        await user.press("2")
        await user.press("3", "A")  # typed before the report has heard that it has the focus
        await user.sees("Add a note")
        await user.say("Ask Ann.")
        await version(user, 4)
        await user.sees("Ask Ann. ✎", "#report")
        assert "\n> *Author's note:* Ask Ann." in to_markdown(user.session)

        await user.press("n", "o")
        await user.sees("v Select")
        await user.press("v")
        await user.sees("c Cite")
        await user.press("K", "c")
        await user.sees("Cite the passage")
        await user.press("down", "enter")
        await user.sees("Write a sentence")
        await user.say("It is a battery.")
        [written] = [each for each in (await version(user, 5)).sentences() if each.text == "It is a battery."]
        quote, cited = (user.session.evidence[each.evidence_ids[0]].quote for each in (written, second))
        assert quote.endswith(cited) and len(quote) > len(cited)
        assert await verify(user.session, run.store) == []

        editor = tmp_path / "editor.py"
        editor.write_text("import sys\nopen(sys.argv[1], 'a').write('Last words.')")
        monkeypatch.setenv("VISUAL", f"'{sys.executable}' '{editor}'")
        monkeypatch.setattr(user.app, "suspend", nullcontext)
        await user.press("ctrl+o")
        assert "Last words." in [each.text for each in (await version(user, 6)).sentences()]
        await user.press("u")
        assert "Last words." not in [each.text for each in (await version(user, 7)).sentences()]


async def test_a_sentence_can_be_edited_at_a_match(world):
    run = await world.finish(model=False)
    last = run.session.report.body[1].sentences()[-1]
    async with workstation(world.settings(model=False), session_id=run.session.id) as user:
        await user.press("3", "ctrl+f")
        await user.say(last.text[-30:])
        await user.press("E")
        await user.sees("Edit the sentence")
        await user.say(" Truly.")
        await user.until(lambda: len(user.session.reports) == 2)
        assert f"{last.text} Truly." in " ".join(each.text for each in user.session.report.sentences())


async def test_a_note_that_lands_below_the_fold_is_brought_into_sight(world):
    run = await world.finish(model=False)
    async with workstation(world.settings(model=False), size=(80, 16), session_id=run.session.id) as user:
        await user.press("3", "n", "A")
        await user.sees("Add a note")
        await user.say("Ask Ann.")
        await user.sees("Ask Ann. ✎", "#report")

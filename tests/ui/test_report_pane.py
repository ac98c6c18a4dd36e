"""How the workstation shows a report's writing and its marks."""

from deep_tui.analysts.model.citations import Citable
from deep_tui.analysts.model.prose import read_sections
from deep_tui.session.events import Token
from deep_tui.session.report import Verdict
from tests.support.keyboard import workstation
from tests.support.sessions import saved_session

REPLY = """One writes [1]. Both are free [background]. No price was found [gap].

3. Turn it on [1].
   ```sql
   PRAGMA a;
   ```
   - Then wait [1].

| Engine | Price |
|-|-|
| SQLite | [gap] |"""


async def test_sound_sentences_are_marked_only_on_request():
    sample = saved_session()
    [section] = read_sections(REPLY, Citable({1: sample.evidence["writer"].id}))
    passed = {"verdict": Verdict.SUPPORTED}
    sample.publish(*section.map_sentences(lambda s: s.model_copy(update=passed) if s.evidence_ids else s).blocks)
    async with workstation(session_id=sample.session.id, size=(200, 60)) as user:
        await user.press("3")
        await user.sees("One writes. [1] Both are free. † No price was found.", "#report")
        await user.sees("3. Turn it on. [1] PRAGMA a; • Then wait. [1]", "#report")
        await user.sees("SQLite not found", "#report")
        assert not user.app.screen.query_one("#report").can_next_doubtful()
        await user.press("m")
        await user.sees("One writes. [1]✓ Both", "#report")


async def test_find_sees_a_tables_header():
    sample = saved_session()
    sample.publish(*read_sections(REPLY, Citable({1: sample.evidence["writer"].id}))[0].blocks)
    async with workstation(session_id=sample.session.id) as user:
        await user.press("3", "ctrl+f")
        await user.say("Engine")
        pane = user.app.screen.query_one("#report")
        await user.until(lambda: pane.can_match())
        assert "Price" in "".join(span.text for span in pane.lines[pane.stops[pane.cursor][0]])


async def test_it_follows_a_first_report_until_the_reader_scrolls():
    async with workstation(session_id=saved_session(finished=False).session.id) as user:
        await user.press("3")
        pane = user.app.screen.query_one("#report")

        async def stream(lines):
            pane._streams = lambda: [Token("write", "", "".join(f"Line {n}.\n" for n in range(lines)))]
            pane.redraw()
            await user.press()

        await stream(200)
        await user.sees("Line 199.", "#report")
        pane.go_to_line(20)
        await stream(300)
        assert pane.top == 20
        pane.follow()
        pane._streams = list
        pane.redraw()
        assert pane.top == 0

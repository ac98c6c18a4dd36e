"""Revising the selection, and using an answer, by the keys."""

from tests.support.keyboard import workstation
from tests.support.world import until


async def test_revise_the_selection_then_ask_and_add_and_keep_the_answer(world):
    run = await world.finish(model=False, research__depth="quick")
    async with workstation(world.settings(model=False), session_id=run.session.id) as user:
        session = user.session
        first, *rest = session.report.sentences()
        await user.press("j", "w")
        await user.say('replace "Harbour" with "Port"')
        await until(lambda: len(session.reports) == 2 and session.ending)
        changed, *others = session.report.sentences()
        assert (changed.text, others) == (first.text.replace("Harbour", "Port"), rest)
        await user.sees("version 2", "#report")

        await user.press("s")
        await user.say("How many tonnes of basalt are in the silo?")
        await user.sees("Add this answer to the report.", "#dialogue")
        await user.press("escape", "K", "a")
        await until(lambda: len(session.reports) == 3)
        titles = [section.title for section in session.report.sections]
        assert list(session.dialogue.kept.values()) == [title for title in titles if title.startswith("How many")] != []

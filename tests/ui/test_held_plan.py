from deep_tui.library.sessions import list_sessions
from tests.support.keyboard import workstation
from tests.support.world import QUESTION


async def test_a_plan_that_was_left_for_approval_still_waits_and_one_key_starts_it(world):
    settings = world.settings(model=False, research__hold_plan=True, research__clarify=False)
    async with workstation(settings, question=QUESTION) as user:
        await user.sees("The plan waits for your review.")
    [summary] = list_sessions()
    assert (summary.status, summary.state) == ("interrupted", "waiting")

    async with workstation(settings, session_id=summary.id) as user:
        await user.sees("waiting for you", "Status")
        await user.press("ctrl+g")
        await user.sees("✓ completed", "Status")
    assert [each.state for each in list_sessions()] == ["completed"]

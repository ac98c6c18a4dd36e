"""Draws every pane of a saved session in the real app."""

from deep_tui.settings import load_settings
from deep_tui.ui.app import DeepTuiApp
from deep_tui.ui.screens.session.panes import PANES
from tests.support.keyboard import User


async def draw_every_pane(session_id, settings=None):
    """Each pane's first screen, by name. A pane lays out all of its text, and any exception in the app is raised."""
    app = DeepTuiApp(settings or load_settings(flags={"model.name": "none"}), session_id=session_id)
    drawn = {}
    async with app.run_test(size=(80, 24)) as pilot:  # so narrow that every pane is a tab
        user = User(app, pilot)

        async def until(condition):
            await user.until(lambda: app._exception or app._notifications or condition(), pause=0.002)
            if app._exception:
                raise app._exception
            assert not app._notifications, user.toasts()

        await until(lambda: hasattr(app.screen, "navigation") and app.focused)
        app.screen.navigation.action_go("plan")  # a running session opens in the steer box
        offered = {name for name, spec in PANES.items() if spec.applies(app.screen.view.session)}
        for _ in offered:
            await until(lambda: app.focused.size.width and app.focused.lines and not app.workers)
            # A pane has its size before it hears of it, and only then goes to its end.
            await until(lambda: not app.focused.FOLLOWS or app.focused.is_vertical_scroll_end)
            drawn[app.focused.id] = user.text(f"#{app.focused.id}")
            user.send("]")
            await until(lambda: app.focused.id != next(reversed(drawn)))
    assert drawn.keys() == offered
    return drawn

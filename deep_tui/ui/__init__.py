"""The workstation."""

import gc
import sys

from deep_tui.settings import Overrides, Settings


def run_workstation(
    settings: Settings,
    *,
    question: str | None = None,
    session_id: str | None = None,
    flags: Overrides | None = None,
    demo: bool = False,
) -> str | None:
    """Returns once the user has left, with the id of the session that was shown last."""
    # Painting makes many short-lived objects. Keys wait for each collection, so keep them small, and full ones rare.
    gc.set_threshold(5_000, 1, 400)
    from deep_tui.ui.app import DeepTuiApp

    app = DeepTuiApp(settings, question=question, session_id=session_id, flags=flags, demo=demo)
    app.run()
    if sys.stderr.isatty():  # a terminal that was closed is no longer one
        for unfinished in app.interrupted:
            print(f"The research so far is saved. To go on: deep-tui open {unfinished}", file=sys.stderr)
    if app.return_code:
        raise SystemExit(app.return_code)
    return app.last_shown

"""The workstation."""

import sys

from deep_tui.settings import Overrides, Settings


def run_workstation(
    settings: Settings,
    *,
    question: str | None = None,
    session_id: str | None = None,
    flags: Overrides | None = None,
    demo: bool = False,
) -> int:
    """Returns the exit status once the user has left."""
    from deep_tui.ui.app import DeepTuiApp

    app = DeepTuiApp(settings, question=question, session_id=session_id, flags=flags, demo=demo)
    app.run()
    if sys.stderr.isatty():  # a terminal that was closed is no longer one
        for unfinished in app.interrupted:
            print(f"The research so far is saved. To go on: deep-tui open {unfinished}", file=sys.stderr)
    return app.return_code or 0

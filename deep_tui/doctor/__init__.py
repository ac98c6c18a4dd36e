"""Testing the set-up, for `deep-tui doctor` and the settings screen."""

from deep_tui.doctor.checks import Check, run_checks

__all__ = ["Check", "run_checks"]

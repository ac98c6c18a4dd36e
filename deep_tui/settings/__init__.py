"""Settings: their schema, the file that holds them, and keys."""

from deep_tui.settings.keys import find_key, redact, store_key, usual_key_variable
from deep_tui.settings.loading import (
    environment_overrides,
    load_env_file,
    load_settings,
    override,
    save_settings,
    settings_file,
)
from deep_tui.settings.schema import Overrides, Settings

__all__ = [
    "Overrides",
    "Settings",
    "environment_overrides",
    "find_key",
    "load_env_file",
    "load_settings",
    "override",
    "redact",
    "save_settings",
    "settings_file",
    "store_key",
    "usual_key_variable",
]

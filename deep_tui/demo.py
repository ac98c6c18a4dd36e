"""The demo: real research, offline, over the language reference that ships with Python."""

import platform

from deep_tui import paths
from deep_tui.settings import Settings, override
from deep_tui.settings.model import NO_MODEL

DEMO_QUESTION = "How do the try statement and the with statement handle exceptions and cleanup in Python?"


def demo_settings(settings: Settings) -> Settings:
    """Blocks while it writes the topics out as files. Only the user's looks and keys carry over."""
    from pydoc_data.topics import topics

    folder = paths.cache_dir() / "demo" / f"python-{platform.python_version()}"
    for name, text in topics.items():
        if not (file := folder / f"{name}.txt").exists():
            paths.write_private(file, text)
    offline = {"model.name": NO_MODEL, "search.docs": [str(folder)], "ranking.embeddings": False}
    return override(Settings(ui=settings.ui, config_root=settings.config_root), offline)

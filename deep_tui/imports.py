"""Importing late, without holding up the event loop."""

import asyncio
from importlib import import_module
from typing import Any


async def load(module: str) -> Any:
    """One of our modules, by its name below `deep_tui`."""
    return await asyncio.to_thread(import_module, f"deep_tui.{module}")

"""A deep-research workstation for the terminal. Only `research` and `check_claim` are public."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deep_tui.api import research
    from deep_tui.checking import check_claim

__all__ = ["check_claim", "research"]


class _Package(ModuleType):
    """Imports the public names late, so that the command starts fast."""

    def __getattr__(self, name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("deep_tui.api" if name == "research" else "deep_tui.checking"), name)

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing the engine's package would otherwise put it in the place of the function of the same name.
        if not (name == "research" and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package

"""The analyst that needs no model: it plans from the question's parts and writes a brief of quotes."""

from deep_tui.analysts.builtin.analyst import BuiltinAnalyst

__all__ = ["BuiltinAnalyst"]

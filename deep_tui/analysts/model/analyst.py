"""The model analyst: every role at one desk."""

from deep_tui.analysts.model.checker import Checker
from deep_tui.analysts.model.editor import Editor
from deep_tui.analysts.model.interpreter import Interpreter
from deep_tui.analysts.model.planner import Planner
from deep_tui.analysts.model.reader import Reader


class ModelAnalyst(Planner, Reader, Editor, Checker, Interpreter):
    """Implements Analyst. It keeps no state, so each step makes its own, with its own meter."""

"""Filling a table's cells."""

from typing import Literal

from deep_tui.session.events.base import Citing
from deep_tui.session.report import Cell


class Appraised(Citing):
    type: Literal["appraised"] = "appraised"
    source_id: str
    cells: list[Cell]
    unused: str = ""

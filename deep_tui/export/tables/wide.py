"""Fitting a table that is wider than the text on a page."""

from rich.cells import cell_len

from deep_tui.session.layout import column_names
from deep_tui.session.report import Block

_FEWEST_COLUMNS = 5
_CHARACTERS_ACROSS = 100
"""Of an upright page."""
_NARROWEST = 8
_WRAPS_WELL = 30
"""A column of this many characters reads well however long its text is."""
_PADDING = 6
"""With a citation."""
_MOST_COLUMNS = 8
"""Beside the names, on a page that lies on its side."""


def is_wide(block: Block) -> bool:
    if block.kind != "table" or block.inside or len(column_names(block)) < _FEWEST_COLUMNS:
        return False
    return sum(shares(block)) > _CHARACTERS_ACROSS


def shares(block: Block) -> list[int]:
    """The characters that each column would like to be wide."""
    widths = [max([_NARROWEST, cell_len(name) // 3, *map(cell_len, name.split())]) for name in column_names(block)]
    for row in block.rows:
        for column, cell in enumerate(row.cells):
            widths[column] = max(widths[column], cell_len(cell.text))
    return [min(width, _WRAPS_WELL) + _PADDING for width in widths]


def bands(block: Block) -> list[list[int]]:
    """The columns of each table that it is split into on paper. Every one begins with the rows' names."""
    values = len(column_names(block)) - 1
    count = max(1, -(-values // _MOST_COLUMNS))
    size = -(-values // count)
    return [[0, *range(1 + band * size, 1 + min(values, (band + 1) * size))] for band in range(count)]

"""A table as plain text that a person can read."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size

from deep_tui.strings import one_line

_WIDEST = 120
_GAP = "  "


def for_a_terminal(lines: Sequence[Sequence[str]]) -> str:
    """The header comes first. Columns line up if they fit, and otherwise each row is a paragraph."""
    columns = [list(map(one_line, each)) for each in zip_longest(*lines, fillvalue="")]
    widths = [max(map(cell_len, each)) for each in columns]
    header, *rows = zip(*columns, strict=True)
    if sum(widths) + len(_GAP) * len(widths[1:]) <= _WIDEST:
        ruled = header, tuple("-" * width for width in widths), *rows
        return "\n".join(_GAP.join(map(set_cell_size, line, widths)).rstrip() for line in ruled)
    return "\n\n".join(
        "\n".join([name, *(f"  {column}: {cell}".rstrip() for column, cell in zip(header[1:], cells, strict=True))])
        for name, *cells in rows
    )

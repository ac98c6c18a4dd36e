"""What an analyst is given, and gives back, when it works on a table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from deep_tui.analysts.row_names import RowNames
from deep_tui.llm.meter import UNLIMITED, Allowance
from deep_tui.ranking.cross_encoder import CrossEncoder
from deep_tui.ranking.quotes import Quote
from deep_tui.session.cells import CellContent
from deep_tui.session.table_records import Column, Filling, Row

Sections = Sequence[tuple[Quote, ...]]
"""Best first, so a smaller window just takes fewer."""
LoadCrossEncoder = Callable[[], CrossEncoder | None]


@dataclass(frozen=True)
class LayoutTask:
    rows: Sequence[Row]
    columns: Sequence[Column]
    """Those that need wordings."""
    rows_wanted: int = 0
    """About how many rows to find in the sections, unless the subject says."""
    columns_wanted: bool = False
    sections: Sections = ()


@dataclass(frozen=True)
class ProposedLayout:
    rows: Sequence[Row] = ()
    columns: Sequence[Column] = ()
    wordings: Mapping[str, list[str]] = field(default_factory=dict)
    row_kind: str = ""


@dataclass(frozen=True)
class RowTask:
    row: Row
    names: RowNames
    columns: Sequence[Column]
    sections: Sections
    share: Allowance = UNLIMITED
    """The row's part of what is left of the budget."""
    unfitting: bool = False
    """Whether it may be left out as having nothing to do with the question."""
    searched: Sequence[str] = ()
    load_cross_encoder: LoadCrossEncoder = lambda: None


@dataclass(frozen=True)
class FilledRow:
    cells: Mapping[str, Filling] = field(default_factory=dict)
    """By column id, before their check."""
    unused: str = ""


@dataclass(frozen=True)
class TableWishes:
    """What free text asks of a table, by the names of rows and columns."""

    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
    drop: Sequence[str] = ()
    deepen: Sequence[str] = ()
    rule: str = ""


@dataclass(frozen=True)
class TableContents:
    columns: Sequence[Column]
    rows: Sequence[tuple[str, Sequence[CellContent]]]
    """Each name with its cells."""

"""How much searching, reading and budget each row gets."""

from dataclasses import dataclass, replace

from deep_tui.session.state import Session
from deep_tui.settings.research import Depth


@dataclass(frozen=True)
class RowShare:
    queries: int
    """For its columns, besides the one for its name."""
    pages: int
    tokens_a_cell: int
    retries: bool
    """Whether a cell that stays empty is searched for once more."""
    rows: int
    """How many to find, if none are given."""


_SHARES: dict[Depth, RowShare] = {
    "quick": RowShare(1, 3, 1000, False, 10),
    "standard": RowShare(2, 5, 2200, True, 25),
    "deep": RowShare(4, 10, 5000, True, 60),
}
_TOKENS_A_ROW = 2000


def share_of(session: Session) -> RowShare:
    """A limit on pages that the user has set is for the whole table, though every row gets one."""
    share, research = _SHARES[session.limits.depth], session.run.research
    if research.max_pages:
        share = replace(share, pages=max(research.max_pages // max(len(session.table.layout.rows), 1), 1))
    return replace(share, retries=research.max_iterations > 1) if research.max_iterations else share


def tokens_for(session: Session, cells: int) -> int:
    """In tokens. Without a model, they cost nothing."""
    tokens = min(_TOKENS_A_ROW + cells * share_of(session).tokens_a_cell, session.limits.material)
    return tokens if session.uses_model else max(tokens, session.limits.material)

"""A table's layout and summary without a model. Its rows come from a list or a table that a page already has."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from deep_tui.analysts.protocol import Assignment
from deep_tui.analysts.row_names import cells_in, merged, name_key
from deep_tui.analysts.tables import LayoutTask, ProposedLayout, Sections, TableContents
from deep_tui.session.records import Evidence
from deep_tui.session.report import Block
from deep_tui.session.table_records import DESCRIPTION, REVIEW_COLUMNS, Column, Row
from deep_tui.strings import count_words, counted, listed
from deep_tui.text.words import language_of, terms

_NUMBERING = re.compile(r"^(?:[A-Z]|#?\d+)(?:\.\d+)*[.)]\s+")
_AFTER_A_NAME = re.compile(r" [-–—] |: | \(|\n")
_ITEM = re.compile(r"^(?:[-*•]|\d{1,3}[.)]) +(.+)", re.MULTILINE)
_LONGEST_NAME = 5
_FEWEST_ROWS = 3
_MOST_COLUMNS = 6
_MOST_NAMED = 8


@dataclass
class _Listing:
    """Names that stand side by side in one page: a table's first column, a list, or the headings under a heading."""

    about: str = ""
    names: dict[str, None] = field(default_factory=dict)
    header: list[str] = field(default_factory=list)

    @property
    def keys(self) -> set[str]:
        return set(map(name_key, self.names))


def lay_out(assignment: Assignment, task: LayoutTask) -> ProposedLayout:
    listings = _listings(assignment.question, task.sections)
    rows = []
    if task.rows_wanted and listings:
        # Another page's list of the same things may know of more.
        agreeing = (each for each in listings if 2 * len(each.keys & listings[0].keys) >= len(each.keys))
        rows = merged(Row.named(name) for each in agreeing for name in each.names)[: task.rows_wanted]
    columns = _columns([*task.rows, *rows], listings) if task.columns_wanted else []
    kind = assignment.question if count_words(assignment.question) <= _LONGEST_NAME else ""
    return ProposedLayout(rows, columns, row_kind=kind)


def _columns(rows: list[Row], listings: list[_Listing]) -> list[Column]:
    if any(row.url for row in rows):
        return REVIEW_COLUMNS
    keys = {name_key(row.name) for row in rows}
    header = next((each.header for each in listings if each.header and each.keys & keys), [DESCRIPTION.name])
    return [Column.named(name) for name in header[:_MOST_COLUMNS]]


def _listings(subject: str, sections: Sections) -> list[_Listing]:
    """Those that share words with the subject. The best is the closest to it, and the most repeated by the others."""
    found: defaultdict[tuple[object, ...], _Listing] = defaultdict(_Listing)
    for quote in (quote for section in sections for quote in section):
        for kind, above, name in _names_in(quote.evidence):
            name = _AFTER_A_NAME.split(_NUMBERING.sub("", name))[0].strip("`*. ")
            if 0 < count_words(name) <= _LONGEST_NAME and any(map(str.isalpha, name)):
                listing = found[quote.source.id, kind, above]
                listing.about, listing.names[name] = above or quote.source.title, None
                listing.header = list(filter(None, cells_in(quote.evidence.table_header)[1:])) if kind == "row" else []
    language = language_of(subject)
    wanted = set(terms(subject, language))
    listings = [each for each in found.values() if len(each.names) >= _FEWEST_ROWS]

    def fit(listing: _Listing) -> tuple[int, int, bool, int]:
        repeated = sum(len(listing.keys & other.keys) for other in listings if other is not listing)
        return len(wanted & set(terms(listing.about, language))), repeated, bool(listing.header), len(listing.names)

    return sorted((each for each in listings if 2 * fit(each)[0] >= max(len(wanted), 1)), key=fit, reverse=True)


def _names_in(passage: Evidence) -> list[tuple[str, str, str]]:
    """Each with the kind of listing that it is in, and the words above that."""
    headings = passage.headings
    names = [("heading", "".join(headings[:at][-1:]), heading) for at, heading in enumerate(headings)]
    if passage.table_header:
        above = f"{''.join(headings[-1:])} {cells_in(passage.table_header)[0]}"
        return [*names, ("row", above, cells_in(passage.quote)[0])]
    return [*names, *(("item", "".join(headings[-1:]), item) for item in _ITEM.findall(passage.quote))]


def sum_up(table: TableContents) -> list[Block]:
    """Quotes can't be ranked or added up, so it says how full the table is."""
    filled = [sum(bool(cells[at].values) for _, cells in table.rows) for at in range(len(table.columns))]
    gaps = ((column.name, len(table.rows) - count) for column, count in zip(table.columns, filled, strict=True))
    notes = [f"{sum(filled)} of {counted(len(table.rows) * len(filled), 'cell')} are filled."]
    if lacking := [f"{name} in {counted(count, 'row')}" for name, count in gaps if count]:
        notes.append(f"Not found: {'; '.join(lacking)}.")
    if empty := [name for name, cells in table.rows if not any(cell.values for cell in cells)]:
        notes.append(f"There is nothing for {listed(empty, _MOST_NAMED)}.")
    return [Block(kind="note", text=" ".join(notes))]

"""A table as CSV: the names, the values, and then what each column's values rest on."""

import csv
import io
import re

from deep_tui.export.edition import Rendered
from deep_tui.export.tables.sheet import Sheet, SheetCell
from deep_tui.strings import counted

_OPENS_FORMULA = re.compile(r"\s*[=+@\-＝＋＠－]")
_SIGNED_AMOUNT = re.compile(r"[+-][$€£¥₹]?\.?\d[\d.,]*(?:[eE][+-]?\d+)?(?: ?[%‰°]| ?[^\W\d_][\w²³]*(?:/[^\W\d_]+)?)*+")
"""As in -3.2%, +5 or -40 °C. It holds no call, reference or operation that a spreadsheet could work out."""
_GROUNDS = ("verdict", "date", "source", "quote")


def to_csv(sheets: list[Sheet]) -> Rendered:
    sheet, file = sheets[0], io.StringIO()
    header = [sheet.name_column, *sheet.columns, *(f"{name}: {each}" for name in sheet.columns for each in _GROUNDS)]
    lines = (
        [name, *(cell.value for cell in cells), *(each for cell in cells for each in _grounds(cell))]
        for name, cells in sheet.rows
    )
    csv.writer(file).writerows(map(_as_text, line) for line in (header, *lines))
    text = file.getvalue()
    only_one = f"The report has {counted(len(sheets), 'table')}, and the CSV holds the first. XLSX holds them all."
    # Without a byte order mark Excel takes UTF-8 for the system's old code page.
    return Rendered(text.encode("ascii" if text.isascii() else "utf-8-sig"), [only_one] if sheets[1:] else [])


def _grounds(cell: SheetCell) -> list[str]:
    sources = dict.fromkeys(support.origin for support in cell.supports)
    return [cell.standing, cell.date, " | ".join(sources), " […] ".join(support.quote for support in cell.supports)]


def _as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running what a page or a model wrote."""
    return f"'{text}" if _OPENS_FORMULA.match(text) and not _SIGNED_AMOUNT.fullmatch(text) else text

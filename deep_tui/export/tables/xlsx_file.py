"""Tables as a workbook: a sheet of values for each, with a note on every cell, and one that lists their quotes."""

import io
import math
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import xlsxwriter
from rich.cells import cell_len

from deep_tui.export.edition import Rendered
from deep_tui.export.tables.sheet import Sheet, SheetCell, Support
from deep_tui.session.report import Verdict
from deep_tui.strings import one_line

_NUMBER = re.compile(
    r"(?P<sign>[-−+]?)(?P<currency>[$€£¥₹]?)(?P<whole>0|[1-9][0-9]{0,2}(?:,[0-9]{3})+|[1-9][0-9]*)"
    r"(?:\.(?P<decimals>[0-9]+))?(?P<percent> ?%)?(?P<unit> [^\W\d_][^\d\s\"\\|,;]{0,15}(?: [^\W\d_]{1,15}){0,2})?"
)
_MOST_DIGITS = 15
"""A spreadsheet rounds what has more."""
_LONGEST_NOTE, _LONGEST_LINK, _LONGEST_SHEET_NAME = 1200, 2079, 31
_NARROWEST, _WIDEST = 10, 48
_MOST_LINES = 12
_QUOTES = "Quotes"
_QUOTE_COLUMNS = {
    "Row": 26, "Column": 18, "Value": 24, "Date": 12, "Verdict": 17, "Quote": 80, "Source": 34, "Page": 7,
    "Address": 44,
}  # fmt: skip
_NO_SUPPORT = Support("", "", "", "", None)
_HEADER = {"bold": True, "bg_color": "#EDEFF2", "bottom": 1}
_DOUBT, _BAD = {"bg_color": "#FFF2CC"}, {"bg_color": "#F8D7D4"}


class _Number(NamedTuple):
    value: float
    format: str
    """Shows it as it was written."""


def to_xlsx(sheets: list[Sheet]) -> Rendered:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"title": one_line(sheets[0].title, 255), "author": "deep-tui"})
        writer = _Writer(book)
        names = list(_sheet_names(sheets))
        for name, sheet in zip(names, sheets, strict=True):
            writer.values(name, sheet)
        writer.quotes(sheets)
    return Rendered(file.getvalue())


class _Writer:
    """It writes text only as a string, which is never a formula."""

    def __init__(self, book: Any) -> None:
        self._book = book
        self._formats: dict[str, Any] = {}

    def _format(self, **look: Any) -> Any:
        if repr(look) not in self._formats:
            self._formats[repr(look)] = self._book.add_format({"text_wrap": True, "valign": "top", **look})
        return self._formats[repr(look)]

    def _text(self, page: Any, y: int, x: int, text: str, **look: Any) -> None:
        if text:  # the prefix keeps it text when the user edits the cell, too
            page.write_string(y, x, text, self._format(quote_prefix=text[0] in "=+-@", **look))

    def _page(self, name: str, columns: Sequence[tuple[str, int]], lines: Sequence[Sequence[str]]) -> Any:
        """With its header, and with room for these lines, since LibreOffice doesn't fit rows to their text."""
        page, rows = self._book.add_worksheet(name), len(lines)
        for x, (title, width) in enumerate(columns):
            page.set_column(x, x, width)
            self._text(page, 0, x, title, **_HEADER)
        for y, line in enumerate([[title for title, _ in columns], *lines]):
            tallest = max(_lines(text, width) for text, (_, width) in zip(line, columns, strict=True))
            page.set_row(y, 15 * min(tallest, _MOST_LINES) + 2)
        page.freeze_panes(1, 1)
        page.autofilter(0, 0, rows, len(columns) - 1)
        page.hide_gridlines(0)  # that is, print them too
        page.set_landscape()
        page.fit_to_pages(1, 0)
        page.repeat_rows(0)
        return page

    def values(self, name: str, sheet: Sheet) -> None:
        lines = [[row, *(cell.value for cell in cells)] for row, cells in sheet.rows]
        columns = list(zip([sheet.name_column, *sheet.columns], *lines, strict=True))
        page = self._page(name, [(column[0], _width(column)) for column in columns], lines)
        numbers = [_numbers(column[1:]) for column in columns]
        for y, (row, cells) in enumerate(sheet.rows, 1):
            self._text(page, y, 0, row, bold=True)
            for x, cell in enumerate(cells, 1):
                doubtful = cell.verdict and cell.verdict.doubtful and cell.verdict != Verdict.UNCHECKED
                look = _BAD if cell.verdict == Verdict.UNSUPPORTED else _DOUBT if doubtful else {}
                if number := numbers[x].get(cell.value):
                    page.write_number(
                        y, x, number.value, self._format(num_format=number.format, align="right", indent=1, **look)
                    )
                else:
                    self._text(page, y, x, cell.value, **look)
                if note := _note(cell):
                    height = 20 + 17 * _lines(note, 65)
                    page.write_comment(y, x, note, {"width": 440, "height": height, "font_size": 9})

    def quotes(self, sheets: list[Sheet]) -> None:
        lines, links = [], []
        for sheet in sheets:
            for row, cells in sheet.rows:
                for column, cell in zip(sheet.columns, cells, strict=True):
                    said = row, column, cell.value, cell.date, ". ".join(filter(None, [cell.standing, cell.remark]))
                    for each in cell.supports or [_NO_SUPPORT] * bool(cell.standing):
                        lines.append([*said, each.quote, each.source, str(each.page or ""), each.address])
                        links.append(each.link if len(each.link) <= _LONGEST_LINK else "")
        page = self._page(_QUOTES, list(_QUOTE_COLUMNS.items()), lines)
        for y, (line, link) in enumerate(zip(lines, links, strict=True), 1):
            for x, text in enumerate(line):
                self._text(page, y, x, text)
            if link:
                page.write_url(y, len(line) - 1, link, self._format(font_color="#1A5DA8", underline=1), line[-1])


def _lines(text: str, width: int) -> int:
    return sum(math.ceil(cell_len(line) / width) or 1 for line in text.split("\n"))


def _numbers(column: Sequence[str]) -> dict[str, _Number]:
    """By their text. Only where the whole column is numbers of one unit, so that it sorts and adds up."""
    found = [_NUMBER.fullmatch(text) for text in column if text]
    matches = [each for each in found if each and len(each["whole"] + (each["decimals"] or "")) <= _MOST_DIGITS]
    bare = {each["decimals"] or "" for each in matches if not (each["sign"] or each["currency"] or each["percent"])}
    are_versions = len(set(map(len, bare))) > 1 and any(each[1:].endswith("0") for each in bare)  # 3.9 and 3.10
    units = {each["unit"] for each in matches}
    are_numbers = len(matches) == len(found) and len(units) == 1 and (any(units) or not are_versions)
    return {each[0]: _number(each) for each in matches} if are_numbers else {}


def _number(written: re.Match[str]) -> _Number:
    sign, currency, whole, decimals, percent, unit = (part or "" for part in written.groups())
    value = Decimal(f"{whole.replace(',', '')}.{decimals}") / (100 if percent else 1)
    digits = ("#,##0" if "," in whole else "0") + (decimals and "." + "0" * len(decimals))
    shown = (currency and f'"{currency}"') + digits + percent + (unit and f'"{unit}"')
    return _Number(float(-value if sign in ("-", "−") else value), f"+{shown};-{shown}" if sign == "+" else shown)


def _note(cell: SheetCell) -> str:
    opening = " · ".join(filter(None, [cell.standing.capitalize(), cell.date, cell.remark]))
    room = _LONGEST_NOTE // max(1, len(cell.supports))
    quotes = (f"“{one_line(each.quote, max(room, 100))}”\n— {one_line(each.origin, 300)}" for each in cell.supports[:6])
    return "\n\n".join(filter(None, [opening, *quotes]))


def _width(column: Sequence[str]) -> int:
    """With room for the filter's button."""
    widest = max(min(cell_len(column[0]), 24) + 4, *(cell_len(text) + 2 for text in [*column[1:], ""]))
    return max(_NARROWEST, min(_WIDEST, widest))


def _sheet_names(sheets: list[Sheet]) -> Iterator[str]:
    if len(sheets) == 1:
        yield "Table"
        return
    for number, sheet in enumerate(sheets, 1):
        title = re.sub(r"[\[\]:*?/\\']", " ", sheet.title)
        yield one_line(f"{number} {title}", _LONGEST_SHEET_NAME)

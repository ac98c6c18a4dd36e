"""Styled text as data, and its layout into lines. Nothing here is ever parsed as markup."""

import re
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

from deep_tui.strings import CJK, clean

GLUE = "\N{NO-BREAK SPACE}"
MUTED = "$text-muted"
FAINT = "$foreground 25%"
HEADING = "bold $primary"
KEY = "bold $primary"
CODE = "$secondary"
QUOTED = "$accent on $accent 14%"


class Span(NamedTuple):
    text: str
    look: str = ""
    """A Textual style, such as "bold $accent"."""
    target: Hashable = None
    """What the cursor selects here, if anything."""


Spans = tuple[Span, ...]


class Paragraph(NamedTuple):
    spans: Spans = ()
    lead: Spans = ()
    """Before the first line. Later lines are indented by as much."""
    hang: Spans = ()
    """Before the later lines, in place of that indent."""
    tail: Spans = ()
    """At the right edge of the first line."""
    fill: Span | None = None
    """Padding to the right edge: a space for every line, or a rule after the last."""


class Table(NamedTuple):
    header: tuple[Spans, ...]
    rows: tuple[tuple[Spans, ...], ...]


Piece = Paragraph | Table
BLANK = Paragraph()
_LAST_BREAK = re.compile(rf".*(?: |[-/](?=[^\W\d])|[{CJK}，。、；：！？）](?=[^，。、；：！？）」』]))", re.DOTALL)
_CODE = re.compile(r"(?:```\w*\n|`)([^`]+?)(?:\n```|`)")
_NARROWEST_COLUMN = 12


def plain(text: str, look: str = "", lead: str = "", lead_look: str = "", target: Hashable = None) -> Paragraph:
    return Paragraph((Span(text, look, target),), (Span(lead, lead_look or look),) if lead else ())


def heading(text: str, look: str = HEADING, target: Hashable = None) -> Paragraph:
    return Paragraph((Span(text, look, target), Span(" ")), fill=Span("─", FAINT))


def offer(*pairs: tuple[str, str]) -> list[Piece]:
    """Keys, each with what it does."""
    widest = max(len(key) for key, _ in pairs)
    return [plain(text, MUTED, f"  {key:<{widest}}  ", KEY) for key, text in pairs]


def with_code(text: str, look: str = "", target: Hashable = None) -> Iterator[Span]:
    for index, part in enumerate(_CODE.split(text)):
        if part:
            yield Span(part, f"{look} {CODE}" if index % 2 else look, target)


def close_up(text: str) -> str:
    """Without blank lines, which would break up an excerpt."""
    return re.sub(r"\n\s*\n", "\n", text)


def width_of(spans: Iterable[Span]) -> int:
    return sum(cell_len(span.text) for span in spans)


def lay_out(piece: Piece, width: int) -> list[Spans]:
    return _table(piece, width) if isinstance(piece, Table) else _paragraph(piece, width)


def _paragraph(paragraph: Paragraph, width: int) -> list[Spans]:
    indent, tail = width_of(paragraph.lead), paragraph.tail
    hang = paragraph.hang or (Span(" " * indent),)
    fill = paragraph.fill or Span(" ")
    lines, bodies = [], list(wrap(paragraph.spans, width - indent - width_of(tail)))
    for number, body in enumerate(bodies):
        line, end = ((*hang, *body), ()) if number else ((*paragraph.lead, *body), tail)
        if end or (paragraph.fill and (fill.text == " " or number == len(bodies) - 1)):
            line = (*line, fill._replace(text=fill.text * (width - width_of(line) - width_of(end))), *end)
        lines.append(line)
    return lines


def wrap(spans: Spans, width: int) -> Iterator[Spans]:
    spans = tuple(span._replace(text=clean(span.text).replace("\t", "    ")) for span in spans)
    index = offset = 0
    for start, end in _breaks("".join(span.text for span in spans), max(width, 2)):
        line = []
        while index < len(spans) and offset < end:
            text, look, target = spans[index]
            if part := text[max(start - offset, 0) : end - offset]:
                line.append(Span(part, look, target))
            if offset + len(text) > end:
                break
            index, offset = index + 1, offset + len(text)
        yield tuple(line)


def _breaks(text: str, width: int) -> Iterator[tuple[int, int]]:
    """The range of each line. It works by the line, not by the word, so that a whole book takes no time."""
    start = 0
    while True:
        line = text[start : start + width].partition("\n")[0]
        if not line.isascii() and cell_len(line) > width:
            line = chop_cells(line, width)[0]
        end = start + len(line)
        if end >= len(text):
            yield start, end
            return
        if text[end] not in " \n" and (fitting := _LAST_BREAK.match(text, start, end + 1)):
            end = min(end, fitting.end())
        yield start, end - (end > start and text[end - 1] == " ")
        start = end + (text[end] in " \n")
        if start == len(text):
            return


def _table(table: Table, width: int) -> list[Spans]:
    count = max(map(len, (table.header, *table.rows)))
    header, *rows = [(*row, *[()] * (count - len(row))) for row in (table.header, *table.rows)]
    widths = [max(2, *map(width_of, column)) for column in zip(header, *rows, strict=True)]
    room = width - 3 * (count - 1)
    if sum(min(each, _NARROWEST_COLUMN) for each in widths) > room:
        return list(_cards(header, rows, width))
    widths = [min(each, room) for each in widths]
    while sum(widths) > room:
        widths[widths.index(max(widths))] -= 1
    lines = list(_row(header, widths)) if table.header else []
    for row in rows:
        lines += [(Span("─┼─".join("─" * each for each in widths), FAINT),), *_row(row, widths)]
    return lines


def _row(cells: tuple[Spans, ...], widths: list[int]) -> Iterator[Spans]:
    wrapped = [list(wrap(cell, width)) for cell, width in zip(cells, widths, strict=True)]
    for y in range(max(map(len, wrapped), default=0)):
        line: list[Span] = []
        for lines, width in zip(wrapped, widths, strict=True):
            part = lines[y] if y < len(lines) else ()
            line += [*part, Span(" " * (width - width_of(part))), Span(" │ ", FAINT)]
        yield tuple(line[:-1])


def _cards(header: tuple[Spans, ...], rows: list[tuple[Spans, ...]], width: int) -> Iterator[Spans]:
    """Where columns would be too narrow to read, each row is a list."""
    bar = (Span("│ ", FAINT),)
    if any(span.target is not None for span in header[0]):  # it is left out unless the cursor may go there
        yield from wrap(header[0], width)
    for row in rows:
        yield from wrap(row[0], width)
        for name, cell in zip(header[1:], row[1:], strict=True):
            yield from _paragraph(Paragraph((*name, Span(": ", MUTED), *cell), bar, bar), width)


def targets_in(piece: Piece) -> Iterator[Hashable]:
    """In reading order, which in a table is not the order of the lines."""
    cells = [cell for row in (piece.header, *piece.rows) for cell in row] if isinstance(piece, Table) else [piece.spans]
    return (span.target for cell in cells for span in cell if span.target is not None)

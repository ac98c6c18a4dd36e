"""The lines of a PDF page, with their places and type, in reading order."""

import math
import re
import unicodedata
from collections.abc import Iterator
from ctypes import c_double, create_string_buffer
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import pypdfium2.raw as pdfium

from deep_tui.sources.readers.lines import superscript
from deep_tui.text import clean, count_words

_LINE_END_HYPHEN = "\x02"
_WORD = re.compile(rf"[^\s\x00{_LINE_END_HYPHEN}]+{_LINE_END_HYPHEN}?")
_LETTER = re.compile(r"[^\W\d_]")
_EXPONENT_CHARACTER = re.compile("[0-9−]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BOLD_FONT = re.compile(rb"bold|black|heavy|medi\b|demi|bx\d", re.IGNORECASE)
_CELL_GAP = 0.9
"""In ems. Spaces between words are narrower."""


@dataclass
class Cell:
    text: str
    left: float
    right: float


@dataclass
class Line:
    cells: list[Cell]
    page: int
    height: float
    """Of its baseline, above the foot of the page."""
    size: float
    bold: bool
    angle: int

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def left(self) -> float:
        return self.cells[0].left

    @property
    def right(self) -> float:
        return self.cells[-1].right


def lines_of(page: Any, number: int) -> list[Line]:
    text_page = page.get_textpage()
    lines: list[Line] = []
    for word in _words(text_page.raw, number):
        if lines and _continues(lines[-1], word):
            _extend(lines[-1], word)
        else:
            lines.append(word)
    text_page.close()
    return list(_columns_in_order(lines))


def _words(text_page: Any, page: int) -> Iterator[Line]:
    codes = (pdfium.FPDFText_GetUnicode(text_page, index) for index in range(pdfium.FPDFText_CountChars(text_page)))
    characters = "".join(chr(code) if code < 0x110000 else " " for code in codes)
    matrix, box, font = pdfium.FS_MATRIX(), pdfium.FS_RECTF(), create_string_buffer(128)
    for word in _WORD.finditer(characters):
        letter = _LETTER.search(characters, *word.span())
        typical = (letter or word).start()
        pdfium.FPDFText_GetMatrix(text_page, typical, matrix)
        pdfium.FPDFText_GetFontInfo(text_page, typical, font, len(font), None)
        pdfium.FPDFText_GetLooseCharBox(text_page, word.end() - 1, box)
        size = abs(pdfium.FPDFText_GetFontSize(text_page, typical)) * math.hypot(matrix.c, matrix.d) or 1
        angle = math.atan2(matrix.b, matrix.a)
        cos, sin = math.cos(angle), math.sin(angle)
        right = max(box.left * cos, box.right * cos) + max(box.bottom * sin, box.top * sin)
        left, height = _origin(text_page, word.start(), angle)
        if typical != word.start():
            height = _origin(text_page, typical, angle)[1]
        text = word[0]
        for digit in _EXPONENT_CHARACTER.finditer(word[0]):
            if _origin(text_page, word.start() + digit.start(), angle)[1] > height + size / 4:
                text = text[: digit.start()] + superscript(digit[0]) + text[digit.end() :]
        if text := _readable(text):
            bold = _BOLD_FONT.search(font.value) is not None
            yield Line([Cell(text, left, right)], page, height, size, bold, round(math.degrees(angle)))


def _origin(text_page: Any, index: int, angle: float) -> tuple[float, float]:
    """Measured along the writing, so that a page turned on its side reads like any other."""
    x, y = c_double(), c_double()
    pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
    cos, sin = math.cos(angle), math.sin(angle)
    return x.value * cos + y.value * sin, y.value * cos - x.value * sin


def _readable(word: str) -> str:
    word = word.replace(_LINE_END_HYPHEN, "-")
    if not word.isascii():
        word = word.encode("utf-16", "surrogatepass").decode("utf-16", "ignore").replace("\xad", "-")
        word = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), word)
    return clean(word)


def _continues(line: Line, word: Line) -> bool:
    return word.angle == line.angle and abs(word.height - line.height) < 0.6 * max(line.size, word.size)


def _extend(line: Line, word: Line) -> None:
    last, (cell,) = line.cells[-1], word.cells
    if len(line.cells) == 1 and len(last.text) < 3:  # a bullet or a footnote's mark says nothing about the type
        line.size, line.height, line.bold = word.size, word.height, word.bold
    line.bold &= word.bold
    gap = (cell.left - last.right) / line.size
    if word.height > line.height + line.size / 4 and word.size < line.size and abs(gap) < 0.3:
        cell.text = superscript(cell.text)
    if gap > _CELL_GAP or cell.right < last.left:
        line.cells.append(cell)
    else:
        last.text += cell.text if abs(gap) < 0.08 else f" {cell.text}"
        last.right = max(last.right, cell.right)


def _columns_in_order(lines: list[Line]) -> Iterator[Line]:
    """Most programs write one column after the other. Some write across, and those lines are taken apart."""
    starts = [round(line.cells[1].left) for line in lines if _spans_columns(line)]
    gutter = max(set(starts), key=starts.count, default=0) - 2
    if starts.count(gutter + 2) < 3:
        yield from lines
        return
    for crosses, group in groupby(lines, lambda line: any(cell.left < gutter < cell.right for cell in line.cells)):
        run = list(group)
        if crosses or sum(map(_spans_columns, run)) < len(run) / 2:
            yield from run
            continue
        for on_right in (False, True):
            for line in run:
                if cells := [cell for cell in line.cells if (cell.left > gutter) == on_right]:
                    yield replace(line, cells=cells)


def _spans_columns(line: Line) -> bool:
    if len(line.cells) != 2:
        return False
    left, right = line.cells
    return min(count_words(left.text), count_words(right.text)) >= 4 and len(left.text) > len(right.text) / 2

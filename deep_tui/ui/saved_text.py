"""A saved page is Markdown. Around a quote, its headings are set in bold and its marks are left out."""

import re
from collections.abc import Iterator

from deep_tui.ui.typeset import MUTED, Span, close_up

_FENCE = re.compile(r"^```.*\n?", re.MULTILINE)
_MARK = re.compile(rf"{_FENCE.pattern}|^#{{1,6}} (.*)", re.MULTILINE)
_REACH = 2000


def unmarked(text: str, start: int, end: int) -> Iterator[Span]:
    """The stretch between two offsets. In code, a line that opens with # is a comment and stays as it is."""
    in_code = len(_FENCE.findall(text, 0, start)) % 2 == 1
    for mark in _MARK.finditer(text, start, end):
        if mark[1] is None:
            in_code = not in_code
        elif in_code:
            continue
        yield Span(text[start : mark.start()])
        if mark[1]:
            yield Span(mark[1], "bold")
        start = mark.end()
    yield Span(text[start:end])


def surroundings(text: str, start: int, end: int, lines: int, width: int) -> tuple[list[Span], list[Span]]:
    """About so many lines before a quote, and after it."""
    before = list(unmarked(text, max(0, start - _REACH), start))
    after = list(unmarked(text, end, end + _REACH))
    titles = {span.text for span in (*before, *after) if span.look}

    def set_lines(excerpt: str) -> list[Span]:
        return [Span(line, f"bold {MUTED}" if line.strip() in titles else MUTED) for line in excerpt.splitlines(True)]

    earlier, later = ("".join(span.text for span in spans) for spans in (before, after))
    return set_lines(_nearest(earlier[::-1], lines, width)[::-1]), set_lines(_nearest(later, lines + 1, width))


def _nearest(text: str, lines: int, width: int) -> str:
    """The beginning of a text, about so many lines of it, in whole words."""
    text = close_up(text)
    kept = "\n".join(text[: lines * width].split("\n")[: lines + 1])
    return kept.rstrip() if kept == text or text[len(kept)] == "\n" else (kept.rpartition(" ")[0] or kept) + "…"

"""A quote's own structure, so that a quoted list, table or program is not run together into one line,
and the part of a long quote that matters.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from deep_tui.strings import count_words
from deep_tui.text.sentences import sentence_spans

_PIECE = re.compile(
    r"^(?P<fence>`{3,})[^`\n]*\n(?P<code>(?s:.*?))(?:^(?P=fence)$|\Z)"
    r"|(?P<table>(?:^\|.*\|[ ]*$\n?)+)"
    r"|^[ ]*-[ ](?P<item>.+)"
    r"|(?P<text>\S.*(?:\n(?![ ]*(?:- |\||```|$)).+)*)",
    re.MULTILINE,
)
_RULE = re.compile(r"[|: -]*---[|: -]*")
_LONG_QUOTE = 30
"""In words."""
_LONG_LISTING = 12
"""In lines."""
_FEWEST_SHARED = 3


@dataclass(frozen=True)
class QuotePart:
    kind: Literal["text", "item", "code", "table"]
    text: str = ""
    rows: list[list[str]] = field(default_factory=list)
    """All of one width. The first is the header, which is blank when the source gave none."""


def pieces(quote: str, table_header: str = "") -> list[QuotePart]:
    """`quote` is the light Markdown in which sources are saved."""
    found = []
    for match in _PIECE.finditer(quote):
        if match["fence"]:
            found.append(QuotePart("code", match["code"].rstrip()))
        elif match["table"]:
            found.append(QuotePart("table", rows=_rows(match["table"].splitlines(), table_header)))
        else:
            found.append(QuotePart("item", match["item"]) if match["item"] else QuotePart("text", match["text"]))
    return found


def _rows(lines: list[str], header: str) -> list[list[str]]:
    has_header = len(lines) > 1 and _RULE.fullmatch(lines[1])
    header = header.partition("\n")[0]
    if not has_header and lines[0] != header:
        lines = [header, *lines]
    rows = [
        [cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", re.sub(r"^\||\|$", "", line.strip()))]
        for line in lines
        if not _RULE.fullmatch(line)
    ]
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows] or [[""]]


def excerpt(quote: str, claims: Sequence[str]) -> str:
    """Of a long quote, the sentences that hold the words and figures of the claims that cite it. It may block."""
    if count_words(quote) <= _LONG_QUOTE or "```" in quote or quote.startswith("|"):
        return quote
    return " ".join(_bearing_on(claims, [quote[start:end] for start, end in sentence_spans(quote)]))


def shortened(part: QuotePart, claims: Sequence[str]) -> QuotePart:
    """As `excerpt`, for the lines of a long listing."""
    lines = part.text.splitlines()
    if part.kind != "code" or len(lines) <= _LONG_LISTING:
        return part
    return QuotePart("code", "\n".join(_bearing_on(claims, lines)))


def _bearing_on(claims: Sequence[str], parts: list[str]) -> list[str]:
    """With "…" for what is left out. All stays if no claim shares much, as when they are in another language."""
    from deep_tui.text.words import terms

    held = [set(terms(part)) for part in parts]
    kept: set[int] = set()
    for claim in claims:
        missing = set(terms(claim)) & set().union(*held)
        if len(missing) < _FEWEST_SHARED:
            continue
        while missing:
            best = max(range(len(parts)), key=lambda index: len(held[index] & missing))
            kept.add(best)
            missing -= held[best]
    runs = groupby(range(len(parts)), lambda index: index in kept or not kept)
    return [text for is_kept, run in runs for text in ([parts[index] for index in run] if is_kept else ["…"])]

"""A quote's own structure, so that a quoted list, table or program is not run together into one line."""

import re
from dataclasses import dataclass, field
from typing import Literal

_PIECE = re.compile(
    r"^(?P<fence>`{3,})[^`\n]*\n(?P<code>(?s:.*?))(?:^(?P=fence)$|\Z)"
    r"|(?P<table>(?:^\|.*\|[ ]*$\n?)+)"
    r"|^[ ]*-[ ](?P<item>.+)"
    r"|(?P<text>\S.*(?:\n(?![ ]*(?:- |\||```|$)).+)*)",
    re.MULTILINE,
)
_RULE = re.compile(r"[|: -]*---[|: -]*")


@dataclass(frozen=True)
class Piece:
    kind: Literal["text", "item", "code", "table"]
    text: str = ""
    rows: list[list[str]] = field(default_factory=list)
    """All of one width. The first is the header, which is blank when the source gave none."""


def pieces(quote: str, table_header: str = "") -> list[Piece]:
    """`quote` is the light Markdown in which sources are saved."""
    found = []
    for match in _PIECE.finditer(quote):
        if match["fence"]:
            found.append(Piece("code", match["code"].rstrip()))
        elif match["table"]:
            found.append(Piece("table", rows=_rows(match["table"].splitlines(), table_header)))
        else:
            found.append(Piece("item", match["item"]) if match["item"] else Piece("text", match["text"]))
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

"""The blocks of a document's light Markdown: how readers write them, and how to find them again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

BlockKind = Literal["heading", "paragraph", "item", "row", "rule", "code"]

_LINE = re.compile(r"^(?P<indent>[^\S\n]*+)(?P<content>.*)$", re.MULTILINE)
_OPENING = re.compile(
    r"(?P<heading>#{1,6} +(?=\S))|(?P<item>(?:[-*•]|\d{1,3}[.)]) +(?=\S))|(?P<code>`{3,}+(?=[^`]*$))"
    r"|(?P<rule>(?=\|[ :|]*-[-:| ]*$))|(?P<row>(?=\|))"
)


@dataclass(slots=True)
class Block:
    kind: BlockKind
    start: int
    end: int
    indent: int = 0
    marker: int = 0
    """The width of the "## " or "- " that opens it."""


def find_blocks(text: str) -> Iterator[Block]:
    current: Block | None = None
    fence = ""
    for line in _LINE.finditer(text):
        content = line["content"].rstrip()
        start = line.start("content")
        opening = None if fence else _OPENING.match(content)
        if current and (fence or (content and not opening and current.kind in ("paragraph", "item"))):
            current.end = start + len(content) if content else current.end
            fence = "" if content == fence else fence
            continue
        if current:
            yield current
        current = None
        if content:
            kind: BlockKind = opening.lastgroup if opening else "paragraph"  # type: ignore[assignment]
            fence = opening[0] if opening and kind == "code" else ""
            marker = len(opening[0]) if opening and not fence else 0
            current = Block(kind, start, start + len(content), len(line["indent"]), marker)
    if current:
        yield current


def heading(level: int, text: str) -> str:
    return f"{'#' * max(1, min(level, 6))} {' '.join(text.split())}"


def as_paragraph(text: str) -> str:
    """A no-break space keeps "# of patients" from becoming a heading over all that follows."""
    return re.sub("^(#+) ", "\\1\N{NO-BREAK SPACE}", text)


def fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    return "\n".join([fence, *(line.rstrip() for line in code.strip("\n").rstrip().split("\n")), fence])


def table(rows: Iterable[Sequence[str]], *, header: bool = True) -> str:
    """Empty rows and columns are left out. A rule under the first row marks it as the header.

    A row that is given as one cell stays one cell: it is a sub-heading over the rows below it.
    """
    cells = [[" ".join(cell.replace("|", "¦").split()) for cell in row] for row in rows]
    cells = [row for row in cells if any(row)]
    columns = sorted({column for row in cells for column, cell in enumerate(row) if cell})
    lines = [
        f"| {' | '.join(row if len(row) == 1 else (row[column] if column < len(row) else '' for column in columns))} |"
        for row in cells
    ]
    if header and len(lines) > 1:
        lines.insert(1, "|" + " --- |" * len(columns))
    return "\n".join(lines)


def captioned(first_cell: str, caption: str) -> str:
    """A table's caption and units stand in the first cell of its header, which goes with every row."""
    return " — ".join(filter(None, [caption.replace("|", "¦"), first_cell]))


def indented(block: str, depth: int) -> str:
    """What belongs to a list item or to a defined term stands indented below it."""
    return re.sub(r"(?m)^(?=.)", "  " * min(depth, 8), block) if depth else block


def joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(block for block in blocks if block.strip())

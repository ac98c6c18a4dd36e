"""Plain text: wrapped paragraphs, underlined headings, lists, indented definitions and code, and drawn tables."""

import re
from itertools import zip_longest
from textwrap import dedent

from deep_tui.sources.blocks import fenced, heading, indented, joined, table
from deep_tui.sources.documents import Document
from deep_tui.sources.passages import BIBLIOGRAPHY
from deep_tui.sources.readers.lines import BULLET, as_item, unwrapped
from deep_tui.sources.sentences import ends_sentence
from deep_tui.text import count_words

_RULE = re.compile(r"([-=*~^#+_\"])\1{2,}")
_GRID_RULE = re.compile(r"\+[-=+]+\+")
_CODE = re.compile(r"\A\s*(?:>>>|\$ )|::=|^\s*(?:def|class|import|from|for|if|try|with|while)\b.*:$", re.MULTILINE)
_PLAIN_WORD = re.compile(r"[(\"“'*]*[^\W\d_]+(?:[-’'][^\W\d_]+)*[)\"”'*.,;:!?]*")
_EMPHASIS = re.compile(r"(?<![\w*\"])(\*\*?)(?=\w)([^*\n]{1,200}?)(?<=[\w:.])\1(?![\w*])")


def read_plain(text: str) -> Document:
    chunks = [chunk.split("\n") for chunk in re.split(r"\n(?:[^\S\n]*+\n)++", text.strip("\n")) if chunk.strip()]
    margin = min(map(_indent, chunks), default=0)
    blocks: list[str] = []
    underlines: list[str] = []
    parents: list[int] = []  # the indents of the terms and items that are still open
    for lines, following in zip_longest(chunks, chunks[1:]):
        while parents and parents[-1] >= _indent(lines):
            parents.pop()
        title, underline, body = _split_heading(lines)
        if title:
            underlines += [] if underline in underlines else [underline]
            blocks.append(heading(underlines.index(underline) + 1, title))
        if not body:
            continue
        found = _blocks(body, margin)
        defines = following and _indent(following) > _indent(lines) and not _is_code(following, margin)
        if defines and len(found) == 1 and _is_term(found[0]):
            found = [f"- {found[0]}"]
        blocks += [indented(block, len(parents)) for block in found]
        if found and BULLET.match(found[-1]):
            parents.append(_indent(lines))
    titled = blocks and blocks[0].startswith("# ")
    return Document(blocks[0][2:] if titled else "", joined(blocks))


def _indent(lines: list[str]) -> int:
    return min((len(line) - len(line.lstrip()) for line in map(str.expandtabs, lines) if line.strip()), default=0)


def _split_heading(lines: list[str]) -> tuple[str, str, list[str]]:
    """The heading that opens these lines, the character that underlines it, and the other lines."""
    lines = lines[1:] if _RULE.fullmatch(lines[0].strip()) else lines
    if len(lines) > 1 and _RULE.fullmatch(lines[1].strip()) and len(lines[0]) < 120 and not lines[0].endswith("."):
        return lines[0].strip(), lines[1].strip()[0], lines[2:]
    if lines and BIBLIOGRAPHY.fullmatch(lines[0].strip()):
        return lines[0].strip(), "-", lines[1:]
    return "", "", lines


def _is_term(block: str) -> bool:
    return not (ends_sentence(block) or block.endswith((":", "`", "|")) or BULLET.match(block)) and len(block) < 200


def _is_code(lines: list[str], margin: int) -> bool:
    text = "\n".join(lines)
    if _indent(lines) <= margin or BULLET.match(text.lstrip()):
        return text.lstrip().startswith(">>>")
    words = text.split()
    plain = sum(_PLAIN_WORD.fullmatch(word) is not None for word in words) / len(words)
    if ends_sentence(text.rstrip()) and not text.rstrip().endswith("..."):
        return text.lstrip().startswith(">>>")
    return bool(_CODE.search(text)) or (plain < 0.6 and count_words(text) == len(words))


def _blocks(lines: list[str], margin: int) -> list[str]:
    if _GRID_RULE.fullmatch(lines[0].strip()):
        return [_drawn_table(lines)]
    if _is_code(lines, margin):
        return [fenced(dedent("\n".join(lines)))]
    runs: list[list[str]] = []
    for line in lines:
        # A wrapped line may happen to begin with a dash or a number, but a list follows an ending or another item.
        may_list = not runs or BULLET.match(runs[-1][0]) or not runs[-1][-1][-1].isalnum() or len(runs[-1][-1]) < 50
        if not runs or (may_list and BULLET.match(line.strip())):
            runs.append([])
        runs[-1].append(line.strip())
    return [as_item(_EMPHASIS.sub(r"\2", paragraph)) for run in runs for paragraph in unwrapped(run)]


def _drawn_table(lines: list[str]) -> str:
    rows: list[list[str]] = [[]]
    for line in map(str.strip, lines):
        cells = line.strip("|").split("|")
        if _GRID_RULE.fullmatch(line):
            rows.append([])
        elif rows[-1] and cells[0].strip() and all(cell.strip() for cell in cells) and "+=" not in "".join(lines[:9]):
            rows.append(cells)
        else:
            rows[-1] = [f"{above} {cell}" for above, cell in zip_longest(rows[-1], cells, fillvalue="")]
    return table(rows)

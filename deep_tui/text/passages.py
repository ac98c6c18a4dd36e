"""Splitting a document into passages: whole thoughts that can stand as evidence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from deep_tui.strings import count_words, one_line
from deep_tui.text.blocks import Block, captioned, find_blocks
from deep_tui.text.captions import NUMBERED_CAPTION, caption_of
from deep_tui.text.sentences import ends_sentence, sentence_spans, trimmed

_FEW_WORDS = 12
"""Fewer than this seldom stand alone."""
_USUAL_WORDS = 80
_MOST_WORDS = 120
"""Room for what belongs together, such as a lead-in and its list."""
_MOST_CHARACTERS = 1500
_MOST_UNBROKEN_CHARACTERS = 8000
"""A block of code or a table's row is one passage up to this length."""

BIBLIOGRAPHY = re.compile(
    r"(?:[\dIVX]+\.? )?(?:references(?: and notes)?|bibliography|works cited|literature cited|literatur(?:verzeichnis)?"
    r"|références|bibliographie|referencias|referências|bibliograf[ií]a"
    r"|(?:список )?литератур[аы]|参考文献|참고 ?문헌):?",
    re.IGNORECASE,
)
_CITATION = re.compile(r"\b(?:1[89]|20)\d\d[a-z]?\b|\bdoi\b|arXiv|https?:|\bet al\b|\bpp\. ?\d")
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){4}\s*[\divx]+$|…\s*\d+$")
_SECTION_NUMBER = re.compile(r"^(?:[A-Z]|\d+)(?:\.\d+)*\.? +")
_STATED_VALUE = re.compile(r"\w(?:: | ?[=：] ?)\S|\w \W?\d|\d ?%")
_LABELLED_VALUE = re.compile(r"[^\W\d][^:：\n]{1,40}(?:: |：)\S")
"""As in "Licence: MIT", which is a whole fact however short."""
_CLAUSE = re.compile(r".{1,400}(?:$|[;；\n])|.{1,400}[,，、]|.{1,400}\s|.{1,400}", re.DOTALL)


@dataclass(frozen=True)
class Passage:
    """A whole thought: text[start:end] of its document."""

    start: int
    end: int
    text: str
    headings: tuple[str, ...] = ()
    table_header: str = ""
    """For a table's row, the header row. Its first cell begins with the table's caption and units."""


@dataclass(slots=True)
class _Piece:
    """A block, or some sentences of a long one. Neighbouring pieces are joined into passages."""

    kind: Literal["prose", "label", "term", "code", "row"]
    start: int
    end: int
    words: int
    block: Block
    headings: tuple[str, ...]
    section: int
    """Pieces join only within a section. A heading, a term or anything left out begins a new one."""
    leads_in: bool = False
    table_header: str = ""


def split_passages(text: str) -> list[Passage]:
    """In order and never overlapping, with text[start:end] == passage.text."""
    blocks = list(find_blocks(text))
    groups = [
        group
        for _, pieces in groupby(_pieces(text, blocks), key=lambda piece: piece.section)
        for group in _grouped(list(pieces))
    ]
    # A note of a few words is all that its file has to say.
    note = len(groups) == 1 and len(groups[0]) == 1 and groups[0][0].words >= 3
    return [_passage(text, group) for group in groups if note or _says_something(text, group)]


def _pieces(text: str, blocks: list[Block]) -> Iterator[_Piece]:
    contents = [text[block.start + block.marker : block.end] for block in blocks]
    titles = {_unnumbered(content) for block, content in zip(blocks, contents, strict=True) if block.kind == "heading"}
    headings: list[tuple[int, str]] = []
    terms: list[tuple[int, str]] = []
    section, header, in_bibliography = 0, "", False
    subheading: tuple[str, ...] = ()
    for index, (block, content) in enumerate(zip(blocks, contents, strict=True)):
        following = blocks[index + 1] if index + 1 < len(blocks) else None
        while terms and terms[-1][0] >= block.indent:
            terms.pop()
            section += 1
        if block.kind == "heading":
            headings = [
                *(above for above in headings if above[0] < block.marker),
                (block.marker, one_line(content, 200)),
            ]
            in_bibliography = BIBLIOGRAPHY.fullmatch(content) is not None
            section += 1
        elif block.kind == "row" and following and following.kind == "rule":
            header = _with_caption(contents, blocks, index)
            section += 1
        elif header and block.kind == "row" and _is_subheading(content, header, following):
            subheading = (one_line(content.strip("| :"), 200),)
        elif in_bibliography and any(map(_CITATION.search, contents[index : index + 2])):
            section += 1
        elif block.kind != "rule":
            path = tuple(title for _, title in headings + terms) + subheading
            piece = _classified(content, block, following, path, section)
            if piece.kind != "term" and piece.words < 20 and _is_contents_entry(content, piece, titles):
                section += 1
                continue
            if piece.kind == "term" and len(terms) < 6:
                terms.append((block.indent, one_line(content, 200)))
            piece.table_header = header if block.kind == "row" else ""
            yield from _shortened(text, piece)
        if block.kind not in ("row", "rule") or (following and text.count("\n", block.end, following.start) > 1):
            header, subheading = "", ()


def _with_caption(contents: list[str], blocks: list[Block], index: int) -> str:
    """The header row at `index`, with what the paragraphs around its table say of it."""
    first = index
    while first and index - first < 4 and blocks[first - 1].kind == "paragraph":
        first -= 1
    above = contents[first:index]
    end = index + 2
    while end < len(blocks) and blocks[end].kind == "row" and blocks[end].start - blocks[end - 1].end < 2:
        end += 1
    below = contents[end] if end < len(blocks) and blocks[end].kind == "paragraph" else ""
    # Where captions stand below their tables, the one above belongs to the table before.
    if first and blocks[first - 1].kind == "row" and len(above) == 1 and NUMBERED_CAPTION.match(below):
        above = [] if _captions_follow(contents, blocks) else above
    caption = caption_of(above, below)
    cell, bar, others = contents[index][1:].partition("|")
    if not caption or " — " in cell or caption in cell:
        return contents[index]
    return f"| {captioned(cell.strip(), caption)} {bar}{others}"


def _captions_follow(contents: list[str], blocks: list[Block]) -> bool:
    """Whether the first table has no numbered caption above it."""
    first = next(index for index, block in enumerate(blocks) if block.kind == "row")
    return not any(map(NUMBERED_CAPTION.match, contents[max(0, first - 2) : first]))


def _is_subheading(row: str, header: str, following: Block | None) -> bool:
    return row.count("|") == 2 < header.count("|") and len(row) < 200 and bool(following and following.kind == "row")


def _is_bare_caption(content: str) -> bool:
    return bool(NUMBERED_CAPTION.match(content)) and len(sentence_spans(content)) < 3 and not ends_sentence(content)


def _classified(content: str, block: Block, following: Block | None, path: tuple[str, ...], section: int) -> _Piece:
    words = count_words(content)
    piece = _Piece("prose", block.start + block.marker, block.end, words, block, path, section)
    piece.leads_in = content.endswith((":", "："))
    if block.kind == "code" or block.kind == "row":
        piece.kind = block.kind
    elif not ends_sentence(content):
        if block.kind == "item" and following and following.indent > block.indent and words < 40:
            piece.kind = "term"
        elif words < _FEW_WORDS and len(content) < 100 and len(sentence_spans(content)) == 1:
            piece.kind = "label"
    return piece


def _unnumbered(title: str) -> str:
    return _SECTION_NUMBER.sub("", title).casefold()


def _is_contents_entry(content: str, piece: _Piece, titles: set[str]) -> bool:
    repeats_heading = piece.kind != "code" and not ends_sentence(content) and _unnumbered(content) in titles
    return repeats_heading or _CONTENTS_ENTRY.search(content[-30:]) is not None


def _shortened(text: str, piece: _Piece) -> Iterator[_Piece]:
    """A long block as groups of sentences of about equal length."""
    most, length = _USUAL_WORDS if piece.kind == "prose" else _MOST_WORDS, piece.end - piece.start
    unbroken = piece.kind in ("code", "row") and length <= _MOST_UNBROKEN_CHARACTERS
    if unbroken or (piece.words <= most and length <= _MOST_CHARACTERS):
        yield piece
        return
    if piece.kind == "row":  # its later pieces are still about what its first cell names
        piece.headings += (one_line(text[piece.start + 1 : piece.end].partition("|")[0], 200),)
    target = piece.words / -(-piece.words // most)
    start, end, words, left = piece.start, piece.start, 0, piece.words
    for first, last in _sentences(text, piece):
        more = count_words(text[first:last])
        full = words + more / 2 > target and min(words, left) >= _FEW_WORDS
        if words and (full or last - start > _MOST_CHARACTERS):
            yield replace(piece, start=start, end=end, words=words, leads_in=False)
            start, words = first, 0
        end, words, left = last, words + more, left - more
    yield replace(piece, start=start, end=end, words=words)


def _sentences(text: str, piece: _Piece) -> Iterator[tuple[int, int]]:
    """Code, and a sentence too long to quote, come as lines or clauses."""
    content = text[piece.start : piece.end]
    for first, last in [(0, len(content))] if piece.kind == "code" else sentence_spans(content):
        whole = piece.kind != "code" and last - first <= _MOST_CHARACTERS
        for start, end in (
            [(first, last)] if whole else (part.span() for part in _CLAUSE.finditer(content, first, last))
        ):
            start, end = trimmed(text, piece.start + start, piece.start + end)
            if start < end:
                yield start, end


def _grouped(pieces: list[_Piece]) -> Iterator[list[_Piece]]:
    group: list[_Piece] = []
    words = 0
    for piece in pieces:
        if group and not _belongs(group, words, piece):
            yield group
            group, words = [], 0
        group.append(piece)
        words += piece.words
    yield group


def _belongs(group: list[_Piece], words: int, piece: _Piece) -> bool:
    last, total = group[-1], words + piece.words
    if piece.table_header or last.table_header or piece.block is last.block:
        return False
    if last.kind == "term":
        return total <= _MOST_WORDS + _FEW_WORDS * 3
    if total > _MOST_WORDS or piece.end - group[0].start > _MOST_CHARACTERS:
        return False
    if last.leads_in or piece.kind == "code":
        return True
    if last.block.kind == piece.block.kind != "paragraph":
        introduced = any(earlier.leads_in for earlier in group) and piece.kind != "term"
        return introduced or (total <= _USUAL_WORDS and min(words, piece.words) < _FEW_WORDS and piece.kind != "term")
    if piece.kind in ("term", "row"):
        return last.kind == "label" and last.block.kind == "item"
    if "label" in (last.kind, piece.kind):
        return last.kind == piece.kind
    too_short = piece.words < _FEW_WORDS or (words < _FEW_WORDS and last.kind != "code")
    return total <= _USUAL_WORDS and too_short and not piece.leads_in


def _says_something(text: str, group: list[_Piece]) -> bool:
    """Menus, stray labels, and lead-ins to nothing, don't."""
    content = text[group[0].start : group[-1].end]
    words = sum(piece.words for piece in group)
    if not any(character.isalnum() for character in content):
        return False
    if len(group) == 1 and words < _FEW_WORDS * 2 and _is_bare_caption(content) and not group[0].leads_in:
        return False
    if len(group) == 1 and group[0].leads_in:
        return len(sentence_spans(content)) > 1 or words > _FEW_WORDS
    if group[0].leads_in or any(piece.kind in ("prose", "row", "code") for piece in group):
        return words >= 2
    if group[0].kind == "term" and group[-1].block.kind == "paragraph":
        return words > group[0].words + 1
    if any(_LABELLED_VALUE.match(text, piece.start, piece.end) for piece in group):
        return True
    values = sum(_STATED_VALUE.search(text, piece.start, piece.end) is not None for piece in group)
    return words >= _FEW_WORDS // 2 and (words / len(group) >= _FEW_WORDS // 2 or values * 2 > len(group))


def _passage(text: str, group: list[_Piece]) -> Passage:
    first, end = group[0], group[-1].end
    is_list = len(group) > 1 and first.block.kind == group[1].block.kind == "item" and first.kind != "term"
    start = (
        first.start - first.block.marker
        if is_list and first.start == first.block.start + first.block.marker
        else first.start
    )
    return Passage(start, end, text[start:end], first.headings, first.table_header)

"""A PDF's links written into its text as Markdown, for a text whose citations are to be checked."""

import ctypes
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from typing import Any

from pypdfium2 import raw

from deep_tui.sources.documents import Document
from deep_tui.sources.readers.raw import as_link

_CONTEXT = 16
"""How many letters before a link tell it from the same words elsewhere on its page."""

Box = tuple[float, float, float, float]


def with_links(document: Document, pdf: Any) -> Document:
    """Links lie over the page and not in its text, so each is found again by its letters."""
    ends = [*document.page_starts[1:], len(document.text)]
    pages = []
    for number, (start, end) in enumerate(zip(document.page_starts, ends, strict=True)):
        with closing(pdf[number]) as page:
            pages.append(_written_in(document.text[start:end], _linked_words(page, list(_areas(pdf, page)))))
    return replace(document, text="".join(pages), page_starts=[])


def _areas(pdf: Any, page: Any) -> Iterator[tuple[Box, str]]:
    position, link, box = ctypes.c_int(0), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        if (
            action
            and (size := raw.FPDFAction_GetURIPath(pdf, action, None, 0))
            and raw.FPDFLink_GetAnnotRect(link, box)
        ):
            address = ctypes.create_string_buffer(size)
            raw.FPDFAction_GetURIPath(pdf, action, address, size)
            if (url := address.value.decode(errors="replace")).lower().startswith(("http://", "https://")):
                yield (box.left, min(box.bottom, box.top), box.right, max(box.bottom, box.top)), url


def _linked_words(page: Any, areas: list[tuple[Box, str]]) -> list[tuple[str, str, str]]:
    """The letters before each link, its own, and its address. One that runs over several lines comes once."""
    letters = []
    with closing(page.get_textpage()) as text:
        for index in range(text.count_chars() if areas else 0):
            if letter := _letters(chr(raw.FPDFText_GetUnicode(text, index))):
                left, bottom, right, top = text.get_charbox(index)
                x, y = (left + right) / 2, (bottom + top) / 2
                letters.append((letter, next((url for (a, b, c, d), url in areas if a <= x <= c and b <= y <= d), "")))
    found, before = [], ""
    for url, run in groupby(letters, lambda each: each[1]):
        words = "".join(letter for letter, _ in run)
        found += [(before, words, url)] if url else []
        before = (before + words)[-_CONTEXT:]
    return found


def _written_in(text: str, links: list[tuple[str, str, str]]) -> str:
    places = [place for place, character in enumerate(text) for _ in _letters(character)]
    letters, spans, searched = _letters(text), {}, 0
    for before, words, url in links:
        tries = [(before, searched - len(before)), (before, 0), *[("", searched)] * (len(words) > _CONTEXT / 2)]
        for context, since in tries:
            if (found := letters.find(context + words, max(since, 0))) >= 0:
                searched = found + len(context + words)
                spans[places[found + len(context)]] = places[searched - 1] + 1, url
                break
    pieces, position = [], 0
    for first, (last, url) in sorted(spans.items()):
        start, end = first, last
        # Signs at a link's ends are not among its letters.
        if text[start - 1 : start] + text[end : end + 1] == "[]":
            start, end = start - 1, end + 1
        end += text.endswith("n.d", start, end) or text.count("(", start, end) > text.count(")", start, end)
        if start >= position and not re.search(r"\n|\|", words := text[start:end]):
            is_note = words.isdigit() and not words.isdecimal()  # raised
            pieces += [text[position:start], as_link("[1]" if is_note else words, url)]
            position = end
    return "".join([*pieces, text[position:]])


def _letters(text: str) -> str:
    return "".join(each for character in text for each in unicodedata.normalize("NFKC", character) if each.isalnum())

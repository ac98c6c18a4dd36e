"""A table cell says little alone. Its row's name and its column are part of what it claims."""

import re
from collections.abc import Iterator

from deep_tui.session.report import Block, Sentence

_ROW_NUMBER = re.compile(r"^(?P<word>[^\W\d]* ?)(?P<number>\d+)(?:$|(?=, )|[.):] )")


def placed_claims(block: Block) -> Iterator[tuple[Sentence, str]]:
    """Each sentence with its place. Numbers that only count the rows are left out, since no source has them."""
    numbers = [found and int(found["number"]) for row in block.rows for found in [_ROW_NUMBER.match(row.name)]]
    counted = len(numbers) > 1 and numbers == list(range(1, len(numbers) + 1))
    for sentence, place in block.placed_sentences():
        yield sentence, _ROW_NUMBER.sub(r"\g<word>", place).replace(" ,", ",").strip(", ") if counted else place


def is_a_span(place: str) -> bool:
    """As in "1990–1995" or "May 21 to 23"."""
    return bool(re.search(r"\d(?: ?[–—~] ?| to | - )\w", place))


def claim_in_place(text: str, place: str) -> str:
    return f"{place}: {text}" if place else text

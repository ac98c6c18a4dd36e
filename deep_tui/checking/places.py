"""A table cell says little alone. Its row's name and its column are part of what it claims."""

import re
from collections.abc import Iterator

from deep_tui.session.report import Block, Sentence

_ROW_NUMBER = re.compile(r"^(?P<word>[^\W\d]* ?)(?P<number>\d+)(?:$|(?=, )|[.):] )")
_SPAN = re.compile(r"\d(?: ?[–—~] ?| to | - )\w")
_BACKGROUND = " †"


def placed_claims(block: Block) -> Iterator[tuple[Sentence, str]]:
    """Each sentence with its place. Numbers that only count the rows are left out, since no source has them."""
    numbers = [found and int(found["number"]) for row in block.rows for found in [_ROW_NUMBER.match(row.name)]]
    counted = len(numbers) > 1 and numbers == list(range(1, len(numbers) + 1))
    recalled = (row for row in block.rows if row.cells and any(each.is_background for each in row.cells[0].sentences))
    beside_background = {each.id for row in recalled for cell in row.cells[1:] for each in cell.sentences}
    for sentence, place in block.placed_sentences():
        place += _BACKGROUND * (sentence.id in beside_background)
        yield sentence, _ROW_NUMBER.sub(r"\g<word>", place).replace(" ,", ",").strip(", ") if counted else place


def needs_no_quote(place: str) -> bool:
    """The row's name is marked as background already, or is a span such as "1990–1995" that gathers its cells."""
    return place.endswith(_BACKGROUND) or bool(_SPAN.search(place))


def claim_in_place(text: str, place: str) -> str:
    return f"{place}: {text}" if place else text

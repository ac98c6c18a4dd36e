"""The order of a grid's rows and the widths of its columns."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

from deep_tui.checking.figures import find_figures, plain

_NARROWEST = 12
GAP = 2


@lru_cache(maxsize=4096)
def sort_key(text: str) -> tuple[int, float, tuple[tuple[int, str], ...]]:
    """An amount sorts by its worth, so $900 million comes before $1.2 billion. In other text, v9 comes before v10."""
    words = plain(text).casefold()
    natural = tuple((int(digits[:18] or -1), letters) for digits, letters in re.findall(r"(\d+)|(\D+)", words))
    figure = next(iter(find_figures(words)), None)
    if figure and figure.digits and not math.isnan(figure.value) and _opens(words, figure.start, figure.hedge):
        sign = -1 if words[: figure.start].endswith(("-", "−")) else 1
        return 0, sign * figure.value * (figure.unit.size if figure.unit else 1), natural
    return 1, 0, natural


def _opens(words: str, start: int, hedge: str) -> bool:
    """Only a sign, a currency or "about" stands before the figure."""
    return bool(hedge) or bool(re.fullmatch(r"\W*(?:(?:usd|eur|gbp|us)\W*)?", words[:start]))


def fitted(wanted: Sequence[int], room: int) -> list[int]:
    """The widest give way first, but none so far that it can't be read. Then the grid scrolls sideways."""
    room -= GAP * (len(wanted) - 1)
    limit = next(
        (each for each in range(room, _NARROWEST, -1) if sum(min(each, width) for width in wanted) <= room), None
    )
    of_names, of_values = limit or max(_NARROWEST, room // 3), limit or max(_NARROWEST + 4, room // 5)
    return [min(width, of_values if x else of_names) for x, width in enumerate(wanted)]

"""The figures that reasoning from cited premises may state."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from deep_tui.checking.figures import Figure, find_figures
from deep_tui.checking.units import MONTH, PERCENT

_MOST_OPERANDS = 8
"""Among more figures than this, some pair yields almost any number."""


def invented_figure(conclusion: str, premises: str) -> Figure | None:
    """The first figure that is neither in the premises nor one step of arithmetic away from them."""
    given = find_figures(premises)
    claimed = [figure for figure in find_figures(conclusion) if not figure.idiom]
    operands = [figure for figure in given if not figure.idiom and figure.unit != MONTH]
    if len(operands) > _MOST_OPERANDS:
        operands = [other for other in operands if any(figure.follows_from(other) for figure in claimed)]
    known = [*given, *_results(operands[:_MOST_OPERANDS])]
    return next((figure for figure in claimed if not any(map(figure.follows_from, known))), None)


def _results(operands: list[Figure]) -> Iterator[Figure]:
    for one, other in permutations(operands, 2):
        if one.kind != other.kind or not other.value:
            continue
        theirs = other.value * (other.unit.size / one.unit.size if one.unit and other.unit else 1)
        result = replace(one, digits="", counts=False, unit=None if one.unit == PERCENT else one.unit)
        yield replace(result, value=abs(one.value - theirs))
        if not one.is_year:
            ratio = one.value / theirs
            yield replace(result, value=one.value + theirs)
            yield from (replace(result, value=value, unit=None) for value in (ratio, round(ratio, 1)))
            yield from (replace(result, value=100 * share, unit=PERCENT) for share in (ratio, abs(ratio - 1)))

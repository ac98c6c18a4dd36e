"""Tables drawn with rules, which say where each cell is, in whatever order its words were written."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

_SLACK = 2.5
"""In points: how thick a rule may be, and how far from one that it meets."""
_MOST_RULES = 400
"""More than this is a drawing."""


class Rule(NamedTuple):
    place: float
    start: float
    end: float

    def reaches(self, point: float) -> bool:
        return self.start - _SLACK <= point <= self.end + _SLACK


class Box(NamedTuple):
    """The rows and columns that one cell spans, counted from the top left."""

    rows: range
    columns: range


@dataclass
class Grid:
    xs: list[float]
    ys: list[float]
    """From the top down."""
    boxes: list[list[Box]]

    def box_at(self, x: float, y: float) -> Box | None:
        if not (self.xs[0] < x < self.xs[-1] and self.ys[-1] < y < self.ys[0]):
            return None
        return self.boxes[sum(edge > y for edge in self.ys) - 1][bisect(self.xs, x) - 1]


def grids_of(page: Any) -> Iterator[Grid]:
    """From the top of the page down."""
    bounds = [path.get_bounds() for path in page.get_objects([pdfium.FPDF_PAGEOBJ_PATH], max_depth=1)]
    level = _merged([Rule((y + top) / 2, x, right) for x, y, right, top in bounds if top - y < _SLACK < right - x])
    upright = _merged([Rule((x + right) / 2, y, top) for x, y, right, top in bounds if right - x < _SLACK < top - y])
    if len(level) + len(upright) > _MOST_RULES:
        return
    groups: list[tuple[set[Rule], set[Rule]]] = []
    for rule in level:
        across, down = {rule}, {other for other in upright if rule.reaches(other.place) and other.reaches(rule.place)}
        for group in [group for group in groups if group[1] & down]:
            groups.remove(group)
            across, down = across | group[0], down | group[1]
        groups.append((across, down))
    for across, down in reversed(groups):
        xs, ys = sorted({rule.place for rule in down}), sorted({rule.place for rule in across}, reverse=True)
        if len(xs) > 2 and len(ys) > 2 and _is_closed(across, xs):
            by_row = [_spans(xs, down, (top + foot) / 2) for top, foot in pairwise(ys)]
            by_column = [_spans(ys, across, (left + right) / 2) for left, right in pairwise(xs)]
            boxes = [[Box(by_column[x][y], span) for x, span in enumerate(row)] for y, row in enumerate(by_row)]
            yield Grid(xs, ys, boxes)


def _is_closed(across: set[Rule], xs: list[float]) -> bool:
    """A table with open sides has columns outside its outermost rules."""
    return all(xs[0] - 2 * _SLACK < rule.start and rule.end < xs[-1] + 2 * _SLACK for rule in across)


def _merged(strokes: list[Rule]) -> list[Rule]:
    """A rule is often drawn cell by cell."""
    by_place: dict[float, list[Rule]] = defaultdict(list)
    place = float("-inf")
    for stroke in sorted(strokes):
        place = stroke.place if stroke.place - place > _SLACK else place
        by_place[place].append(stroke._replace(place=place))
    rules: list[Rule] = []
    for stroke in (stroke for in_line in by_place.values() for stroke in sorted(in_line)):
        if rules and rules[-1].place == stroke.place and rules[-1].reaches(stroke.start):
            rules[-1] = rules[-1]._replace(end=max(rules[-1].end, stroke.end))
        else:
            rules.append(stroke)
    return rules


def _spans(edges: list[float], rules: set[Rule], at: float) -> list[range]:
    """For each gap between edges, the gaps that no rule parts it from."""
    drawn = {rule.place for rule in rules if rule.reaches(at)} | {edges[0], edges[-1]}
    walls = [index for index, edge in enumerate(edges) if edge in drawn]
    return [range(first, last) for first, last in pairwise(walls) for _ in range(first, last)]

"""The rows around a row of figures, since what is asked may have to be worked out from several."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from deep_tui.ranking.pages import page_of
from deep_tui.ranking.quotes import Quote
from deep_tui.session.records import Evidence

_MOST_TABLES = 6
_ROWS_EACH_SIDE = 15
_STEP = 0.0001


def tables_around(ranked: Sequence[Quote], texts: Mapping[str, str], language: str) -> list[Quote]:
    """Each as one quote that ranks just above its best row, though never first. `texts` is by source id. Blocks."""
    tables: list[Quote] = []
    for quote in ranked:
        row, text = quote.evidence, texts[quote.source.id]
        is_new = not any(row.quote in each.evidence.quote for each in tables)
        if len(tables) < _MOST_TABLES and row.table_header and _has_figures(row.quote) and is_new:
            passages = page_of(quote.source, text, language).passages
            runs = (list(run) for _, run in groupby(passages, key=lambda each: each.table_header))
            rows = next(run for run in runs if run[-1].end >= row.end)
            place = sum(each.start < row.start for each in rows)
            first, *others = rows[max(place - _ROWS_EACH_SIDE, 0) : place + _ROWS_EACH_SIDE + 1]
            if others:
                whole = replace(first, end=others[-1].end, text=text[first.start : others[-1].end])
                score = min(quote.score + _STEP, ranked[0].score - _STEP)
                tables.append(Quote(Evidence.of(quote.source, whole), quote.source, score))
    return tables


def _has_figures(row: str) -> bool:
    values = row.strip("| ").partition("|")[2]
    return sum(map(str.isdigit, values)) > sum(map(str.isalpha, values))

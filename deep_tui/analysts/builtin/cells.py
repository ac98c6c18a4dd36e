"""A cell without a model: the source's own sentence or table row that answers it, or nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

from deep_tui.analysts.builtin.paper_parts import is_part_of_a_paper, signs_of
from deep_tui.analysts.protocol import Assignment
from deep_tui.analysts.row_names import Standing, cells_in
from deep_tui.analysts.tables import FilledRow, RowTask
from deep_tui.ranking.quotes import Quote
from deep_tui.session.report import Sentence, Verdict
from deep_tui.session.table_records import REVIEW_COLUMNS, CellValue, Column, Filling
from deep_tui.strings import count_words, one_line
from deep_tui.text.sentences import sentence_spans
from deep_tui.text.words import language_of, terms

_FINDING = REVIEW_COLUMNS[2]
_FEWEST_WORDS = 4


@dataclass(frozen=True)
class _Excerpt:
    text: str
    quote: Quote
    label: str = ""
    """For a table's row or cell, the words that the table names it by."""


def fill_row(assignment: Assignment, task: RowTask) -> FilledRow:
    excerpts, language = list(_own_excerpts(task)), language_of(assignment.question)
    chosen: dict[str, _Excerpt | None] = {}
    for column in task.columns:
        if task.row.url and is_part_of_a_paper(column.id):
            chosen[column.id] = _part_of_a_paper(column, excerpts, taken=list(chosen.values()))
        else:
            chosen[column.id] = _answer(column, excerpts, language)
    return FilledRow({key: Filling(values=[_quoted(each)] if each else []) for key, each in chosen.items()})


def _own_excerpts(task: RowTask) -> Iterator[_Excerpt]:
    """A mere mention counts only if no page or heading is the row's own, since its name may be an everyday word."""
    quotes = [(q, task.names.standing(task.row, q.source, q.evidence)) for section in task.sections for q in section]
    has_its_own = any(standing in ("heads", "page") for _, standing in quotes)
    for quote, standing in quotes:
        if quote.evidence.quote.startswith("|"):
            yield from _from_a_table(task, quote, standing)
        elif standing in ("heads", "page") or (standing == "mentions" and not has_its_own):
            for start, end in sentence_spans(quote.evidence.quote):
                text = quote.evidence.quote[start:end]
                named = task.names.named_in(text)
                if named == {task.row.id} or (not named and standing != "mentions"):
                    yield _Excerpt(text, quote)


def _from_a_table(task: RowTask, quote: Quote, standing: Standing) -> Iterator[_Excerpt]:
    cells, header = cells_in(quote.evidence.quote), cells_in(quote.evidence.table_header)
    under = list(zip(header, cells, strict=True))[1:] if len(header) == len(cells) else []
    compared = [(task.names.named_in(name), cell) for name, cell in under]
    if task.row.id in task.names.named_in(cells[0]) and standing == "heads":
        yield from (_Excerpt(cell, quote, name) for name, cell in under if cell)
    elif any(named for named, _ in compared):
        yield from (_Excerpt(cell, quote, cells[0]) for named, cell in compared if cell and named == {task.row.id})
    elif standing in ("heads", "page") and any(cells[1:]):
        yield _Excerpt(quote.evidence.quote, quote, cells[0])


def _answer(column: Column, excerpts: list[_Excerpt], language: str) -> _Excerpt | None:
    wanted = set(terms(column.name, language))

    def fit(excerpt: _Excerpt) -> float:
        own = set(terms(excerpt.label or excerpt.text, language))
        return len(wanted) / len(own) if wanted and wanted <= own else 0

    best = max(excerpts, key=fit, default=None)
    return best if best and fit(best) else None


def _part_of_a_paper(column: Column, excerpts: list[_Excerpt], taken: list[_Excerpt | None]) -> _Excerpt | None:
    """A cell stays empty when no sentence shows its signs, except that the best passage stands in for a finding."""

    def signs(excerpt: _Excerpt) -> float:
        return signs_of(column.id, "".join(excerpt.quote.evidence.headings[-1:]), excerpt.text)

    sentences = (each for each in excerpts if count_words(each.text) >= _FEWEST_WORDS)
    best = max(sentences, key=lambda each: (signs(each), each not in taken), default=None)
    return best if best and (signs(best) or column == _FINDING) else None


def _quoted(excerpt: _Excerpt) -> CellValue:
    key = excerpt.quote.evidence.id
    return CellValue.of(Sentence(text=one_line(excerpt.text), evidence_ids=[key], verdict=Verdict.QUOTED, by="source"))

"""A cell without a model: the source's own sentence or table row that answers it, or nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from deep_tui.analysts.builtin.paper_parts import is_part_of_a_paper, signs_of
from deep_tui.analysts.protocol import Assignment
from deep_tui.analysts.row_names import Standing, cells_in
from deep_tui.analysts.tables import FilledRow, RowTask
from deep_tui.checking.figures import find_figures
from deep_tui.ranking.cross_encoder import CrossEncoder
from deep_tui.ranking.quotes import Quote
from deep_tui.session.report import Sentence, Verdict
from deep_tui.session.table_records import DESCRIPTION, REVIEW_COLUMNS, CellValue, Column, Filling
from deep_tui.strings import count_words, one_line
from deep_tui.text.captions import units_in
from deep_tui.text.sentences import ends_sentence, sentence_spans
from deep_tui.text.words import language_of, terms

_MOST_READ = 10
_LEAST_ODDS = 5
"""Far above even, since the row's name stands in both the question and the sentence."""
_FIRST_PART = re.compile(r"[,:] | [-–—|] ")
_LABEL = re.compile(r"\A([^:：\n]{1,40})(?:: |：)")
_FINDING = REVIEW_COLUMNS[2]
_FEWEST_WORDS = 4
_WORDS_OF_A_REMARK = 7


@dataclass(frozen=True, eq=False)
class _Excerpt:
    text: str
    quote: Quote
    label: str = ""
    """The words that a table, or a line such as "Licence: MIT", names it by."""
    columns: str = ""
    """What a table's header says of its figures."""

    @property
    def labelled(self) -> str:
        return self.text if self.text.startswith(self.label) else f"{self.label.rstrip(':')}: {self.text}"

    @property
    def heading(self) -> str:
        return "".join(self.quote.evidence.headings[-1:])


def fill_row(assignment: Assignment, task: RowTask) -> FilledRow:
    language = language_of(assignment.question)
    subject = set(terms(assignment.question, language))
    excerpts = list(_own_excerpts(task, subject, language))
    labelled = [each for each in excerpts if each.label]
    chosen: dict[str, _Excerpt | None] = {}
    for column in task.columns:
        if task.row.url and is_part_of_a_paper(column.id):
            chosen[column.id] = _part_of_a_paper(column, excerpts, taken=list(chosen.values()))
        elif column.id == DESCRIPTION.id:
            stated = _answer(column, labelled, language, task)
            chosen[column.id] = stated or _introduction(excerpts, _sources_on(subject, task, language))
        else:
            chosen[column.id] = _answer(column, excerpts, language, task)
    return FilledRow({key: Filling(values=[_quoted(each)] if each else []) for key, each in chosen.items()})


def _own_excerpts(task: RowTask, subject: set[str], language: str) -> Iterator[_Excerpt]:
    """Only from the closest of its sources, since a name may be an everyday word, or a namesake's in another field."""
    quotes = [(q, task.names.standing(task.row, q.source, q.evidence)) for section in task.sections for q in section]
    own = {quote.source.id: quote.source.title for quote, standing in quotes if standing in ("heads", "page")}
    on_subject = {key for key, title in own.items() if subject.intersection(terms(title, language))} or own.keys()
    for quote, standing in quotes:
        is_its_own = standing in ("heads", "page") and quote.source.id in on_subject
        if quote.evidence.quote.startswith("|"):
            yield from _from_a_table(task, quote, standing) if is_its_own or standing == "mentions" else ()
        elif is_its_own or (standing == "mentions" and not own):
            for start, end in sentence_spans(quote.evidence.quote):
                text = quote.evidence.quote[start:end]
                named = task.names.named_in(text)
                if (named == {task.row.id} or (is_its_own and not named)) and "```" not in text and text[-1] != ":":
                    yield _Excerpt(text, quote, "".join(_LABEL.findall(text)))


def _from_a_table(task: RowTask, quote: Quote, standing: Standing) -> Iterator[_Excerpt]:
    """A table without a header, such as a box of facts, is one passage of several lines."""
    header = cells_in(quote.evidence.table_header)
    for line in quote.evidence.quote.splitlines():
        label, *cells = cells_in(line)
        under = list(zip(header[1:], cells, strict=True)) if len(header[1:]) == len(cells) else []
        compared = [(task.names.named_in(name), cell) for name, cell in under]
        if task.row.id in task.names.named_in(label) and standing == "heads":
            yield from (_Excerpt(cell, quote, name) for name, cell in under if cell)
        elif any(named for named, _ in compared):
            yield from (_Excerpt(cell, quote, label) for named, cell in compared if cell and named == {task.row.id})
        elif standing in ("heads", "page") and any(cells) and task.names.owners_of_heading(label) <= {task.row.id}:
            text = line.strip("| ") if cells[1:] else cells[0]
            yield _Excerpt(text, quote, label, " | ".join(name for name, _ in under))


def _answer(column: Column, excerpts: list[_Excerpt], language: str, task: RowTask) -> _Excerpt | None:
    """A table's line that is labelled as the column is the answer. A sentence must be read to be sure."""
    wanted = set(terms(column.name, language))
    if not wanted:
        return None
    labels = {each: set(terms(each.label, language)) for each in excerpts if each.label}
    fitting = {each: len(label) for each, label in labels.items() if wanted <= label and len(label) <= 2 * len(wanted)}
    if fitting:
        return min(fitting, key=lambda each: (fitting[each], each.quote.evidence.start))

    def shared(excerpt: _Excerpt) -> tuple[int, int]:
        own = wanted.intersection(terms(excerpt.labelled, language))
        return len(own | wanted.intersection(terms(excerpt.heading, language))), len(own)

    candidates = sorted((each for each in excerpts if 2 * shared(each)[0] >= len(wanted)), key=shared, reverse=True)
    if not candidates or (reader := task.load_cross_encoder()) is None:
        return next((each for each in candidates if shared(each)[1] == len(wanted)), None)
    name = _FIRST_PART.split(candidates[0].quote.source.title)[0] if task.row.url else task.row.name
    return _best_answer(reader, name, column.name, candidates[:_MOST_READ])


def _best_answer(reader: CrossEncoder, name: str, column: str, candidates: list[_Excerpt]) -> _Excerpt | None:
    """Any words about the row pass for an answer, so one must fit the column better than it fits "What is NAME?"."""
    question = f"{name}: {column}" if column.endswith("?") else f"What is the {column} of {name}?"

    def odds(excerpt: _Excerpt, asked: str = question) -> float:
        return reader.log_odds(asked, f"{name}: {excerpt.labelled}")

    likely = sorted((each for each in candidates if odds(each) > _LEAST_ODDS), key=odds, reverse=True)
    return next((each for each in likely if odds(each) >= odds(each, f"What is {name}?")), None)


def _sources_on(subject: set[str], task: RowTask, language: str) -> set[str]:
    """Those with at least half as many of the subject's words as any. The others may be about a namesake."""
    shared: defaultdict[str, set[str]] = defaultdict(set)
    for quote in chain.from_iterable(task.sections):
        shared[quote.source.id] |= subject.intersection(terms(f"{quote.source.title} {quote.evidence.quote}", language))
    most = max(map(len, shared.values()), default=0)
    return {key for key, own in shared.items() if 2 * len(own) >= most}


def _introduction(excerpts: list[_Excerpt], source_ids: set[str]) -> _Excerpt | None:
    """The first full sentence about the row, in the one of these sources that suits it best."""
    in_field = (each for each in excerpts if each.quote.source.id in source_ids)
    sentences = [each for each in in_field if ends_sentence(each.text) and count_words(each.text) > _WORDS_OF_A_REMARK]
    own = (each for each in sentences if each.quote.source.id == sentences[0].quote.source.id)
    return min(own, key=lambda each: each.quote.evidence.start, default=None)


def _part_of_a_paper(column: Column, excerpts: list[_Excerpt], taken: list[_Excerpt | None]) -> _Excerpt | None:
    """A cell stays empty when no sentence shows its signs, except that the best passage stands in for a finding."""

    def signs(excerpt: _Excerpt) -> float:
        return signs_of(column.id, f"{excerpt.heading} {excerpt.label}", excerpt.text)

    sentences = (each for each in excerpts if count_words(each.text) >= _FEWEST_WORDS)
    best = max(sentences, key=lambda each: (signs(each), each not in taken), default=None)
    return best if best and (signs(best) or column == _FINDING) else None


def _quoted(excerpt: _Excerpt) -> CellValue:
    """A table's figures mean little without their scale and their dates."""
    evidence, text = excerpt.quote.evidence, one_line(excerpt.text)
    sentence = Sentence(text=text, evidence_ids=[evidence.id], verdict=Verdict.QUOTED, by="source")
    unit = units_in(evidence.table_header).strip("()") if excerpt.columns else ""
    date = excerpt.columns if any(each.is_year for each in find_figures(excerpt.columns)) else ""
    return CellValue(sentence=sentence, text=text, unit=unit, date=date)

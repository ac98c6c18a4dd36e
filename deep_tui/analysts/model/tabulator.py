"""A model's work on a table: laying it out, filling a row, and saying what it shows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import BeforeValidator

from deep_tui.analysts.model.caller import Caller
from deep_tui.analysts.model.citations import Citable, without_marks
from deep_tui.analysts.model.composing import compose
from deep_tui.analysts.model.material import Item, NumberedSections
from deep_tui.analysts.model.prose import read_blocks, without_empty
from deep_tui.analysts.protocol import Assignment, quotes_by_id
from deep_tui.analysts.row_names import file_name, merged, name_key, pattern_for
from deep_tui.analysts.tables import (
    FilledRow,
    LayoutTask,
    ProposedLayout,
    RowTask,
    Sections,
    TableContents,
    TableWishes,
)
from deep_tui.errors import UnusableReplyError
from deep_tui.llm.replies import Line, Reply, at_most
from deep_tui.ranking.quotes import Quote
from deep_tui.session.cells import CellContent
from deep_tui.session.report import Block, Sentence
from deep_tui.session.table_records import CellValue, Column, Filling, Row
from deep_tui.strings import one_line

_MOST_ROWS = 200
_MOST_PROPOSED_COLUMNS = 8
_REPLY_PER_CELL = 110
_LEAST_PROMPT = 1500
"""However small a row's share of the budget. With less, a call is wasted."""
_SUMMARY_WORDS = 120
_SUMMARY_PROMPT = 16_000
_ROWS_SHOWN = 20
_DIGITS = re.compile(r"\d+")

_Passages = Annotated[tuple[int, ...], BeforeValidator(lambda value: _DIGITS.findall(str(value)))]


class FoundRow(Reply):
    name: Line
    aliases: Annotated[tuple[Line, ...], at_most(4)] = ()


class DescribedColumn(Reply):
    name: Line
    wordings: Annotated[tuple[Line, ...], at_most(4)] = ()


class LayoutReply(Reply):
    columns: Annotated[tuple[DescribedColumn, ...], at_most(100)]
    row_kind: Line = ""
    rows: Annotated[tuple[FoundRow, ...], at_most(_MOST_ROWS)] = ()


class CellReply(Reply):
    column: Line
    passages: _Passages = ()
    value: Line
    unit: Line = ""
    date: Line = ""
    search: Line = ""


class RowReply(Reply):
    cells: Annotated[tuple[CellReply, ...], at_most(200)]
    unused: Line = ""


_Names = Annotated[tuple[Line, ...], at_most(_MOST_ROWS)]


class WishesReply(Reply):
    rows: _Names = ()
    columns: _Names = ()
    drop: _Names = ()
    deepen: _Names = ()
    rule: Line = ""


async def table_wishes(
    caller: Caller, assignment: Assignment, text: str, rows: list[str], columns: list[str]
) -> TableWishes:
    prompt = await caller.prompt(
        "table_wishes", "planner", assignment, message=one_line(text), rows=rows[:_MOST_ROWS], columns=columns
    )
    reply = await caller.ask(prompt, WishesReply)
    named = [list(filter(None, each)) for each in (reply.rows, reply.columns, reply.drop, reply.deepen)]
    return TableWishes(named[0], named[1], named[2], named[3], reply.rule)


async def lay_out(caller: Caller, assignment: Assignment, task: LayoutTask) -> ProposedLayout:
    prompt = await caller.prompt(
        "lay_out",
        "planner",
        assignment,
        NumberedSections(task.sections).items(),
        reply_tokens=600 + 60 * len(task.columns) + 40 * task.rows_wanted,
        rows=[row.name for row in task.rows[:_ROWS_SHOWN]],
        columns=[column.name for column in task.columns],
        rows_wanted=task.rows_wanted,
        columns_wanted=task.columns_wanted,
    )
    reply = await caller.ask(prompt, LayoutReply)
    described = [(Column.named(each.name), list(each.wordings)) for each in reply.columns if each.name]
    if task.columns_wanted and not described:
        raise UnusableReplyError("The model proposed no columns.")
    text = "\n".join(f"{q.source.title}\n{q.evidence.headings}\n{q.evidence.quote}" for s in task.sections for q in s)
    found = (Row.named(each.name, list(filter(None, each.aliases))) for each in reply.rows if each.name)
    # A row that no page names is the model's invention.
    rows = merged(row for row in found if pattern_for([row.name, *row.aliases]).search(text))
    return ProposedLayout(
        rows if task.rows_wanted else [],
        [column for column, _ in described[:_MOST_PROPOSED_COLUMNS]] if task.columns_wanted else [],
        {column.id: wordings for column, wordings in described},
        reply.row_kind,
    )


async def fill_row(caller: Caller, assignment: Assignment, task: RowTask) -> FilledRow:
    numbered, reply_tokens = NumberedSections(task.sections), 200 + _REPLY_PER_CELL * len(task.columns)
    prompt = await caller.prompt(
        "fill_row",
        "extractor",
        assignment,
        _with_file_names(numbered.items(), task.sections),
        reply_tokens=reply_tokens,
        row=task.row,
        columns=[column.name for column in task.columns],
        unfitting=task.unfitting,
        searched=task.searched,
    )
    size = max((await caller.client.capacity("extractor", reply_tokens, task.share)).prompt_tokens, _LEAST_PROMPT)
    prompt = replace(prompt, size=size, choices={"column": [column.name for column in task.columns]})
    reply, shown = await caller.ask_counting(prompt, RowReply)
    citable = numbered.citable(shown)
    quotes = quotes_by_id(task.sections)
    cells = {}
    for number, column in enumerate(task.columns, 1):
        own = [each for each in reply.cells if name_key(each.column) in (name_key(column.name), str(number))]
        cells[column.id] = _filling(own, citable, quotes)
    found = any(cell.values for cell in cells.values())
    if not found and any(each.value for each in reply.cells):
        raise UnusableReplyError("The model cited nothing for its values.")
    return FilledRow(cells, reply.unused if task.unfitting and not found else "")


def _with_file_names(items: list[Item], sections: Sections) -> list[Item]:
    """Many files have no title of their own, or all the same one."""
    names = (file_name(section[0].source.url) for section in sections)
    return [replace(i, group=f"{name}: {i.group}") if name else i for i, name in zip(items, names, strict=True)]


def _filling(entries: Sequence[CellReply], citable: Citable, quotes: dict[str, Quote]) -> Filling:
    """A value that cites nothing is no value. Entries with the same value are witnesses of one."""
    same: dict[str, tuple[CellReply, list[str]]] = {}
    for entry in entries:
        keys = [citable.ids[number] for number in entry.passages if number in citable.ids]
        if entry.value and keys:
            same.setdefault(f"{entry.value} {entry.unit}".casefold(), (entry, []))[1].extend(keys)
    values = [_value(entry, [quotes[key] for key in dict.fromkeys(keys)]) for entry, keys in same.values()]
    query = next((entry.search for entry in entries if entry.search), "")
    return Filling(values=values, disputed=len(values) > 1, next_query=query)


def _value(entry: CellReply, cited: list[Quote]) -> CellValue:
    value = without_marks(entry.value)
    text = value if entry.unit.casefold() in value.casefold() else f"{value}{' ' * (entry.unit != '%')}{entry.unit}"
    date = entry.date if entry.date not in text and _states(cited, entry.date) else ""
    sentence = Sentence(text=f"{text} ({date})" if date else text, evidence_ids=[each.evidence.id for each in cited])
    return CellValue(sentence=sentence, text=text, unit=entry.unit, date=date)


def _states(cited: list[Quote], date: str) -> bool:
    """A date that the quotes lack is left off, rather than let it cast doubt on the value."""
    parts = ((q.evidence.quote, q.evidence.table_header, *q.evidence.headings, q.source.title) for q in cited)
    return set(_DIGITS.findall(date)) <= set(_DIGITS.findall(" ".join(text for each in parts for text in each)))


async def sum_up(caller: Caller, assignment: Assignment, table: TableContents) -> list[Block]:
    cited = (key for _, cells in table.rows for cell in cells for key in cell.evidence_ids)
    numbers = {key: number for number, key in enumerate(dict.fromkeys(cited), 1)}

    def shown(cell: CellContent) -> str:
        return cell.in_words(lambda sentence: "".join(f"[{numbers[key]}]" for key in sentence.evidence_ids))

    items = [Item(number, " | ".join([name, *map(shown, cells)])) for number, (name, cells) in enumerate(table.rows, 1)]
    values = {"columns": [each.name for each in table.columns], "count": len(items), "words": _SUMMARY_WORDS}
    prompt = await caller.prompt("sum_up", "writer", assignment, items, reply_tokens=4 * _SUMMARY_WORDS, **values)
    text = await compose(caller, replace(prompt, size=_SUMMARY_PROMPT))
    citable = Citable({number: key for key, number in numbers.items()})
    blocks = [each for each in without_empty(read_blocks(text.markdown, citable)) if each.kind != "heading"]
    if not text.answers(blocks):
        raise UnusableReplyError("The model's summary cited nothing.")
    return [*blocks, *text.ending]

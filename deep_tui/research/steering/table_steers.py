"""Steering a table: its commands, free text about it, and what a receipt says."""

from difflib import get_close_matches

from deep_tui.analysts.conversation import Conversant
from deep_tui.analysts.protocol import Analyst
from deep_tui.analysts.tables import TableWishes
from deep_tui.errors import UsageError
from deep_tui.research.work.context import Context
from deep_tui.session import operations as op
from deep_tui.session.cells import row_name
from deep_tui.session.report_edits import UnmetWishError
from deep_tui.session.state import Session
from deep_tui.session.table import document_row
from deep_tui.session.table_records import (
    AddColumns,
    AddRows,
    Column,
    DeepenCells,
    DropFromTable,
    Row,
    SetCell,
    parted_names,
)
from deep_tui.strings import counted, listed, one_line

HAS_NO_PLAN = "A table has rows and columns, and no chapters. Use /row, /column, /drop or /deeper."
_MOST_NAMED = 4


def add_rows(argument: str, session: Session) -> list[op.Operation]:
    if not session.table.request:
        raise UsageError("Only a table has rows to add. Start one with deep-tui table.")
    return [AddRows(rows=session.table.layout.only_new(map(Row.named, _names(argument))))]


def add_columns(argument: str, session: Session) -> list[op.Operation]:
    if not session.table:
        raise UsageError("Only a table or a literature review has columns. Start one with deep-tui table.")
    return [AddColumns(columns=session.table.layout.only_new(map(Column.named, _names(argument))))]


def _names(argument: str) -> list[str]:
    if names := parted_names(argument):
        return names
    raise UsageError("Give a name, or several with semicolons between them.")


def in_a_table(command: str, argument: str, session: Session) -> list[op.Operation] | None:
    """What a command that is about the plan means where there is none. None if it means the same as ever."""
    match command:
        case "/add":
            return add_rows(argument, session)
        case "/drop" if not argument:
            raise UsageError("Say which row or column to drop, as in /drop NAME.")
        case "/drop":
            return [DropFromTable(ids=[_find(name, session) for name in _names(argument)])]
        case "/deeper":
            ids = [_find(name, session) for name in _names(argument)] if argument else []
            return _deepening(ids, session)
        case "/focus" | "/goal" | "/replan":
            raise UsageError(HAS_NO_PLAN)
    return None


def as_rows(operations: list[op.Operation], session: Session) -> list[op.Operation]:
    """Where the rows are documents, one that the user names is another. Otherwise every row may use it."""
    if not any(row.url for row in session.table.rows):
        return operations
    links = [url for each in operations if isinstance(each, op.AddNode) for url in each.links]
    return [*operations, AddRows(rows=[document_row(url) for url in links])] if links else operations


def names_in(session: Session) -> dict[str, str]:
    """Of the columns and rows, by id."""
    table = session.table
    return {each.id: each.name for each in table.columns} | {row.id: row_name(session, row) for row in table.rows}


def _find(name: str, session: Session) -> str:
    """By its whole name, else by a part of it."""
    names, wanted = names_in(session), one_line(name).casefold()
    found = [key for key, each in names.items() if each.casefold() == wanted]
    found = found or [key for key, each in names.items() if wanted in each.casefold()]
    if len(found) == 1:
        return found[0]
    if found:
        raise UsageError(f"“{name.strip()}” could be {_listed([names[key] for key in found])}. Give more of its name.")
    nearest = get_close_matches(name, names.values(), n=1)
    advice = f"Did you mean “{nearest[0]}”?" if nearest else "Use a name from the table."
    raise UsageError(f"No row or column is called “{name.strip()}”. {advice}")


def _deepening(ids: list[str], session: Session) -> list[op.Operation]:
    """Rows and columns together name the cells where they cross."""
    columns = [key for key in ids if key in session.table.layout.columns]
    rows = [key for key in ids if key not in columns]
    return [DeepenCells(row_id=row, column_id=column) for row in rows or [""] for column in columns or [""]]


async def changes_asked_for(context: Context, text: str) -> list[op.Operation]:
    """None if the words are about something other than the table's rows and columns, or no model can tell."""
    session, assignment = context.session, context.assignment()
    rows, columns = [row_name(session, row) for row in session.table.rows], session.table.columns

    async def read(analyst: Analyst) -> TableWishes:
        if isinstance(analyst, Conversant):
            return await analyst.table_wishes(assignment, text, rows, [column.name for column in columns])
        return TableWishes()

    wishes = await context.consult(read)
    try:
        dropped, deepened = ([_find(name, session) for name in each] for each in (wishes.drop, wishes.deepen))
    except UsageError as error:
        raise UnmetWishError(str(error)) from None
    operations: list[op.Operation] = [op.Constrain(text=wishes.rule)] if wishes.rule else []
    operations += [AddRows(rows=list(map(Row.named, wishes.rows)))] if wishes.rows else []
    operations += [AddColumns(columns=list(map(Column.named, wishes.columns)))] if wishes.columns else []
    operations += [DropFromTable(ids=dropped)] if dropped else []
    return [*operations, *(_deepening(deepened, session) if deepened else ())]


def described(operation: op.Operation, session: Session) -> str:
    """For a receipt, before the operation is applied. Empty if it is not about a table."""
    match operation:
        case AddRows():
            return f"Added {_kind('row', operation.rows)} {_listed([each.name for each in operation.rows])}."
        case AddColumns():
            return f"Added {_kind('column', operation.columns)} {_listed([each.name for each in operation.columns])}."
        case DropFromTable():
            return f"Dropped {_listed([names_in(session).get(key, key) for key in operation.ids])}."
        case SetCell() | DeepenCells():
            names = names_in(session)
            place = " and ".join(f"“{names[key]}”" for key in (operation.row_id, operation.column_id) if key in names)
            if isinstance(operation, SetCell):
                return f"Set the cell for {place}."
            return f"Looking further for {place or 'every cell'}."
    return ""


def _kind(name: str, added: list[Row] | list[Column]) -> str:
    return f"the {name}" if len(added) == 1 else f"{counted(len(added), name)}:"


def _listed(names: list[str]) -> str:
    return listed([f"“{one_line(name, 60)}”" for name in names], _MOST_NAMED)

"""Give a row's new values their verdicts."""

from collections.abc import Mapping

from deep_tui.analysts.tables import RowTask
from deep_tui.ranking.quotes import Quote
from deep_tui.research.work.context import Context
from deep_tui.research.write.check import check_sections
from deep_tui.session.report import Block, Cell, Section, TableRow, Verdict
from deep_tui.session.table_records import CellValue, Filling


async def checked_cells(
    context: Context, task: RowTask, cells: dict[str, Filling], quotes: Mapping[str, Quote]
) -> dict[str, Filling]:
    """`cells` are a model's, one for each of the task's columns."""
    sentences = [Cell(sentences=[value.sentence for value in cell.values]) for cell in cells.values()]
    if not any(cell.sentences for cell in sentences):
        return cells
    name, header = "" if task.row.url else task.row.name, [column.name for column in task.columns]
    block = Block(kind="table", header=["", *header], rows=[TableRow(cells=[Cell.naming(name), *sentences])])
    section = Section(kind="documents", title="", blocks=[block])
    assignment = context.assignment().given(f"The table has {name or 'a row'} by {', '.join(header)}.")
    [section] = await check_sections(
        context, [section], [quotes[key] for key in section.cited()], assignment=assignment
    )
    ruled = {sentence.id: sentence for sentence in section.sentences()}

    def with_verdicts(cell: Filling) -> Filling:
        values = [each.model_copy(update={"sentence": ruled[each.sentence.id]}) for each in cell.values]
        values = _without_neighbours(values, task, quotes)
        return cell.model_copy(update={"values": values, "disputed": len(values) > 1})

    return {key: with_verdicts(cell) for key, cell in cells.items()}


def _without_neighbours(values: list[CellValue], task: RowTask, quotes: Mapping[str, Quote]) -> list[CellValue]:
    """A value that seems to be another row's gives way to the row's own. Alone it stays, as a doubt, since the
    sentence may be "Unlike Aster, it costs 3 million euros".
    """
    own, doubted = [], []
    for value in values:
        cited = [(quotes[key].source, quotes[key].evidence) for key in value.sentence.evidence_ids if key in quotes]
        stated = value.text.removesuffix(value.unit).strip() or value.text
        if other := task.names.said_of_another(task.row, stated, cited):
            reason = f"The sentence that states it names {other}, and not {task.row.name}."
            sentence = value.sentence.model_copy(update={"verdict": Verdict.UNSUPPORTED, "reason": reason})
            doubted.append(value.model_copy(update={"sentence": sentence}))
        else:
            own.append(value)
    return own or doubted

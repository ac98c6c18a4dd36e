"""A paper's name in a published table follows the corrections of its details."""

from deep_tui.session.cells import row_name
from deep_tui.session.events import SourceCorrected
from deep_tui.session.report import Block, Report, TableRow
from deep_tui.session.state import Session


def with_corrected_names(session: Session, report: Report) -> Report:
    corrected = {each.url for each in session.events_of(SourceCorrected)}
    names = {row.id: row_name(session, row) for row in session.table.rows if row.url in corrected}
    if not names:
        return report

    def renamed(row: TableRow) -> TableRow:
        if row.id not in names:
            return row
        name = row.cells[0].map_sentences(lambda each: each.model_copy(update={"text": names[row.id]}))
        return row.model_copy(update={"cells": [name, *row.cells[1:]]})

    def changed(block: Block) -> Block:
        return block.model_copy(update={"rows": list(map(renamed, block.rows))})

    sections = [each.model_copy(update={"blocks": list(map(changed, each.blocks))}) for each in report.sections]
    return report.model_copy(update={"sections": sections})

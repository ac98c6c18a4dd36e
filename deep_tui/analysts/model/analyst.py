"""A model's side of the protocol. Each role is a module."""

from deep_tui.analysts import conversation, protocol
from deep_tui.analysts.model import (
    answering,
    interpreter,
    judge,
    planner,
    reviewer,
    reviser,
    rewording,
    tabulator,
    writer,
)
from deep_tui.analysts.model.caller import Caller
from deep_tui.analysts.protocol import Assignment, Topic
from deep_tui.analysts.tables import FilledRow, LayoutTask, ProposedLayout, RowTask, TableContents, TableWishes
from deep_tui.llm.client import ModelClient
from deep_tui.llm.meter import Meter
from deep_tui.ranking.quotes import Quote
from deep_tui.session.patches import Patch
from deep_tui.session.records import Hit
from deep_tui.session.report import Block, Section, Sentence


class ModelAnalyst:
    def __init__(self, client: ModelClient, meter: Meter) -> None:
        self.caller = Caller(client, meter)

    async def scope(self, assignment: Assignment, hits: list[Hit], may_ask: bool) -> protocol.Scope:
        return await planner.scope(self.caller, assignment, hits, may_ask)

    async def plan(self, assignment: Assignment, glimpses: list[Quote]) -> list[Topic]:
        return await planner.plan(self.caller, assignment, glimpses)

    async def review(self, assignment: Assignment, holdings: protocol.Holdings) -> protocol.Review:
        return await reviewer.review(self.caller, assignment, holdings)

    async def write(self, assignment: Assignment, material: protocol.Material) -> list[Section]:
        return await writer.write(self.caller, assignment, material)

    async def revise(self, assignment: Assignment, revision: protocol.Revision) -> list[Patch]:
        return await reviser.revise(self.caller, assignment, revision)

    async def judge(self, assignment: Assignment, claims: list[protocol.Claim]) -> list[Sentence]:
        return await judge.judge(self.caller, assignment, claims)

    async def lay_out(self, assignment: Assignment, task: LayoutTask) -> ProposedLayout:
        return await tabulator.lay_out(self.caller, assignment, task)

    async def fill_row(self, assignment: Assignment, task: RowTask) -> FilledRow:
        return await tabulator.fill_row(self.caller, assignment, task)

    async def sum_up(self, assignment: Assignment, table: TableContents) -> list[Block]:
        return await tabulator.sum_up(self.caller, assignment, table)

    async def table_wishes(self, assignment: Assignment, text: str, rows: list[str], columns: list[str]) -> TableWishes:
        return await tabulator.table_wishes(self.caller, assignment, text, rows, columns)

    async def understand(self, assignment: Assignment, message: conversation.Message) -> conversation.Understanding:
        return await interpreter.understand(self.caller, assignment, message)

    async def reword(
        self,
        assignment: Assignment,
        wish: conversation.Wish,
        sections: list[Section],
        material: list[protocol.QuotedSection],
        turns: list[conversation.Turn],
    ) -> list[Patch]:
        return await rewording.reword(self.caller, assignment, wish, sections, material, turns)

    async def converse(self, assignment: Assignment, follow_up: conversation.FollowUp) -> conversation.Response:
        return await answering.converse(self.caller, assignment, follow_up)

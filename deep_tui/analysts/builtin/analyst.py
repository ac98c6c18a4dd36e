"""The built-in analyst's side of the protocol. It thinks in threads, so that the screen stays live."""

from asyncio import to_thread
from dataclasses import replace
from functools import partial

from deep_tui.analysts import protocol
from deep_tui.analysts.builtin import brief, cells, leads, objections, picking, planning, scoping, steering, tabulator
from deep_tui.analysts.protocol import Assignment, Claim, Leads, Topic, TopicProgress
from deep_tui.analysts.tables import FilledRow, LayoutTask, ProposedLayout, RowTask, TableContents
from deep_tui.checking.entailment import load_entailment
from deep_tui.notices import Notify, ignore
from deep_tui.ranking.quotes import Quote
from deep_tui.session.operations import Operation
from deep_tui.session.patches import Patch
from deep_tui.session.records import Hit
from deep_tui.session.report import Block, Section, Sentence
from deep_tui.settings import Settings


class BuiltinAnalyst:
    def __init__(self, settings: Settings, notify: Notify = ignore) -> None:
        self._research, self._ranking = settings.research, settings.ranking
        self._judge = partial(load_entailment, settings.ranking, notify=notify)

    async def scope(self, assignment: Assignment, hits: list[Hit], may_ask: bool) -> protocol.Scope:
        scope = await to_thread(scoping.scope, assignment, hits, may_ask, self._ranking)
        if scope.simple and assignment.limits.depth == "standard":
            assignment = replace(assignment, limits=self._research.limits("quick"))
        if assignment.limits.depth != "quick":
            return scope
        return replace(scope, chapters=tuple(await self.plan(assignment, [])))

    async def plan(self, assignment: Assignment, glimpses: list[Quote]) -> list[Topic]:
        return await to_thread(planning.plan, assignment, ranking=self._ranking)

    async def pick(self, assignment: Assignment, progress: TopicProgress, candidates: list[Quote]) -> protocol.Picks:
        return await to_thread(picking.pick, assignment, progress, candidates)

    async def follow_up(self, assignment: Assignment, progress: TopicProgress) -> Leads:
        return await to_thread(leads.follow_up, assignment, progress)

    async def searches_for(self, assignment: Assignment, statements: list[str]) -> list[str]:
        return await to_thread(leads.searches_for, assignment, statements)

    async def review(self, assignment: Assignment, holdings: protocol.Holdings) -> protocol.Review:
        return await to_thread(objections.review, assignment, holdings)

    async def write(self, assignment: Assignment, material: protocol.Material) -> list[Section]:
        return await to_thread(brief.write, assignment, material, self._judge)

    async def quote_chapter(self, assignment: Assignment, chapter: Topic, quotes: list[Quote]) -> list[Block]:
        words = assignment.limits.length // (len(assignment.outline) + 1)
        return await to_thread(brief.answer, assignment, chapter.intent or chapter.title, quotes, words, self._judge)

    async def revise(self, assignment: Assignment, revision: protocol.Revision) -> list[Patch]:
        """Only a model can mend a model's prose."""
        return []

    async def answer(
        self, assignment: Assignment, question: str, sections: list[protocol.QuotedSection], words: int
    ) -> list[Block]:
        quotes = [quote for section in sections for quote in section]
        return await to_thread(brief.answer, assignment, question, quotes, words, self._judge)

    async def judge(self, assignment: Assignment, claims: list[Claim]) -> list[Sentence]:
        return [claim.sentence for claim in claims]

    async def lay_out(self, assignment: Assignment, task: LayoutTask) -> ProposedLayout:
        return await to_thread(tabulator.lay_out, assignment, task)

    async def fill_row(self, assignment: Assignment, task: RowTask) -> FilledRow:
        return await to_thread(cells.fill_row, assignment, task)

    async def sum_up(self, assignment: Assignment, table: TableContents) -> list[Block]:
        return tabulator.sum_up(table)

    async def interpret(self, assignment: Assignment, text: str, scope: str | None) -> list[Operation]:
        return await to_thread(steering.interpret, assignment, text, scope, self._ranking)

"""The built-in analyst's side of the protocol."""

from deep_tui.analysts.protocol import (
    Appraisal,
    Assignment,
    Audit,
    Claim,
    Leads,
    Picks,
    Quote,
    Revision,
    Scope,
    Synthesis,
    Topic,
    Trail,
)
from deep_tui.session.operations import AddNode, Brief, Operation
from deep_tui.session.records import Hit, Source
from deep_tui.session.report import Block, Section, Sentence, Verdict
from deep_tui.settings import Settings
from deep_tui.sources.documents import Candidate
from deep_tui.text import count_words, one_line


class BuiltinAnalyst:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def scope(self, assignment: Assignment, hits: list[Hit], may_ask: bool) -> Scope:
        brief = Brief(title=one_line(assignment.question, 80), text=assignment.question)
        quick = assignment.limits.depth == "quick"
        return Scope(brief, chapters=tuple(await self.plan(assignment, [])) if quick else ())

    async def plan(self, assignment: Assignment, glimpses: list[Quote]) -> list[Topic]:
        title, query = one_line(assignment.question, 80), one_line(assignment.question, 400)
        return list(assignment.outline) or [Topic(title, query, topics=(Topic(title, query, (query,)),))]

    async def pick(self, assignment: Assignment, trail: Trail, candidates: list[Candidate]) -> Picks:
        return Picks(dict.fromkeys(range(min(len(candidates), 10)), ""))

    async def follow_up(self, assignment: Assignment, trail: Trail) -> Leads:
        query = one_line(trail.topic.title, 400)
        return Leads() if query in trail.asked else Leads("Not searched yet.", (query,))

    async def audit(self, assignment: Assignment, chapter: Topic, quotes: list[Quote]) -> Audit:
        return Audit()

    async def supervise(self, assignment: Assignment, dossiers: dict[str, list[Quote]]) -> Revision:
        return Revision()

    async def draft(self, assignment: Assignment, chapter: Topic, quotes: list[Quote], words: int) -> list[Block]:
        return await self.answer(assignment, chapter.title, quotes, words)

    async def answer(self, assignment: Assignment, question: str, quotes: list[Quote], words: int) -> list[Block]:
        blocks = []
        for quote in sorted(quotes, key=lambda quote: -quote.score):
            if words > 0:
                words -= count_words(quote.evidence.quote)
                said = Sentence(text=quote.evidence.quote, evidence_ids=[quote.evidence.id], verdict=Verdict.QUOTED)
                blocks.append(Block(kind="quote", sentences=[said]))
        return blocks

    async def synthesise(
        self, assignment: Assignment, chapters: list[Section], quotes: list[Quote], gaps: list[str]
    ) -> Synthesis:
        blocks = await self.answer(assignment, assignment.question, quotes, 100)
        return Synthesis((Section(kind="answer", title="Answer", blocks=blocks),), tuple(chapters))

    async def judge(self, claims: list[Claim]) -> list[Sentence]:
        return [claim.sentence for claim in claims]

    async def rewrite(self, assignment: Assignment, claims: list[Claim]) -> list[Sentence]:
        return [claim.sentence for claim in claims]

    async def appraise(self, assignment: Assignment, source: Source, candidates: list[Candidate]) -> Appraisal:
        return Appraisal(unused="Nothing in it bears on the question.")

    async def interpret(self, assignment: Assignment, text: str, scope: str | None) -> list[Operation]:
        return [AddNode(id="new", parent=scope, title=one_line(text, 80), queries=[one_line(text, 400)])]

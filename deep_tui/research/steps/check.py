"""Give every sentence a verdict against what it cites."""

import asyncio

from deep_tui.analysts.protocol import Quote
from deep_tui.checking import Checker
from deep_tui.research.context import Context
from deep_tui.research.writing import chapter_part
from deep_tui.session.events import Checked
from deep_tui.session.report import Section, Sentence, Verdict
from deep_tui.session.state import SYNTHESIS


async def perform(context: Context) -> None:
    session, (part_id, draft_id) = context.session, context.step.subject
    draft = next(draft for draft in session.drafts[part_id] if draft.id == draft_id)
    whole = part_id == SYNTHESIS
    quotes = await context.quotes(session.findings() if whole else chapter_part(session, part_id).findings)
    # The synthesis carries the chapters along, and they are checked already.
    fresh = [section for section in draft.sections if not (whole and section.kind == "chapter")]
    checked = await check_sections(context, fresh, quotes)
    context.emit(Checked(draft_id=draft_id, sections=[*checked, *draft.sections[len(fresh) :]]))


async def check_sections(context: Context, sections: list[Section], quotes: list[Quote]) -> list[Section]:
    """The sections with their verdicts. They cite nothing but these quotes and their copies."""
    checker, texts = Checker(context.settings), {quote.evidence.id: quote.evidence.quote for quote in quotes}

    def check(sentence: Sentence) -> Sentence:
        passages = [texts[key] for key in sentence.evidence_ids if key in texts]
        if not passages:
            return sentence.model_copy(update={"verdict": Verdict.UNCITED})
        if sentence.verdict == Verdict.INFERENCE:
            return sentence
        result = checker.check(sentence.text, passages)
        return sentence.model_copy(update={"verdict": result.verdict, "reason": result.reason})

    def check_all() -> list[Section]:
        return [s.model_copy(update={"blocks": [block.map_sentences(check) for block in s.blocks]}) for s in sections]

    return await asyncio.to_thread(check_all)

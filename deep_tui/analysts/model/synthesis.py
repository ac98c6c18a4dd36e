"""Joining chapters that were written apart, with the compressor to make them fit."""

from dataclasses import replace
from typing import Annotated

from deep_tui.analysts.model.caller import Caller
from deep_tui.analysts.model.citations import Citable
from deep_tui.analysts.model.composing import compose
from deep_tui.analysts.model.material import Item, describe
from deep_tui.analysts.model.prose import read_sections
from deep_tui.analysts.protocol import Assignment, Material, quotes_by_id
from deep_tui.errors import UnusableReplyError
from deep_tui.llm.prompts import Prompt
from deep_tui.llm.replies import Number, Reply, at_most
from deep_tui.llm.tokens import tokens_for_words
from deep_tui.ranking.sections import in_turns
from deep_tui.session.report import Section
from deep_tui.strings import one_line

_SHORTEST = 60
_GAPS_SHOWN = 10
_AT_ONCE = 60
_TOLERATED_OVERFLOW = 0.3


class KeepReply(Reply):
    keep: Annotated[tuple[Number, ...], at_most(_AT_ONCE)]


async def synthesise(
    caller: Caller, assignment: Assignment, chapters: list[Section], material: Material, words: int
) -> list[Section]:
    """The answer and conclusions, the chapters as they are, and the closing sections."""
    known = quotes_by_id(material.sections)
    cited = [known[key] for key in dict.fromkeys(key for chapter in chapters for key in chapter.cited())]
    numbers = {quote.evidence.id: number for number, quote in enumerate(cited, 1)}
    sources: dict[str, list[int]] = {}
    for number, quote in enumerate(cited, 1):
        sources.setdefault(describe(quote.source, quote.trusted), []).append(number)
    words = max(_SHORTEST, words)
    gaps = [*(f"Nothing was found on “{title}”." for title in material.gaps), *material.doubts]
    prompt = await caller.prompt(
        "synthesise",
        "writer",
        assignment,
        in_turns(_findings(chapter, numbers) for chapter in chapters),
        reply_tokens=tokens_for_words(words),
        words=words,
        gaps=[one_line(gap, 600) for gap in gaps[:_GAPS_SHOWN]],
        sources=sources,
    )
    text = await compose(caller, await _compressed(caller, assignment, prompt))
    written = read_sections(text.markdown, Citable.of([quote.evidence for quote in cited]))
    if not any(section.cited() for section in written):
        raise UnusableReplyError("The model's summary cited nothing.")
    written = [each.model_copy(update={"kind": "findings"}) if each.kind == "chapter" else each for each in written]
    closing = [each for each in written[1:] if each.kind != "findings" or f"{each.title} [last]" in text.markdown]
    return [*(each for each in written if each not in closing), *chapters, *closing]


def _findings(chapter: Section, numbers: dict[str, int]) -> list[Item]:
    """The chapter's cited sentences and its gaps. Each paragraph's first comes before any second."""
    position, paragraphs = 0, []
    for block in chapter.blocks:
        items = []
        for sentence, place in block.placed_sentences():
            position += 1
            marks = "".join(f"[{numbers[key]}]" for key in sentence.evidence_ids)
            if sentence.kind == "code" or not (marks or sentence.kind == "gap"):
                continue
            text = f"{one_line(sentence.text)} {marks or '[gap]'}"
            remark = "reasoning" if sentence.kind == "reasoning" else ""
            items.append(Item(position, f"{place}: {text}" if place else text, chapter.title, remark, is_finding=True))
        paragraphs.append(items)
    return in_turns(paragraphs)


async def _compressed(caller: Caller, assignment: Assignment, prompt: Prompt) -> Prompt:
    """If many findings don't fit, the compressor puts them in order of worth. Nothing is reworded."""
    findings, fits = prompt.items, await caller.client.sizer(prompt)
    if fits(findings[: round(len(findings) * (1 - _TOLERATED_OVERFLOW))]):
        return prompt
    lines = [Item(0, one_line(each.text, 140), each.group) for each in findings]
    choosing = await caller.prompt(
        "compress", "compressor", assignment, lines, reply_tokens=300, subject=assignment.question, share=0.5
    )
    chosen: list[tuple[int, int]] = []
    try:
        async for reply, indexes in caller.ask_in_parts(choosing, KeepReply, _AT_ONCE):
            chosen += enumerate(indexes[number] for number in reply.keep if number in indexes)
    except UnusableReplyError as error:
        caller.meter.notify(f"{error} Each paragraph's first sentences are used.")
    order = dict.fromkeys([*(index for _, index in sorted(chosen)), *range(len(findings))])
    return replace(prompt, items=[findings[index] for index in order])

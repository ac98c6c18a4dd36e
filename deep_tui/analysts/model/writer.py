"""The writer: the whole report in one call, or chapter by chapter when its window is too small for that."""

import re
from dataclasses import replace

from deep_tui.analysts.model.caller import Caller
from deep_tui.analysts.model.citations import SECTION_MARK
from deep_tui.analysts.model.composing import PLAN_TAG, Composed, compose
from deep_tui.analysts.model.extractor import best_first
from deep_tui.analysts.model.material import NumberedSections, numbered_outline
from deep_tui.analysts.model.prose import read_blocks, read_sections, without_empty
from deep_tui.analysts.model.synthesis import synthesise
from deep_tui.analysts.protocol import Assignment, Material, QuotedSection, Topic
from deep_tui.errors import BudgetError, UnusableReplyError
from deep_tui.llm.prompts import Prompt
from deep_tui.llm.tokens import estimate_tokens, tokens_for_words, words_for_tokens
from deep_tui.session.report import Block, Section
from deep_tui.settings.research import PRESETS

_LENGTH = re.compile(r"(\d{1,2}[,.]\d{3}|\d{2,5})[ -]?(?:word|wört|mots|palabras|parole|слов|字|词)", re.IGNORECASE)
_ENOUGH = 0.5
"""One writer who sees this share of the material does better than several who each see a part."""
_CHAPTERS_SHARE = 0.75
_OVERRUN = 1.3
"""Code, tables and citations make a reply longer than its words."""


async def write(caller: Caller, assignment: Assignment, material: Material) -> list[Section]:
    words = _as_briefed(assignment)
    if material.direct:
        words = await _affordable(caller, words)
        blocks = await answer(caller, assignment, assignment.question, material.sections, words)
        return [Section(kind="answer", title="Answer", blocks=blocks, chapter_id=next(iter(material.chapters)))]
    size = sum(estimate_tokens(quote.evidence.quote) for section in material.sections for quote in section)
    window = await caller.client.capacity("writer", _room_for(words))
    budget = await caller.client.capacity("writer", _room_for(words), caller.meter.allowance())
    fits = window.prompt_tokens >= _ENOUGH * size and window.reply_tokens >= _ENOUGH * _room_for(words)
    # Parts repeat their instructions, so a cap that binds buys more in one call.
    if fits or budget != window:
        return await _whole(caller, assignment, material, await _affordable(caller, words))
    return await _in_parts(caller, assignment, material, words)


async def answer(
    caller: Caller, assignment: Assignment, question: str, sections: list[QuotedSection], words: int
) -> list[Block]:
    prompt = await caller.prompt(
        "answer", "writer", assignment, reply_tokens=_room_for(words), question=question, words=words
    )
    return await _body(caller, prompt, sections, question)


async def _whole(caller: Caller, assignment: Assignment, material: Material, words: int) -> list[Section]:
    prompt = await caller.prompt(
        "write",
        "writer",
        assignment,
        reply_tokens=_room_for(words),
        words=words,
        doubts=material.doubts,
        gaps=material.gaps,
    )
    numbered = NumberedSections(material.sections)
    text = await _compose_from(caller, replace(prompt, cached=True), numbered)
    sections = read_sections(text.markdown, numbered.citable(text.shown))
    if not text.answers([block for section in sections for block in section.blocks]):
        return []
    sections[-1] = sections[-1].model_copy(update={"blocks": [*sections[-1].blocks, *text.ending]})
    return [placed(section, assignment) for section in sections]


def placed(section: Section, assignment: Assignment) -> Section:
    """With the id of the chapter that it stands for, if it stands for exactly one."""
    outline = numbered_outline(assignment.outline)
    tag, title = PLAN_TAG.search(section.title), PLAN_TAG.sub("", section.title)
    named = {outline[label].id for label in re.findall(r"(?<![\d.])\d+", tag[1] if tag else "") if label in outline}
    named = named or {each.id for each in assignment.outline if each.title.casefold() == title.casefold()}
    chapter_id = named.pop() if len(named) == 1 and section.kind == "chapter" else ""
    return section.model_copy(update={"title": title, "chapter_id": chapter_id})


async def _in_parts(caller: Caller, assignment: Assignment, material: Material, words: int) -> list[Section]:
    planned = [chapter for chapter in assignment.outline if chapter.id in material.chapters]
    chapters: list[Section] = []
    for chapter in planned:
        caller.meter.stream(f"\n\n## {chapter.title}\n\n")
        try:
            blocks = await _chapter(
                caller, assignment, chapter, material, round(words * _CHAPTERS_SHARE / len(planned))
            )
        except (BudgetError, UnusableReplyError) as error:
            if not any(each.blocks for each in chapters) and chapter is planned[-1]:
                raise
            caller.meter.notify(str(error))
            blocks = []
        chapters.append(Section(kind="chapter", title=chapter.title, blocks=blocks, chapter_id=chapter.id))
    caller.meter.stream("\n\n")
    try:
        return await synthesise(caller, assignment, chapters, material, round(words * (1 - _CHAPTERS_SHARE)))
    except (BudgetError, UnusableReplyError) as error:
        caller.meter.notify(str(error))
        return [Section(kind="answer", title="Answer", blocks=[]), *chapters]


async def _chapter(
    caller: Caller, assignment: Assignment, chapter: Topic, material: Material, words: int
) -> list[Block]:
    topics = {topic.id for topic in numbered_outline([chapter]).values()}
    found = {quote.evidence.id for quote in material.chapters[chapter.id]}
    own = [s for s in material.sections if s[0].topic_id in topics or any(q.evidence.id in found for q in s)]
    prompt = await caller.prompt(
        "draft", "writer", assignment, reply_tokens=_room_for(words), chapter=chapter, words=words
    )
    if not (await caller.client.sizer(prompt))(NumberedSections(own).items()):
        own = await best_first(caller, assignment, chapter, own)
    return await _body(caller, prompt, own, chapter.title)


async def _body(caller: Caller, prompt: Prompt, sections: list[QuotedSection], subject: str) -> list[Block]:
    """Text that the report will give a title."""
    if not sections:
        return []
    numbered = NumberedSections(sections)
    text = await _compose_from(caller, prompt, numbered)
    blocks = without_empty(read_blocks(text.markdown, numbered.citable(text.shown)))
    if not text.answers(blocks):
        return []
    blocks += text.ending
    headings = [block for block in blocks if block.kind == "heading"]
    if blocks[:1] == headings[:1] != [] and (
        len(headings) == 1 or subject.casefold().startswith(blocks[0].text.casefold())
    ):
        del blocks[0]
    lowest = min((block.level for block in blocks if block.kind == "heading"), default=3)
    return [
        block.model_copy(update={"text": SECTION_MARK.sub("", block.text), "level": min(block.level + 3 - lowest, 6)})
        if block.kind == "heading"
        else block
        for block in blocks
    ]


async def _compose_from(caller: Caller, prompt: Prompt, numbered: NumberedSections) -> Composed:
    pinned = sum(any(quote.pinned for quote in section) for section in numbered.sections)
    return await compose(caller, replace(prompt, items=numbered.items(), least=max(1, pinned)))


def _room_for(words: int) -> int:
    return tokens_for_words(round(words * _OVERRUN))


async def _affordable(caller: Caller, words: int) -> int:
    """Under a small cap, a short report that is whole is better than a long one cut off."""
    unbound = await caller.client.capacity("writer", _room_for(words))
    bound = await caller.client.capacity("writer", _room_for(words), caller.meter.allowance())
    return (
        min(words, round(words_for_tokens(bound.reply_tokens) / _OVERRUN))
        if bound.reply_tokens < unbound.reply_tokens
        else words
    )


def _as_briefed(assignment: Assignment) -> int:
    """The length that the brief names. One that the user set outright wins over it."""
    limits = assignment.limits
    stated = _LENGTH.search(assignment.brief.form) if assignment.brief else None
    if not stated or limits.length != PRESETS[limits.depth].length:
        return limits.length
    return int(re.sub(r"\D", "", stated[1]))

"""The writer again: changing a draft by edits, so that what it doesn't touch stays word for word."""

from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator

from deep_tui.analysts.model.caller import Caller
from deep_tui.analysts.model.edits import EditAction, LabelledEdit, LabelledReport
from deep_tui.analysts.model.material import NumberedSections
from deep_tui.analysts.model.writer import placed
from deep_tui.analysts.protocol import Assignment, Revision
from deep_tui.llm.replies import Line, Reply, at_most
from deep_tui.llm.tokens import estimate_tokens, tokens_for_words
from deep_tui.session.patches import Patch, path_to, walk
from deep_tui.session.report import Section, Sentence, cited_in
from deep_tui.strings import clean

REPORT_SHARE = 0.55
"""Of the prompt. A longer report is revised a few sections at a time."""
_WORDS_AN_EDIT = 45


class ProposedEdit(Reply):
    label: Line
    action: EditAction
    text: Annotated[str, AfterValidator(clean)] = ""


class EditsReply(Reply):
    edits: Annotated[tuple[ProposedEdit, ...], at_most(80)]


async def revise(caller: Caller, assignment: Assignment, revision: Revision) -> list[Patch]:
    listed = {sentence.id for sentence in (*revision.unsourced, *revision.lost)}
    sections = revision.sections if revision.may_touch_anything else _around(revision.sections, listed)
    free_words = assignment.limits.length // 2 if revision.may_touch_anything else 0
    reply_tokens = tokens_for_words(_WORDS_AN_EDIT * len(listed) + free_words)
    room = (await caller.client.capacity("writer", reply_tokens)).prompt_tokens * REPORT_SHARE
    groups = in_groups(sections, room)
    patches: list[Patch] = []
    for group in groups:
        # A new chapter is written once, after the last of the others.
        own = revision if group is groups[-1] else replace(revision, added=[])
        if own.may_touch_anything or _around(group, listed):
            patches += await _revise(caller, assignment, own, group, max(reply_tokens // len(groups), 600))
    if revision.may_touch_anything:
        return [_with_chapter_ids(patch, assignment, revision) for patch in patches]
    return [patch for patch in patches if _stays_within(patch, revision.sections, listed)]


async def _revise(
    caller: Caller, assignment: Assignment, revision: Revision, sections: list[Section], reply_tokens: int
) -> list[Patch]:
    cited = set(cited_in(sections))
    numbered = NumberedSections(revision.material, [key for key in revision.cited if key in cited])
    report = LabelledReport(sections, numbered.numbers)

    def labelled(sentences: list[Sentence]) -> dict[str, Sentence]:
        return {report.labels[each.id]: each for each in sentences if each.id in report.labels}

    prompt = await caller.prompt(
        "revise",
        "writer",
        assignment,
        numbered.items(),
        reply_tokens=reply_tokens,
        report=report.markdown.splitlines(),
        revision=revision,
        unsourced=labelled(revision.unsourced),
        lost=labelled(revision.lost),
    )
    reply, shown = await caller.ask_counting(prompt, EditsReply)
    return report.patches(
        (LabelledEdit(each.label, each.action, each.text) for each in reply.edits), numbered.citable(shown)
    )


def _around(sections: list[Section], listed: set[str]) -> list[Section]:
    """Only the blocks that hold the listed sentences."""
    kept = (
        section.model_copy(
            update={"blocks": [b for b in section.blocks if any(s.id in listed for s in b.all_sentences())]}
        )
        for section in sections
    )
    return [section for section in kept if section.blocks]


def in_groups(sections: list[Section], room: float) -> list[list[Section]]:
    groups: list[list[Section]] = []
    for section in sections:
        if groups and estimate_tokens(LabelledReport([*groups[-1], section], {}).markdown) <= room:
            groups[-1].append(section)
        else:
            groups.append([section])
    return groups


def _stays_within(patch: Patch, sections: list[Section], listed: set[str]) -> bool:
    """It changes a listed sentence, or a part that holds nothing else."""
    target = path_to(sections, patch.target)[-1]
    if isinstance(target, Section):
        return False
    held = [target] if isinstance(target, Sentence) else [part for part in walk([target]) if isinstance(part, Sentence)]
    return any(each.id in listed for each in held) and all(each.id in listed or each.kind == "note" for each in held)


def _with_chapter_ids(patch: Patch, assignment: Assignment, revision: Revision) -> Patch:
    sections = [placed(section, assignment) for section in patch.sections]
    if len(sections) == len(revision.added) == 1 and not sections[0].chapter_id:
        sections = [sections[0].model_copy(update={"chapter_id": revision.added[0].id})]
    return patch.model_copy(update={"sections": sections})

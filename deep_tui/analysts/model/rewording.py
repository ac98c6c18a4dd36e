"""Carrying out one wish. The model sees only the blocks concerned, so the cost follows the size of the change."""

from deep_tui.analysts.conversation import Turn, Wish
from deep_tui.analysts.model.caller import Caller
from deep_tui.analysts.model.edits import LabelledEdit, LabelledReport
from deep_tui.analysts.model.material import NumberedSections
from deep_tui.analysts.model.reviser import REPORT_SHARE, EditsReply, in_groups
from deep_tui.analysts.protocol import Assignment, QuotedSection
from deep_tui.errors import UnusableReplyError
from deep_tui.llm.tokens import estimate_tokens
from deep_tui.session.patches import Patch, walk
from deep_tui.session.report import Section, cited_in, sentences_in

_FOR_NEW_TEXT = 700
"""Tokens of the reply, beyond those that repeat the text."""


async def reword(
    caller: Caller,
    assignment: Assignment,
    wish: Wish,
    sections: list[Section],
    material: list[QuotedSection],
    turns: list[Turn],
) -> list[Patch]:
    shown = [section for each in sections if (section := _concerned(each, set(wish.parts))).blocks]
    room = (await caller.client.capacity("writer", _reply_tokens(shown))).prompt_tokens * REPORT_SHARE
    patches: list[Patch] = []
    for group in in_groups(shown, room):
        if _size(group) > room / REPORT_SHARE:
            raise UnusableReplyError("That much text does not fit the model's window. Select less, or raise --num-ctx.")
        answers = [turn.answer for turn in turns if turn.answer]
        numbered = NumberedSections(material, cited_in([*group, *answers]))
        report = LabelledReport(group, numbered.numbers)
        prompt = await caller.prompt(
            "reword",
            "writer",
            assignment,
            numbered.items(),
            reply_tokens=_reply_tokens(group),
            report=report.markdown.splitlines(),
            wish=wish.text,
            open=[report.labels[key] for key in wish.parts if key in report.labels],
            fixed=[report.labels[each.id] for each in sentences_in(group) if each.by == "user"],
            earlier=[turn.said for turn in turns if not turn.answer],
            answer=LabelledReport(answers, numbered.numbers, labelled=False).markdown.splitlines(),
        )
        reply, count = await caller.ask_counting(prompt, EditsReply)
        edits = (LabelledEdit(each.label, each.action, each.text) for each in reply.edits)
        patches += report.patches(edits, numbered.citable(count))
    return patches


def _concerned(section: Section, parts: set[str]) -> Section:
    blocks = [each for each in section.blocks if section.id in parts or any(p.id in parts for p in walk([each]))]
    return section.model_copy(update={"blocks": blocks})


def _size(sections: list[Section]) -> int:
    return estimate_tokens(LabelledReport(sections, {}).markdown)


def _reply_tokens(sections: list[Section]) -> int:
    return _size(sections) * 3 // 2 + _FOR_NEW_TEXT

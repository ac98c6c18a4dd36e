"""Answering a follow-up from the report, the earlier turns and the pages."""

import re

from deep_tui.analysts.conversation import FollowUp, Response
from deep_tui.analysts.model.caller import Caller
from deep_tui.analysts.model.citations import NO_ANSWER, SECTION_MARK
from deep_tui.analysts.model.composing import compose
from deep_tui.analysts.model.edits import LabelledReport
from deep_tui.analysts.model.material import NumberedSections
from deep_tui.analysts.model.prose import read_blocks, without_empty
from deep_tui.analysts.protocol import Assignment
from deep_tui.errors import UnusableReplyError
from deep_tui.llm.tokens import estimate_tokens
from deep_tui.session.report import Block, Section, Sentence, cited_in, sentences_in
from deep_tui.strings import one_line
from deep_tui.text.words import terms

_SEARCH = re.compile(r"\[search: *([^\]\n]+)\]", re.IGNORECASE)
_DOUBT = re.compile(r" ?\{check: [^{}\n]*\}")
_MOST_SEARCHES = 2
_WORDS = 150
_REPLY_TOKENS = 1600
"""Enough for a memo."""
_REPORT_SHARE, _TURNS_SHARE = 0.45, 0.15
"""Of the window. The rest is for the pages and the rules."""


class _WithDoubts(LabelledReport):
    def marks(self, sentence: Sentence) -> str:
        if not sentence.doubtful:
            return super().marks(sentence)
        doubt = one_line(re.sub(r"[{}|]", " ", f"{sentence.verdict.label}. {sentence.reason}"), 200)
        return f"{super().marks(sentence)} {{check: {doubt}}}"


async def converse(caller: Caller, assignment: Assignment, follow_up: FollowUp) -> Response:
    room = (await caller.client.capacity("writer", _REPLY_TOKENS)).prompt_tokens
    report = _what_fits(follow_up.report, follow_up.question, room * _REPORT_SHARE)
    turns = list(follow_up.turns)
    while turns and _size([turn.answer for turn in turns if turn.answer]) > room * _TURNS_SHARE:
        del turns[0]
    answers = [turn.answer for turn in turns if turn.answer]
    shown = set(cited_in([*report, *answers]))
    numbered = NumberedSections(follow_up.material, [key for key in follow_up.cited if key in shown])

    def lines(sections: list[Section]) -> list[str]:
        return _WithDoubts(sections, numbered.numbers, labelled=False).markdown.splitlines()

    prompt = await caller.prompt(
        "converse",
        "writer",
        assignment,
        numbered.items(),
        reply_tokens=_REPLY_TOKENS,
        report=lines(report),
        turns=[(turn.said, lines([turn.answer] if turn.answer else [])) for turn in turns],
        has_doubts=any(each.doubtful for each in sentences_in([*report, *answers])),
        question=follow_up.question,
        words=_WORDS,
        may_search=follow_up.may_search,
    )
    text = await compose(caller, prompt)
    queries = tuple(_SEARCH.findall(text.markdown)[:_MOST_SEARCHES])
    if queries and follow_up.may_search:
        return Response(queries=queries)
    markdown = _DOUBT.sub("", _SEARCH.sub("", text.markdown))
    blocks = without_empty(read_blocks(markdown, numbered.citable(text.shown)))
    section = _titled([*blocks, *text.ending], follow_up.question)
    if not section.cited() and (queries or NO_ANSWER in text.markdown.lower()):
        return Response()
    if not any(each.evidence_ids or each.kind not in ("claim", "note") for each in section.sentences()):
        raise UnusableReplyError("The model's answer cited nothing.")
    return Response(section)


def _titled(blocks: list[Block], question: str) -> Section:
    has_title = bool(blocks) and blocks[0].kind == "heading"
    title = SECTION_MARK.sub("", blocks[0].text).strip() if has_title else ""
    body = [each.model_copy(update={"level": max(3, each.level)}) for each in blocks[has_title:]]
    return Section(kind="answer", title=one_line(title or question, 200), blocks=body)


def _what_fits(sections: list[Section], question: str, room: float) -> list[Section]:
    """In a small window: the opening, and then the sections that share most words with the question."""
    wanted = set(terms(question))

    def nearness(section: Section) -> int:
        return len(wanted.intersection(terms(" ".join([section.title, *(s.text for s in sentences_in([section]))]))))

    kept: list[Section] = []
    for section in (*sections[:1], *sorted(sections[1:], key=nearness, reverse=True)):
        if _size([*kept, section]) <= room:
            kept.append(section)
    return [section for section in sections if section in kept]


def _size(sections: list[Section]) -> int:
    return estimate_tokens(_WithDoubts(sections, {}, labelled=False).markdown)

"""Streaming a model's prose, and carrying on where it was cut off."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from deep_tui.analysts.model.caller import Caller
from deep_tui.analysts.model.citations import NO_ANSWER, without_marks
from deep_tui.errors import BudgetError, UnusableReplyError
from deep_tui.llm.prompts import Prompt
from deep_tui.llm.tokens import estimate_tokens
from deep_tui.session.report import Block

CUT_OFF = "The model's text was cut off here."
PLAN_TAG = re.compile(r" *\{([\d., {}]*)$", re.MULTILINE)
"""At the end of a heading, the chapters of the plan that its section covers."""
_UNFINISHED_MARK = re.compile(r"[\[【][^\]】\n]{0,30}\Z")
_FINISHED = re.compile(r".*(?:\n|[.!?](?: ?\[[^\]\n]*\])*(?= [^\[])|[。！？](?:\[[^\]\n]*\])*(?=[^\[]))", re.DOTALL)
_CONTINUATIONS = 2
_TAIL = 1500


@dataclass(frozen=True)
class Composed:
    markdown: str
    shown: int
    """How many of the prompt's items the model saw."""
    cut: bool

    def answers(self, blocks: list[Block]) -> bool:
        """Given the blocks read from it. False if the model says that its material holds no answer."""
        sentences = [sentence for block in blocks for sentence in block.all_sentences()]
        if any(sentence.evidence_ids for sentence in sentences):
            return True
        if NO_ANSWER in self.markdown.lower() or any(sentence.kind == "gap" for sentence in sentences):
            return False
        raise UnusableReplyError("The model's text cited nothing.")

    @property
    def ending(self) -> list[Block]:
        return [Block(kind="note", text=CUT_OFF)] if self.cut else []


async def compose(caller: Caller, prompt: Prompt) -> Composed:
    text, shown, cut = "", 0, False
    for _ in range(1 + _CONTINUATIONS):
        try:
            going_on = replace(prompt, values={**prompt.values, "so_far": text[-_TAIL:]})
            part = await caller.client.write(caller.meter, going_on, _Narrator(caller.meter.stream))
        except (BudgetError, UnusableReplyError):
            if not text:
                raise
            break
        shown, cut = max(shown, part.shown), part.cut or part.looped
        if text and not text.endswith("\n"):
            text += " "
        text += _finished(part.text) if cut else part.text
        if not part.cut or estimate_tokens(text) > prompt.reply_tokens * 1.2:
            break
    return Composed(text, shown, cut)


class _Narrator:
    """Passes on a growing text without its marks, whose numbers would mean nothing to the reader."""

    def __init__(self, stream: Callable[[str], None]) -> None:
        self._stream = stream
        self._told = ""

    def __call__(self, text: str) -> None:
        readable = _UNFINISHED_MARK.sub("", PLAN_TAG.sub("", without_marks(text))).rstrip(" ")
        if readable.startswith(self._told) and (news := readable[len(self._told) :]):
            self._stream(news)
        self._told = readable


def _finished(text: str) -> str:
    """Up to the last whole sentence or line: half a sentence can say the opposite of the whole."""
    whole = _FINISHED.match(text)
    return whole[0] if whole else ""

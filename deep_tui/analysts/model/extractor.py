"""The extractor: which sections a small window should hold."""

from typing import Annotated

from deep_tui.analysts.model.caller import Caller
from deep_tui.analysts.model.material import Item, opening_of
from deep_tui.analysts.protocol import Assignment, QuotedSection, Topic
from deep_tui.errors import BudgetError, UnusableReplyError
from deep_tui.llm.replies import Number, Reply, at_most

_OPENING = 110
_RANKER_KEEPS = 3
"""These stay first, so that a weak model does no worse than none."""


class Pick(Reply):
    number: Number


class PickReply(Reply):
    picks: Annotated[tuple[Pick, ...], at_most(20)]


async def best_first(
    caller: Caller, assignment: Assignment, chapter: Topic, sections: list[QuotedSection]
) -> list[QuotedSection]:
    """The same sections, with the model's picks ahead of the rest. Nothing is reworded."""
    items = [Item(number, opening_of(section, _OPENING)) for number, section in enumerate(sections, 1)]
    # A user's copy of the template may ask where the topic stands.
    standing = {"topic": chapter, "last_round": True, "known": [], "asked": [], "links": {}}
    prompt = await caller.prompt("pick", "extractor", assignment, items, reply_tokens=400, **standing)
    try:
        reply, shown = await caller.ask_counting(prompt, PickReply)
    except (UnusableReplyError, BudgetError) as error:
        caller.meter.notify(f"{error} The best ranked sections are used.")
        return sections
    pinned = [place for place, section in enumerate(sections) if any(quote.pinned for quote in section)]
    picked = [pick.number - 1 for pick in reply.picks if 1 <= pick.number <= shown]
    order = dict.fromkeys([*pinned, *range(min(_RANKER_KEEPS, len(sections))), *picked, *range(len(sections))])
    return [sections[place] for place in order]

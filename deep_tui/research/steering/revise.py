"""Carry out a wish for the report's text. Code holds the model to the wish's parts, and checks before it changes."""

import re

from deep_tui.analysts.conversation import Conversant, Turn, Wish
from deep_tui.analysts.protocol import Analyst, QuotedSection, quotes_by_id
from deep_tui.research.gather.material import evidence_in
from deep_tui.research.steering.saved_pages import best_sections
from deep_tui.research.steering.turns import wishes_met_in
from deep_tui.research.work.context import Context
from deep_tui.research.write.check import check_sections
from deep_tui.session.patches import Patch, apply_patch, path_to, walk
from deep_tui.session.report import Section, Sentence, cited_in, sentences_in
from deep_tui.session.report_edits import EditReport, UnmetWishError
from deep_tui.strings import counted, one_line

_SECTION_CHARACTERS = 1000
_MATERIAL_TOKENS = 1500
_TOLERATED = 1 / 3
"""The share of new statements that may fail their check, and be marked."""
_USERS_WORDS = "No model may change your own words: edit them by hand."


async def revised(
    context: Context, wish: Wish, sections: list[Section], last_turn: Turn | None
) -> tuple[EditReport, str]:
    """The edit, and what the user should know of it. Raises UnmetWishError with the reason why nothing is changed."""
    if not wish.parts:
        raise UnmetWishError("The model could not tell which part you mean. Select it, or quote a few of its words.")
    session, assignment = context.session, context.whole_assignment()
    inside = {part.id for key in wish.parts for part in walk(path_to(sections, key)[-1:])}
    material = await _material(context, wish.facts, sections) if wish.facts else []
    turns = [*wishes_met_in(session, inside), *([last_turn] if wish.facts and last_turn and last_turn.answer else [])]

    async def reword(analyst: Analyst) -> list[Patch]:
        if not isinstance(analyst, Conversant):
            raise UnmetWishError(context.stand_in)
        return await analyst.reword(assignment, wish, sections, material, turns)

    proposed = await context.consult(reword, offline_too=True)
    patches = [_with_its_marks(each, sections) for each in proposed if each.target in inside]
    edited, spared = _applied(sections, patches)
    if proposed and not patches:
        raise UnmetWishError("The model's changes all lay outside the part that you meant. Name it, or select more.")
    if edited == sections:
        lacking = " If the saved pages lack it, ask it as a question, which searches." * bool(wish.facts)
        raise UnmetWishError(_USERS_WORDS if spared else f"The model made no change there.{lacking}")
    if cited_in(sections) and not cited_in(edited):
        raise UnmetWishError("The model's version left nothing cited.")
    if not wish.removes and len(edited) < len(sections) and not _written(sections, edited):
        raise UnmetWishError("The model would have removed a whole section. To have that, ask for it outright.")

    shown = quotes_by_id(material)
    new = _written(sections, edited)
    keys = dict.fromkeys(key for each in new for key in each.evidence_ids)
    quotes = [shown.get(key) or context.quote(session.evidence[key]) for key in keys]
    edited = await check_sections(context, edited, quotes, {each.id for each in new}, settled=sentences_in(sections))
    edited, taken_back = _no_worse(sections, edited, wish.text)
    doubts = sum(each.doubtful for each in _written(sections, edited))
    remarks = [
        f"The check doubts {counted(doubts, 'new sentence')}." * bool(doubts),
        f"Kept the old wording of {counted(taken_back, 'sentence')}, since the new failed its check."
        * bool(taken_back),
        "Your own words stay as they are." * spared,
        "Changes that strayed elsewhere were left out." * (len(patches) < len(proposed)),
    ]
    edit = EditReport.between(sections, edited, evidence_in(material, cited_in(edited)))
    return edit.model_copy(update={"checked": [each.id for each in new]}), " ".join(filter(None, remarks))


async def _material(context: Context, facts: str, sections: list[Section]) -> list[QuotedSection]:
    queries, cited = facts.split(";"), cited_in(sections)
    return await best_sections(context, queries, cited, longest=_SECTION_CHARACTERS, tokens=_MATERIAL_TOKENS)


def _with_its_marks(patch: Patch, sections: list[Section]) -> Patch:
    """A weak model forgets the marks of a sentence that it rewords. The check shows whether they still hold."""
    old = path_to(sections, patch.target)[-1]
    if patch.action != "replace" or not isinstance(old, Sentence):
        return patch
    marks = {"evidence_ids": old.evidence_ids, "kind": old.kind, "verdict": old.verdict_if_reworded}
    sentences = [
        each.model_copy(update=marks) if each.kind in ("claim", "background") and not each.evidence_ids else each
        for each in patch.sentences
    ]
    return patch.model_copy(update={"sentences": sentences})


def _applied(sections: list[Section], patches: list[Patch]) -> tuple[list[Section], bool]:
    """With whether a sentence of the user's was spared. Half a change could delete what the other half was to hold."""
    spared = False
    for patch in patches:
        held = list(walk(path_to(sections, patch.target)[-1:]))
        is_users = [getattr(part, "by", "") == "user" for part in held]
        if (patched := apply_patch(sections, patch)) is not None:
            sections, spared = patched, spared or (patch.action == "delete" and any(is_users))
        elif is_users == [True] or (any(is_users) and patch.action == "delete"):
            spared = True
        elif held:
            raise UnmetWishError(_USERS_WORDS if any(is_users) else "The model's change did not fit the report.")
    return sections, spared


def _written(before: list[Section], after: list[Section]) -> list[Sentence]:
    known = {each.id: each for each in sentences_in(before)}
    return [each for each in sentences_in(after) if known.get(each.id) != each]


def _no_worse(before: list[Section], after: list[Section], wish: str) -> tuple[list[Section], int]:
    """With the number of rewordings that were taken back. What the user dictated stays as theirs, with its flag."""
    new, old = _written(before, after), {each.id: each for each in _written(after, before)}
    had, asked = _words(*(each.text for each in old.values())), _words(wish)
    dictated = [each for each in new if each.doubtful and set() < _words(each.text) - had <= asked]
    failing = [each for each in new if each.is_unfounded and each not in dictated]
    put_instead = {each.id: each.model_copy(update={"by": "user"}) for each in dictated}
    if all(each.id in old for each in new):  # sentence for sentence, so each can stand or fall alone
        taken_back = {each.id: old[each.id] for each in failing if not old[each.id].is_unfounded}
        is_worse = bool(taken_back) and len(taken_back) == len(new)
    else:
        taken_back, judged = {}, sum(each.has_verdict for each in new)
        is_worse = len(failing) > max(judged * _TOLERATED, sum(each.is_unfounded for each in old.values()))
    if is_worse:
        example = f"“{one_line(failing[0].text, 160)}” {failing[0].reason}".strip()
        raise UnmetWishError(f"The model's version failed its check: {example}")
    put_instead |= taken_back
    return [section.map_sentences(lambda each: put_instead.get(each.id, each)) for section in after], len(taken_back)


def _words(*texts: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(texts).casefold()))

"""Wishes that code can carry out exactly: replacing given words, and deleting a part that is named by its place."""

import re
from collections.abc import Sequence

from deep_tui.session.patches import Patch, ReportPart, map_parts, path_to, walk
from deep_tui.session.report import Block, Section, Sentence, sentences_in
from deep_tui.session.report_edits import EditReport, UnmetWishError

_ORDINALS = {"first": 0, "opening": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1, "final": -1}
_UNIT = "sentence|paragraph|section"
_PLACE = rf"(?:this|the (?:{'|'.join(_ORDINALS)})) (?:{_UNIT})|the (?:whole )?report"
_QUOTED = r"""(?:"[^"]*"|“[^”]*”|'[^']*'|‘[^’]*’)"""
_OPENING = r"(?:(?:please|can you|could you),? )*"
_ENDING = r"(?:[.,;]? (?:and |but )?(?:change nothing else|don['’]t change anything else|nothing else|please))?[.!?]?"
_REPLACING = re.compile(
    rf"{_OPENING}(?:in (?P<before>{_PLACE}),? )?(?:replace|change) (?P<old>{_QUOTED}|.+?) (?:with|to|by) "
    rf"(?P<new>{_QUOTED}|.+?)(?:,? (?:in (?P<after>{_PLACE})|everywhere|throughout))?{_ENDING}",
    re.IGNORECASE,
)
_DELETING = re.compile(
    rf"{_OPENING}(?:delete|remove|cut) (?P<place>(?!the (?:whole )?report){_PLACE}){_ENDING}", re.IGNORECASE
)
_REWRITING = re.compile(
    rf"{_OPENING}(?:shorten|lengthen|rewrite|reword|rephrase|simplify|tighten|condense|summari[sz]e|replace|delete)\b"
    rf"|.*\b(?:{_PLACE}|(?:this|it|that) (?:into )?a (?:table|list))\b",
    re.IGNORECASE,
)


def asks_for_rewriting(text: str) -> bool:
    """Without a model, this is all that tells such a wish from a new subject to research."""
    return bool(_REWRITING.match(text))


def literal_edit(text: str, sections: list[Section], selection: str, within: str, *, guess: bool) -> EditReport | None:
    """None if the wish is not of that kind. Raises UnmetWishError if it is, and the report has no such words or place.

    `within` is the id of the part that it is held to. Words without quotation marks may describe a change, as in
    "replace the jargon with plain words", so unless we must `guess` they count only within one sentence.
    """
    text = " ".join(text.split())
    if deleting := _DELETING.fullmatch(text):
        [part] = _place(deleting["place"], sections, selection, within)
        return EditReport.of(sections, [Patch(action="delete", target=part.id, by="user")])
    if not (replacing := _REPLACING.fullmatch(text)):
        return None
    named = replacing["before"] or replacing["after"] or ""
    is_quoted = all(re.fullmatch(_QUOTED, replacing[name]) for name in ("old", "new"))
    old, new = (each[1:-1] if re.fullmatch(_QUOTED, each) else each for each in (replacing["old"], replacing["new"]))
    parts = _place(named, sections, selection, within)
    runs_on = not is_quoted and re.search(r"[.;,] | and | but ", new)
    if not old.strip() or runs_on or not (is_quoted or guess or isinstance(parts[0], Sentence)):
        return None
    inside, pattern = {part.id for part in walk(parts)}, _as_whole_words(old)
    replaced = map_parts(sections, lambda part: _replaced(part, pattern, new) if part.id in inside else part)
    if replaced == sections and guess and old != new:
        raise UnmetWishError(f"“{old}” is not in {named.lower() or ('the selection' if within else 'the report')}.")
    return EditReport.between(sections, replaced) if replaced != sections else None


def _place(named: str, sections: list[Section], selection: str, within: str) -> Sequence[ReportPart]:
    which, _, unit = named.lower().removeprefix("the ").partition(" ")
    if which == "this":
        sort = {"sentence": Sentence, "paragraph": Block, "section": Section}[unit]
        if parts := [part for part in path_to(sections, selection) if isinstance(part, sort)]:
            return parts
        raise UnmetWishError(f"No {unit} is selected. Move to one in the report, or name it by its place.")
    path = path_to(sections, within)
    if which not in _ORDINALS:
        return path[-1:] or sections
    held = [part for part in path if isinstance(part, Section)] if path and unit != "section" else sections
    units: dict[str, Sequence[ReportPart]] = {
        "sentence": [each for each in sentences_in(held) if each.kind != "code"],
        "paragraph": [block for section in held for block in section.blocks if block.kind in ("paragraph", "quote")],
        "section": held,
    }
    if found := units[unit][_ORDINALS[which] :][:1]:
        return found
    raise UnmetWishError(f"There is no {which} {unit}.")


def _as_whole_words(words: str) -> re.Pattern[str]:
    """So that 10 is not found in 100 or in 10.5. Scripts without spaces have no such edges."""
    edge = r"[0-9A-Za-zÀ-ӿ_]"
    opening = rf"(?<!{edge})(?<!\d[.,](?=\d))" if re.match(edge, words[0]) else ""
    closing = rf"(?!{edge})(?!(?<=\d)[.,]\d)" if re.match(edge, words[-1]) else ""
    return re.compile(opening + re.escape(words) + closing)


def _replaced(part: ReportPart, pattern: re.Pattern[str], new: str) -> ReportPart:
    """What is changed becomes the user's words."""

    def changed(text: str) -> str:
        return pattern.sub(lambda _: new, text)

    if isinstance(part, Section) and pattern.search(part.title):
        return part.model_copy(update={"title": changed(part.title), "by": "user"})
    if isinstance(part, Block) and any(map(pattern.search, [part.text, *part.header])):
        return part.model_copy(
            update={"text": changed(part.text), "header": [*map(changed, part.header)], "by": "user"}
        )
    if not (isinstance(part, Sentence) and (found := list(pattern.finditer(part.text)))):
        return part

    def moved(position: int) -> int:
        return position + sum(len(new) - len(each[0]) for each in found if each.end() <= position)

    text = changed(part.text)
    spans = ((each, moved(each.start), min(moved(each.end), len(text))) for each in part.emphasis)
    emphasis = [each.model_copy(update={"start": start, "end": end}) for each, start, end in spans if start < end]
    own = {"text": text, "emphasis": emphasis, "by": "user", "verdict": part.verdict_if_reworded, "reason": ""}
    return part.model_copy(update=own)

"""Changing a report by the ids of its parts, so that everything else stays exactly as it was."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any, Literal

from pydantic import Field

from deep_tui.session.records import Record
from deep_tui.session.report import Block, Cell, Section, Sentence, TableRow
from deep_tui.strings import digest

ReportPart = Section | Block | TableRow | Cell | Sentence
WHOLE_REPORT = "report"
"""The target of the user's patch that gives all the sections, each part already bearing its author."""


class Patch(Record):
    """What is new is given as `sentences`, `rows`, `blocks` or `sections`, whichever fits.

    A part goes beside a target of its own sort, beside the like part that holds a smaller target, and at the start or
    the end of a larger target.
    """

    action: Literal["replace", "insert", "delete", "move"]
    target: str
    to: str = ""
    """The part that a move puts the target beside."""
    before: bool = False
    """Otherwise an insert or a move goes after."""
    sentences: list[Sentence] = Field(default_factory=list)
    rows: list[TableRow] = Field(default_factory=list)
    blocks: list[Block] = Field(default_factory=list)
    sections: list[Section] = Field(default_factory=list)
    title: str = ""
    """Replaces a section's title."""
    by: Literal["model", "user"] = "model"
    cause: str = ""

    @property
    def parts(self) -> Sequence[ReportPart]:
        return self.sections or self.blocks or self.rows or self.sentences


def apply_patches(sections: list[Section], patches: Iterable[Patch]) -> list[Section]:
    """Those that can't be applied are passed over."""
    for patch in patches:
        patched = apply_patch(sections, patch)
        sections = sections if patched is None else patched
    return sections


def apply_patch(sections: list[Section], patch: Patch) -> list[Section] | None:
    """None if its target is gone, what it brings has no place there, or a model would overwrite the user's words."""
    if patch.target == WHOLE_REPORT and patch.by == "user":
        return patch.sections
    path = path_to(sections, patch.target)
    if not path:
        return None
    patched: list[Section] | None
    match patch.action:
        case "delete":
            patched = _without(sections, path) if patch.by == "user" else _without_a_models(sections, path)
        case "move":
            moved = _family(path)
            patched = _without(sections, path)
            patched = _insert(patched, path_to(patched, patch.to), _unnested(moved), patch.before)
        case "insert":
            patched = _insert(sections, path, _signed(patch), patch.before)
        case "replace":
            patched = _replace(sections, path, patch)
    if patched is None or (patch.by == "model" and not _users_words(sections) <= _users_words(patched)):
        return None
    ids = [part.id for part in walk(patched)]
    return _without_emptied_headings(sections, patched) if len(set(ids)) == len(ids) else None


def carry_over(old: Sequence[ReportPart], new: Sequence[Any]) -> list[Any]:
    """`new`, in which each sentence that `old` has word for word keeps its id and author, and with the same citations
    its verdict too.
    """
    twins: defaultdict[str, deque[Sentence]] = defaultdict(deque)
    for part in walk(old):
        if isinstance(part, Sentence):
            twins[part.text].append(part)

    def carried(part: ReportPart) -> ReportPart:
        if not isinstance(part, Sentence) or not twins[part.text]:
            return part
        twin = twins[part.text].popleft()
        if set(twin.evidence_ids) == set(part.evidence_ids) and part.kind in (twin.kind, "claim"):
            return twin.model_copy(update={"emphasis": part.emphasis})
        return part.model_copy(update={"id": twin.id, "by": twin.by})

    return map_parts(new, carried)


def walk(parts: Sequence[ReportPart]) -> Iterator[ReportPart]:
    for part in parts:
        yield part
        yield from walk(_children(part))


def path_to(parts: Sequence[ReportPart], key: str) -> list[ReportPart]:
    """The part with this id, after those that hold it. Empty if there is none."""
    for part in parts:
        if part.id == key:
            return [part]
        if below := path_to(_children(part), key):
            return [part, *below]
    return []


def _replace(sections: list[Section], path: list[ReportPart], patch: Patch) -> list[Section] | None:
    if isinstance(holder := path[min(1, len(path) - 1)], Block) and holder.is_literal and patch.blocks:
        path = path[:2]
    target = path[-1]
    new = carry_over([target], _signed(patch))
    if isinstance(target, Section) and not patch.sections:
        blocks = _as_blocks(new) if new else target.blocks
        if blocks is None:
            return None
        title = {"title": patch.title, "by": patch.by} if patch.title not in ("", target.title) else {}
        new = [target.model_copy(update={"blocks": blocks, **title})]
    elif isinstance(target, Cell) and patch.sentences:
        new = [Cell(id=target.id, sentences=new)]
    elif isinstance(target, Block) and patch.sentences:
        new = [_with_children(target, new)] if target.sentences and not target.is_literal else _as_blocks(new) or []
    if not new:
        return None
    if type(new[0]) is not type(target):
        inserted = _insert(sections, path, new, before=False) if len(path) <= 3 else None
        return inserted and _without(inserted, path_to(inserted, target.id))
    if not path_to(new, target.id):
        new[0] = new[0].model_copy(update={"id": target.id})
    if isinstance(target, Block) and not (patch.sentences and target.sentences and not target.is_literal):
        new = _nested(new, target)
    return _rewritten(sections, target.id, lambda _: new)


def _insert(sections: list[Section], path: list[ReportPart], new: list[Any], before: bool) -> list[Section] | None:
    if not path or not new or isinstance(new[0], Cell):
        return None
    target = path[-1]
    in_literal = any(isinstance(part, Block) and part.is_literal for part in path)
    takes_sentences = isinstance(target, Sentence | Cell) or (isinstance(target, Block) and bool(target.sentences))
    if isinstance(new[0], Sentence) and (in_literal or not takes_sentences):
        new = _as_blocks(new) or []
    if isinstance(new[0], Block) and len(path) > 1:
        return _rewritten(sections, path[0].id, lambda section: [_with_blocks(section, path, new, before)])
    if beside := next((part for part in path if type(part) is type(new[0])), None):
        return _rewritten(sections, beside.id, lambda part: [*new, part] if before else [part, *new])
    if isinstance(new[0], TableRow) and not (isinstance(target, Block) and target.kind == "table"):
        return None
    children = [*new, *_children(target)] if before else [*_children(target), *new]
    return _rewritten(sections, target.id, lambda part: [_with_children(part, children)])


def _with_blocks(section: Section, path: list[Any], new: list[Block], before: bool) -> Section:
    """Beside a sentence in the midst of a paragraph, they part it in two."""
    block: Block = path[1]
    blocks, index = list(section.blocks), section.blocks.index(block)
    cut = block.sentences.index(path[2]) + (not before) if block.kind == "paragraph" and path[2:] else 0
    if 0 < cut < len(block.sentences):
        rest = block.model_copy(update={"id": digest(block.id, new[0].id), "sentences": block.sentences[cut:]})
        blocks[index : index + 1] = [_with_children(block, block.sentences[:cut]), *_nested(new, block), rest]
    else:
        index += 0 if before else len(_family(path[:2]))
        follower = None if before or index == len(blocks) else blocks[index]
        # Between two items, anything but an item would end the list and restart its count.
        amid_list = follower and block.is_item and (follower.kind, follower.inside) == (block.kind, block.inside)
        blocks[index:index] = _nested(new, block, within=bool(amid_list) and not new[0].is_item)
    return section.model_copy(update={"blocks": blocks})


def _without(sections: list[Section], path: list[ReportPart]) -> list[Section]:
    """A cell is emptied, since its row needs it."""
    if isinstance(path[-1], Cell):
        return _rewritten(sections, path[-1].id, lambda cell: [Cell(id=cell.id)])
    for part in _family(path):
        sections = _rewritten(sections, part.id, lambda _: [])
    return sections


def _without_a_models(sections: list[Section], path: list[ReportPart]) -> list[Section] | None:
    """The user's words stay, with as much of the part as holds them. None if there is nothing else."""
    family = _family(path)
    if not _users_words(family):
        return _without(sections, path)
    patched = sections
    for part in family:
        # A row says nothing without its name and its other cells' places.
        for child in _children(part) if _users_words([part]) else [part]:
            if not (isinstance(part, TableRow) and child is part.cells[0]) and (below := path_to(patched, child.id)):
                patched = _without_a_models(patched, below) or patched
    return None if patched == sections else patched


def _family(path: list[Any]) -> list[Any]:
    """The part; and after a list's item, the blocks that it holds."""
    part = path[-1]
    if not isinstance(part, Block) or not part.is_item:
        return [part]
    within, later = [*part.inside, "item"], path[0].blocks[path[0].blocks.index(part) + 1 :]
    return [part, *takewhile(lambda block: block.inside[: len(within)] == within, later)]


def _nested(blocks: list[Block], beside: Block, within: bool = False) -> list[Block]:
    """They join the list or block quote that their neighbour is in."""
    outer = [*beside.inside, "item"] if within else beside.inside
    return [
        block.model_copy(
            update={
                "inside": [*outer, *block.inside],
                "start": beside.start if block.kind == beside.kind and not block.inside else block.start,
            }
        )
        for block in blocks
    ]


def _unnested(parts: list[Any]) -> list[Any]:
    if not isinstance(parts[0], Block):
        return parts
    return [block.model_copy(update={"inside": block.inside[len(parts[0].inside) :]}) for block in parts]


def _as_blocks(parts: list[Any]) -> list[Block] | None:
    if isinstance(parts[0], Sentence):
        kind: Literal["code", "paragraph"] = "code" if parts[0].kind == "code" else "paragraph"
        return [Block(id=digest("block", parts[0].id), kind=kind, sentences=parts)]
    return parts if isinstance(parts[0], Block) else None


def _signed(patch: Patch) -> list[Any]:
    """What the user's patch brings is the user's, except a source's own words."""

    def signed(part: ReportPart) -> ReportPart:
        theirs = isinstance(part, Sentence | Block | Section) and part.by == "model"
        return part.model_copy(update={"by": patch.by}) if theirs else part

    return map_parts(patch.parts, signed)


def _users_words(parts: Sequence[ReportPart]) -> set[tuple[str, str]]:
    def words(part: Sentence | Block | Section) -> str:
        if isinstance(part, Block):
            return part.text + "".join(part.header)
        return part.title if isinstance(part, Section) else part.text

    authored = (part for part in walk(parts) if isinstance(part, Sentence | Block | Section))
    return {(part.id, words(part)) for part in authored if part.by == "user" and words(part)}


def _without_emptied_headings(before: list[Section], after: list[Section]) -> list[Section]:
    """A heading that has just lost all that stood under it goes too, unless the user wrote it."""
    had_text = {part.id for part in walk(before)} - _bare_headings(before)
    while emptied := _bare_headings(after) & had_text:
        for key in emptied:
            after = _rewritten(after, key, lambda _: [])
    return after


def _bare_headings(sections: list[Section]) -> set[str]:
    return {
        block.id
        for section in sections
        for block, follower in zip(section.blocks, [*section.blocks[1:], None], strict=False)
        if block.kind == "heading" and block.by != "user"
        if follower is None or (follower.kind == "heading" and follower.level <= block.level)
    }


def _rewritten(parts: Sequence[Any], key: str, change: Callable[[Any], Sequence[Any]]) -> list[Any]:
    """With one part exchanged. What this leaves empty goes, except a cell."""
    result: list[Any] = []
    for part in parts:
        if part.id == key:
            result += change(part)
        elif not path_to(_children(part), key):
            result.append(part)
        elif (children := _rewritten(_children(part), key, change)) or isinstance(part, Cell):
            result.append(_with_children(part, children))
    return result


def map_parts(parts: Sequence[Any], change: Callable[[ReportPart], ReportPart]) -> list[Any]:
    """With every part changed, at any depth, the innermost first."""
    return [change(_with_children(p, map_parts(_children(p), change)) if _children(p) else p) for p in parts]


def _children_field(part: ReportPart) -> str:
    if isinstance(part, Block):
        return "rows" if part.kind == "table" else "sentences"
    return "blocks" if isinstance(part, Section) else "cells" if isinstance(part, TableRow) else "sentences"


def _children(part: ReportPart) -> Sequence[ReportPart]:
    return () if isinstance(part, Sentence) else getattr(part, _children_field(part))


def _with_children(part: Any, children: Sequence[Any]) -> Any:
    return part.model_copy(update={_children_field(part): list(children)})

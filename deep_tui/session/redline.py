"""One version of a report set against the one before, to show what changed where it changed."""

from dataclasses import dataclass, field
from typing import Any

from deep_tui.session.patches import Patch, apply_patch, map_parts, path_to
from deep_tui.session.report import Block, Section, Sentence, sentences_in
from deep_tui.session.word_changes import REWORDED_FROM, likeness

_REMOVED = "removed:"
"""Before the id of a part that is shown only as struck out."""


@dataclass(frozen=True)
class Redline:
    sections: list[Section]
    """The later version's, with what was removed put back where it stood."""
    added: set[str] = field(default_factory=set)
    reworded: dict[str, Sentence] = field(default_factory=dict)
    """By id, as each was."""
    removed: set[str] = field(default_factory=set)
    retitled: dict[str, str] = field(default_factory=dict)
    """By a section's id, its earlier title."""

    def __bool__(self) -> bool:
        return bool(self.added or self.reworded or self.removed or self.retitled)

    @classmethod
    def between(cls, before: list[Section], after: list[Section]) -> "Redline":
        old, new = sentences_in(before), sentences_in(after)
        successors = successors_of(old, new)
        sections = _Restoring(after, successors).with_removed(before)
        titles = {section.id: section.title for section in before}
        return cls(
            sections,
            added={each.id for each in new} - {each.id for each in successors.values()},
            reworded={now.id: was for was in old if (now := successors.get(was.id)) and now.text != was.text},
            removed={each.id for each in sentences_in(sections) if each.id.startswith(_REMOVED)},
            retitled={each.id: titles[each.id] for each in after if titles.get(each.id, each.title) != each.title},
        )


def is_rewritten(before: list[Section], after: list[Section]) -> bool:
    """So little of a long text is left that marking the changes would only hide the new one."""
    known = {key for sentence in sentences_in(before) for key in (sentence.id, sentence.text)}
    new = [each.id not in known and each.text not in known for each in sentences_in(after)]
    return sum(new) > max(5, len(new) / 2)


def successors_of(old: list[Sentence], new: list[Sentence]) -> dict[str, Sentence]:
    """By an old sentence's id, what it became: the one with its id, or else its words, or else most of them."""
    free = {each.id: each for each in new}
    found = {each.id: free.pop(each.id) for each in old if each.id in free}
    for was in old:
        if was.id not in found and (twin := next((now for now in free.values() if now.text == was.text), None)):
            found[was.id] = free.pop(twin.id)
    pairs = [(likeness(w.text, n.text), w.id, n.id) for w in old if w.id not in found for n in free.values()]
    for score, was_id, now_id in sorted(pairs, reverse=True):
        if score >= REWORDED_FROM and was_id not in found and now_id in free:
            found[was_id] = free.pop(now_id)
    return found


class _Restoring:
    def __init__(self, sections: list[Section], successors: dict[str, Sentence]) -> None:
        self._sections = sections
        self._now = {key: sentence.id for key, sentence in successors.items()}
        """By an old sentence's id, that of the one which shows it."""

    def with_removed(self, before: list[Section]) -> list[Section]:
        last = ""
        for section in before:
            alike = (each.id for each in self._sections if each.id == section.id or each.title == section.title)
            home = self._holder(section.sentences(), 0) or next(alike, "")
            if home:
                self._restore_blocks(section, home)
            elif section.sentences() and self._sections:
                self._insert(last or self._sections[0].id, before=not last, sections=[section])
            last = home or self._holder(section.sentences(), 0) or last
        return self._sections

    def _restore_blocks(self, section: Section, home: str) -> None:
        last = ""
        for block in section.blocks:
            sentences = list(block.all_sentences())
            if sentences and not self._holder(sentences, 1):
                self._insert(last or home, before=not last, blocks=[block.model_copy(update={"inside": []})])
            elif block.rows:
                self._restore_rows(block)
            else:
                self._restore_sentences(block.sentences)
            last = self._holder(sentences[::-1], 1) or (block.id if path_to(self._sections, block.id) else last)

    def _restore_rows(self, table: Block) -> None:
        last, home = "", self._holder(list(table.all_sentences()), 1)
        for row in table.rows:
            sentences = [sentence for cell in row.cells for sentence in cell.sentences]
            if not self._holder(sentences, 2):
                self._insert(last or home, before=not last, rows=[row])
            for cell in row.cells:
                self._restore_sentences(cell.sentences, cell.id)
            last = self._holder(sentences, 2) or last

    def _restore_sentences(self, sentences: list[Sentence], holder: str = "") -> None:
        first = next((self._now[each.id] for each in sentences if each.id in self._now), holder)
        last = ""
        for sentence in sentences:
            if sentence.id not in self._now:
                self._insert(last or first, before=not last, sentences=[sentence])
            last = self._now.get(sentence.id, last)

    def _holder(self, sentences: list[Sentence], depth: int) -> str:
        """The id of the section, block or row that now shows the first of them that is shown."""
        paths = (path_to(self._sections, self._now[each.id]) for each in sentences if each.id in self._now)
        return next((path[depth].id for path in paths if len(path) > depth + 1), "")

    def _insert(self, target: str, before: bool, **parts: list[Any]) -> None:
        struck = {name: map_parts(new, _as_removed) for name, new in parts.items()}
        if patched := apply_patch(self._sections, Patch(action="insert", target=target, before=before, **struck)):
            self._sections = patched
            shown = (each.id for each in sentences_in(patched) if each.id.startswith(_REMOVED))
            self._now |= {key.removeprefix(_REMOVED): key for key in shown}


def _as_removed(part: Any) -> Any:
    return part.model_copy(update={"id": _REMOVED + part.id})

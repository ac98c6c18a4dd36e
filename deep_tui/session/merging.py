"""Putting a user's edit into a draft, which may have been revised or written anew since the user saw it."""

from collections.abc import Iterable, Sequence
from itertools import dropwhile, groupby
from typing import Any

from deep_tui.session.patches import Patch, ReportPart, apply_patch, apply_patches, map_parts, path_to, walk
from deep_tui.session.report import Block, Section, Sentence, TableRow, sentences_in
from deep_tui.session.report_edits import EditReport
from deep_tui.session.word_changes import REWORDED_FROM, likeness, word_list
from deep_tui.strings import digest


def merged(sections: list[Section], edit: EditReport) -> list[Section]:
    """All the words that the edit wrote are in the result. What it removed goes wherever it can still be told."""
    return _Merge(sections, edit).result()


def end_of_quotation(sections: list[Section], block_id: str) -> str:
    """The block after which to add something, so that no quote is parted from its attribution."""
    for section in sections:
        later = dropwhile(lambda each: each.id != block_id, section.blocks)
        if (end := next((each for each in later if each.kind != "quote"), None)) and end.is_attribution:
            return end.id
    return block_id


def _wording(section: Section) -> list[object]:
    blocks = [(each.kind, each.inside, each.text, each.header) for each in section.blocks]
    return [section.title, *blocks, *(sentence.text for sentence in section.sentences())]


class _Merge:
    """A section that still reads as the user saw it is exchanged whole. Any other is edited sentence by sentence."""

    def __init__(self, sections: list[Section], edit: EditReport) -> None:
        self._sections, self._edit = sections, edit
        self._after = {section.id: section for section in edit.after}
        self._old = {sentence.id: sentence for sentence in sentences_in(edit.before)}
        self._homes = _counterparts(edit.before, sections)
        """By the id of a section that the user saw, the one that now stands for it."""
        homed = [(each, self._homes[each.id]) for each in edit.before if each.id in self._homes]
        self._intact = [seen for seen, home in homed if _wording(seen) == _wording(home)]
        self._twins = self._find_twins()
        """Likewise for sentences."""

    def result(self) -> list[Section]:
        altered = [section for section in self._edit.before if section not in self._intact]
        for seen in altered:
            self._remove_and_reword(seen)
        self._exchange_intact()
        for section in self._edit.after:
            if section.id not in {seen.id for seen in self._edit.before}:
                self._add_section(section)
        for seen in altered:
            if seen.id in self._after:
                self._add_to(seen, self._after[seen.id])
        self._arrange()
        return [_with_true_quotes(section) for section in self._sections]

    def _find_twins(self) -> dict[str, Sentence]:
        twins = {
            old.id: now
            for seen in self._intact
            for old, now in zip(seen.sentences(), self._homes[seen.id].sentences(), strict=True)
        }
        taken = {each.id for each in twins.values()}
        free = [each for each in sentences_in(self._sections) if each.id not in taken]
        for is_twin in (_is_same, _has_same_words, _is_reworded):
            for old in self._old.values():
                if old.id not in twins and (twin := next((now for now in free if is_twin(old, now)), None)):
                    twins[old.id] = free.pop(free.index(twin))
        return twins

    def _remove_and_reword(self, seen: Section) -> None:
        left = self._after.get(seen.id)
        kept = {part.id: part for part in walk([left] if left else [])}
        for old in seen.sentences():
            if (twin := self._twins.get(old.id)) and old.id not in kept:
                self._remove(twin.id)
            elif twin and kept[old.id] != old:
                self._twins[old.id] = self._put(twin, kept[old.id])
        home = self._homes.get(seen.id)
        headings = {block.text: block.id for block in (home.blocks if home else ()) if block.text}
        for block in seen.blocks:
            if block.text in headings and getattr(kept.get(block.id), "text", "") != block.text:
                self._remove(headings[block.text])

    def _remove(self, key: str) -> None:
        """A row goes with the last of its words."""
        row = next((part for part in path_to(self._sections, key) if isinstance(part, TableRow)), None)
        is_last = row and sum(len(cell.sentences) for cell in row.cells) == 1
        removal = Patch(action="delete", target=row.id if row and is_last else key, by="user")
        self._sections = apply_patches(self._sections, [removal])

    def _put(self, target: ReportPart, new: Any) -> Any:
        """In the target's place."""
        [new] = self._with_free_ids([new], leaving=[target])
        self._sections = map_parts(self._sections, lambda part: new if part.id == target.id else part)
        return new

    def _exchange_intact(self) -> None:
        """All at once, since a sentence may have moved from one to another."""
        homes = {self._homes[seen.id].id: seen.id for seen in self._intact}
        earlier, self._sections = self._sections, [each for each in self._sections if each.id not in homes]
        position = 0
        for section in earlier:
            if section.id in homes and (left := self._after.get(homes[section.id])):
                blocks = self._with_free_ids(left.map_sentences(self._as_it_stands).blocks)
                changes = {"blocks": blocks, "title": left.title, "by": left.by}
                self._sections.insert(position, section.model_copy(update=changes))
            position += section.id not in homes or homes[section.id] in self._after

    def _as_it_stands(self, sentence: Sentence) -> Sentence:
        """One that the user left alone may have been checked or cited again since."""
        return self._twins.get(sentence.id, sentence) if self._old.get(sentence.id) == sentence else sentence

    def _add_section(self, section: Section) -> None:
        [added] = self._with_free_ids([section.map_sentences(self._as_it_stands)])
        closing = (place for place, each in enumerate(self._sections) if each.is_closing)
        place = len(self._sections) if section.kind == "limits" else next(closing, len(self._sections))
        self._sections = [*self._sections[:place], added, *self._sections[place:]]
        self._homes[section.id] = added

    def _add_to(self, seen: Section, left: Section) -> None:
        home = self._homes.get(seen.id)
        if home is None and seen.kind == "disagreements":
            return self._add_section(left)  # it was made for the published report, and is in no draft
        if home and left.title != seen.title and (path := path_to(self._sections, home.id)):
            self._put(path[0], path[0].model_copy(update={"title": left.title, "by": left.by}))
        earlier = {block.id: block for block in seen.blocks}
        stayed = {sentence.id for sentence in seen.sentences()}
        anchor = ""
        for block in left.blocks:
            if block.kind == "table":
                rest = self._add_to_table(block, earlier.get(block.id), stayed)
            else:
                rest = self._add_sentences(block, stayed)
                is_new_heading = block.text and (block.id not in earlier or earlier[block.id].text != block.text)
                rest = block if is_new_heading else rest
            if rest:
                anchor = self._add_block(rest, anchor or self._nearest(rest), left)
            twins = (self._twins[each.id].id for each in block.all_sentences() if each.id in self._twins)
            anchor = next(reversed([path[1].id for key in twins if (path := path_to(self._sections, key))]), anchor)
        if left.title != seen.title and all(each.title != left.title for each in self._sections):
            last = next((each.id for each in reversed(self._sections) if each.kind in ("answer", "chapter")), "")
            self._add_block(Block(kind="heading", text=left.title, by=left.by), last, left)
        return None

    def _is_to_add(self, sentence: Sentence, stayed: set[str]) -> bool:
        """A model's sentence that was only moved is not brought back once it has been written away."""
        if sentence.id in self._twins:
            return sentence.id not in stayed
        return self._old.get(sentence.id) != sentence

    def _add_sentences(self, block: Block, stayed: set[str]) -> Block | None:
        """Each goes beside a neighbour from its paragraph. Without one, they are given back as a block."""
        waiting: list[Sentence] = []
        neighbour = ""
        for sentence in block.sentences:
            if self._is_to_add(sentence, stayed):
                waiting.append(self._as_it_stands(sentence))
            elif (twin := self._twins.get(sentence.id)) and len(path_to(self._sections, twin.id)) == 3:
                if waiting and self._insert(neighbour or twin.id, before=not neighbour, sentences=waiting):
                    waiting = []
                neighbour = twin.id
        if not waiting or self._insert(neighbour, sentences=waiting):
            return None
        return block.model_copy(update={"sentences": waiting, "inside": [e for e in block.inside if e == "inset"]})

    def _add_to_table(self, table: Block, seen: Block | None, stayed: set[str]) -> Block | None:
        """Rows join the table that has the same columns. Without one, they are given back as a table."""
        tables = (each for section in self._sections for each in section.blocks if each.kind == "table")
        now = next((each for each in tables if seen and each.header == seen.header), None)
        rows = [row for row in table.rows if any(self._is_to_add(s, stayed) for c in row.cells for s in c.sentences)]
        if seen is None or (seen.header != table.header and (now is None or len(now.header) != len(table.header))):
            if now and not any(each.by == "user" for each in now.all_sentences()):
                self._remove(now.id)
            return table
        if now is None:
            return table.model_copy(update={"rows": rows}) if rows else None
        joined = list(now.rows)
        for row in rows:
            place = next((at for at, each in enumerate(joined) if each.name == row.name), len(joined))
            joined[place : place + 1] = [self._joined(joined[place], row, stayed) if joined[place:] else row]
        self._put(now, now.model_copy(update={"rows": joined, "header": table.header, "by": table.by}))
        return None

    def _joined(self, now: TableRow, edited: TableRow, stayed: set[str]) -> TableRow:
        cells = []
        for cell, theirs in zip(now.cells, edited.cells, strict=False):
            added = [each for each in theirs.sentences if self._is_to_add(each, stayed)]
            own = [each for each in cell.sentences if each.by == "user"]
            cells.append(cell.model_copy(update={"sentences": [*own, *added], "blank": False}) if added else cell)
        return now.model_copy(update={"cells": cells})

    def _nearest(self, block: Block) -> str:
        """The block that cites the same, since that is where the subject now is."""
        cited = {key for sentence in block.all_sentences() for key in sentence.evidence_ids}
        blocks = (each for section in self._sections for each in section.blocks)
        return next((b.id for b in blocks if any(cited.intersection(s.evidence_ids) for s in b.all_sentences())), "")

    def _add_block(self, block: Block, anchor: str, left: Section) -> str:
        """After the anchor, or else in the section, which is made again if it has gone. Gives the block's id."""
        [block] = self._with_free_ids([block])
        home = self._homes.get(left.id)
        anchor = end_of_quotation(self._sections, anchor)
        if not self._insert(anchor, blocks=[block]) and not (home and self._insert(home.id, blocks=[block])):
            self._add_section(left.model_copy(update={"blocks": [block], "chapter_id": ""}))
        return str(block.id)

    def _insert(self, target: str, before: bool = False, **parts: Any) -> bool:
        parts = {name: self._with_free_ids(new) for name, new in parts.items()}
        patched = apply_patch(self._sections, Patch(action="insert", target=target, before=before, **parts))
        self._sections = patched or self._sections
        return patched is not None

    def _arrange(self) -> None:
        """The sections that the user put in order change places only with one another."""
        order = [self._homes[key].id if key in self._homes else key for key in self._edit.order]
        order = [self._titled(key) for key in order]
        ordered = iter(sorted((e for e in self._sections if e.id in order), key=lambda each: order.index(each.id)))
        self._sections = [next(ordered) if each.id in order else each for each in self._sections]

    def _titled(self, key: str) -> str:
        """A section that was written anew has another id, and is known by its title."""
        title = self._edit.order.get(key)
        alike = sorted((e for e in self._sections if e.id == key or e.title == title), key=lambda e: e.id != key)
        return alike[0].id if alike else key

    def _with_free_ids(self, parts: Sequence[Any], leaving: Sequence[ReportPart] = ()) -> list[Any]:
        taken = {part.id for part in walk(self._sections)} - {part.id for part in walk(leaving)}

        def freed(part: ReportPart) -> ReportPart:
            while part.id in taken:
                part = part.model_copy(update={"id": digest(part.id, self._edit.id)})
            taken.add(part.id)
            return part

        return map_parts(parts, freed)


def _counterparts(seen: list[Section], sections: list[Section]) -> dict[str, Section]:
    found: dict[str, Section] = {}
    for name in ("id", "chapter_id", "title", "kind"):
        for section in seen:
            value = getattr(section, name)
            alike = [each for each in sections if getattr(each, name) == value and each not in found.values()]
            if alike and value and (name, value) != ("kind", "chapter"):
                found.setdefault(section.id, alike[0])
    for section in seen:  # under another title, a chapter is known by what it cites
        cited = set(section.cited())
        free = (each for each in sections if each.kind == section.kind and each not in found.values())
        best = max(free, key=lambda each: len(cited.intersection(each.cited())), default=None)
        if best and cited and 2 * len(cited.intersection(best.cited())) >= len(cited):
            found.setdefault(section.id, best)
    return found


def _is_same(old: Sentence, now: Sentence) -> bool:
    """If the user has reworded it in the meantime, both wordings are kept."""
    return old.id == now.id and (now.by != "user" or now.text == old.text)


def _has_same_words(old: Sentence, now: Sentence) -> bool:
    """In a table, "Yes" is the same sentence only with the same evidence."""
    alike = old.evidence_ids == now.evidence_ids or len(word_list(old.text)) > 3
    return old.text == now.text and alike and (now.by != "user" or old.by == "user")


def _is_reworded(old: Sentence, now: Sentence) -> bool:
    if "user" in (old.by, now.by) or set(old.evidence_ids).isdisjoint(now.evidence_ids):
        return False
    return likeness(old.text, now.text) >= REWORDED_FROM


def _with_true_quotes(section: Section) -> Section:
    """An attribution goes with the last of its quotes."""
    below = zip([None, *section.blocks], section.blocks, strict=False)
    blocks = (block for above, block in below if not block.is_attribution or (above and above.sentences))
    return section.model_copy(update={"blocks": [each for block in blocks for each in _parted(block)]})


def _parted(block: Block) -> Iterable[Block]:
    """What the user has written is never set as a source's own words."""
    if block.kind != "quote" or all(sentence.by != "user" for sentence in block.sentences):
        return [block]
    runs = [(own, list(run)) for own, run in groupby(block.sentences, lambda sentence: sentence.by == "user")]
    return [
        block.model_copy(
            update={"id": digest(block.id, run[0].id), "kind": "paragraph" if own else "quote", "sentences": run}
        )
        for own, run in runs
    ]

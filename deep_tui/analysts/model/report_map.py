"""A report in a fifth of its tokens: enough for a model to say which parts a message is about."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from deep_tui.session.report import Block, Section, sentences_in
from deep_tui.strings import one_line
from deep_tui.text.words import language_of, terms

WHOLE = "all"
_OPENING = 44
"""Characters of each block."""
_MOST_BLOCKS = 70
"""In a longer report the openings are shorter."""
_SHOWN_WHOLE = 4
_LONGEST_SENTENCE = 200
_RANGE = re.compile(r"\b([CB]\d+(?:\.\d+)?)(?: ?[-–] ?([CB]?\d+(?:\.\d+)?))?")


class ReportMap:
    """A section is C1, a block B1, and a block's second sentence or row B1.2."""

    def __init__(self, sections: Sequence[Section], message: str, selection: str = "") -> None:
        self._ids: dict[str, str] = {}
        sentences = sentences_in(sections)
        named = closest([each.text for each in sentences], message, _SHOWN_WHOLE) if sentences else []
        self._whole = {selection, *(sentences[place].id for place in named)}
        self._selection = selection
        count = sum(len(section.blocks) for section in sections)
        self._opening = max(16, _OPENING * _MOST_BLOCKS // max(count, _MOST_BLOCKS))
        self.lines: list[str] = []
        blocks = 0
        for number, section in enumerate(sections, 1):
            self._add(f"C{number}", section.id, f"## {one_line(section.title, 80)}")
            for block in section.blocks:
                blocks += 1
                self._add_block(f"B{blocks}", block)

    def _add(self, label: str, key: str, text: str) -> None:
        self._ids[label] = key
        self.lines.append(f"{label} {text}{' <- SELECTED' * (key == self._selection)}")

    def _add_block(self, label: str, block: Block) -> None:
        text = block.text or " | ".join(block.header) or " ".join(each.text for each in block.sentences)
        count = len(block.rows or block.sentences)
        kind = "" if block.kind == "paragraph" else f"{block.kind}: "
        self._add(label, block.id, f"{kind}{one_line(text, self._opening)}{f' ({count})' * (count > 1)}")
        units = [(row.id, [each for cell in row.cells for each in cell.sentences]) for row in block.rows]
        for place, (key, sentences) in enumerate(units or [(each.id, [each]) for each in block.sentences], 1):
            self._ids[f"{label}.{place}"] = key
            if shown := [each for each in sentences if each.id in self._whole]:
                words = one_line(" | ".join(each.text for each in sentences), _LONGEST_SENTENCE)
                selected = any(each.id == self._selection for each in shown)
                self.lines.append(f"  {label}.{place} {words}{' <- SELECTED' * selected}")

    def parts(self, named: Iterable[str]) -> list[str]:
        """The ids for labels, ranges such as B2-B5, or "all". A label that is not on the map is passed over."""
        labels: list[str] = []
        for text in named:
            labels += [label for label in self._ids if label[0] == "C" and text.casefold() == WHOLE]
            for first, last in _RANGE.findall(text.upper()):
                labels += self._between(first, first[0] + last.lstrip("CB") if last else first)
        return list(dict.fromkeys(self._ids[label] for label in labels))

    def _between(self, first: str, last: str) -> list[str]:
        alike = [label for label in self._ids if (label[0], "." in label) == (first[0], "." in first)]
        if first in alike and last in alike:
            return alike[alike.index(first) : alike.index(last) + 1]
        block = first.partition(".")[0]  # a sentence that was miscounted is still in that block
        return [first] if first in alike else [block] if block in self._ids else []


def closest(texts: Sequence[str], wanted: str, count: int) -> list[int]:
    """The places of the texts that share its rarest words."""
    language = language_of(" ".join(texts[:20]))
    sought = set(terms(wanted, language))
    shared = [sought.intersection(terms(text, language)) for text in texts]
    spread = Counter(term for own in shared for term in own)
    scores = {place: sum(1 / spread[term] for term in own) for place, own in enumerate(shared) if own}
    return sorted(scores, key=lambda place: -scores[place])[:count]

"""Which of a table's rows a passage is about, so that no cell takes a neighbour's value."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal
from urllib.parse import unquote

from deep_tui.session.records import Evidence, Source
from deep_tui.session.table_records import Row
from deep_tui.text.sentences import sentence_spans
from deep_tui.text.words import tokens

Standing = Literal["heads", "page", "mentions", "unknown", "other"]
"""The row is named by the passage's heading, term or first cell; by its page's title; only in its text; or nowhere, and
then the passage is either nobody's or another row's.
"""
_TITLE_PARTS = re.compile(r" [-–—|·»] |: ")
_ASIDE = re.compile(r"\s*\([^()]*\)")
_SECTION_NUMBER = re.compile(r"^(?:[A-Z]|\d+)(?:\.\d+)*\.\s+")
_DEFINED_TERM = re.compile(r"\A(.{1,200})\n+ ")
_WORD = re.compile(r"[^\W_]+[+#]*")
_CODE_WORD = re.compile(r"\w+[+#]*")
_STARTS = r"(?<![A-Za-z\d])(?<![A-Za-z\d][-_])"
_ENDS = r"(?![A-Za-z\d+#]|[-_][A-Za-z\d]|\.\d)"
"""So that "git merge" is not found in "git-merge-base", nor "Python 3" in "Python 3.11"."""


def name_key(name: str) -> str:
    """Namesakes share it, whatever their case, spacing and punctuation."""
    return "".join(_WORD.findall(name.casefold())) or name


def merged(rows: Iterable[Row]) -> list[Row]:
    """Rows that share a name or an alias become the first of them, which keeps the others' names as aliases."""
    kept: dict[str, Row] = {}
    first_of: dict[str, str] = {}
    for row in rows:
        names = [row.name, *row.aliases]
        # An alias that two rows merely share, such as their maker, doesn't make them one.
        key = first_of.get(name_key(row.name)) or next((k for k in map(name_key, names) if k in kept), "")
        key = key or name_key(row.name)
        first = kept.get(key, row)
        aliases = {name_key(name): name for name in [*first.aliases, *names] if name_key(name) != key}
        kept[key] = first.model_copy(update={"aliases": list(aliases.values())})
        first_of = dict.fromkeys(aliases, key) | first_of | {key: key}
    return list(kept.values())


def pattern_for(names: Iterable[str]) -> re.Pattern[str]:
    """Spacing and punctuation may vary, except that a name in code keeps its underscores."""
    spelt = (r"[\W_]{0,3}".join(map(re.escape, _CODE_WORD.findall(name))) or re.escape(name) for name in names)
    longest_first = sorted(set(spelt), key=lambda each: (-len(each), each))
    return re.compile(f"{_STARTS}(?:{'|'.join(longest_first) or '(?!)'}){_ENDS}", re.IGNORECASE)


def cells_in(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().strip("|").split("|")]


def file_name(url: str) -> str:
    return unquote(url.rpartition("/")[2]) if url.startswith("file:") else ""


class RowNames:
    def __init__(self, names: Sequence[tuple[str, tuple[str, ...]]]) -> None:
        """Each row's id with its name and aliases."""
        self._rows: dict[str, set[str]] = {}
        self._names = {key: [*own, *filter(None, [_ASIDE.sub("", own[0])])] for key, own in names}
        for key, own in self._names.items():
            for name in own:
                self._rows.setdefault(name_key(name), set()).add(key)
        self._any = pattern_for(name for own in self._names.values() for name in own)
        self.owners_of_heading = lru_cache(maxsize=4096)(self._owners_of_heading)
        self.owners_of_title = lru_cache(maxsize=4096)(self._owners_of_title)

    @classmethod
    def of(cls, rows: Iterable[Row]) -> "RowNames":
        return _built(tuple((row.id, (row.name, *row.aliases)) for row in rows if not row.url))

    def named_in(self, text: str) -> set[str]:
        return {key for found in self._any.finditer(text) for key in self._rows.get(name_key(found[0]), ())}

    def standing(self, row: Row, source: Source, passage: Evidence) -> Standing:
        if row.url:
            return "page"
        lead = cells_in(passage.quote)[:1] if passage.quote.startswith("|") else _DEFINED_TERM.findall(passage.quote)
        headings = [each for each in reversed(passage.headings) if each not in source.title]
        owners = next(filter(None, map(self.owners_of_heading, [*lead, *headings])), set())
        if row.id in owners:
            return "heads"
        if not owners and row.id in (owners := self.owners_of_page(source)):
            return "page"
        text = f"{passage.table_header}\n{' > '.join(passage.headings)}\n{passage.quote}"
        if _pattern(tuple(self._names[row.id])).search(text) and row.id in self.named_in(text):
            return "mentions"
        return "other" if owners else "unknown"

    def said_of_another(self, row: Row, value: str, cited: Sequence[tuple[Source, Evidence]]) -> str:
        """The other row's name, if every sentence that states the value names that row first and this one nowhere."""
        if row.url or self.named_in(value) or not any(self.named_in(each.quote) - {row.id} for _, each in cited):
            return ""
        others, stating = [], pattern_for([value])
        for source, passage in cited:
            is_own = self.standing(row, source, passage) == "heads" or passage.quote.startswith("|")
            for sentence in (passage.quote[start:end] for start, end in sentence_spans(passage.quote)):
                if found := stating.search(sentence):
                    other = self._any.search(sentence, 0, found.start())
                    others.append(other[0] if other and not is_own and row.id not in self.named_in(sentence) else "")
        return others[0] if others and all(others) else ""

    def occurs_in(self, row: Row, source: Source, text: str) -> bool:
        own = _pattern(tuple(self._names[row.id]))
        return row.id in self.owners_of_page(source) or bool(own.search(source.title) or own.search(text))

    def owners_of_page(self, source: Source) -> set[str]:
        return self.owners_of_title(source.title, file_name(source.url))

    def _owners_of_title(self, title: str, file: str) -> set[str]:
        """A title that names several rows compares them, and belongs to none."""
        words = set(tokens(file.replace("_", " ")))
        filed = {key for key, own in self._names.items() if {*tokens(own[0])} <= words} if file else set()
        first, *others = _TITLE_PARTS.split(title)
        titled = next(filter(None, [self.named_in(first), *map(self.owners_of_heading, others)]), set())
        owners = filed if len(filed) == 1 else titled
        return owners if len(owners) == 1 else set()

    def _owners_of_heading(self, heading: str) -> set[str]:
        """A name must be most of a heading, since some rows are called by everyday words."""
        bare = _TITLE_PARTS.split(_SECTION_NUMBER.sub("", heading))[0].partition("(")[0] or heading
        if exact := self._rows.get(name_key(heading)):
            return exact
        named = sum(len(_WORD.findall(found[0])) for found in self._any.finditer(bare))
        return self.named_in(bare) if 2 * named >= len(_WORD.findall(bare)) else set()


_built = lru_cache(maxsize=4)(RowNames)
_pattern = lru_cache(maxsize=64)(pattern_for)

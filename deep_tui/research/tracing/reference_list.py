"""A text's references, footnotes and link definitions, and looking a citation up among them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote, unquote, urljoin

from deep_tui.strings import one_line
from deep_tui.text.passages import BIBLIOGRAPHY
from deep_tui.text.references import addresses_in

YEAR = r"(?:(?:1[5-9]|20)\d\d(?:-?[a-z])?|n\. ?d\.(?:-?[a-z])?)(?![\w/])"
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
LOWERED = str.maketrans(f"{RAISED}⁻˒", "0123456789-,")
PLACEHOLDER = "\ufdd4"
"""Followed by its index, it stands where an entry did. Unicode keeps it for a program's own use."""

_OTHER_TITLES = re.compile(
    r"(?:[\w-]+ )?(?:sources?|citations?|references?|(?:foot|end)?notes)(?: [\w-]+)?"
    r"|quellen|fuentes|fonti|参考资料|来源",
    re.IGNORECASE,
)
_HEADING = re.compile(r"#{1,6} ")
_FENCE = re.compile(r"[ >]*(?:[-*+] +|\d+[.)] +)?(`{3,}|~{3,})[^`]*")
_DEFINITION = re.compile(r" {0,3}\[(?:\^[^\]\s]+\]:|[^\[\]]+\]: *<?(?:https?://|www\.))")
_LABEL = re.compile(
    rf"\s*(?P<bullet>[-*+•] +)?(?:\\?[\[【](?P<named>\^?[^\[\]\s]+|[\d ,–-]+|[^\[\]]+(?=\]:))\\?[\]】](?!\():?"
    rf"|\(?(?P<number>\d{{1,3}})[.)](?= )|(?P<raised>[{RAISED}]+))? *"
)
ROUND_MARK = r"\((?P<round>\d{1,3}(?: ?[-–,;] ?\d{1,3})*)\)"
_SQUARE_OR_RAISED = re.compile(rf"\[\^?\d+\\?[\],–-]|[.,][{RAISED}]")
_CLOSING_ROUND_MARK = re.compile(rf"{ROUND_MARK}(?:[.。]| *(?:\||$))", re.MULTILINE)
_PATH = re.compile(
    r"(?!//|www\.)(?:/[A-Za-z]:)?[^:?\n]+\.(?:md|markdown|txt|pdf|docx|odt|rtf|html?|csv|xlsx|pptx|epub|eml)"
)
_LINK_TARGET = re.compile(r"\]\(")
_NAME = re.compile(r"[^\W\d_][\w’'-]*|\d{5,}")
_LONGEST_RANGE = 30


@dataclass
class Entry:
    text: str
    labels: list[str] = field(default_factory=list)
    """What a mark calls it: "3", "^note", or a link's name."""
    base: str = ""
    """The address of the text's own file."""

    @cached_property
    def addresses(self) -> tuple[str, ...]:
        named = [
            *re.findall(r"\]\(<?([^()<>]+)", self.text),
            _LABEL.sub("", self.text, count=1).rstrip(". ").strip("<>`"),
        ]
        files = filter(None, (file_address(each, self.base) for each in named))
        return addresses_in(_LINK_TARGET.sub(" (", self.text)) or tuple(files)[:1]

    @cached_property
    def works(self) -> list[str]:
        """Its addresses, or else its own words."""
        return list(self.addresses) or [one_line(_LABEL.sub("", self.text, count=1).replace("*", ""), 80)]


@dataclass
class _Authors:
    """What stands before a year in an entry."""

    entry: Entry
    leading: set[str]
    """Its first two names, and the initials of them all."""
    words: set[str]


class ReferenceList:
    def __init__(self, text: str, base: str = "") -> None:
        self.base = base
        self.entries: list[Entry] = []
        lines = text.split("\n")
        in_code = code_lines(lines)
        prose = ["" if place in in_code else line for place, line in enumerate(lines)]
        listed = [each for start, end in _lists(prose) for each in _entries(prose, start, end)]
        taken = {place for start, end in listed for place in range(start, end)}
        loose = (place for place, line in enumerate(prose) if place not in taken and _stands_alone(line))
        for start, end in sorted([*listed, *((place, _end_of_note(prose, place)) for place in loose)]):
            words = " ".join(map(str.strip, lines[start:end]))
            lines[start:end] = [f"\n{PLACEHOLDER}{len(self.entries)}\n", *[""] * (end - start - 1)]
            self.entries.append(Entry(words, _labels(words), base))
        self.body = "\n".join(lines)
        """The text with a placeholder for each entry."""

    def labelled(self, mark: str) -> list[Entry]:
        """What "2", "1, 4–6" or "^a" refers to. Nothing, unless every part of it is an entry's label."""
        found = [self._by_label.get(name) for name in labels_in(mark)]
        return [entry for entry in found if entry] if all(found) else []

    @cached_property
    def cited_in_round_brackets(self) -> bool:
        """In a text that cites its list in another way, "(1)" is an equation or a step."""
        lines = self.body.split("\n")
        in_code = code_lines(lines)
        prose = re.sub("`[^`]*`", "", "\n".join(line for place, line in enumerate(lines) if place not in in_code))
        closing = (found["round"] for found in _CLOSING_ROUND_MARK.finditer(prose))
        return not _SQUARE_OR_RAISED.search(prose) and any(map(self.labelled, closing))

    def by_author(self, names: str, year: str) -> list[Entry]:
        """The entries of that year whose names are nearest to these, and start with one or abbreviate to one."""
        wanted, words = set(_names(names)), set(_names(names.upper()))
        scored = [
            ((len(words & each.words), -len(each.words - words)), each.entry)
            for each in self._by_year.get(_plain_year(year), [])
            if not wanted.isdisjoint(each.leading)
        ]
        best = max((score for score, _ in scored), default=None)
        return [entry for score, entry in scored if score == best]

    @cached_property
    def _by_label(self) -> dict[str, Entry]:
        return {label: entry for entry in self.entries for label in entry.labels}

    @cached_property
    def _by_year(self) -> dict[str, list[_Authors]]:
        by_year: dict[str, list[_Authors]] = {}
        for entry in self.entries:
            text = re.sub(r"https?://\S+", "", entry.text)
            for year, start in {
                _plain_year(each[0]): each.start() for each in [*re.finditer(YEAR, text)][::-1]
            }.items():
                names = _names(text[:start])
                leading = {*names[:2], "".join(name[0] for name in names)}
                by_year.setdefault(year, []).append(_Authors(entry, leading, set(_names(text[:start].upper()))))
        return by_year


def file_address(target: str, base: str) -> str:
    """Of a file that a text names by its path, if the text is a file itself. Whether it may be read is asked later."""
    path = unquote(target.removeprefix("file://").partition("#")[0])
    return urljoin(base, quote(path, safe="/:")) if base and _PATH.fullmatch(path) else ""


def labels_in(mark: str) -> list[str]:
    mark = mark.translate(LOWERED).strip().casefold()
    if not re.fullmatch(r"\d+(?: ?[-–,;] ?\d+)*", mark):
        return [mark]
    spans = [(int(first), int(last or first)) for first, last in re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", mark)]
    return [str(n) for first, last in spans for n in range(first, min(last, first + _LONGEST_RANGE) + 1)]


def code_lines(lines: list[str]) -> set[int]:
    inside, opened = set(), ""
    for place, line in enumerate(lines):
        fence = _FENCE.fullmatch(line)
        if opened or fence:
            inside.add(place)
        if fence and not opened:
            opened = fence[1]
        elif fence and fence[1].startswith(opened):
            opened = ""
    return inside


def _lists(lines: list[str]) -> Iterator[tuple[int, int]]:
    """What stands under a title such as "Sources", unless it is about the sources of a river. In any language, also
    a numbered list of addresses that ends a text with marks such as [1].
    """
    titles = [place for place, line in enumerate(lines) if _title(line) is not None]
    found = False
    for start, end in zip(titles, [*titles[1:], len(lines)], strict=False):
        entries = [" ".join(lines[first:last]) for first, last in _entries(lines, start + 1, end)]
        title = _title(lines[start]) or ""
        addressed = sum(bool(addresses_in(each)) for each in entries)
        is_a_list = bool(entries) and all(_LABEL.sub("", each, count=1) != each.lstrip() for each in entries)
        is_marked = any(re.search(rf"[\[(]1[\]),–-]|{RAISED[1]}", line) for line in lines[:start])
        # A numbered list of notes may be the text's own claims, unless marks refer to it.
        names_works = is_a_list and (is_marked or all(re.search(YEAR, each) for each in entries))
        if BIBLIOGRAPHY.fullmatch(title) or (
            _OTHER_TITLES.fullmatch(title) and (names_works or _most(addressed, entries))
        ):
            found = True
            yield start + 1, end
    firsts = [place for place, line in enumerate(lines) if _labels(line) == ["1"]]
    if firsts and not found and any(re.search(r"\[\d+[\],–-]|\(1\)\.", line) for line in lines[: firsts[-1]]):
        entries = [" ".join(lines[first:last]) for first, last in _entries(lines, firsts[-1], len(lines))]
        if _most(sum(bool(addresses_in(each)) for each in entries), entries):
            yield firsts[-1], len(lines)


def _most(count: int, entries: list[str]) -> bool:
    return count > len(entries) / 2


def _title(line: str) -> str | None:
    words = line.strip("#*_:： \t")
    is_title = _HEADING.match(line) or BIBLIOGRAPHY.fullmatch(words) or _OTHER_TITLES.fullmatch(words)
    return words if is_title else None


def _entries(lines: list[str], start: int, end: int) -> Iterator[tuple[int, int]]:
    """An entry may be wrapped, and there may be no blank line between two. Remarks among them are no entries."""
    runs: list[list[int]] = []
    for place in range(start, end):
        if not (line := lines[place]).strip():
            continue
        above = lines[place - 1] if runs else ""
        label = _LABEL.match(line)
        is_complete = bool(addresses_in(above)) or above.rstrip().endswith(".")
        names_another = line[0].isupper() and is_complete and re.search(rf"[(, ]{YEAR}[).]", line)
        if (
            not above.strip()
            or (label and label[0].strip())
            or names_another
            or (addresses_in(above) and addresses_in(line))
        ):
            runs.append([])
        runs[-1].append(place)
    for run in runs:
        words = " ".join(lines[place] for place in run)
        if _labels(words) or addresses_in(words) or re.search(YEAR, words):
            yield run[0], run[-1] + 1


def _stands_alone(line: str) -> bool:
    """A footnote, a link's definition and "[3] … https://…" need no title above them."""
    label = _LABEL.match(line)
    is_marked = label and not label["bullet"] and (label["raised"] or (label["named"] or "").isdecimal())
    return bool(_DEFINITION.match(line) or (is_marked and addresses_in(line)))


def _end_of_note(lines: list[str], start: int) -> int:
    later = (place for place in range(start + 1, len(lines)) if not lines[place].startswith(("  ", "\t")))
    return next(later, len(lines))


def _labels(entry: str) -> list[str]:
    label = _LABEL.match(entry)
    name = label and (label["named"] or label["number"] or label["raised"])
    return labels_in(name) if name else []


def _names(text: str) -> list[str]:
    """Its capitalised words, and those of scripts without capitals, however they are accented."""
    bare = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return [re.sub("['’]s$", "", name).casefold() for name in _NAME.findall(bare) if not name[0].islower()]


def _plain_year(year: str) -> str:
    return re.sub(r"[ .-]", "", year)

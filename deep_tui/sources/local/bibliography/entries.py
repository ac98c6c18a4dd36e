"""What a bibliography says of one work, whatever its format."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from deep_tui.session.records import Publication
from deep_tui.strings import one_line


class Name(NamedTuple):
    surname: str
    """All of an organisation's name."""
    given: str = ""
    suffix: str = ""

    @classmethod
    def inverted(cls, text: str) -> "Name":
        """From "King, Martin Luther, Jr."."""
        return cls(*(part.strip() for part in text.split(",", 2)))

    def __str__(self) -> str:
        return one_line(f"{self.given} {self.surname} {self.suffix}")


@dataclass(frozen=True)
class Entry:
    title: str
    publication: Publication
    attachments: list[str] = field(default_factory=list)
    """Paths as they were written, perhaps on another machine."""
    url: str = ""


@dataclass(frozen=True)
class Parsed:
    entries: list[Entry]
    problem: str = ""
    """Why some or all of the file was of no use."""


def authorship(names: Iterable[Name]) -> dict[str, list[str]]:
    """The two fields of a Publication that name its authors."""
    names = [name for name in names if name.surname.strip()]
    return {"authors": [str(name) for name in names], "surnames": [one_line(name.surname) for name in names]}


def bare_doi(text: str) -> str:
    """Without "doi:" or "https://doi.org/" before it."""
    found = re.search(r"10\.\d+(?:\.\d+)*/\S+", text)
    return found[0] if found else ""


def numeric_date(text: str) -> str:
    """The ISO form of "2019/04//", "2019-4-9" or "c. 2019". A season, a range's end and a zero are dropped."""
    found = re.search(r"(?<!\d)(\d{4})(?!\d)(?:[-/](0?[1-9]|1[0-2])(?!\d)(?:[-/](0?[1-9]|[12]\d|3[01])(?!\d))?)?", text)
    return "-".join(part.zfill(2) for part in found.groups() if part) if found else ""


def without_markup(text: str) -> str:
    """Zotero keeps italics and the like in a title as these few tags."""
    return one_line(re.sub(r"</?(?:i|b|em|sub|sup|sc|span)(?: [^<>]*)?>", "", text))

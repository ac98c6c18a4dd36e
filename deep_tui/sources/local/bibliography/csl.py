"""CSL-JSON."""

import re
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from deep_tui.session.records import Publication
from deep_tui.sources.local.bibliography import entries
from deep_tui.sources.local.bibliography.entries import Entry, Name, Parsed
from deep_tui.strings import one_line

_ENTRY_TYPES = {
    "article-journal": "article", "paper-conference": "inproceedings", "book": "book", "chapter": "incollection",
    "thesis": "phdthesis", "report": "techreport",
}  # fmt: skip


class _Variables(BaseModel):
    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"), coerce_numbers_to_str=True)


class _Person(_Variables):
    family: str = ""
    given: str = ""
    suffix: str = ""
    dropping_particle: str = ""
    non_dropping_particle: str = ""
    literal: str = ""

    def name(self) -> Name:
        surname = self.literal or f"{self.non_dropping_particle} {self.family}"
        return Name(surname, f"{self.given} {self.dropping_particle}", self.suffix)


class _Date(_Variables):
    date_parts: list[list[Any]] = Field(default_factory=list)
    raw: str = ""
    literal: str = ""

    def __str__(self) -> str:
        return "-".join(map(str, self.date_parts[0])) if self.date_parts else self.raw or self.literal


class _Item(_Variables):
    id: str = ""
    type: str = ""
    citation_key: str = ""
    title: str = ""
    author: list[_Person] = Field(default_factory=list)
    editor: list[_Person] = Field(default_factory=list)
    issued: _Date | str = ""
    container_title: str = ""
    publisher: str = ""
    version: str = ""
    note: str = ""
    DOI: str = ""
    URL: str = ""


def parse(text: str) -> Parsed:
    try:
        return Parsed(list(map(_entry, TypeAdapter(list[_Item]).validate_json(text))))
    except ValidationError as error:
        mistake = error.errors()[0]
        place = f"Item {mistake['loc'][0]}: " if mistake["loc"] else ""
        return Parsed([], f"It can't be read as CSL-JSON. {place}{one_line(mistake['msg'])}. Export it again.")


def _entry(item: _Item) -> Entry:
    pinned = re.search(r"^Citation Key: *(\S+)", item.note, re.IGNORECASE | re.MULTILINE)
    own_id = "" if "://" in item.id or item.id.isdigit() else item.id  # Zotero's ids are addresses, and no keys
    publication = Publication(
        **entries.authorship(person.name() for person in item.author or item.editor),
        published=entries.numeric_date(str(item.issued)),
        venue=entries.without_markup(item.container_title or item.publisher),
        version=one_line(item.version),
        doi=entries.bare_doi(item.DOI),
        citation_key=one_line(item.citation_key or (pinned[1] if pinned else own_id)),
        entry_type=_ENTRY_TYPES.get(item.type, "misc"),
    )
    return Entry(entries.without_markup(item.title), publication, url=item.URL)

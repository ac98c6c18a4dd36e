"""RIS."""

from typing import Any

import rispy

from deep_tui.session.records import Publication
from deep_tui.sources.local.bibliography import entries
from deep_tui.sources.local.bibliography.entries import Entry, Name, Parsed

_ENTRY_TYPES = {
    "JOUR": "article", "CONF": "inproceedings", "CPAPER": "inproceedings", "BOOK": "book", "CHAP": "incollection",
    "THES": "phdthesis", "RPRT": "techreport",
}  # fmt: skip
_TAGS = {tag: tag for tag in rispy.TAG_KEY_MAPPING}
_REPEATED = [*rispy.LIST_TYPE_TAGS, "L1", "L2", "L4"]


def parse(text: str) -> Parsed:
    # A record is kept only once it is ended, and some exports leave the last one open.
    records = rispy.loads(f"{text}\nER  - ", mapping=_TAGS, list_tags=_REPEATED, skip_unknown_tags=True)
    return Parsed(list(map(_entry, records)))


def _entry(record: dict[str, Any]) -> Entry:
    def first(*tags: str) -> Any:
        return next(filter(None, map(record.get, tags)), "")

    key = first("ID")
    publication = Publication(
        **entries.authorship(map(Name.inverted, first("AU", "A1", "A2", "A3"))),
        published=max((entries.numeric_date(first(tag)) for tag in ("PY", "Y1", "DA")), key=len),
        venue=entries.without_markup(first("T2", "JF", "JO", "JA", "PB")),
        doi=entries.bare_doi(first("DO")),
        citation_key="" if key.isdigit() else key,  # a number is a database's own
        entry_type=_ENTRY_TYPES.get(first("TY"), "misc"),
    )
    attachments = [*first("L1"), *first("L2"), *first("L4")]
    return Entry(entries.without_markup(first("TI", "T1")), publication, attachments, " ".join(first("UR")))

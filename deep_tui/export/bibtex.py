"""The cited sources as BibTeX entries."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain, count

from deep_tui.export.citations import letters, link_to, moment, short_author, title_of, year_of
from deep_tui.export.edition import Edition, Rendered
from deep_tui.session.records import Publication, Source
from deep_tui.strings import one_line

# BibTeX counts braces even when they are escaped, so they are spelled out.
_SPELLED = {
    "\\": "backslash", "{": "braceleft", "}": "braceright", "~": "asciitilde", "^": "asciicircum",
    "<": "less", ">": "greater", "|": "bar",
}  # fmt: skip
_TEX = str.maketrans(
    {char: f"\\{char}" for char in "#$%&_"} | {char: f"\\text{name}{{}}" for char, name in _SPELLED.items()}
)
_VERBATIM = str.maketrans({char: f"%{ord(char):02X}" for char in "\\{} "})

_PART_READ = {"abstract_only": "Only the abstract was read", "snippet_only": "Only a search snippet was read"}
_VENUE_FIELDS = {
    "article": "journal", "inproceedings": "booktitle", "incollection": "booktitle", "book": "publisher",
    "phdthesis": "school", "mastersthesis": "school", "thesis": "institution", "techreport": "institution",
    "report": "institution",
}  # fmt: skip
_ORGANISATION = re.compile(
    r"\b(?:and|of|for|organi[sz]ation|association|society|institute|agency|group|team|consortium|committee)\b", re.I
)


def to_bibtex(edition: Edition) -> Rendered:
    sources = edition.citations.sources
    entries: dict[str, str] = {}
    for source, key in zip(sources, citation_keys(sources), strict=True):
        publication = source.publication
        kind = publication.entry_type or ("article" if publication.venue and source.kind == "paper" else "misc")
        fields = "".join(f"  {name} = {{{value}}},\n" for name, value in _fields(source, kind).items() if value)
        entries.setdefault(key, f"@{kind}{{{key},\n{fields}}}\n")
    return Rendered("\n".join(["% Made by deep-tui\n", *entries.values()]).encode())


def citation_keys(sources: Sequence[Source]) -> list[str]:
    """The user's own, which a paper shares with its supplement, or else one made of author, year and title."""
    keys, taken = [], {source.publication.citation_key for source in sources}
    for source in sources:
        stem = _key(source)
        free = (key for key in chain([stem], (stem + letters(index) for index in count(1))) if key not in taken)
        keys.append(source.publication.citation_key or next(free))
        taken.add(keys[-1])
    return keys


def _key(source: Source) -> str:
    def words(text: str) -> list[str]:
        return re.findall(r"[a-z0-9]+", unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower())

    author = words(short_author(source))[:1] or ["source"]
    return "".join([*author, year_of(source), *[word for word in words(source.title) if len(word) > 3][:1]])


def _fields(source: Source, kind: str) -> dict[str, str]:
    """A work that a bibliography describes needs no path on this computer."""
    publication = source.publication
    url = link_to(source) or ("" if publication.entry_type else one_line(source.url).translate(_VERBATIM))
    return {
        "author": " and ".join(_authors(publication)),
        "title": f"{{{_tex(title_of(source))}}}",  # the inner braces keep its capitals
        _VENUE_FIELDS.get(kind, "howpublished"): _tex(publication.venue or source.site),
        "year": year_of(source),
        "version": _tex(publication.version),
        "doi": one_line(publication.doi).translate(_VERBATIM),
        "url": url,
        "urldate": f"{moment(source.saved_at):%Y-%m-%d}" if source.saved_at and url else "",
        "note": _PART_READ.get(source.part_read, ""),
    }


def _authors(publication: Publication) -> list[str]:
    if not publication.surnames:
        return list(map(_author, publication.authors))
    return [
        ", ".join(map(_tex, filter(None, [surname, suffix, given]))) if given else f"{{{_tex(surname)}}}"
        for surname, given, suffix in publication.name_parts()
    ]


def _author(name: str) -> str:
    """Braces keep "Food and Drug Administration" one author."""
    return f"{{{_tex(name)}}}" if _ORGANISATION.search(name) or name.count(",") > 1 else _tex(name)


def _tex(text: str) -> str:
    return one_line(text).translate(_TEX)

"""A source's title, authors and so on as the user sees and corrects them, in the workstation and in the shell."""

import re
from typing import Any

from deep_tui.errors import UsageError
from deep_tui.session.events import SourceCorrected
from deep_tui.session.records import Publication, Source
from deep_tui.sources.local.bibliography.entries import authorship, bare_doi, numeric_date
from deep_tui.strings import one_line

AUTHORS_EXAMPLE = "Lee, Ann; Kim, Bo; {World Health Organization}"


def details_of(source: Source) -> dict[str, str]:
    publication = source.publication
    return {
        "title": source.title,
        "authors": "; ".join(publication.inverted_names()),
        "date": publication.published,
        "venue": publication.venue,
        "doi": publication.doi,
        "key": publication.citation_key,
    }


def correction(source: Source, typed: dict[str, str]) -> SourceCorrected | None:
    """Of those `typed` details that differ. An empty one is cleared, and one that makes no sense raises UsageError."""
    before = details_of(source)
    changed = {name: one_line(text) for name, text in typed.items() if one_line(text) != before[name]}
    if not changed:
        return None
    if changed.get("title") == "":
        raise UsageError("The title is empty. Type one.")
    fields = {field: value for name, text in changed.items() for field, value in _fields(name, text).items()}
    return SourceCorrected(
        url=source.url, title=changed.get("title"), publication=Publication(**fields), corrected=list(fields)
    )


def _fields(name: str, text: str) -> dict[str, Any]:
    match name:
        case "authors":
            from deep_tui.sources.local.bibliography.bibtex import names_in

            return authorship(names_in(re.sub(r" *;[ ;]*", " and ", text.strip("; "))))
        case "date" if text and not _is_date(text):
            raise UsageError(f"“{text}” is no date. Give it as 2024, 2024-03 or 2024-03-05.")
        case "date":
            return {"published": text}
        case "doi" if text and not bare_doi(text):
            raise UsageError(f"“{text}” is no DOI. One begins with 10., as in 10.1000/182.")
        case "doi":
            return {"doi": bare_doi(text)}
        case "key" if re.search(r"""[\s,{}()\\"#%~=]""", text):
            raise UsageError(f"“{text}” can't be a citation key. Use letters, digits and _ : . or -, as in lee2024.")
        case "key":
            return {"citation_key": text.removeprefix("@")}
        case "venue":
            return {"venue": text}
    return {}


def _is_date(text: str) -> bool:
    return numeric_date(text) == text

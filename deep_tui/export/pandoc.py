"""Citations that Pandoc's citeproc sets in any journal's style."""

import json
import re
from typing import Any

from deep_tui.export.bibtex import citation_keys
from deep_tui.export.citations import link_to, moment, title_of
from deep_tui.export.edition import Edition
from deep_tui.session.records import Source
from deep_tui.strings import one_line

_BARE_KEY = re.compile(r"\w+(?:[:.#$%&+?<>~/-]\w+)*")
_TYPES = {"inproceedings": "paper-conference", "book": "book", "incollection": "chapter", "phdthesis": "thesis"}


class PandocCitations:
    """Its keys are those of the BibTeX export."""

    def __init__(self, edition: Edition) -> None:
        self._sources = edition.citations.sources
        self._keys = dict(zip((source.id for source in self._sources), citation_keys(self._sources), strict=True))
        self._evidence = {note.evidence.id: note.evidence for note in edition.notes}

    def label(self, evidence_ids: list[str], signal: str) -> str:
        """As in "[see @lee2021, pp. 3, 7; @kim2020]"."""
        pages: dict[str, set[int]] = {}
        for item in (self._evidence[key] for key in evidence_ids):
            pages.setdefault(self._keys[item.source_id], set()).update(filter(None, [item.page]))
        cited = "; ".join(_cite(key, sorted(numbers)) for key, numbers in pages.items())
        return f"[{signal} {cited}]" if signal else f"[{cited}]"

    def metadata(self) -> str:
        """The works that are not in the user's bibliography. Those that are would be overridden by an entry here."""
        items = [_item(each, self._keys[each.id]) for each in self._sources if not each.publication.citation_key]
        lines = "".join(f"- {json.dumps(item, ensure_ascii=False)}\n" for item in items)
        return lines and f"---\nreferences:\n{lines}---"


def without_citations(markdown: str) -> str:
    """Pandoc would take the @property of a page about Python for one."""
    return re.sub(r"(?<![^\W_])@", r"\\@", markdown)


def _cite(key: str, pages: list[int]) -> str:
    locator = f", {'pp.' if pages[1:] else 'p.'} {', '.join(map(str, pages))}" if pages else ""
    return (f"@{key}" if _BARE_KEY.fullmatch(key) else f"@{{{key}}}") + locator


def _item(source: Source, key: str) -> dict[str, Any]:
    publication = source.publication
    usual_type = "article-journal" if source.kind == "paper" else "webpage" if link_to(source) else "document"
    item = {
        "id": key,
        "type": _TYPES.get(publication.entry_type, usual_type),
        "title": _literal(title_of(source)),
        "author": [
            {"family": _literal(surname), "given": _literal(given), **({"suffix": _literal(suffix)} if suffix else {})}
            if given
            else {"literal": _literal(surname)}
            for surname, given, suffix in publication.name_parts()
        ],
        "issued": _literal(publication.published),
        "container-title": _literal(publication.venue or source.site),
        "DOI": _literal(publication.doi),
        "URL": _literal(link_to(source)),
        "accessed": f"{moment(source.saved_at):%Y-%m-%d}" if source.saved_at and link_to(source) else "",
    }
    return {name: value for name, value in item.items() if value}


def _literal(text: str) -> str:
    """Pandoc reads metadata as Markdown."""
    return re.sub(r"""[\\`*_{}\[\]<>$@^~&#|'"!]|(?<=-)-|(?<=\.)\.""", r"\\\g<0>", one_line(text))

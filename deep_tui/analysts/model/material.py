"""Evidence as a prompt shows it: under a short number, with what is needed to weigh it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from deep_tui.analysts.model.citations import Citable
from deep_tui.analysts.protocol import QuotedSection, Topic
from deep_tui.ranking.quotes import Quote
from deep_tui.session.records import Evidence, Source
from deep_tui.strings import one_line

_FOOTNOTE = re.compile(r"(?<![\w)])\[(\d+)\]")
_CODE = re.compile(r"(```.*?(?:```|\Z))", re.DOTALL)
_MUST_USE = "MUST BE USED"


@dataclass(frozen=True)
class Item:
    """What a template gets for each piece of its material. Users' templates rely on these names."""

    number: int
    text: str
    group: str = ""
    """What it is listed under: usually its source."""
    remarks: str = ""
    heading: str = ""
    around: str = ""
    """Always empty. Copies of older templates read it."""
    quotes: tuple[str, ...] = ()
    """For a sentence, the quotes that it cites."""
    offset: int = 0
    """Where it stands in its source, so that a source's sections are shown in their own order."""
    is_finding: bool = False
    """A chapter's sentence with its marks. Its number is its place in the chapter, and is not shown."""


@dataclass
class NumberedSections:
    """Sections as items. Each passage has a number, and citing that makes it evidence."""

    sections: Sequence[QuotedSection]
    already_cited: Sequence[str] = ()
    """Evidence that a report under revision cites. It takes the first numbers, whether or not it is shown."""
    numbers: dict[str, int] = field(init=False)

    def __post_init__(self) -> None:
        keys = (*self.already_cited, *(quote.evidence.id for section in self.sections for quote in section))
        self.numbers = {key: number for number, key in enumerate(dict.fromkeys(keys), 1)}

    def items(self) -> list[Item]:
        return [self._item(section) for section in self.sections]

    def citable(self, shown: int) -> Citable:
        keys = (*self.already_cited, *(quote.evidence.id for section in self.sections[:shown] for quote in section))
        return Citable({self.numbers[key]: key for key in keys})

    def _item(self, section: QuotedSection) -> Item:
        first, lines, header = section[0], [], ""
        for quote in section:
            item = quote.evidence
            text = _as_data(item.quote) if item.table_header == header else quoted(item)
            label = "" if quote is first else f"[{self.numbers[item.id]}] "
            lines.append(f"{label}{text} {{{_MUST_USE}}}" if quote.pinned else f"{label}{text}")
            header = item.table_header
        page = f"page {first.evidence.page}" if first.evidence.page else ""
        headings = [each for each in first.evidence.headings if each not in first.source.title][-2:]
        return Item(
            self.numbers[first.evidence.id],
            "\n".join(lines),
            describe(first.source, first.trusted),
            heading=one_line(", ".join(filter(None, [" > ".join(headings), page])), 200),
            offset=first.evidence.start,
        )


def describe(source: Source, trusted: bool = False) -> str:
    publication, authors = source.publication, source.publication.authors
    facts = [
        source.site,
        "" if source.kind == "web" else source.kind,
        f"{authors[0]} et al." if len(authors) > 1 else "".join(authors),
        publication.published or "undated",
        publication.version and f"version {publication.version}",
        "abstract only" if source.abstract_only else "",
        "search snippet only" if source.snippet_only else "",
        "trusted by the user" if trusted else "",
    ]
    return f"{one_line(source.title, 80)} ({one_line(', '.join(filter(None, facts)), 160)})"


def quoted(evidence: Evidence) -> str:
    return _as_data(f"{evidence.table_header}\n{evidence.quote}" if evidence.table_header else evidence.quote)


def _as_data(text: str) -> str:
    """A page's footnote marks and line starts are kept from looking like ours. Its code stays as it is."""
    parts = _CODE.split(text.strip())
    parts[::2] = [re.sub(r"\n+", "\n  ", _FOOTNOTE.sub(r"(\1)", prose)) for prose in parts[::2]]
    return "".join(parts)


def quote_items(quotes: Sequence[Quote]) -> list[Item]:
    """Numbered from 1."""
    return [
        Item(
            number,
            quoted(quote.evidence),
            describe(quote.source, quote.trusted),
            _remarks(quote),
            offset=quote.evidence.start,
        )
        for number, quote in enumerate(quotes, 1)
    ]


def opening_of(section: Iterable[Quote], characters: int) -> str:
    """On one line, for the roles that need the drift of a section and not its words."""
    return one_line(" ".join(quoted(quote.evidence) for quote in section), characters)


def numbered_outline(topics: Sequence[Topic], prefix: str = "") -> dict[str, Topic]:
    """Every chapter and topic under a label such as "2" or "2.1"."""
    outline: dict[str, Topic] = {}
    for position, topic in enumerate(topics, 1):
        outline[f"{prefix}{position}"] = topic
        outline |= numbered_outline(topic.topics, f"{prefix}{position}.")
    return outline


def _remarks(quote: Quote) -> str:
    remarks = [
        f'under "{one_line(quote.evidence.headings[-1], 60)}"' if quote.evidence.headings else "",
        f"{len(quote.copies)} more say this" if quote.copies else "",
        _MUST_USE if quote.pinned else "",
    ]
    return "; ".join(filter(None, remarks))

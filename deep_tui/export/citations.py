"""Labels in the text and lines in the list of sources, in each citation style."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import quote

from deep_tui.export.labels import label
from deep_tui.session.records import Evidence, Source
from deep_tui.session.report import Report
from deep_tui.session.state import Session
from deep_tui.settings.research import CitationStyle
from deep_tui.strings import one_line
from deep_tui.urls import place

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_AUTHORS = 6
_LAST_TIME = 253402300799  # the end of the year 9999


@dataclass(frozen=True)
class Reference:
    """A line of the list of sources, in parts, so that a format can set the title and the address apart."""

    before: str
    title: str
    after: str
    address: str
    link: str
    """Empty unless the source is on the web."""
    remark: str

    def __str__(self) -> str:
        return f"{self.before}{self.title}{self.after}{self.address}{self.remark}"


class Citations:
    """For one version of a report. Numbers count quotes, so two from the same page have two numbers."""

    def __init__(
        self, session: Session, report: Report, style: CitationStyle | None = None, language: str = "en"
    ) -> None:
        self._session = session
        self._language = language
        wanted: str = style or report.citation_style
        self.for_pandoc = wanted == "pandoc"
        self.style = "author-year" if self.for_pandoc else wanted
        """Only Markdown can leave its citations to Pandoc."""
        self.numbers = report.citation_numbers()
        """By evidence id."""
        self.sources = list({source.id: source for source in map(self.source_of, self.numbers)}.values())
        """Those cited, in the order of the list of sources."""
        self._years = self._distinct_years()
        if self.style == "author-year":
            self.sources.sort(key=lambda source: (short_author(source).casefold(), self._years[source.id]))

    def source_of(self, evidence_id: str) -> Source:
        return self._session.source_of(evidence_id)

    def label(self, *evidence_ids: str) -> str:
        """For one sentence's evidence: "[1, 2]", "¹ ²" or "(Lee & Kim, 2021, p. 3; sqlite.org, n.d.)"."""
        if not evidence_ids:
            return ""
        if self.style == "author-year":
            return f"({'; '.join(dict.fromkeys(map(self._author_year, evidence_ids)))})"
        numbers = [str(number) for number in self.numbers_of(evidence_ids)]
        return f"[{', '.join(numbers)}]" if self.style == "numbered" else " ".join(numbers).translate(_SUPERSCRIPTS)

    def numbers_of(self, evidence_ids: Iterable[str]) -> list[int]:
        return sorted({self.numbers[key] for key in evidence_ids})

    def page(self, evidence_id: str) -> str:
        page = self._session.evidence[evidence_id].page
        return label("page", self._language).format(page) if page else ""

    def reference(self, source: Source) -> Reference:
        """`str()` of it is the whole line."""
        publication, title = source.publication, title_of(source)
        authors = ", ".join(publication.authors[:_MOST_AUTHORS]) + (
            " et al." if publication.authors[_MOST_AUTHORS:] else ""
        )
        if self.style == "author-year":
            before = f"{authors or short_author(source)} ({self._years.get(source.id) or self._year(source)})."
        else:
            before = authors and _with_stop(authors)
        facts = [
            publication.venue or source.site,
            publication.version,
            publication.published,
            publication.doi and f"doi:{publication.doi}",
        ]
        details = one_line(", ".join(filter(None, facts)))
        remarks = [label(source.part_read, self._language)] if source.part_read else []
        if source.saved_at:
            remarks.append(label("saved", self._language).format(f"{moment(source.saved_at):%Y-%m-%d %H:%M} UTC"))
        return Reference(
            before=before and f"{one_line(before)} ",
            title=title,
            after=f"{_with_stop(title).removeprefix(title)} {details and f'{_with_stop(details)} '}",
            address=address_of(source),
            link=link_to(source),
            remark=f" ({'; '.join(remarks)})" if remarks else "",
        )

    def _author_year(self, evidence_id: str) -> str:
        source = self.source_of(evidence_id)
        year = self._years.get(source.id) or self._year(source)
        return ", ".join(filter(None, [short_author(source), year, self.page(evidence_id)]))

    def _year(self, source: Source) -> str:
        return year_of(source) or label("undated", self._language)

    def _distinct_years(self) -> dict[str, str]:
        """An author's works of one year become 2021a and 2021b."""
        alike = defaultdict(list)
        for source in self.sources:
            alike[short_author(source), self._year(source)].append(source.id)
        return {
            key: year if len(keys) == 1 else f"{year}{'' if year.isdigit() else '-'}{letters(index)}"
            for (_, year), keys in alike.items()
            for index, key in enumerate(keys)
        }


def is_read_by_ocr(evidence: Evidence, source: Source) -> bool:
    """Its words were recognised in a picture, and so may be misread."""
    return evidence.page in source.ocr_pages if evidence.page else bool(source.ocr_pages)


def letters(index: int) -> str:
    """a to z, then aa, ab and so on."""
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(ord("a") + index % 26)


def short_author(source: Source) -> str:
    """Surnames; or, for a text that names nobody, its site or its title."""
    names = source.publication.cited_names()
    if len(names) > 2:
        return f"{names[0]} et al."
    return " & ".join(names) or source.site or one_line(title_of(source), 40)


def year_of(source: Source) -> str:
    year = re.match(r"[0-9]{4}", source.publication.published)
    return year[0] if year else ""


def title_of(source: Source) -> str:
    return one_line(source.title) or address_of(source)


def address_of(source: Source) -> str:
    return one_line(place(source.final_url or source.url))


def link_to(source: Source) -> str:
    """Only web addresses become links, with nothing in them that could end a link in any format."""
    url = source.final_url or source.url
    return quote(url, safe="%/:?#@!$&'()*+,;=[]") if re.match(r"https?://", url, re.IGNORECASE) else ""


def moment(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp if 0 < timestamp < _LAST_TIME else 0, UTC)


def _with_stop(text: str) -> str:
    return text if text.endswith(tuple(".?!。？！")) else f"{text}."

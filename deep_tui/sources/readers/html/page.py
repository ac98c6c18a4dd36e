"""Web pages: the main text, and what the page says about itself."""

import re
from collections import defaultdict
from contextlib import suppress
from urllib.parse import urljoin

from deep_tui.errors import SourceError
from deep_tui.session.records import Publication
from deep_tui.settings.reading import ReadingSettings
from deep_tui.sources.documents import Document
from deep_tui.sources.readers.html.appearance import Element
from deep_tui.sources.readers.html.blocks import blocks_of, links_of, parse_page
from deep_tui.sources.readers.html.main_text import main_blocks
from deep_tui.sources.readers.publication import doi_in, stated_date, version_in
from deep_tui.sources.readers.raw import WithLinks
from deep_tui.strings import one_line
from deep_tui.text.blocks import joined
from deep_tui.text.dates import iso_date

_DATE_FIELDS = (
    "citation_publication_date", "citation_date", "citation_online_date", "article:published_time", "datepublished",
    "dc.date.issued", "dcterms.issued", "dc.date", "dcterms.date", "date", "pubdate", "publishdate",
    "article:modified_time", "datemodified",
)  # fmt: skip
_LINKED_DATA_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')
_ASKS_FOR_SCRIPTS = re.compile(r"javascript|\bloading\b", re.IGNORECASE)
_SHELL_CHARACTERS = 200


def read_html(text: str, url: str, settings: ReadingSettings) -> Document:
    root = parse_page(text, settings)
    meta = _meta(root)
    scripted = root.find(".//script") is not None
    everything = blocks_of(root)
    # A page that we make ourselves, from a service's full text, says that it has no furniture.
    is_whole = root.xpath("body[@data-whole]") or isinstance(settings, WithLinks)
    blocks = everything if is_whole else main_blocks(root, everything)
    main = joined(block.markdown for block in blocks)
    if scripted and len(main) < _SHELL_CHARACTERS and (not main or _ASKS_FOR_SCRIPTS.search(main)):
        raise SourceError("The page is only a script: its text appears when a browser runs its JavaScript.")

    def first(*names: str) -> str:
        return next((value for name in names for value in meta[name]), "")

    headings = (block.text for block in blocks if block.kind == "heading")
    page_title = one_line(root.findtext(".//title") or "")
    dates = (iso_date(value) for name in _DATE_FIELDS for value in meta[name])
    notices = (stated_date(block.text) for block in blocks[:5] + everything[-5:] if len(block.text) < 100)
    publication = Publication(
        published=next(filter(None, dates), "") or next(filter(None, notices), ""),
        version=version_in(page_title) or first("docsearch:version"),
        authors=[" ".join(reversed(name.split(", ", 1))) for name in meta["citation_author"]]
        or [name for name in meta["author"][:1] if len(name) < 60 and "/" not in name],
        venue=first("citation_journal_title", "citation_conference_title"),
        doi=doi_in(first("citation_doi", "prism.doi", "dc.identifier")),
    )
    with suppress(ValueError):
        url = urljoin(url, root.xpath("string(//base/@href)"))
    return Document(
        first("citation_title") or page_title or first("og:title") or next(headings, ""),
        main,
        kind="paper" if meta["citation_title"] else "web",
        publication=publication,
        links=links_of(blocks, url),
    )


def _meta(root: Element) -> defaultdict[str, list[str]]:
    fields: defaultdict[str, list[str]] = defaultdict(list)
    for element in root.iter("meta", "time"):
        name = element.get("name") or element.get("property") or element.get("itemprop") or ""
        if value := one_line(element.get("content") or element.get("datetime") or "", 300):
            fields[name.lower()].append(value)
    for script in root.xpath("//script[@type='application/ld+json']/text()"):
        fields["datepublished"] += _LINKED_DATA_DATE.findall(script)
    # Several articles, each with its date, are a list, and none of those dates is the page's.
    if root.xpath("count(//article) = 1"):
        fields["date"] += [str(value) for value in root.xpath("(//article//time/@datetime)[1]")]
    return fields

"""What research gathers: search hits, sources and evidence."""

from bisect import bisect_right
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field

from deep_tui.strings import digest, one_line
from deep_tui.text.passages import Passage

TextHash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
"""It names a file in the session's folder, so it can be nothing but a hash."""
SourceKind = Literal["web", "file", "paper", "tool", "calculation"]


class Record(BaseModel):
    """An alias is a field's name in the log, which programs read through `--events` and the WebSocket."""

    model_config = ConfigDict(frozen=True, defer_build=True, validate_by_name=True, serialize_by_alias=True)


class Publication(Record):
    """Who published a text, and when. Whatever is unknown is empty."""

    published: str = ""
    """An ISO date, or its beginning: "2024" or "2024-03"."""
    version: str = ""
    authors: list[str] = Field(default_factory=list)
    surnames: list[str] = Field(default_factory=list)
    """The part of each author's name to cite by, where a bibliography or the user gave it: an organisation's is all."""
    venue: str = ""
    doi: str = ""
    citation_key: str = ""
    """The user's own, by which their manuscripts cite it."""
    entry_type: str = ""
    """As BibTeX names it: "article", "inproceedings"."""

    def cited_names(self) -> list[str]:
        if self.surnames:
            return self.surnames
        return [name.split(",")[0] if "," in name else name.split()[-1] for name in map(one_line, self.authors) if name]

    def name_parts(self) -> list[tuple[str, str, str]]:
        """Each author's surname, given names and suffix. An organisation has only the first."""
        parts = []
        for name, surname in zip(filter(None, map(one_line, self.authors)), self.cited_names(), strict=False):
            before, _, after = name.rpartition(surname)
            parts.append((surname, before.strip(), after.strip(" ,")) if before else (surname, after.strip(" ,"), ""))
        return parts

    def inverted_names(self) -> list[str]:
        """As BibTeX has them: "Lee, Ann", "King, Jr., Martin" and "{World Health Organization}"."""
        return [
            ", ".join(filter(None, [surname, suffix, given])) if given else f"{{{surname}}}"
            for surname, given, suffix in self.name_parts()
        ]


class Hit(Record):
    url: str
    """Normalised. A local file has a file: URL."""
    title: str = ""
    snippet: str = ""
    publication: Publication = Field(
        default_factory=Publication, validation_alias="imprint", serialization_alias="imprint"
    )
    text_hash: TextHash | None = None
    """Set when the provider supplied the text, which is then saved with the session."""
    saved_at: float = 0
    """When the supplied text was really read, if that was before this search."""
    abstract_only: bool = False
    """The supplied text is a paper's abstract."""
    pdf_url: str = ""
    """An open copy of the whole paper."""


class Link(Record):
    url: str
    text: str


class Source(Record):
    """One version of what is at an address. Reading another text there makes another, with another id."""

    id: str
    url: str
    """The address that was asked for."""
    final_url: str = ""
    """Where redirects led, if elsewhere."""
    title: str
    kind: SourceKind = "web"
    text_hash: TextHash
    words: int = 0
    saved_at: float = 0
    """When this text was first read."""
    publication: Publication = Field(
        default_factory=Publication, validation_alias="imprint", serialization_alias="imprint"
    )
    abstract_only: bool = False
    snippet_only: bool = False
    """Its site refused the page, so the text is what the searches showed of it."""
    page_starts: list[int] = Field(default_factory=list)
    """For a PDF, the offset in the text at which each page begins."""
    ocr_pages: list[int] = Field(default_factory=list)
    """The pages, from 1, whose text was recognised in a picture."""
    unread_pages: list[int] = Field(default_factory=list)
    """The pages that show something but gave no text."""
    links: list[Link] = Field(default_factory=list)
    """Links in the main text."""
    inputs: list[str] = Field(default_factory=list)
    """For a calculation, the evidence that its figures came from."""

    @property
    def site(self) -> str:
        return site_of(self.final_url or self.url)

    @property
    def part_read(self) -> str:
        """The name of the label that says so, if less than the whole was read."""
        return "abstract_only" if self.abstract_only else "snippet_only" if self.snippet_only else ""

    def page_at(self, offset: int) -> int | None:
        return bisect_right(self.page_starts, offset) or None


class Evidence(Record):
    """A span of one version of one source: quote == text[start:end]."""

    id: str
    source_id: str
    start: int
    end: int
    quote: str
    headings: list[str] = Field(default_factory=list)
    """The headings above it, outermost first."""
    table_header: str = ""
    """The header row, if the quote is rows of a table."""
    page: int | None = None

    @classmethod
    def of(cls, source: Source, passage: Passage) -> "Evidence":
        return cls(
            id=evidence_id(source.id, passage.start, passage.end),
            source_id=source.id,
            start=passage.start,
            end=passage.end,
            quote=passage.text,
            headings=list(passage.headings),
            table_header=passage.table_header,
            page=source.page_at(passage.start),
        )


class Finding(Record):
    """What a piece of evidence does for one topic."""

    evidence_id: str
    note: str = ""
    """What the analyst says it shows."""
    score: float = 0
    """Relevance to the topic, from 0 to 1."""
    copies: list[str] = Field(default_factory=list)
    """Evidence that says the same in other sources."""

    @property
    def with_copies(self) -> list[str]:
        return [self.evidence_id, *self.copies]


def source_id(url: str, text_hash: str) -> str:
    return "s" + digest(url, text_hash, length=10)


def evidence_id(source_id: str, start: int, end: int) -> str:
    return "e" + digest(source_id, start, end, length=10)


def site_of(url: str) -> str:
    """The host without "www.", or "" for a local file."""
    try:
        return (urlsplit(url).hostname or "").rstrip(".").removeprefix("www.")
    except ValueError:
        return ""


def within(url: str, domains: list[str] | set[str]) -> bool:
    """A domain covers its subdomains; an IP address covers only itself."""
    site = site_of(url)
    return any(site == domain or (site.endswith(f".{domain}") and not site[-1].isdigit()) for domain in domains)


def passes(url: str, allowed: list[str], blocked: list[str]) -> bool:
    return (not allowed or within(url, allowed)) and not within(url, blocked)

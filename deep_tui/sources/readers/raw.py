"""A source before it is read, and the limits that every reader keeps to."""

from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from deep_tui.errors import SourceError
from deep_tui.settings.reading import ReadingSettings
from deep_tui.sources.documents import Document

UNKNOWN_FORMAT = "It is not text, a web page, a PDF, an Office file, an e-book or a scan."
_SAFE_IN_A_LINK = "%/:?#@!$&'*+,;=~()"


class WithLinks(ReadingSettings):
    """Asks for a text whose citations can be followed: its links as Markdown, and Markdown as it was written."""


class MarkdownDocument(Document):
    """Its text has inline markup, unlike that of other documents."""


def as_link(words: str, url: str) -> str:
    return f"[{words}](<{quote(url, safe=_SAFE_IN_A_LINK)}>)"


@dataclass(frozen=True)
class RawSource:
    data: bytes
    url: str
    settings: ReadingSettings
    content_type: str = ""

    @property
    def is_file(self) -> bool:
        return self.url.startswith("file:")

    @property
    def name(self) -> str:
        address = urlsplit(self.url)
        return unquote(address.path.rstrip("/").rpartition("/")[2]) or address.netloc


def check_size(size: int, settings: ReadingSettings) -> None:
    if size > settings.max_megabytes * 1e6:
        raise SourceError(f"It is larger than {settings.max_megabytes:g} MB (reading.max_megabytes).")


def check_length(characters: int, settings: ReadingSettings) -> None:
    if characters > settings.max_characters:
        raise SourceError(f"It holds over {settings.max_characters:,} characters (reading.max_characters).")

"""What a page's markup says about the page, apart from its text."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from html import unescape
from html.parser import HTMLParser
from urllib.parse import urljoin

from deep_tui.strings import decode

_MOST_BYTES = 200_000
_RELEVANT_TAG = re.compile(
    rb"<!--.*?(?:-->|\Z)|<script\b.*?(?:</script|\Z)|(<(?:html|base|meta|/?noscript|button|input|form)\b[^<>]*>"
    rb"|<(?:link|a)\b(?=[^<>]*hreflang)[^<>]*>)",
    re.IGNORECASE | re.DOTALL,
)
_REFRESH = re.compile(r"\s*(\d+(?:\.\d*)?)\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_LINK = re.compile(rb"<a\s", re.IGNORECASE)
_MOST_LINKS_AT_A_GATE = 15
_NOT_FREE = re.compile(rb'"isAccessibleForFree"\s*:\s*"?false', re.IGNORECASE)
_CHALLENGE = re.compile(rb"<(?:script|iframe|div|form)\b[^<>]*(?:captcha|challenge|turnstile)", re.IGNORECASE)
_UNSHOWN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|template|del|s)\b.*?(?:</\1\s*>|\Z)|<[^<>]*>", re.I | re.DOTALL
)


@dataclass
class Markup:
    language: str = ""
    """ISO 639-1, as the page declares it."""
    editions: list[tuple[str, str]] = field(default_factory=list)
    """The language and address of each translation that it names."""
    refresh_url: str = ""
    refresh_seconds: float = 0
    refresh_needs_no_scripts: bool = False
    """It stands in <noscript>, so most readers are never sent on."""
    unlisted: bool = False
    """It asks search engines not to list it."""
    not_free: bool = False
    has_challenge: bool = False
    has_password_field: bool = False
    has_controls: bool = False


def markup_of(body: bytes, url: str) -> Markup:
    """Empty for anything but HTML. Tags are ASCII in nearly every encoding, so the page needs no decoding."""
    start = body[:_MOST_BYTES]
    if not _is_html(start):
        return Markup()
    scanner = _Scanner(url)
    scanner.feed(b"".join(_RELEVANT_TAG.findall(start)).decode(errors="replace"))
    scanner.markup.not_free = bool(_NOT_FREE.search(start))
    if len(_LINK.findall(start)) <= _MOST_LINKS_AT_A_GATE:
        scanner.markup.has_challenge = bool(_CHALLENGE.search(start))
    else:  # a page with its site's menus has their search box, sign-in box and comment form too
        scanner.markup.has_controls = scanner.markup.has_password_field = False
    return scanner.markup


def words_of(body: bytes) -> str:
    """All that a page of HTML says, in its menus and margins too. It blocks."""
    return unescape(_UNSHOWN.sub(" ", decode(body))) if _is_html(body) else ""


def _is_html(body: bytes) -> bool:
    return body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


def _primary(language_tag: str) -> str:
    return re.split("[-_, ]", language_tag.strip().lower())[0]


class _Scanner(HTMLParser):
    def __init__(self, url: str) -> None:
        super().__init__()
        self.markup = Markup()
        self._base = url
        self._in_noscript = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given, markup = {name: (value or "").strip() for name, value in attrs}, self.markup
        with suppress(ValueError):  # an address that can't be parsed
            if tag == "html":
                markup.language = _primary(given.get("lang") or given.get("xml:lang", ""))
            elif tag == "base":
                self._base = urljoin(self._base, given.get("href", ""))
            elif tag == "noscript":
                self._in_noscript = True
            elif tag == "meta":
                self._read_meta(given)
            elif tag in ("button", "input", "form"):
                markup.has_controls = True
                markup.has_password_field |= given.get("type", "").lower() == "password"
            elif "alternate" in given.get("rel", "").lower().split() and given.get("href") and not given.get("type"):
                markup.editions.append((_primary(given.get("hreflang", "")), urljoin(self._base, given["href"])))

    def handle_endtag(self, tag: str) -> None:
        self._in_noscript = False

    def _read_meta(self, given: dict[str, str]) -> None:
        name, content = (given.get("name") or given.get("http-equiv", "")).lower(), given.get("content", "")
        if name == "robots":
            self.markup.unlisted |= "noindex" in content.lower()
        elif name == "refresh" and (refresh := _REFRESH.match(content)):
            self.markup.refresh_url = urljoin(self._base, refresh[2].strip())
            self.markup.refresh_seconds = float(refresh[1])
            self.markup.refresh_needs_no_scripts = self._in_noscript

"""One spelling for each web address, so that a page is read once and a domain rule can't be slipped past."""

import re
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from string import ascii_letters, digits
from urllib.parse import quote, unquote, urlsplit

from deep_tui.errors import UsageError
from deep_tui.strings import one_line

Address = IPv4Address | IPv6Address

_DEFAULT_PORTS = {"http": 80, "https": 443}
_LONGEST_URL = 8000
_HOST_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
_TRACKING = re.compile(r"utm_\w+|(fb|g|d|y|tw|tt)clid|msclkid|[gw]braid|mc_[ce]id|igshid|srsltid|_ga|_gl|_hsenc|_hsmi")
_ESCAPE = re.compile("%([0-9a-fA-F]{2})?")
_UNRESERVED = frozenset(ascii_letters + digits + "-._~")
_CREDENTIALS = re.compile(
    r"(?i:(?<=http://)|(?<=https://))[!$-.0-9;=A-Z_a-z~]+@(?![^\s/?#]*@)"  # a token in the user's place
    r"|(?<=://)[^\s/?#:\[]*:(?:[^\s/?#]*|(?!\d*[/?#])[^\s@]*)@"  # people type / and # in a password unescaped
)


def normalise_url(url: str) -> str:
    """Without fragment, password or tracking parameters. Raises ValueError for anything but a web address."""
    parts = urlsplit(url.strip())
    if parts.scheme not in _DEFAULT_PORTS:
        raise ValueError("only http and https addresses are read")
    host = _normalise_host(parts.hostname or "")
    port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
    path = _without_dot_segments(_escape(parts.path))
    pairs = _escape(parts.query).split("&")
    query = "&".join(pair for pair in pairs if pair and not _TRACKING.fullmatch(pair.partition("=")[0].lower()))
    normal = f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port}{path}{'?' if query else ''}{query}"
    if len(normal) > _LONGEST_URL:
        raise ValueError(f"it is longer than {_LONGEST_URL:,} characters")
    return normal


def same_page(first: str, second: str) -> bool:
    try:
        return normalise_url(first) == normalise_url(second)
    except ValueError:
        return False


def without_passwords(text: str) -> str:
    """The text, with "user:password@" taken out of every address in it."""
    return _CREDENTIALS.sub("", text)


def parse_domain(text: str) -> str:
    """The domain in whatever was typed: "Example.com", "*.example.com", ".edu" or a page's address."""
    typed = text.strip()
    try:
        host = urlsplit(typed if "://" in typed else f"//{typed}").hostname or ""
        return _normalise_host(host.lstrip("*.")).removeprefix("www.")
    except ValueError:
        raise UsageError(f'"{one_line(text, 80)}" is not a domain. Write it like example.com.') from None


def literal_address(host: str) -> Address | None:
    """The IP address that a host spells out, in any form that resolvers accept, such as 0x7f.1 or 2130706433."""
    with suppress(ValueError):
        return ip_address(host)
    if re.fullmatch(r"[0-9a-fx.]+", host, re.IGNORECASE):
        with suppress(OSError):
            return IPv4Address(socket.inet_aton(host))
    return None


def _normalise_host(host: str) -> str:
    if not host.isascii():
        import idna

        host = idna.encode(host, uts46=True).decode()
    host = host.rstrip(".")
    if "%" not in host and (address := literal_address(host)):
        return str(getattr(address, "ipv4_mapped", None) or address)
    if not _HOST_NAME.fullmatch(host):
        raise ValueError("it names no valid host")
    return host


def _escape(part: str) -> str:
    def respell(escape: re.Match[str]) -> str:
        character = chr(int(escape[1] or "25", 16))
        return character if character in _UNRESERVED else f"%{ord(character):02X}"

    return _ESCAPE.sub(respell, quote(part, safe="%/?:@!$&'()*+,;=[]"))


def _without_dot_segments(path: str) -> str:
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if path.endswith(("/.", "/..")) else kept)


def place(url: str) -> str:
    """A URL as people would write it: a local file by its path."""
    return one_line(unquote(url.removeprefix("file://"))) if url.startswith("file:") else url

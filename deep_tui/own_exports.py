"""Telling a report that deep-tui exported from a file of the user's.

Research skips our exports in a folder of documents, and an export replaces only those by default.
"""

import re
import zipfile
import zlib
from pathlib import Path

from deep_tui.strings import digest

_ENDS_BYTES = 65_536
_SIGNATURE = re.compile(r"\n<!-- Made by deep-tui, checksum (\w+) -->\n")
# The first release signed neither Markdown nor PDF. Its reports open with a dated byline, and a tally of verdicts.
_UNSIGNED_OPENING = re.compile(
    r"(Written by|Evidence brief:|由|证据简报：)[^·]{1,200}·\s*\d{4}-\d\d-\d\d.{0,300}?[❝✓∴≈✗∅?][ |]+\d+ \w",
    re.DOTALL,
)
_MARKS = re.compile(
    r"""\A\s*<!doctype\ html>.{0,1000}<meta\ name="generator"\ content="deep-tui">
    | \A\{\s*"format":\ \d+,\s*"id":\ "[^"]*",\s*"question":
    | \A%\ Made\ by\ deep-tui
    | \A[^\n]*:\ verdict"?,[^\n]*:\ date"?,[^\n]*:\ source"?,[^\n]*:\ quote"?\n
    | \A%PDF.*/(Keywords|Creator|Author)\ ?\(deep-tui""",
    re.DOTALL | re.VERBOSE,
)


def sign(markdown: str) -> str:
    """With a last line that renders as nothing. Its checksum shows whether the user has edited the file since."""
    return f"{markdown}\n<!-- Made by deep-tui, checksum {digest(markdown, length=8)} -->\n"


def is_own_export(path: Path) -> bool:
    """In any format, whatever its name, edited or not. It blocks. A file that can't be read is not ours."""
    try:
        text = _both_ends(path) if path.is_file() else ""
        if text.startswith("PK"):
            with zipfile.ZipFile(path) as archive, archive.open("docProps/core.xml") as properties:
                return b"<dc:creator>deep-tui</dc:creator>" in properties.read(_ENDS_BYTES)
    except (OSError, KeyError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return False
    return bool(_MARKS.match(text) or _SIGNATURE.search(text) or (text[:2] == "# " and opens_like_own_report(text)))


def opens_like_own_report(text: str) -> bool:
    """For the text of a PDF, since those of the first release bear no other mark."""
    return bool(_UNSIGNED_OPENING.search(text[:2000]))


def is_unedited_export(path: Path) -> bool:
    """Whether it is our Markdown as we wrote it, so that replacing it loses none of the user's words. It blocks."""
    text = path.read_text("utf-8", errors="replace") if is_own_export(path) else ""
    signature = _SIGNATURE.search(text)
    return sign(text[: signature.start()]) == text if signature else text.startswith("# ")


def _both_ends(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(_ENDS_BYTES)
        file.seek(max(len(head), path.stat().st_size - _ENDS_BYTES))
        return (head + file.read()).decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

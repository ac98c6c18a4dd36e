"""Reading TOML, with errors that name what an editor doesn't show."""

import re
import tomllib
import unicodedata
from contextlib import suppress
from typing import Any

from deep_tui.strings import clean, decode

_POSITION = re.compile(r"line (\d+), column (\d+)")


def toml_text(data: bytes) -> str:
    """TOML is UTF-8, so only a file that was saved otherwise waits for a guess, which slows the start by a fifth."""
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return clean(data.decode())
    return decode(data)


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError, whose message is a whole sentence or two."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{error}.{_hint(text, str(error))}") from None


def _hint(text: str, message: str) -> str:
    if not (position := _POSITION.search(message)):
        return ""
    line, column = text.split("\n")[int(position[1]) - 1], int(position[2]) - 1
    if not (found := line[column : column + 1]).isascii():
        return f" There is a {unicodedata.name(found, 'special character').lower()} there."
    return " Put a path with backslashes in single quotes." if "\\" in line[:column] else ""

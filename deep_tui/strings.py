"""Small operations on text that every layer needs."""

import hashlib
import re

# Terminals act on control characters, bidi overrides reorder what is shown, and lone surrogates can't be saved.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
"""The body of a character class: scripts written without spaces."""
_WORD = rf"[{CJK}]{{1,2}}|[^\s{CJK}]+"
"""Compiled only when needed, since such wide classes would slow every start."""
_UNICODE = ("utf-8", "utf-8-sig", "utf-16")
_OTHER_NAMES = ("x-user-defined", "replacement", "euc-jp", "iso-2022-jp")
"""Names that chardet doesn't take. It tells the Japanese ones unaided."""
_HEAD_START = {"Windows-1252": 1.4}
"""A price list has too few words to tell £ from Ł, so a near tie goes to the encoding that is most used."""


def clean(text: str) -> str:
    """Text from outside, with Unix line ends and nothing that a terminal would obey."""
    return _UNSAFE.sub("", _COLOUR_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(clean(text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def decode(data: bytes, charset: str = "") -> str:
    """A file's text, however it was saved. `charset` is what its server or its markup declares."""
    import chardet
    import webencodings

    declared = webencodings.lookup(charset)
    # A declaration narrows the choice but doesn't settle it: pages that were saved again keep their old one.
    candidates = [*_UNICODE, declared.codec_info.name] if declared and declared.name not in _OTHER_NAMES else None
    era = chardet.EncodingEra.ALL if candidates else chardet.EncodingEra.MODERN_WEB
    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        encoding_era=era,
        max_bytes=len(data) + 1,
        include_encodings=candidates,
        no_match_encoding="utf-8",
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * _HEAD_START.get(guess["encoding"] or "", 1))
    return clean(data.decode(best["encoding"] or "utf-8", "replace"))


def digest(*parts: object, length: int = 12) -> str:
    return hashlib.sha256("\x1f".join(map(str, parts)).encode()).hexdigest()[:length]


def text_hash(text: str) -> str:
    return digest(text, length=64)


def count_words(text: str) -> int:
    """Two characters count as a word in scripts without spaces."""
    return len(re.findall(_WORD, text) if not text.isascii() and re.search(f"[{CJK}]", text) else text.split())


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: list[str], most: int) -> str:
    """As in "A, B and 3 more"."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def money(cost: float | None) -> str:
    if cost is None:
        return "cost unknown"
    return f"${cost:.4f}" if 0 < cost < 0.01 else f"${cost:.2f}"

"""Options and settings named in code. An invented one looks as right as a real one, and only a source can tell."""

import re
from collections.abc import Iterable

_OPTION = re.compile(r"(?<![\w-])--[a-z][a-z\d]*(?:-[a-z\d]+)*(?![\w-])")
_SETTING = r"[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+"
_ASSIGNED = re.compile(rf"(?:^[ \t-]*(?:export )?\"?|[(,]\s*)(?:\w+\.)*({_SETTING})\"?[ \t]*[=:](?!=)", re.MULTILINE)
_SET_IN_SQL = re.compile(
    r"(?:^|;)[ \t]*(?:PRAGMA|SHOW|ALTER SYSTEM SET)\s+(?:\w+\.)?(\w+_\w+)|(?:\A|;)\s*SET\s+(?:\w+ )?(\w+_\w+)",
    re.IGNORECASE | re.MULTILINE,
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|--)\s.*")
_INLINE_CODE = re.compile(r"`([^`]+)`")
_EXAMPLE_ADDRESS = re.compile(
    r"https?://(?:(?:[\w-]+\.)*example\.(?:com|org|net)|localhost|127\.0\.0\.1)(?![\w.-])[^\s`]*"
)


def without_example_addresses(sentence: str) -> str:
    """In code, an address on a host that is reserved for examples refers to nothing."""
    return _INLINE_CODE.sub(lambda code: _EXAMPLE_ADDRESS.sub("", code[0]), sentence)


def names_in_block(code: str) -> list[str]:
    """A name that is given a value and used again is the code's own variable, and no setting."""
    code = _COMMENT.sub("", code)
    assigned = _ASSIGNED.findall(code)
    settings = [name for name in assigned if len(re.findall(rf"\b{name}\b", code)) == assigned.count(name)]
    in_sql = ["".join(groups) for groups in _SET_IN_SQL.findall(code)]
    return list(dict.fromkeys([*_OPTION.findall(code), *in_sql, *settings]))


def names_in_prose(sentence: str) -> list[str]:
    spans = _INLINE_CODE.findall(sentence)
    return [name for span in spans for name in ([span] if re.fullmatch(_SETTING, span) else names_in_block(span))]


def is_named_in(name: str, texts: Iterable[str]) -> bool:
    """Manuals write the two forms of a switch as --[no-]name."""
    stem = re.escape(name.removeprefix("--").removeprefix("no-") if name.startswith("--") else name)
    start = r"--(?:\[no-\]|no-)?" if name.startswith("--") else r"(?<![A-Za-z\d_])"
    pattern = re.compile(rf"{start}{stem}(?![A-Za-z\d_]|-[a-z])", re.IGNORECASE)
    return any(pattern.search(text) for text in texts)

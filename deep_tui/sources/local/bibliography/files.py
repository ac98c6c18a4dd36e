"""Telling a bibliography from a document, and reading it. Every function blocks."""

import re
from functools import lru_cache
from pathlib import Path

from deep_tui.own_exports import is_own_export
from deep_tui.sources.local.bibliography.entries import Parsed
from deep_tui.strings import decode

_BIBTEX = (".bib", ".bibtex", ".biblatex")
_CSL = re.compile(r'\s*\[\s*\{(?=.*"type"\s*:)(?=.*"title"\s*:).*"(?:date-parts|family)"\s*:', re.DOTALL)
_HEAD_BYTES = 32_768


def read_bibliography(path: Path) -> Parsed | None:
    """None if it is some other file. One that we exported says nothing new, and its keys are not the user's."""
    if path.suffix.lower() not in (*_BIBTEX, ".ris", ".json"):
        return None
    try:
        status = path.stat()
        return _read(path, status.st_mtime_ns, status.st_ctime_ns) if path.is_file() else None
    except OSError:
        return None  # reading it as a document will say why


@lru_cache(maxsize=4096)
def _read(path: Path, *_stamp: int) -> Parsed | None:
    suffix = path.suffix.lower()
    if is_own_export(path) or (suffix == ".json" and not _is_csl(path)):
        return None
    if suffix in _BIBTEX:
        from deep_tui.sources.local.bibliography.bibtex import parse
    elif suffix == ".ris":
        from deep_tui.sources.local.bibliography.ris import parse
    else:
        from deep_tui.sources.local.bibliography.csl import parse
    parsed = parse(decode(path.read_bytes()))
    return parsed if parsed.entries or parsed.problem else Parsed([], "It holds no references. Export it again.")


def _is_csl(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_CSL.match(decode(file.read(_HEAD_BYTES))))

"""Naming and writing the exported file."""

import errno
import os
import shutil
import unicodedata
import uuid
from pathlib import Path

from deep_tui.errors import DeepTuiError
from deep_tui.session.state import Session

FORMATS = {"markdown": ".md", "html": ".html", "pdf": ".pdf", "docx": ".docx", "json": ".json", "bibtex": ".bib"}
"""Each format's name, and its files' suffix."""

_NAME_LENGTH = 60  # at four bytes a character, still within the 255 that file systems allow
_WINDOWS_DEVICES = {"con", "prn", "aux", "nul", *(f"{port}{digit}" for port in ("com", "lpt") for digit in range(10))}


def suggested_name(session: Session, format: str) -> str:
    """The title in its own script, as a name that every system accepts."""
    title = unicodedata.normalize("NFKC", session.title).lower()
    words = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in title).split()
    while len(words) > 1 and len("-".join(words)) > _NAME_LENGTH:
        words.pop()
    name = "-".join(words)[:_NAME_LENGTH]
    if not name or name in _WINDOWS_DEVICES:
        name = f"report-{session.id}"
    return name + FORMATS[format]


def write_file(path: Path, content: bytes) -> None:
    try:
        target = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises on a name such as "~draft.md")
        if target.exists() and not target.is_file():
            target.write_bytes(content)  # a pipe or a device is written to, never replaced; a folder refuses
        else:
            _replace(Path(os.path.realpath(target)), content)
    except OSError as error:
        blocked = isinstance(error, FileExistsError | NotADirectoryError)
        cause = "one of its folders is a file" if blocked else error.strerror or error
        remedy = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Choose another path"
        raise DeepTuiError(f"Can't write {path}: {cause}. {remedy} and export again. Nothing was lost.") from error


def _replace(target: Path, content: bytes) -> None:
    """In one step, so that a failure leaves what was there. A file keeps its permissions; a new one gets the usual."""
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)

"""Naming and writing the exported file."""

import errno
import os
import shutil
import unicodedata
import uuid
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from deep_tui import paths
from deep_tui.errors import DeepTuiError
from deep_tui.export.catalogue import FORMATS
from deep_tui.own_exports import is_own_export, is_unedited_export
from deep_tui.session.grants import Grants
from deep_tui.session.state import Session

_NAME_LENGTH = 60  # at four bytes a character, still within the 255 that file systems allow
_WINDOWS_DEVICES = {"con", "prn", "aux", "nul", *(f"{port}{digit}" for port in ("com", "lpt") for digit in range(10))}


def slug(title: str, length: int) -> str:
    """In the title's own script, and cut between words where it has several."""
    lowered = unicodedata.normalize("NFKC", title).lower()
    words = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in lowered).split()
    while len(words) > 1 and len("-".join(words)) > length:
        words.pop()
    return "-".join(words)[:length]


def suggested_name(session: Session, format: str) -> str:
    """The title as a name that every system accepts."""
    name = slug(session.title, _NAME_LENGTH)
    if not name or name in _WINDOWS_DEVICES:
        name = f"report-{session.id}"
    return name + FORMATS[format].suffix


def safe_path(path: Path, session: Session, *, docs: Iterable[str] = (), named: bool = True) -> tuple[Path, str]:
    """Where to write, and a sentence for the user if that is not `path`. It blocks.

    A source is never replaced: a file that the session read, or one among its documents or `docs`. Unless the user
    `named` the path, nor is any other file but an unedited export of ours.
    """
    from deep_tui.sources.local.files import path_of

    read = [path_of(source.url) for source in session.sources.values() if source.url.startswith("file:")]
    searched = [*docs, *(Grants(session.id).settings().get("search.docs", []) if session.id else [])]
    roots = [paths.resolve(root) for root in searched]

    def objection(file: Path, named: bool = False) -> str:
        with suppress(OSError):  # what can't be looked at can't be written either, and writing says why
            if not (file.is_file() and file.stat().st_size):
                return ""
            among_documents = any(map(paths.resolve(file).is_relative_to, roots)) and not is_own_export(file)
            if among_documents or any(_is_same(file, source) for source in (*read, *roots)):
                return "one of your documents"
            if not named and not is_unedited_export(file):
                return "a file of yours"
        return ""

    wanted = paths.expand(path)
    if not (what := objection(wanted, named)):
        return path, ""
    others = (wanted.with_stem(f"{wanted.stem}-{number}") for number in count(2))
    free = next(other for other in others if not objection(other))
    return free, f"{path} is {what}, so it is kept and the export goes to {free}."


def _is_same(file: Path, other: Path) -> bool:
    try:
        return file.samefile(other)
    except OSError:
        return False


def write_file(path: Path, content: bytes) -> None:
    try:
        target = paths.expand(path)
        with suppress(FileNotFoundError):
            target.stat()  # a loop of links raises here, and would otherwise be replaced
        if target.exists() and not target.is_file():
            target.write_bytes(content)  # a pipe or a device is written to, never replaced; a folder refuses
        else:
            _replace(paths.resolve(target), content)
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

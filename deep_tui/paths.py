"""Where files live. DEEP_TUI_HOME moves them all into one folder."""

import errno
import os
import tempfile
from pathlib import Path
from typing import Literal

import platformdirs

_NAME = "deep-tui"


def expand(path: str | os.PathLike[str]) -> Path:
    """With ~ as the home folder. Unlike pathlib's, it leaves a name such as "~draft.md" as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def resolve(path: str | os.PathLike[str]) -> Path:
    """Expanded, absolute and with links followed. It never raises: a loop of links gives a path that doesn't exist."""
    return Path(os.path.realpath(expand(path)))


def remedy(error: OSError) -> str:
    """What the user can do about a file or folder that failed so."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "Free some space."
    if error.errno == errno.ELOOP:
        return "Mend the link that leads to itself."
    if error.filename and any(map(Path(error.filename).is_relative_to, (config_dir(), data_dir(), cache_dir()))):
        return "Mend it, or set DEEP_TUI_HOME to a folder that you can read and write."
    return "Check the path and its permissions."


def explain(verb: str, path: str | os.PathLike[str], error: OSError) -> str:
    return f"Can't {verb} {path}: {error.strerror}. {remedy(error)}"


def _home() -> Path | None:
    home = os.environ.get("DEEP_TUI_HOME")
    return expand(home).absolute() if home else None


def config_dir() -> Path:
    return _home() or platformdirs.user_config_path(_NAME)


def data_dir() -> Path:
    return _home() or platformdirs.user_data_path(_NAME)


def cache_dir() -> Path:
    home = _home()
    return home / "cache" if home else platformdirs.user_cache_path(_NAME)


def sessions_dir() -> Path:
    return data_dir() / "sessions"


def bundled_dir(name: Literal["prompts", "themes"]) -> Path:
    """Data files are inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    packed = package / "data" / name
    return packed if packed.is_dir() else package.parent / name


def private_dir(path: Path) -> Path:
    """Create a folder, and its missing parents, that only the user can open."""
    try:
        path.stat()
    except FileNotFoundError:
        private_dir(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def write_private(path: Path, content: str | bytes, *, sync: bool = False) -> None:
    """Replace a file in one step, so that a crash leaves the old content or the new. With `sync`, a power cut too."""
    descriptor, temporary = tempfile.mkstemp(dir=private_dir(path.parent), prefix=".", suffix=".tmp")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            if sync:
                file.flush()
                os.fsync(descriptor)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)

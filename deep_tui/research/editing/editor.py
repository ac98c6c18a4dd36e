"""The user's own text editor."""

import os
import shlex
import subprocess
from pathlib import Path

from deep_tui.errors import UsageError


def open_in_editor(file: Path) -> None:
    """Blocks until it closes. The editor gets the terminal, if there is one."""
    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    if not editor:
        raise UsageError("No editor is chosen. Set VISUAL or EDITOR before starting deep-tui, as in EDITOR=nano.")
    try:
        # Windows splits a command line itself, and its paths are full of backslashes.
        subprocess.run(f'{editor} "{file}"' if os.name == "nt" else [*shlex.split(editor), str(file)], check=True)
    except subprocess.CalledProcessError as error:
        raise UsageError(f"The editor {editor} failed with status {error.returncode}.") from error
    except (OSError, ValueError) as error:
        raise UsageError(f"The editor {editor} failed to start: {error}. Check VISUAL and EDITOR.") from error

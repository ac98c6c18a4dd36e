"""The user's copies of the prompts. Only an edited copy is in force: an unedited one follows the defaults."""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from deep_tui import paths
from deep_tui.errors import UsageError
from deep_tui.strings import decode, digest

REMEDY = "Mend it, or delete it to get the default."
_STAMP = re.compile(r"\A\{# Default (\w+)\. [^\n]*#\}\n")
_IN_PARTS = ("draft.jinja", "synthesise.jinja", "pick.jinja", "_trail.jinja", "compress.jinja")
_SUCCESSORS = {
    "appraise.jinja": "fill_row.jinja",
    "audit.jinja": "review.jinja",
    "supervise.jinja": "review.jinja",
    "follow_up.jinja": "review.jinja",
    "edit.jinja": "write.jinja",
    "rewrite.jinja": "revise.jinja",
}


@dataclass(frozen=True)
class Released:
    """A default of the first release, whose copies bear no stamp."""

    digest: str
    placeholders: list[str]


@cache
def released() -> dict[str, Released]:
    listed = json.loads(Path(__file__).with_name("released_prompts.json").read_bytes())
    return {name: Released(**each) for name, each in listed.items()}


def templates_in(folder: Path) -> dict[str, Path]:
    return {file.name.lower(): file for file in sorted(folder.glob("[!.]*")) if file.suffix.lower() == ".jinja"}


def edited_copies(config_root: Path) -> dict[str, tuple[Path, str]]:
    """By name, each with its text."""
    copies = {name: (file, _read(file)) for name, file in templates_in(config_root / "prompts").items()}
    return {name: (file, text) for name, (file, text) in copies.items() if not _is_a_default(name, text)}


def is_retired(name: str) -> bool:
    return name in _SUCCESSORS


def remarks_on_copies(config_root: Path) -> list[str]:
    """Which edited copies no step uses, or only some runs do."""
    remarks, edited = [], edited_copies(config_root)
    for name, (file, _) in edited.items():
        if is_retired(name):
            remarks.append(f"No step uses {file.name} any longer. Move your changes to {_SUCCESSORS[name]}.")
        elif name in _IN_PARTS:
            remarks.append(f"{file.name} is used only when the window is too small for write.jinja to see everything.")
        elif name == "answer.jinja" and "converse.jinja" not in edited:
            remarks.append(f"Follow-up questions no longer use {file.name}. Copy your changes to converse.jinja too.")
    return remarks


def copy_prompts(config_root: Path) -> list[Path]:
    """The user's copy of every template. An edited one is left as it is."""
    copies, own, edited = [], templates_in(config_root / "prompts"), edited_copies(config_root)
    for name, file in templates_in(paths.bundled_dir("prompts")).items():
        copies.append(copy := own.get(name, config_root / "prompts" / name))
        text = file.read_text("utf-8")
        try:
            if name not in edited:
                stamp = (
                    f"{{# Default {fingerprint(text)}. Until you edit it, this copy gives way to newer defaults. #}}"
                )
                paths.write_private(copy, f"{stamp}\n{text}")
        except OSError as error:
            raise UsageError(f"{copy} can't be written: {error.strerror}. Choose another --config-root.") from None
    return copies


def fingerprint(text: str) -> str:
    """An editor that only saves a file may still change its white space."""
    return digest(*text.split())


def _is_a_default(name: str, text: str) -> bool:
    if stamp := _STAMP.match(text):
        return stamp[1] == fingerprint(text[stamp.end() :])
    return name in released() and released()[name].digest == fingerprint(text)


def _read(file: Path) -> str:
    try:
        return decode(file.read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError(f"{file} can't be read: {error}. {REMEDY}") from None

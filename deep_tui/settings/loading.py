"""Reading and saving the settings. Flags win over the environment, and that over the file."""

import io
import os
import re
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from deep_tui import paths
from deep_tui.errors import UsageError
from deep_tui.settings.base import Section
from deep_tui.settings.keys import adopt_variables, trim_variables
from deep_tui.settings.schema import Overrides, Settings
from deep_tui.settings.toml import parse_toml, toml_text

_PREFIX = "DEEP_TUI_"
_NAME_OF_A_KEY = re.compile(r"(key|(?<!max_)token|secret|password)$", re.IGNORECASE)
_WHERE_KEYS_GO = (
    "Keys are kept out of the settings. Remove it, and set the service's variable (such as OPENAI_API_KEY, or "
    "LLM_API_KEY for a gateway) in the environment or in .env in the config folder, or press F2 in the workstation."
)


def settings_file(config_root: Path | None = None) -> Path:
    return (config_root or paths.config_dir()) / "settings.toml"


def load_settings(config_root: Path | None = None, flags: Overrides | None = None) -> Settings:
    file = settings_file(config_root and paths.expand(config_root).absolute())
    if not os.path.lexists(file):
        with suppress(OSError):  # a read-only config folder still has the defaults
            paths.write_private(file, _commented_defaults())
    settings = override(Settings(config_root=file.parent), _read_toml(file), origin=str(file))
    load_env_file(file.parent)
    for name, value in environment_overrides().items():
        settings = override(settings, {name: value}, origin=_PREFIX + name.upper().replace(".", "__"))
    return override(settings, flags or {})


def load_env_file(config_root: Path) -> None:
    values = {}
    if text := _read_text(config_root / ".env"):
        from dotenv import dotenv_values

        values = dotenv_values(stream=io.StringIO(text))
    trim_variables()
    adopt_variables({variable: value.strip() for variable, value in values.items() if value})


def environment_overrides() -> dict[str, str]:
    named = {
        variable.removeprefix(_PREFIX).lower().replace("__", "."): value
        for variable, value in sorted(os.environ.items())
        if variable.startswith(_PREFIX) and "__" in variable
    }
    given = {"model.api_base": os.environ.get("LLM_BASE_URL", ""), **named}
    return {name: value.strip() for name, value in given.items() if value.strip()}


def override(settings: Settings, values: Overrides, origin: str = "") -> Settings:
    """A copy with some values changed. `origin` says, in an error, where they came from."""
    data = settings.model_dump()
    for name, value in values.items():
        *sections, last = name.split(".")
        for section in reversed(sections):
            last, value = section, {last: value}
        _merge(data, {last: value})
    try:
        return Settings.model_validate({**data, "config_root": settings.config_root})
    except ValidationError as error:
        problems = "; ".join(_explain(dict(problem)) for problem in error.errors())
        raise UsageError(f"{origin}: {problems}" if origin else problems) from None


def save_settings(changes: Overrides, config_root: Path | None = None) -> None:
    """Write values into the file, keeping its comments. None removes a value."""
    import tomlkit

    file = settings_file(config_root)
    _read_toml(file)
    override(Settings(), {name: value for name, value in changes.items() if value is not None})
    document = tomlkit.parse(_read_text(file) or _commented_defaults())
    for name, value in changes.items():
        *sections, key = name.split(".")
        table: Any = document
        for section in sections:
            table = table.setdefault(section, tomlkit.table())
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value
    paths.write_private(paths.resolve(file), tomlkit.dumps(document))  # it may be a link into a folder of dotfiles


def _merge(data: dict[str, Any], changes: dict[str, Any]) -> None:
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(data.get(key), dict):
            _merge(data[key], value)
        else:
            data[key] = value


def _explain(problem: dict[str, Any]) -> str:
    name = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "value_error" and isinstance(problem["input"], dict):
        return f"{name}: {problem['ctx']['error']}"
    if problem["type"] != "extra_forbidden":
        return f"{name} can't be {problem['input']!r}: {problem['msg']}"
    if isinstance(problem["input"], dict) and problem["input"]:
        name += f".{next(iter(problem['input']))}"
    if _NAME_OF_A_KEY.search(name):
        return f"{name} is not a setting. {_WHERE_KEYS_GO}"
    known = [f"{section}.{key}" for section, values in Settings().model_dump().items() for key in values]
    nearest = [other for other in known if other.endswith(f".{name}")] or get_close_matches(name, known, n=1)
    return f"{name} is not a setting. " + (f"Did you mean {nearest[0]}?" if nearest else "Remove it.")


def _read_text(file: Path) -> str:
    try:
        return toml_text(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise UsageError(f"{file} can't be read: {error.strerror}. {paths.remedy(error)}") from None


def _read_toml(file: Path) -> dict[str, Any]:
    try:
        return parse_toml(_read_text(file))
    except ValueError as error:
        raise UsageError(f"{file} is not valid TOML: {error} Mend it, or delete it to get the defaults.") from None


def _commented_defaults() -> str:
    import tomlkit

    def lines(name: str, section: Section) -> list[str]:
        own, nested = [f"[{name}]"], []
        for key, field in type(section).model_fields.items():
            value = getattr(section, key)
            if isinstance(value, Section):
                nested += lines(f"{name}.{key}", value)
            else:
                shown = "" if value is None else " {}" if value == {} else f" {tomlkit.item(value).as_string()}"
                own += [f"## {field.description}", f"# {key} ={shown}"]
        return [*own, "", *nested]

    heading = [
        "## deep-tui's settings, shown with their defaults. Remove the # before one to change it.",
        "## The environment wins over this file: DEEP_TUI_RESEARCH__DEPTH=deep. Keys never go here: set them in",
        "## the environment, in a .env file in this folder, or on the settings screen.",
        "",
    ]
    sections = [line for name, value in Settings() if isinstance(value, Section) for line in lines(name, value)]
    return "\n".join(heading + sections)

"""Themes are small TOML files: the bundled ones, and the user's own, which win."""

import re
import unicodedata
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from textual.app import App
from textual.color import Color, ColorParseError
from textual.css.constants import VALID_STYLE_FLAGS
from textual.theme import BUILTIN_THEMES, Theme

from deep_tui import paths
from deep_tui.settings import Settings
from deep_tui.settings.toml import parse_toml, toml_text
from deep_tui.strings import digest, one_line

DEFAULT = "deep-dark"
_PALETTE = (
    "primary", "secondary", "accent", "success", "warning", "error", "foreground", "background", "surface", "panel",
)  # fmt: skip
_KEYS = (*_PALETTE, "name", "dark", "variables")
_OPACITY = re.compile(r" \d{1,3}%$")


def install(app: App[Any], settings: Settings) -> list[str]:
    """Register every theme and apply the chosen one. Returns what the user should be told about the others."""
    problems = register(app, settings)
    chosen = theme_name(settings.ui.theme)
    if chosen not in app.available_themes:
        problems.append(one_line(f'There is no theme "{settings.ui.theme}". Choose another in the settings.'))
        chosen = DEFAULT
    app.theme = chosen
    return problems


def register(app: App[Any], settings: Settings) -> list[str]:
    problems = []
    for file in _files(paths.bundled_dir("themes")):
        app.register_theme(_parse(file.read_text("utf-8"), file.stem))
    for file in _files(settings.config_root / "themes"):
        try:
            app.register_theme(_parse(toml_text(file.read_bytes()), file.stem))
        except (OSError, ValueError) as error:
            problems.append(one_line(f"The theme {file} was set aside: {error}"))
    return problems


def choices(app: App[Any]) -> list[str]:
    """Ours, then the user's, then Textual's."""
    return sorted(app.available_themes, key=lambda name: (name in BUILTIN_THEMES, name != DEFAULT, name))


def theme_name(name: str) -> str:
    """Textual makes a CSS class of the name, so "Café Noir" becomes "cafe-noir"."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", plain.lower())) or f"theme-{digest(name, length=4)}"


def _parse(text: str, name: str) -> Theme:
    """Raises ValueError. Everything is checked here, since a bad value would otherwise break every stylesheet."""
    values = parse_toml(text)
    _refuse_unknown(values, _KEYS)
    if "primary" not in values:
        raise ValueError('it needs a primary colour, such as primary = "#5fb8d9".')
    palette: dict[str, Any] = {key: _solid(key, values[key]).hex for key in _PALETTE if key in values}
    dark = values.get("dark", "background" not in palette or Color.parse(palette["background"]).brightness < 0.5)
    variables = values.get("variables", {})
    if not isinstance(dark, bool) or not isinstance(variables, dict):
        raise ValueError("dark must be true or false, and [variables] a table.")
    theme = Theme(theme_name(str(values.get("name") or name)), dark=dark, **palette)
    _refuse_unknown(variables, tuple(theme.to_color_system().generate()))
    theme.variables = {key: _variable(key, str(value)) for key, value in variables.items()}
    return theme


def _files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("[!.]*") if file.suffix.lower() == ".toml")


def _refuse_unknown(values: dict[str, Any], known: tuple[str, ...]) -> None:
    for key in values:
        if key not in known:
            nearest = get_close_matches(key, known, n=1)
            raise ValueError(f"{key} is unknown. " + (f"Did you mean {nearest[0]}?" if nearest else "Remove it."))


def _colour(key: str, value: object) -> Color:
    try:
        return Color.parse(str(value).strip().lower())
    except (ColorParseError, ValueError):
        raise ValueError(f'{key} can\'t be "{value}". Give a colour such as "#5fb8d9".') from None


def _solid(key: str, value: object) -> Color:
    """Textual blends the palette, which it can't do with a colour that it doesn't know."""
    colour = _colour(key, value)
    if colour.a < 1 or colour.ansi is not None:
        raise ValueError(
            f"{key} can't be \"{value}\". Give a solid colour, or choose ansi-dark for the terminal's own."
        )
    return colour


def _variable(key: str, value: str) -> str:
    if "style" in key:
        if value != "none" and not (value.split() and set(value.split()) <= VALID_STYLE_FLAGS - {"none", "not"}):
            raise ValueError(f'{key} can\'t be "{value}". Give a text style such as "bold".')
        return value
    colour = _OPACITY.sub("", value)
    return _colour(key, colour).hex + value.removeprefix(colour)

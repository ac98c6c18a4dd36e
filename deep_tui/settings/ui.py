"""The workstation's looks and keys."""

from pydantic import Field

from deep_tui.settings.base import Section


class UiSettings(Section):
    theme: str = Field("deep-dark", description="A bundled theme, or one in the themes folder beside this file.")
    keys: dict[str, str] = Field({}, description="Other keys for actions, by the ids under Change keys in the palette.")

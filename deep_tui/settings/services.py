"""Services beyond search and the model. Each is off until it is set."""

from typing import Literal

from pydantic import Field

from deep_tui.settings.base import Section


class DiscordSettings(Section):
    user_id: str | None = Field(
        None, coerce_numbers_to_str=True, description="Who --discord sends to. The bot's key is DISCORD_BOT_TOKEN."
    )
    format: Literal["pdf", "markdown"] | None = Field(
        None, description="pdf or markdown. Unset: pdf if that extra is installed."
    )
    timeout: float = Field(60, gt=0, description="Seconds to wait for each request to Discord.")
    url: str = Field("https://discord.com/api/v10", description="Discord's API.")

"""Services beyond search and the model. Each is off until it is set."""

from pydantic import Field

from deep_tui.settings.base import Section


class DiscordSettings(Section):
    user_id: str | None = Field(None, description="Who --discord sends to. The bot's key is DISCORD_BOT_TOKEN.")
    url: str = Field("https://discord.com/api/v10", description="Discord's API.")

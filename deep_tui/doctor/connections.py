"""Probes of the services that act. None calls a tool, starts a job or sends a message."""

import asyncio
import json
from collections.abc import Callable
from contextlib import aclosing

from deep_tui.errors import SourceError
from deep_tui.export.discord import TOKEN, check_ready
from deep_tui.llm.hosted import hosted_key, tools_of
from deep_tui.notices import ignore
from deep_tui.settings import Settings
from deep_tui.settings.web_service import Service
from deep_tui.sources.fetching.service import ServiceClient
from deep_tui.sources.tools.calculator import calculate
from deep_tui.sources.tools.servers import ToolServer
from deep_tui.strings import counted


async def tool_server(name: str, settings: Settings) -> str:
    async with aclosing(ToolServer(name, settings)) as server:
        tools = await server.tools(ignore)
    names = ", ".join(tool.name + " (asks first)" * tool.needs_consent for tool in tools)
    return f"{counted(len(tools), 'allowed tool')}: {names}."


async def calculator(settings: Settings) -> str:
    return f"The sandbox says that 6 × 7 is {await calculate('6 * 7', settings.tools):g}."


async def hosted(settings: Settings) -> str:
    """A job costs money, so this only asks which models the key may use."""
    own = settings.hosted
    tools_of(own)
    await asyncio.to_thread(hosted_key, own)
    service = Service("The provider", "hosted.api_base", own.key_variable)
    reply = await _get(service, settings, "/models", lambda key: {"Authorization": f"Bearer {key}"})
    try:
        models = [model["id"] for model in json.loads(reply)["data"]]
    except (ValueError, KeyError, TypeError):
        raise SourceError("It gave no list of models. Check hosted.api_base.") from None
    if own.model.removeprefix("openai/") not in models:
        raise SourceError(f"The provider does not offer {own.model} to this key. Set hosted.model to a current one.")
    return f"The key may use {own.model}. No job was started."


async def discord(settings: Settings) -> str:
    await asyncio.to_thread(check_ready, settings)
    service = Service("Discord", "discord.url", TOKEN)
    agent = {"User-Agent": "DiscordBot (deep-tui, 1)"}
    await _get(service, settings, "/users/@me", lambda key: {"Authorization": f"Bot {key}", **agent})
    return "It knows the bot. No message was sent."


async def langsmith(settings: Settings) -> str:
    service = Service("LangSmith", "model.langsmith_url", "LANGSMITH_API_KEY")
    await _get(service, settings, "/sessions?limit=1", lambda key: {"X-Api-Key": key})
    return f"It accepts the key. Traces go to the project {settings.model.langsmith_project}."


async def _get(service: Service, settings: Settings, path: str, headers: Callable[[str], dict[str, str]]) -> bytes:
    """`headers` is given the service's key."""
    client = await asyncio.to_thread(ServiceClient, service, settings, settings.search)
    return await client.call(lambda: client.request("GET", path, headers=headers(client.key)), ignore)

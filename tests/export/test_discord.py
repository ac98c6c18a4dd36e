import asyncio
import json
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from click.testing import CliRunner

from deep_tui.cli import commands
from deep_tui.errors import DeepTuiError, UsageError
from deep_tui.export import discord as delivery
from deep_tui.export.discord import check_ready, send_report
from deep_tui.settings import Settings
from tests.support.library import at_home
from tests.support.sessions import saved_session

KEY = "a-secret-bot-key"


@pytest.fixture
async def discord(monkeypatch):
    """A loopback Discord. `faults` are its next answers to a message; None is silence."""
    monkeypatch.setenv("DISCORD_BOT_TOKEN", KEY)
    sample = saved_session(hostile=True)
    seen = SimpleNamespace(faults=[], messages=[], recipients=[])

    async def open_channel(request):
        if request.headers["Authorization"] != f"Bot {KEY}":
            return web.json_response({"message": "401: Unauthorized", "code": 0}, status=401)
        seen.recipients.append((await request.json())["recipient_id"])
        return web.json_response({"id": "77"})

    async def post_message(request):
        form = await request.post()
        if seen.faults:
            status, body = seen.faults.pop(0) or await asyncio.Future()
            return web.json_response(body, status=status)
        seen.messages.append((json.loads(form["payload_json"]), form["files[0]"].file.read()))
        return web.json_response({"id": "78"})

    app = web.Application()
    app.add_routes([web.post("/users/@me/channels", open_channel), web.post("/channels/77/messages", post_message)])
    async with Server(app, host="127.0.0.1") as server:

        async def send(format="markdown", **options):
            settings = Settings(discord={"user_id": 42, "url": str(server.make_url("/")), **options})
            await send_report(sample.session, sample.store, settings, format)

        seen.send, seen.url, seen.session_id = send, str(server.make_url("/")), sample.session.id
        yield seen


@pytest.mark.parametrize(("format", "suffix", "opening"), [("markdown", ".md", b"# SQLite"), (None, ".pdf", b"%PDF")])
async def test_the_report_arrives_and_its_title_stays_text(discord, format, suffix, opening):
    await discord.send(format)
    ((payload, file),) = discord.messages
    assert discord.recipients == ["42"]
    assert file.startswith(opening)
    assert payload["attachments"][0]["filename"].endswith(suffix)
    assert payload["allowed_mentions"] == {"parse": []}
    assert r"\*a\* \_b\_ \[c\]" in payload["content"]
    assert "✗ 1 unsupported" in payload["content"]


async def test_a_rate_limit_is_waited_out(discord):
    discord.faults += [(429, {"retry_after": 0.01})] * 2
    await discord.send()
    assert len(discord.messages) == 1


async def test_the_command_line_tells_of_the_wait(discord):
    discord.faults.append((429, {"retry_after": 0.01}))
    settings = {"URL": discord.url, "USER_ID": "42", "FORMAT": "markdown"}
    environment = {f"DEEP_TUI_DISCORD__{name}": value for name, value in settings.items()}
    arguments = ["export", discord.session_id, "--discord"]
    done = await asyncio.to_thread(CliRunner().invoke, commands, arguments, env=environment)
    assert done.exit_code == 0 and "Trying again in" in done.stderr


async def test_the_export_dialog_tells_of_the_wait(discord):
    discord.faults += [(429, {"retry_after": 0.01}), None]
    saved = {"discord.url": discord.url, "discord.user_id": "42", "discord.format": "markdown"}
    async with at_home(saved=saved) as user:
        await user.press("tab", "e")
        await user.pilot.press("ctrl+s")
        await user.sees("Trying again in")


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        ((403, {"code": 50007}), "Share a server with the bot"),
        ((413, {"code": 40005}), "larger than Discord allows"),
        ((429, {"retry_after": 3600}), "limiting requests.* Try again later"),
        ((500, {"message": f"no {KEY}"}), r"failed \(no <DISCORD_BOT_TOKEN>"),
        ((200, []), "a reply that can't be read"),
        (None, "raise discord.timeout"),
    ],
)
async def test_a_failure_names_its_remedy(discord, fault, remedy):
    discord.faults.append(fault)
    with pytest.raises(DeepTuiError, match=remedy):
        await discord.send(timeout=30 if fault else 0.3)
    assert discord.messages == []


async def test_a_bad_key(discord, monkeypatch):
    monkeypatch.setenv("DISCORD_BOT_TOKEN", "another-key")
    with pytest.raises(DeepTuiError, match="Set DISCORD_BOT_TOKEN"):
        await discord.send()


async def test_a_file_that_is_too_large_is_not_uploaded(discord, monkeypatch):
    monkeypatch.setattr(delivery, "_LARGEST_FILE", 100)
    with pytest.raises(DeepTuiError, match="larger than Discord allows"):
        await discord.send()
    assert discord.recipients == []


def test_what_is_missing_is_named_before_a_run(monkeypatch):
    with pytest.raises(UsageError, match="DISCORD_BOT_TOKEN"):
        check_ready(Settings(discord={"user_id": "42"}))
    monkeypatch.setenv("DISCORD_BOT_TOKEN", KEY)
    with pytest.raises(UsageError, match=r"discord\.user_id"):
        check_ready(Settings(discord={"user_id": "@name"}))

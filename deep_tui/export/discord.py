"""Sending a report to one Discord user, as a file in a direct message."""

import asyncio
import importlib.util
import json
import mimetypes
import re
from typing import Any

import httpx

from deep_tui.errors import DeepTuiError, UsageError
from deep_tui.export.edition import Marks, choose_report
from deep_tui.export.files import suggested_name
from deep_tui.export.formats import check_available, render
from deep_tui.export.labels import label
from deep_tui.failures import Cause, Endpoint
from deep_tui.notices import Notify, ignore
from deep_tui.retry import RetryPolicy, with_retries
from deep_tui.session.report import Report
from deep_tui.session.state import Session
from deep_tui.session.store import Store
from deep_tui.settings import Settings, find_key
from deep_tui.settings.research import CitationStyle
from deep_tui.sources.fetching.proxies import proxy_for
from deep_tui.sources.fetching.transport import ssl_context, unusable_proxy
from deep_tui.strings import one_line

TOKEN = "DISCORD_BOT_TOKEN"
_POLICY = RetryPolicy(0, by_cause={Cause.RATE_LIMIT: 3})
"""After any other failure, the message may have arrived."""
_LARGEST_FILE = 10 * 2**20
_NO_LINK_PREVIEWS = 1 << 2
_TOO_LARGE = "The file is larger than Discord allows. Set discord.format to markdown."
_CANNOT_DM = "Discord won't let the bot write to that user. Share a server with the bot, and allow direct messages."
_PROBLEMS = {
    10013: "Discord knows no such user. Check discord.user_id.",
    40005: _TOO_LARGE,
    50007: _CANNOT_DM,
    50278: _CANNOT_DM,
}
"""By Discord's error code."""
_DISCORD = Endpoint(
    "Discord", TOKEN, "discord.url", "discord.timeout", {Cause.TOO_LARGE: "Set discord.format to markdown."}
)


def check_ready(settings: Settings) -> None:
    """Call it before a run. It may block on the keyring, and contacts nobody."""
    token = (find_key(TOKEN) or "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise UsageError(f"Sending to Discord needs a bot's key. Set {TOKEN} to the key alone.")
    if not re.fullmatch(r"[0-9]+", settings.discord.user_id or ""):
        raise UsageError(
            "Sending to Discord needs your user id, which is a number (in Discord's developer mode: Copy User ID). "
            "Set discord.user_id, or DEEP_TUI_DISCORD__USER_ID."
        )
    check_available(_format(settings))


async def send_report(
    session: Session,
    store: Store,
    settings: Settings,
    format: str | None = None,
    notify: Notify = ignore,
    *,
    marks: Marks = "doubts",
    citation_style: CitationStyle | None = None,
) -> None:
    """`format` is pdf or markdown; by default, as the settings say."""
    await asyncio.to_thread(check_ready, settings)
    report, format = choose_report(session), format or _format(settings)
    rendered = await render(session, store, format, marks=marks, citation_style=citation_style)
    if len(rendered.content) > _LARGEST_FILE:
        raise DeepTuiError(_TOO_LARGE)
    message = _message(report, rendered.warnings)
    await _send(settings, message, suggested_name(session, format), rendered.content, notify)


def _format(settings: Settings) -> str:
    return settings.discord.format or ("pdf" if importlib.util.find_spec("typst") else "markdown")


def _message(report: Report, warnings: list[str]) -> str:
    """Within Discord's 2,000 characters even if every one is escaped."""

    def as_text(text: str) -> str:
        return re.sub(r"[\\*_~`|<>\[\]#@:]", r"\\\g<0>", one_line(text, 400))

    counts = (f"{each.symbol} {count} {label(each, report.language)}" for each, count in report.tally().items())
    return "\n".join([f"**{as_text(report.title)}**", " · ".join(counts), as_text(" ".join(warnings))]).strip()


async def _send(settings: Settings, message: str, name: str, content: bytes, notify: Notify) -> None:
    client = await asyncio.to_thread(_client, settings.discord.url)
    async with client:
        recipient = {"recipient_id": settings.discord.user_id}
        channel = await _post(client, settings, notify, "/users/@me/channels", json=recipient)
        payload = {
            "content": message,
            "allowed_mentions": {"parse": []},
            "flags": _NO_LINK_PREVIEWS,
            "attachments": [{"id": 0, "filename": name}],
        }
        await _post(
            client,
            settings,
            notify,
            f"/channels/{channel}/messages",
            data={"payload_json": json.dumps(payload)},
            files={"files[0]": (name, content, mimetypes.guess_type(name)[0])},
        )


def _client(url: str) -> httpx.AsyncClient:
    headers = {"Authorization": f"Bot {(find_key(TOKEN) or '').strip()}", "User-Agent": "DiscordBot (deep-tui, 1)"}
    try:
        return httpx.AsyncClient(
            headers=headers, verify=ssl_context(), proxy=proxy_for(url), trust_env=False, timeout=None
        )
    except (ValueError, httpx.InvalidURL) as error:
        raise unusable_proxy(error) from None


async def _post(client: httpx.AsyncClient, settings: Settings, notify: Notify, path: str, **body: Any) -> str:
    """Returns the id of what it made."""

    async def attempt() -> str:
        with _DISCORD.connecting():
            async with asyncio.timeout(settings.discord.timeout):
                return _made(await client.post(settings.discord.url.rstrip("/") + path, **body))

    return await with_retries(attempt, _POLICY, notify)


def _reply(response: httpx.Response) -> dict[str, Any]:
    try:
        return dict(response.json())
    except (ValueError, TypeError):
        return {}


def _made(response: httpx.Response) -> str:
    reply = _reply(response)
    if isinstance(code := reply.get("code"), int) and code in _PROBLEMS:
        raise DeepTuiError(_PROBLEMS[code])
    if not response.is_success:
        raise _DISCORD.refusal(response.status_code, response.text, response.headers)
    if not re.fullmatch(r"[0-9]+", str(reply.get("id"))):
        raise _DISCORD.error(Cause.GARBLED)
    return str(reply["id"])

from aiohttp import web
from aiohttp.test_utils import RawTestServer

from deep_tui.export.formats import render
from tests.support.library import at_home, small_session
from tests.support.sessions import saved_session
from tests.support.world import QUESTION

NAME = "sqlite-or-postgresql-for-a-small-service"


async def test_format_version_and_an_existing_file(tmp_path):
    saved_session()
    file = tmp_path / f"{NAME}.md"
    file.write_text("mine")
    async with at_home() as user:
        await user.press("tab", "e")
        await user.press("down", "left", "enter")
        await user.press("n")
        assert file.read_text() == "mine"
        await user.press("enter")
        await user.press("y")
        assert "Nothing is known yet about crashes" in file.read_text()
        assert str(file) in user.toasts()

        await user.press("e")
        await user.press("left", "enter")
        assert (tmp_path / f"{NAME}.bib").read_text().startswith("% Made by deep-tui\n\n@")


async def test_a_failure_and_a_warning_stay_in_view(tmp_path):
    for page in (saved_session().store.folder / "sources").iterdir():
        page.unlink()
    (tmp_path / "taken").write_text("")
    async with at_home((120, 45)) as user:
        await user.press("tab", "e")
        await user.press("up")
        await user.paste("taken/report.html")
        await user.press("enter")
        await user.sees("Can't write")
        await user.press("ctrl+u")
        await user.paste("new/report.HTML")
        await user.press("enter")
        await user.sees("! https://postgres.example/mvcc: The saved page")
        assert "<html" in (tmp_path / "new" / "report.HTML").read_text()


async def test_a_session_without_a_report_offers_json_and_no_comparison(tmp_path):
    small_session("tides", "Tides", status=None)
    async with at_home() as user:
        await user.press("tab", "c")
        await user.sees("nothing to compare yet")
        await user.press("u", "escape", "e")
        await user.misses("Discord")
        await user.press("enter")
        assert '"report": null' in (tmp_path / "tides.json").read_text()


async def test_sending_to_discord(monkeypatch):
    sample = saved_session()
    monkeypatch.setenv("DISCORD_BOT_TOKEN", "a-token-for-the-test")
    messages = []

    async def discord(request):
        messages.append(await request.read())
        return web.json_response({"id": "7"})

    async with RawTestServer(discord) as server:
        saved = {"discord.url": str(server.make_url("/")), "discord.user_id": "1", "discord.format": "markdown"}
        async with at_home(saved=saved) as user:
            await user.press("tab", "e", "down", "down", "right", "down", "right", "ctrl+s")
            assert "Sent to Discord" in user.toasts()
    assert b"# SQLite or PostgreSQL" in messages[-1]
    chosen = await render(sample.session, sample.store, "markdown", marks="all", citation_style="footnotes")
    assert chosen.content in messages[-1]


async def test_a_kept_answer_is_cited_in_the_chosen_style(world, tmp_path):
    run = await world.start(QUESTION, model=False)
    await run.wait()
    for command in ("/ask What keeps energy from leaking through the walls?", "/keep Memo"):
        await run.steer(command)
        await run.wait()
    await run.close()
    async with at_home() as user:
        await user.press("tab", "e", "down", "right", "enter")
        assert "-memo.md" in user.toasts()
    assert "[^1]" in next(tmp_path.glob("*-memo.md")).read_text("utf-8")

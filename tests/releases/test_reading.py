"""Sessions of release 1747ea9 read as they did, and reading leaves them alone."""

import json
from pathlib import Path

import pytest

from deep_tui.research.engine.run import Run
from deep_tui.settings import load_settings
from tests.releases.stored import ALL, EXPORTED, assert_as_released, files_in, install, without_additions
from tests.support.keyboard import workstation


@pytest.fixture(autouse=True)
def stored(home):
    for name in ALL:
        install(name, home)
    before = files_in(home / "sessions"), files_in(home / "grants")
    yield
    assert (files_in(home / "sessions"), files_in(home / "grants")) == before


def listed(name):
    return EXPORTED[name]["listed"]


def test_they_are_listed_as_they_were(cli):
    now = {summary["id"]: summary for summary in json.loads(cli("list", "--json"))}
    lines = cli("list")
    for then in map(listed, ALL):
        assert without_additions(now[then["id"]], then) == then
        assert then["id"] in lines


@pytest.mark.parametrize("name", ALL)
def test_every_version_exports_the_same_sentences_and_quotes(name, export):
    then, session_id = EXPORTED[name], listed(name)["id"]
    latest = export(session_id)
    assert_as_released(latest, then["versions"][-1])
    assert without_additions(latest, then["session"]) == then["session"]
    assert without_additions(latest["sources"], then["sources"]) == then["sources"]
    texts = {source["id"]: source["text"] for source in latest["sources"]}
    assert all(texts[item["source_id"]][item["start"] : item["end"]] == item["quote"] for item in latest["evidence"])
    for number, version in enumerate(then["versions"][:-1], 1):
        assert_as_released(export(session_id, "--report-version", number), version)


def test_they_verify(cli):
    for name in ALL:
        assert "all match" in cli("verify", listed(name)["id"])


def test_their_reports_export_as_documents(cli):
    for name in ("finished-model", "review", "tool-and-calculation", "hosted"):
        cli("export", listed(name)["id"], "--markdown", "out.md", "--html", "out.html", "--bibtex", "out.bib")
        for path in ("out.md", "out.html"):
            assert "Harbour battery" in Path(path).read_text(encoding="utf-8")


def test_a_reports_table_code_and_subheading_survive(cli):
    cli("export", listed("finished-model")["id"], "--markdown", "out.md")
    markdown = Path("out.md").read_text(encoding="utf-8")
    for part in ("| Aspect | Finding |", "[silo]\ntonnes = 900", "`silo.tonnes`", "In detail", "Zürich"):
        assert part in markdown


def test_versions_and_forks_compare(cli):
    assert "127.0.0.4" in cli("compare", *(f"{listed('steered-model')['id']}:{version}" for version in (1, 2)))
    assert "Customs" in cli("compare", listed("forked-model")["id"])


def test_their_words_are_found(cli):
    assert listed("steered-model")["id"] in cli("find", "Skarvik")


async def test_they_open_whole(home):
    for name in ALL:
        run = await Run.open(listed(name)["id"], load_settings())
        await run.close()
        log = (run.store.folder / "events.jsonl").read_bytes()
        assert not run.session.damage
        assert len(run.session.events) == log.count(b"\n")


@pytest.mark.parametrize("name", ["steered-model", "no-evidence-then-resumed"])
async def test_the_workstation_shows_their_panes(name):
    async with workstation(session_id=listed(name)["id"]) as user:
        await user.sees("Harbour battery")
        for key in "1234":
            await user.press(key)
            assert "Harbour battery" in user.text()

"""Starting from earlier sessions' sources, tags, and front matter."""

import json

import yaml

from deep_tui.library.sessions import find_session
from deep_tui.own_exports import is_own_export
from deep_tui.session.grants import Grants
from tests.support.world import QUESTION, TARIFFS


def researched(cli, question, *flags):
    result = cli("run", question, "--depth", "quick", "--json", "-", *flags)
    assert result.exit_code == 0, result.output
    return find_session(json.loads(result.stdout)["id"]).load()


def test_a_run_starts_from_chosen_sessions_with_their_dates(cli, world, tmp_path):
    (notes := tmp_path / "notes.txt").write_text(TARIFFS)
    web, private = researched(cli, QUESTION), researched(cli, "Why did basalt tariffs rise?", "--docs", str(notes))
    asked, fetched = len(world.web.queries), len(world.web.fetched)

    both = researched(cli, "Why did basalt tariffs rise?", "--from", web.id[:5], "--from", private.id)
    assert both.sources == web.sources | private.sources
    assert TARIFFS in [both.evidence[key].quote for key in both.report.citation_numbers()]
    assert (len(world.web.queries), len(world.web.fetched)) == (asked, fetched)
    assert Grants(both.id).allows(notes.as_uri())

    again = researched(cli, QUESTION, "--from", web.id)
    assert len(world.web.queries) > asked
    assert not {source.url for source in web.sources.values()} & set(world.web.fetched[fetched:])
    assert cli("delete", web.id).exit_code == cli("verify", again.id).exit_code == 0
    assert cli("run", QUESTION, "--from", web.id).exit_code == 2


def test_tags_are_set_shown_found_and_exported(cli, tmp_path):
    key = researched(cli, QUESTION).id
    assert cli("tag", key, "#Energy,", "work/heat", "null", "old").stdout == "Energy\nwork/heat\nnull\nold\n"
    assert cli("tag", key, "--remove", "OLD").stdout == "Energy\nwork/heat\nnull\n"
    assert cli("list", "--tag", "work").stdout.endswith(" #Energy #work/heat #null\n")
    assert cli("list", "--tag", "old").stdout == ""
    found = [cli("find", words).exit_code for words in ("#energy", "#wo basalt", "#old basalt", "#work otter", "null")]
    assert found == [0, 0, 1, 1, 0]

    title = 'Yes: "a" \\ #1 --- [b] {c} 杭州 🔋 *d'
    cli("rename", key, title)
    cli("export", key, "--notes", str(note := tmp_path / "note.md"))
    front = yaml.safe_load(note.read_text("utf-8").split("\n---\n")[0])
    assert (front["title"], front["tags"], front["session"]) == (title, ["Energy", "work/heat", "null"], key)
    assert front["date"].year > 2020
    assert is_own_export(note)

"""deep-tui edit, with scripts for editors."""

import json
import re
import sys
from pathlib import Path

import pytest

from deep_tui.research.editing import edit_file
from tests.support.world import QUESTION


@pytest.fixture
def session(cli, monkeypatch):
    monkeypatch.setattr(edit_file, "_AT_ONCE", 600)  # a busy machine starts an editor slowly
    return json.loads(cli("run", QUESTION, "--json", "-").stdout)["id"]


@pytest.fixture
def edit(cli, session, tmp_path, monkeypatch):
    """The editor saves as many do: to another file, which then takes the first one's name."""

    def invoke(change, encoding="utf-8", status=0):
        script = tmp_path / "my editor.py"
        script.write_text(
            "import os, sys\ntext = open(sys.argv[1], encoding='utf-8').read()\n"
            f"with open(sys.argv[1] + '~', 'w', encoding={encoding!r}, newline='\\r\\n') as f: f.write({change})\n"
            f"os.replace(sys.argv[1] + '~', sys.argv[1])\nsys.exit({status})",
            encoding="utf-8",
        )
        monkeypatch.setenv("VISUAL", f"'{sys.executable}' '{script}'")
        return cli("edit", session)

    return invoke


def own(cli, session):
    exported = cli("export", session, "--json", "-").stdout
    return [each["text"] for each in json.loads(exported)["report"]["sentences"] if each["by"] == "user"]


def test_a_saved_file_makes_a_version_only_if_it_changed(cli, session, edit):
    for change, encoding in [("text", "utf-16"), ("''", "utf-8")]:
        assert "Nothing was changed" in edit(change, encoding).stderr
    result = edit("text + 'Café prices differ.'", "cp1252")
    assert result.exit_code == 0 and "Version 2 has 1 sentence of yours" in result.stdout
    assert own(cli, session) == ["Café prices differ."]


def test_an_edit_that_fails_is_opened_again(cli, session, edit):
    failed = edit("text + 'First try.'", status=1)
    assert failed.exit_code and "First try." in Path(re.search(r"kept in (.+\.md)", failed.stderr)[1]).read_text(
        "utf-8"
    )
    refused = edit("text.replace('\\n-->', ' walrus\\n-->')")
    assert refused.exit_code and "walrus" in refused.stderr and not own(cli, session)
    assert edit("text.replace(' walrus', '')").exit_code == 0
    assert own(cli, session) == ["First try."]
    assert "Nothing was changed" in edit("text").stderr


def test_a_late_save_is_read_against_the_text_that_the_editor_was_given(cli, session, edit, home):
    assert "Nothing was changed" in edit("text").stderr
    file = home / "edits" / f"{session}.md"
    buffer = file.read_text("utf-8")
    cli("steer", session, 'In the first sentence, replace "Harbour" with "Walrus"')
    file.write_text(f"{buffer}Saved late.", "utf-8")
    assert edit("text").exit_code == 0
    first, last = own(cli, session)
    assert "Walrus" in first and last == "Saved late."


def test_a_wish_that_is_not_met_exits_with_1(cli, session):
    result = cli("steer", session, 'replace "zebra" with "horse"')
    assert result.exit_code == 1 and "Nothing was changed" in result.stdout


def test_without_an_editor_it_says_how_to_choose_one(cli, session, monkeypatch):
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.delenv("EDITOR", raising=False)
    result = cli("edit", session)
    assert result.exit_code == 2 and "EDITOR=" in result.stderr

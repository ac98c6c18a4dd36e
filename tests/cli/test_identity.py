"""A paper's details, from its bibliography or from the user to every export."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from deep_tui.export.formats import render
from deep_tui.library.sessions import list_sessions
from tests.support.files import make_pdf
from tests.support.keyboard import workstation
from tests.support.sessions import saved_session
from tests.support.world import FACTS, QUESTION

BIBLIOGRAPHY = r"""@inproceedings{nunez_heat_2021, title = {Heat in {Basalt}}, booktitle = {Stored Heat}, year = {2021},
    author = {N{\'u}{\~n}ez Garc{\'i}a, Ana and {Power Board}}, file = {PDF:files/12/main.pdf:application/pdf}}"""


def test_a_review_cites_by_the_users_keys_and_follows_a_correction(cli):
    Path("export/files/12").mkdir(parents=True)
    Path("export/files/12/main.pdf").write_bytes(make_pdf("\n".join(FACTS["Basics"])))
    Path("export/library.bib").write_text(BIBLIOGRAPHY)
    outputs = "--markdown", "r.md", "--bibtex", "r.bib", "--json", "r.json", "--citation-style", "pandoc"
    assert cli("run", QUESTION, "--docs", "export", "--review", *outputs, model=True).exit_code == 0
    [source] = json.loads(Path("r.json").read_text("utf-8"))["sources"]
    assert (source["title"], source["authors"][0]) == ("Heat in Basalt", "Ana Núñez García")
    assert "[@nunez_heat_2021, p. 1]" in Path("r.md").read_text("utf-8")
    bibtex = Path("r.bib").read_text("utf-8")
    assert "@inproceedings{nunez_heat_2021,\n  author = {Núñez García, Ana and {Power Board}}," in bibtex

    [session] = list_sessions()
    refused = cli("sources", session.id, "basalt", "--year", "last spring")
    assert refused.exit_code == 2 and "is no date" in refused.stderr
    assert cli("sources", session.id, "pumps", "--year", "2019").exit_code == 2
    cli("sources", session.id, "1", "--author", "van der Berg, Jan", "--year", "2019", "--key", "berg19")
    assert "van der Berg, Jan" in cli("sources", session.id).stdout
    cli("export", session.id, *outputs)
    markdown = Path("r.md").read_text("utf-8")
    assert "| van der Berg 2019: Heat in Basalt |" in markdown and "[@berg19," in markdown and "Núñez" not in markdown
    assert list_sessions()[0].status == "completed"


@pytest.mark.skipif(not shutil.which("pandoc"), reason="Pandoc is not installed")
async def test_pandoc_resolves_every_citation_and_finds_no_other():
    sample = saved_session(hostile=True)
    source = next(iter(sample.session.sources.values()))
    sample.session.sources[source.id] = source.model_copy(update={"title": "On @property"})
    markdown = (await render(sample.session, sample.store, "markdown", citation_style="pandoc")).content
    command = ["pandoc", "--citeproc", "--fail-if-warnings", "--to", "html", "--wrap", "none"]
    html = subprocess.run(command, input=markdown, capture_output=True, check=True).stdout.decode()
    assert html.count('class="citation"') == len(re.findall(rb" \[[^][]*(?<!\\)@", markdown)) > 0
    assert html.count('class="csl-entry"') == 4 and '">[' not in html and "On @property" in html


async def test_details_are_corrected_in_the_workstation():
    async with workstation(session_id=saved_session().session.id) as user:
        await user.press("5", "down", "I")
        await user.sees("Cite key")
        for keys in ("down", "end", "ctrl+u"):
            await user.press(keys)
        await user.press(*"Okoro, Ben", "down")
        await user.say("x")
        await user.sees("is no date")
        await user.press("end", "ctrl+u")
        await user.say("2020")
        await user.sees("Okoro ·", "#evidence")
        assert " 2020 " in user.text("#evidence") and user.session.status == "completed"

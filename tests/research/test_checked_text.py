"""A checked text as a session that goes on: steers, edits, a refresh and a crash."""

import pytest

from deep_tui.library.sessions import fork_session
from deep_tui.research.engine.run import Run
from deep_tui.research.tracing.opening import text_to_check
from deep_tui.session.report import Verdict
from tests.support.web import article
from tests.support.world import FACTS, SITES, steered

FIRST, SECOND = FACTS["Basics"][:2]


@pytest.fixture
async def run(world):
    first, second = (world.web.add_page("/", "", site).rstrip("/") + "/basics" for site in SITES[:2])
    settings = world.settings(model=False, search__providers=["none"])
    given = await text_to_check(f"{FIRST} ({first})\n\n{SECOND} ({second})\n".encode(), "draft.md", settings)
    run = await Run.create(given.question, settings, interactive=False, request=given)
    await run.wait()
    yield run
    await run.close()


def verdicts(session):
    return [(each.text, each.verdict) for each in session.report.sentences()]


async def test_no_ban_or_refresh_changes_a_word(world, run):
    session, sound = run.session, [(FIRST, Verdict.QUOTED), (SECOND, Verdict.QUOTED)]
    await steered(run, f"/ban {SITES[1]}")
    assert verdicts(session) == [(FIRST, Verdict.QUOTED), (SECOND, Verdict.UNCHECKED)]
    assert "your rules exclude" in session.report.sentences()[1].reason
    await steered(run, "/undo")
    assert verdicts(session) == sound

    await steered(run, 'replace "900 tonnes" with "700 tonnes"')
    world.web.add_page("/basics", article("Harbour battery basics", SECOND.replace("120", "150")), SITES[1])
    await steered(run, "/refresh")
    body = [(each.text, each.verdict) for section in session.report.body for each in section.sentences()]
    assert body == [(FIRST.replace("900", "700"), Verdict.UNSUPPORTED), (SECOND, Verdict.UNSUPPORTED)]


async def test_a_cited_file_is_read_only_if_its_folder_was_given(world, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    (notes / "first.md").write_text(FIRST)
    (tmp_path / "private.md").write_text(SECOND)
    settings = world.settings(model=False, search__providers=["none"], search__docs=[str(notes)])
    text = f"{FIRST} ([1](notes/first.md))\n\n{SECOND} ([2](private.md))\n".encode()
    given = await text_to_check(text, "draft.md", settings, path=tmp_path / "draft.md")
    run = await Run.create(given.question, settings, interactive=False, request=given)
    await run.wait()
    await run.close()
    first, second = run.session.report.sentences()
    assert (first.verdict, second.verdict) == (Verdict.QUOTED, Verdict.UNCHECKED) and "no citation" not in first.reason
    assert (
        "--docs" in second.reason
        and [each.url for each in run.session.sources.values()] == given.manuscript.addresses[:1]
    )


async def test_it_resumes_from_any_point(world, run):
    for position in range(3, len(run.session.events)):
        again = await Run.open(fork_session(run.session.id, position), run.settings, interactive=False)
        await again.resume()
        await again.wait()
        await again.close()
        assert verdicts(again.session) == verdicts(run.session)

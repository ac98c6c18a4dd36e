"""A refresh tells what changed from what moved or could not be reached, and changes only what rested on it."""

import asyncio
import re

import pytest

from deep_tui.errors import UsageError
from deep_tui.export.answers import kept_answers
from deep_tui.export.formats import render
from deep_tui.export.verify import verify
from deep_tui.research.editing.working_copy import WorkingCopy
from deep_tui.research.engine.run import Run
from deep_tui.research.gather.refresh.check import check_sources
from deep_tui.research.methods import method_of
from deep_tui.session.events import ModelCalled, PageRead
from deep_tui.session.events.gathering import PageReread
from deep_tui.session.operations import RuleOnQuote
from deep_tui.session.patches import Patch
from deep_tui.session.report import Sentence
from deep_tui.session.report_edits import EditReport
from tests.support import tables
from tests.support.model_replies import field
from tests.support.web import Answer, article
from tests.support.world import FACTS, SITES, of_type, resumed, steered, until

TONNES = FACTS["Basics"][0]
NEWS = "The Harbour battery now also stores energy in molten salt, which doubles the energy that its basics allow."
PRICE = "A licence for the Harbour battery's control software costs {} euros a year."


def texts(report):
    return [sentence.text for section in report.body for sentence in section.sentences()]


def changes(report):
    """The opening section's items, under their headings."""
    assert report.sections[0].kind == "changes"
    groups = {}
    for block in report.sections[0].blocks[1:]:
        if block.kind == "heading":
            items = groups[block.text] = []
        items += [sentence.text for sentence in block.sentences]
    return groups


def rewrite(world, *paragraphs):
    return world.web.add_page("/basics", article("Harbour battery basics", *paragraphs), SITES[0])


def answering(world, url, fault):
    world.web.fault = lambda request: fault if request.url == url else None


def basics(world):
    return f"{world.web.origin(SITES[0])}/basics"


async def test_with_nothing_changed_there_is_no_call_no_version_and_nothing_to_undo(world):
    run = await world.finish()
    calls = len(of_type(run.session, ModelCalled))
    rewrite(world, "Page last built on Monday.", TONNES.replace(" as heat", "\n  as heat"))
    receipt = await steered(run, "/refresh")
    assert "no cited passage changed. Found nothing new" in receipt
    assert len(of_type(run.session, ModelCalled)) == calls and len(run.session.reports) == 1
    with pytest.raises(UsageError, match="no steer"):
        await run.steer("/undo")


@pytest.mark.parametrize("model", [True, False])
async def test_a_changed_figure_opens_a_new_version_and_can_be_undone(world, model):
    run = await world.finish(model=model)
    session, first = run.session, run.session.report
    assert any("900 tonnes" in text for text in texts(first))
    rewrite(world, TONNES.replace("900", "1,400"))
    assert "1 cited passage changed" in await steered(run, "/refresh")
    [figure] = changes(session.report)["New figures"]
    assert re.search("900 tonnes.* is now .*1,400 tonnes", figure)
    assert not [each for each in session.report.body[1].sentences() if "900" in each.text and not each.doubtful]
    assert {text for text in texts(first) if "900" not in text} <= set(texts(session.report))
    assert ("No longer borne out" in changes(session.report)) == model
    assert await verify(session, run.store) == [] and "What changed" not in session.report.answer()
    for name in ("markdown", "html", "json"):
        assert b"What changed" in (await render(session, run.store, name)).content

    calls = len(of_type(session, ModelCalled))
    await steered(run, "/undo")
    assert session.report.sections == first.sections and len(of_type(session, ModelCalled)) == calls
    assert "1 cited passage changed" in await steered(run, "/refresh")
    assert "no cited passage changed" in await steered(run, "/refresh")
    assert run.store.load().gathering == session.gathering


@pytest.mark.parametrize(
    "fault",
    [
        Answer(503),
        Answer(429, headers={"Retry-After": "0"}),
        Answer(200, article("Just a moment...", "Checking your browser. Please verify you are human to continue.")),
    ],
)
async def test_a_page_that_is_not_reached_has_not_changed(world, fault):
    run = await world.finish(model=False, research__depth="quick")
    answering(world, basics(world), fault)
    assert "no cited passage changed. 1 source could not be reached" in await steered(run, "/refresh")
    assert len(run.session.reports) == 1


async def test_a_page_that_goes_takes_its_sentences_and_may_come_back(world):
    run = await world.finish(model=False)
    answering(world, basics(world), Answer(410))
    assert "1 cited page gone" in await steered(run, "/refresh")
    assert "410" in changes(run.session.report)["Pages gone"][0] and TONNES not in texts(run.session.report)
    assert not (await check_sources(run.session, run.store, run.settings)).changed
    answering(world, "", None)
    await steered(run, "/refresh")
    assert TONNES in texts(run.session.report)


async def test_the_users_sentence_cites_a_page_again_when_it_is_back(world):
    run = await world.finish()
    copy, old = WorkingCopy.of(run.session), next(each for each in run.session.report.sentences() if "900" in each.text)
    await run.apply([copy.reword(old.id, copy.text_of(old.id).replace(" held in a steel silo", ""))], "Edit")
    await run.wait()

    def mine():
        return next((each.evidence_ids, each.doubtful) for each in run.session.report.sentences() if each.by == "user")

    answering(world, basics(world), Answer(410))
    await steered(run, "/refresh")
    assert mine() == ([], True)
    answering(world, "", None)
    assert "back in 1 source" in await steered(run, "/refresh") and mine() == (old.evidence_ids, False)
    await steered(run, "/undo")
    assert mine() == ([], True)


@pytest.fixture
def notes(tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "licence.txt").write_text(PRICE.format("48,000"))
    (folder / "basics.txt").write_text(TONNES)
    return folder


async def from_notes(world, notes, model=True):
    question = "What does a licence for the Harbour battery's control software cost?"
    return await world.finish(question, model=model, search__docs=[str(notes)], search__providers=["none"])


async def test_undoing_a_refresh_holds_though_the_file_was_read_once_more(world, notes):
    run = await from_notes(world, notes)
    first = run.session.report
    (notes / "licence.txt").write_text(PRICE.format("55,000"))
    await steered(run, "/refresh")
    refresh = next(iter(run.session.gathering.refreshes.values()))
    assert any(each.at > refresh.ended.at and "licence" in each.source.url for each in of_type(run.session, PageRead))
    calls = len(world.model.requests)
    await steered(run, "/undo")
    assert run.session.report.sections == first.sections and len(world.model.requests) == calls
    assert (await check_sources(run.session, run.store, run.settings)).changed


@pytest.mark.parametrize("model", [True, False])
async def test_a_renamed_file_keeps_its_sentences(world, notes, model):
    run = await from_notes(world, notes, model)
    before = texts(run.session.report)
    (notes / "licence.txt").rename(notes / "licence-2026.txt")
    await steered(run, "/refresh")
    report = run.session.report
    assert texts(report) == before and not any(each.doubtful for each in report.sentences())
    assert list(changes(report)) == ["Moved"] and "licence-2026.txt" in changes(report)["Moved"][0]
    assert not (await check_sources(run.session, run.store, run.settings)).changed


async def test_a_kept_answer_is_marked_when_its_source_changes(world, notes):
    run = await from_notes(world, notes)
    await run.steer("/ask What does a licence cost?")
    await run.wait()
    await steered(run, "/keep Memo")
    (notes / "licence.txt").write_text(PRICE.format("55,000"))
    await steered(run, "/refresh")
    [memo] = kept_answers(run.session).values()
    assert [each.text for each in memo.sentences() if each.doubtful] == [PRICE.format("48,000")]
    assert "“Memo”" in changes(run.session.report)["Kept answers now in doubt"][0]


async def test_a_request_is_conditional(world):
    page = article("Harbour battery basics", TONNES)
    headers = {"Content-Type": "text/html", "ETag": '"7"', "Last-Modified": "Mon, 06 Jan 2025 10:00:00 GMT"}
    world.web.add_answer("/basics", Answer(200, page, headers), SITES[0])
    run = await world.finish(model=False)
    answering(world, basics(world), Answer(304))
    assert "could not" not in await steered(run, "/refresh")
    last = next(each for each in reversed(world.web.requests) if each.url == basics(world))
    assert (last.headers["If-None-Match"], last.headers["If-Modified-Since"]) == ('"7"', headers["Last-Modified"])


async def test_a_new_page_is_found_unless_its_site_is_banned(world):
    run = await world.finish(model=False)
    await steered(run, "/ban 127.0.0.6")
    banned = world.web.add_page("/rumour", article("Harbour battery basics", NEWS.replace("salt", "tin")), "127.0.0.6")
    world.web.add_page("/news", article("Harbour battery basics", NEWS), "127.0.0.5")
    assert "Found 1 new passage" in await steered(run, "/refresh")
    assert "molten salt" in changes(run.session.report)["New evidence"][0] and banned not in world.web.fetched
    assert "Found nothing new" in await steered(run, "/refresh")


async def test_a_pin_moves_to_the_passage_that_takes_its_place(world):
    run = await world.finish(model=False)
    key = next(key for key, item in run.session.evidence.items() if item.quote == TONNES)
    await run.apply([RuleOnQuote(evidence_id=key, rule="pin")], "Pin")
    await run.wait()
    rewrite(world, TONNES.replace("basalt", "granite"))
    await steered(run, "/refresh")
    assert [run.session.evidence[key].quote for key in run.session.basis.pinned] == [
        TONNES.replace("basalt", "granite")
    ]


@pytest.mark.parametrize("model", [True, False])
async def test_the_users_sentence_is_kept_and_marked(world, model):
    run = await world.finish(model=model)
    old = next(each for each in run.session.report.sentences() if "900" in each.text)
    mine = Sentence(text="Its silo holds 900 tonnes of crushed basalt.", evidence_ids=old.evidence_ids)
    patch = Patch(action="replace", target=old.id, sentences=[mine], by="user")
    await run.apply([EditReport.of(method_of(run.session).draft(run.session).sections, [patch])], "Edit")
    await run.wait()
    rewrite(world, TONNES.replace("900", "1,400"))
    await steered(run, "/refresh")
    [kept] = [each for each in run.session.report.sentences() if each.by == "user"]
    assert kept.text == mine.text and kept.doubtful
    assert f"“{mine.text}” Your sentence is kept, and marked." in changes(run.session.report)["No longer borne out"]


async def test_a_passage_that_moves_to_the_margin_stands(world):
    run = await world.finish(model=False, research__depth="quick")
    page = article("Harbour battery basics", "The visitors' centre beside the harbour opens at ten on every weekday.")
    world.web.add_page("/basics", page.replace("</body>", f"<footer><p>{TONNES}</p></footer></body>"), SITES[0])
    assert TONNES in texts(run.session.report) and "no cited passage changed" in await steered(run, "/refresh")
    assert TONNES not in await run.store.text(run.session.source_at(basics(world)).text_hash)


async def test_a_table_fills_a_changed_cell_again_and_leaves_full_rows_alone(world):
    for name, facts in tables.BATTERIES.items():
        tables.publish(world.web, name, facts)
    run = await tables.finish(world)
    calls, before = len(world.model.requests), tables.values(run.session)
    await steered(run, "/refresh")
    assert len(world.model.requests) == calls and len(run.session.reports) == 1
    tables.publish(world.web, "Borage", tables.BATTERIES["Borage"] | {"Capacity": "90 MWh"})
    await steered(run, "/refresh")
    assert tables.values(run.session) == before | {"Borage": ["90 MWh", before["Borage"][1]]}
    assert "90 MWh" in changes(run.session.report)["New figures"][0]
    assert [field(each, "The row") for each in world.model.prompts("fill_row")].count("Aster") == 1
    await steered(run, "/undo")
    assert tables.values(run.session) == before


async def test_an_interrupted_refresh_changes_nothing_and_resumes_where_it_was(world):
    run = await world.finish(model=False)
    rewrite(world, TONNES.replace("900", "1,400"))
    slow = f"{world.web.origin(SITES[1])}/basics"
    answering(world, slow, "hang")
    await run.steer("/refresh")
    await until(lambda: any(each.url == basics(world) for each in of_type(run.session, PageReread)))
    await run.close()
    assert run.session.status == "interrupted" and not run.session.gathering.outdated
    answering(world, "", None)
    fetched = world.web.fetched.count(basics(world))
    session = await resumed(world, run)
    assert "New figures" in changes(session.report) and world.web.fetched.count(basics(world)) == fetched


async def test_the_command_notices_a_note_whose_price_changed(world, tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "licence.txt").write_text(PRICE.format("48,000"))
    question = "What does a licence for the Harbour battery's control software cost?"
    run = await world.finish(question, model=False, search__docs=[str(folder)], search__providers=["none"])

    async def refresh(*flags):
        process = world.spawn("refresh", run.session.id, *flags)
        output, _ = await asyncio.to_thread(process.communicate)
        return process.returncode, output

    (folder / "licence.txt").write_text(PRICE.format("55,000"))
    log = (run.store.folder / "events.jsonl").read_bytes()
    status, output = await refresh("--check")
    assert status == 4 and "55,000" in output and (run.store.folder / "events.jsonl").read_bytes() == log
    status, output = await refresh()
    assert status == 0 and re.search("New figures.*48,000.* is now .*55,000", output, re.DOTALL)

    again = await Run.open(run.session.id, world.settings())
    await again.close()
    assert "55,000" in again.session.report.answer() and "48,000" not in again.session.report.answer()
    folder.rename(tmp_path / "unmounted")
    assert (await check_sources(again.session, again.store, again.settings)).failed
    folder.mkdir()
    (folder / "other.txt").write_text("Nothing of note.")
    assert (await check_sources(again.session, again.store, again.settings)).pages[0].outcome == "gone"

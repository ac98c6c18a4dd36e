"""The user's words outlive whatever happens to the report later."""

import pytest

from deep_tui.export.verify import verify
from deep_tui.research.editing.working_copy import WorkingCopy
from deep_tui.session.report import Verdict
from tests.support.model import Fault
from tests.support.web import article
from tests.support.world import SITES, steered

either_writer = pytest.mark.parametrize("model", [True, False])


async def edited(run, edit):
    await run.apply([edit], "edit")
    return (await run.wait()).report


def own(session):
    return [sentence for sentence in session.report.sentences() if sentence.by == "user"]


def source_of(session, sentence):
    return session.sources[session.evidence[sentence.evidence_ids[0]].source_id]


async def reworded(world, model):
    """A finished run, and its sentence in which the user has changed a word."""
    run = await world.start(model=model)
    session = await run.wait()
    old = next(each for each in reversed(session.report.sentences()) if len(each.evidence_ids) == 1)
    copy = WorkingCopy.of(session)
    await edited(run, copy.reword(old.id, copy.text_of(old.id).replace("Harbour", "harbour's own")))
    return run, old


@either_writer
async def test_an_edit_is_checked_outlives_steers_and_rewrites_and_can_be_undone(world, model):
    run, old = await reworded(world, model)
    session = run.session
    [mine] = own(session)
    first, second = session.reports
    assert (mine.id, mine.evidence_ids) == (old.id, old.evidence_ids)
    assert mine.verdict not in (Verdict.QUOTED, Verdict.SUPPORTED) and mine.reason
    assert [each for each in second.sentences() if each != mine] == [each for each in first.sentences() if each != old]
    deleted = next(each for each in second.sentences() if each.evidence_ids and each.text not in (old.text, mine.text))
    count = [each.text for each in second.sentences()].count(deleted.text)
    await edited(run, WorkingCopy.of(session).delete(deleted.id))
    await edited(run, WorkingCopy.of(session).add_note(mine.id, "Ask Ann about this."))

    steers = ["/add Customs tariffs", "/language German", "/goal What does the Harbour battery store?"]
    for steer in steers:
        await steered(run, steer)
        assert [each.text for each in own(session)] == [mine.text, "Ask Ann about this."]
        assert [each.text for each in session.report.sentences()].count(deleted.text) < count
    assert not model or all(each.text in world.model.prompts("write")[-1] for each in (mine, deleted))
    for _ in range(len(steers) + 3):
        await steered(run, "/undo")
    assert not own(session) and old.text in [each.text for each in session.report.sentences()]
    await run.close()
    assert await verify(session, run.store) == [] and run.store.load() == session


@either_writer
async def test_a_sentence_whose_evidence_goes_is_flagged_and_kept(world, model):
    run, _ = await reworded(world, model)
    session = run.session
    [mine] = own(session)
    source = source_of(session, mine)

    await steered(run, f"/ban {source.site}")
    [flagged] = own(session)
    assert (flagged.text, flagged.evidence_ids, flagged.doubtful) == (mine.text, [], True)
    assert "your steers rule that out" in flagged.reason
    await steered(run, "/undo")
    assert own(session) == [mine]

    await steered(run, f"/ban {' '.join(SITES)}")
    assert [(each.text, each.doubtful) for each in session.report.sentences()] == [(mine.text, True)]
    await steered(run, "/undo")
    assert own(session) == [mine]

    page = article(source.title, "The Harbour battery was closed for good in the autumn, and stores no energy now.")
    world.web.add_page("/" + source.url.rpartition("/")[2], page, source.site)
    await steered(run, "/refresh")
    [flagged] = own(session)
    assert flagged.text == mine.text and flagged.doubtful and mine.evidence_ids[0] not in flagged.evidence_ids
    assert "no longer says so" in flagged.reason or "now reads" in flagged.reason
    await run.close()


@either_writer
async def test_a_report_can_be_replaced_by_the_users_own_text(world, model):
    run = await world.start(model=model)
    copy = WorkingCopy.of(await run.wait())
    report = await edited(run, copy.read("## Mine\n\nThe silo stands at Skarvik.").edit)
    await run.close()
    assert [(each.text, each.verdict) for each in report.sentences()] == [
        ("The silo stands at Skarvik.", Verdict.UNCITED)
    ]
    assert run.session.status == "completed" and len(world.model.prompts("write")) <= 1


async def test_an_edit_is_published_though_the_model_refuses_the_key(world):
    run = await world.start()
    copy = WorkingCopy.of(await run.wait())
    world.model.fault = lambda request: Fault(status=401)
    key = run.session.report.sentences()[0].id
    await edited(run, copy.reword(key, f"Surely {copy.text_of(key)}"))
    await run.close()
    assert run.session.status == "completed" and len(own(run.session)) == 1

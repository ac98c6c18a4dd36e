"""Steers that meet a report: what they must change, what they must leave, and what they may cost."""

import re

import pytest

from deep_tui.session.operations import Constrain, MoveNode, RenameNode
from tests.support.model import Fault
from tests.support.model_replies import items, restated, revise, write
from tests.support.web import article
from tests.support.world import SITES, chapter, cited_sources, notes, steered, until

INVENTED = "The silo was painted blue by volunteers"


def section(session, title):
    return next((each for each in session.report.sections if each.title == title), None)


def rewording_everything(prompt):
    labels = re.findall(r"\{(S\d+)\}", prompt)
    edits = [{"label": label, "action": "replace", "text": "Put another way [1][reasoning]."} for label in labels]
    return {"edits": [*revise(prompt)["edits"], *edits]}


async def test_a_ban_on_all_that_is_cited_has_the_report_written_from_the_rest(world):
    def from_one_site(prompt):
        return " ".join(restated(*item) for item in items(prompt).items() if "crushed basalt" in item[1])

    world.model.script["write"] = from_one_site
    run = await world.finish()
    first = run.session.report
    del world.model.script["write"]
    await steered(run, f"/ban {SITES[0]}")
    assert run.session.status == "completed" and not world.model.prompts("revise")
    assert {source.site for source in cited_sources(run.session)} == set(SITES[1:])
    await steered(run, "/undo")
    assert run.session.report.sections == first.sections


async def test_a_chapter_is_added_even_if_other_chapters_had_found_its_evidence(world):
    run = await world.finish(research__max_chapters=4)
    known = set(run.session.basis.findings)
    await steered(run, "/add Harbour battery limits")
    assert set(run.session.basis.findings) == known
    assert section(run.session, "Harbour battery limits").cited()


async def test_an_added_chapter_is_quoted_if_the_model_edits_other_things_instead(world):
    run = await world.finish()
    world.model.script["revise"] = {"edits": [{"label": "S1", "action": "delete", "text": ""}]}
    await steered(run, "/add Customs tariffs")
    assert section(run.session, "Customs tariffs").cited()


@pytest.mark.parametrize("steer, scope", [("/add Customs tariffs", None), ("use plainer words", "Limits")])
async def test_a_model_cannot_touch_chapters_outside_a_steers_scope(world, steer, scope):
    run = await world.finish()
    session, titles = run.session, ["Basics", "Mechanism", "Limits"]
    before = {title: section(session, title) for title in titles}
    world.model.script["revise"] = rewording_everything
    wish = {"action": "constrain", "target": "3", "value": steer}
    world.model.script["interpret"] = {"wishes": [wish], "contradicts": []}
    await steered(run, steer, scope and chapter(session, scope).id)
    assert [title for title in titles if section(session, title) != before[title]] == ([scope] if scope else [])


@pytest.mark.parametrize("scope", [None, "Limits"])
async def test_a_source_that_the_user_names_is_cited_whatever_the_model_does(world, scope):
    fact = "The Harbour battery stores energy behind a door of polished Ostrava steel that weighs nine tonnes."
    run = await world.finish()
    url = world.web.add_page("/door", article("The door", fact), SITES[0])
    world.model.script["revise"] = {"edits": []}
    await steered(run, f"/read {url}", scope and chapter(run.session, scope).id)
    holding = [each.title for each in run.session.report.sections for s in each.sentences() if "Ostrava" in s.text]
    assert len(holding) == 1 and scope in (None, *holding)


@pytest.mark.parametrize("task", ["write", "judge", "revise"])
async def test_renaming_and_moving_a_chapter_cancels_no_call(world, task):
    world.model.script["write"] = lambda prompt: f"{write(prompt)}\n\n{INVENTED} [1]. {INVENTED} too [background]."
    world.model.delay = 0.3
    run = await world.start()
    await until(lambda: world.model.prompts(task))
    key = chapter(run.session, "Limits").id
    await run.apply([RenameNode(id=key, title="Drawbacks"), MoveNode(id=key, parent=None, position=0)], "Rearrange")
    await run.wait()
    await run.close()
    assert next(each.title for each in run.session.report.sections if each.kind == "chapter") == "Drawbacks"
    assert [len(world.model.prompts(each)) for each in ("write", "judge", "revise")] == [1, 1, 1]


async def test_of_two_sections_on_a_chapter_only_the_first_is_renamed(world):
    world.model.script["write"] = lambda prompt: f"{write(prompt)}\n\n## More on it {{3}}\n\nSo it goes [1][reasoning]."
    run = await world.finish()
    await run.apply([RenameNode(id=chapter(run.session, "Limits").id, title="Drawbacks")], "Rename")
    await run.wait()
    assert [each.title for each in run.session.report.sections][-2:] == ["Drawbacks", "More on it"]


async def test_with_sources_only_a_failed_citation_does_not_bring_background_back(world):
    def miscite(prompt):
        label = re.search(rf"\{{(S\d+)\}} {INVENTED}", prompt)[1]
        return {"edits": [{"label": label, "action": "replace", "text": f"{INVENTED} [1]."}]}

    world.model.script |= {"write": lambda prompt: f"{write(prompt)}\n\n{INVENTED} [background].", "revise": miscite}
    report = (await world.finish(research__sources_only=True)).session.report
    assert not any(INVENTED in each.text for each in report.sentences())


async def test_with_sources_only_a_stop_before_the_chase_leaves_no_background(world):
    world.model.script["write"] = lambda prompt: f"{write(prompt)}\n\n{INVENTED} [background]."
    world.model.delay = 0.3
    run = await world.start(research__sources_only=True)
    await until(lambda: world.model.prompts("revise"))
    await steered(run, "/stop")
    await run.close()
    assert not any(each.is_background for each in run.session.report.sentences())


async def test_the_floor_under_a_later_steer_leaves_the_other_chapters_alone(world):
    def one_chapter_invented(prompt):
        return re.sub(r"(## Basics.*\n\n).*", rf"\1{INVENTED} [1].", write(prompt))

    def inventing_a_chapter(prompt):
        invented = "".join(f" {INVENTED} in {year} [1]." for year in range(1990, 1999))
        return {"edits": [each | {"text": each["text"] + invented} for each in revise(prompt)["edits"]]}

    world.model.script |= {"write": one_chapter_invented, "revise": inventing_a_chapter}
    run = await world.finish()
    before = [each for each in run.session.report.sections if each.kind == "chapter"]
    await steered(run, "/add Customs tariffs")
    assert [section(run.session, each.title) for each in before] == before
    assert "quoted instead" in notes(run.session.report)


async def test_a_raised_cap_has_a_report_that_it_cut_short_written_again(world):
    run = await world.finish(budget__max_cost=0.004)
    short = run.session.report
    assert short.written_by == "openai/scripted" and "cut short" in notes(short)
    await steered(run, "/budget $0.003")
    assert run.session.report.sentences() == short.sentences()
    await steered(run, "/budget $5")
    assert len(run.session.report.sentences()) > len(short.sentences())


async def test_chapters_written_apart_are_kept_if_their_synthesis_fails(world):
    world.model.fault = lambda request: Fault(status=500) if request.task == "synthesise" else None
    session = (await world.finish(model__num_ctx=2048)).session
    assert world.model.prompts("draft") and session.status == "completed"
    answer, first, *_ = session.report.sections
    assert {each.by for each in answer.sentences()} == {"source"} and first.sentences()[0].by == "model"


async def test_an_added_chapter_that_finds_nothing_is_named(world):
    run = await world.finish()
    world.model.script["review"] = {"assessment": "", "searches": [{"topic": "4", "query": "zzyzx qwfp"}]}
    await steered(run, "/add Zzyzx qwfp")
    assert "Zzyzx qwfp" in notes(run.session.report)


async def test_a_receipt_counts_no_quote_that_only_an_undone_draft_cited(world):
    run = await world.finish(research__depth="quick")
    await steered(run, f"/ban {SITES[0]}")
    before = await steered(run, "/undo")
    await steered(run, "/add Customs tariffs")
    await steered(run, "/undo")
    await steered(run, f"/ban {SITES[0]}")
    assert "Kept" in before and (await steered(run, "/undo")).partition("Kept")[2] == before.partition("Kept")[2]


async def test_a_change_made_without_the_model_is_made_again_when_it_returns(world):
    run = await world.finish()
    await steered(run, "/model none")
    await run.apply([Constrain(text="use plainer words")], "Plainer")
    await run.wait()
    assert "No model was chosen" in notes(run.session.report)
    await steered(run, "/model openai/scripted")
    assert "The user now asks: use plainer words" in world.model.prompts("revise")[0]
    assert "No model was chosen" not in notes(run.session.report)

"""One writer, its chase, and the patches that follow a steer."""

import re

import pytest

from deep_tui.research.engine.due import due_steps
from deep_tui.session import events as ev
from deep_tui.session.fold import fold
from deep_tui.session.report import Verdict
from tests.support.model import Fault
from tests.support.model_replies import items, write
from tests.support.web import article
from tests.support.world import SITES, TARIFFS, cited_sources, notes, of_type, resumed, steered

KNOWN = "Customs tariffs on imported basalt rose by a third after the quarry at Skarvik closed in 2021"
UNKNOWABLE = "The silo was painted blue by volunteers"


def with_background(world):
    world.model.script["write"] = lambda prompt: f"{write(prompt)}\n\n{KNOWN} [background]. {UNKNOWABLE} [background]."

    def cite(prompt):
        label = re.search(rf"\{{(S\d+)\}} {KNOWN}", prompt)[1]
        found = [number for number, text in items(prompt).items() if "Skarvik" in text]
        return {"edits": [{"label": label, "action": "replace", "text": f"{KNOWN} [{each}]."} for each in found]}

    world.model.script["revise"] = cite


def sentence(session, words):
    return next((each for each in session.report.sentences() if words in each.text), None)


async def test_background_is_searched_for_once_and_is_then_cited_or_left_marked(world):
    with_background(world)
    run = await world.finish()
    session = run.session
    first_draft = of_type(session, ev.Drafted)[0].sections[-1].sentences()
    cited, marked = sentence(session, KNOWN), sentence(session, UNKNOWABLE)
    assert (cited.id, cited.kind, cited.doubtful) == (first_draft[-2].id, "claim", False)
    assert session.evidence[cited.evidence_ids[0]].quote == TARIFFS
    assert (marked.kind, marked.verdict, marked.doubtful) == ("background", Verdict.UNCITED, False)

    work = len(world.model.requests), len(world.web.requests)
    await steered(run, "/style footnotes")
    assert (len(world.model.requests), len(world.web.requests)) == work


async def test_with_sources_only_what_no_source_bears_out_is_left_out(world):
    with_background(world)
    session = (await world.finish(research__sources_only=True)).session
    assert "Add no fact from your own knowledge" in world.model.prompts("write")[0]
    assert sentence(session, KNOWN).evidence_ids and not sentence(session, UNKNOWABLE)


async def test_a_text_that_cites_nothing_is_no_report_by_the_model(world):
    world.model.script["write"] = f"{UNKNOWABLE} [background]."
    report = (await world.finish()).session.report
    assert report.written_by == "none" and set(report.tally()) == {Verdict.QUOTED}


@pytest.mark.parametrize("model", [True, False])
async def test_a_ban_leaves_the_other_sentences_word_for_word(world, model):
    run = await world.finish(model=model)
    session, before = run.session, run.session.report.sentences()

    def sites(each):
        return {session.sources[session.evidence[key].source_id].site for key in each.evidence_ids}

    spared = [each for each in before if SITES[0] not in sites(each)]
    assert 0 < len(spared) < len(before)
    await steered(run, f"/ban {SITES[0]}")
    after = session.report.sentences()
    assert all(each in after for each in spared) and not any(SITES[0] in sites(each) for each in after)
    assert len(world.model.prompts("write")) == model


async def test_a_banned_claim_does_not_come_back_as_the_models_own_knowledge(world):
    def launder(prompt):
        labels = re.findall(r"S\d+", prompt.partition("may no longer be used")[2].split(".")[0])
        return {
            "edits": [{"label": each, "action": "replace", "text": f"{UNKNOWABLE} [background]."} for each in labels]
        }

    run = await world.finish()
    world.model.script["revise"] = launder
    await steered(run, f"/ban {SITES[0]}")
    assert world.model.prompts("revise") and not sentence(run.session, UNKNOWABLE)


async def test_an_added_chapter_is_one_patch_and_only_its_sentences_are_checked(world):
    run = await world.finish()
    before, calls = run.session.report.sections, len(world.model.requests)
    await steered(run, "/add Customs tariffs")
    *kept, added = run.session.report.sections
    assert kept == before and TARIFFS in [each.text for each in added.sentences()]
    assert run.session.direction.nodes[added.chapter_id].title == "Customs tariffs"
    later = world.model.requests[calls:]
    assert [request.task for request in later if request.task != "judge"] == ["review", "revise"]
    assert not any("Ceramic wool" in request.prompt for request in later if request.task == "judge")

    await steered(run, "/drop Customs tariffs")
    assert run.session.report.sections[: len(before)] == before and not sentence(run.session, TARIFFS)


async def test_only_a_wish_about_the_whole_writes_it_again(world):
    run = await world.finish()
    first = run.session.report
    assert "Writing the report again" in await steered(run, "/language German")
    assert len(world.model.prompts("write")) == 2 and not world.model.prompts("revise")
    await steered(run, "/undo")
    assert run.session.report.sections == first.sections and len(world.model.prompts("write")) == 2


async def test_what_stood_in_for_the_model_is_written_again_after_a_resume(world):
    world.model.fault = lambda request: Fault(status=500) if request.task == "write" else None
    run = await world.finish()
    assert run.session.report.written_by == "none" and "stood in" in notes(run.session.report)
    world.model.fault = lambda request: None
    report = (await resumed(world, run)).report
    assert report.written_by == "openai/scripted" and "stood in" not in notes(report)


async def test_a_deep_run_under_a_small_cap_is_written_by_the_model(world):
    prices = {"model__input_price": 3, "model__output_price": 15, "model__num_ctx": 200_000}
    session = (await world.finish(research__depth="deep", budget__max_cost=0.05, **prices)).session
    assert session.report.written_by == "openai/scripted" and session.usage.cost <= 0.05


async def test_a_ban_on_one_host_leaves_the_same_page_on_another(world):
    fact = "The Harbour battery stores energy behind a door of polished Ostrava steel that weighs nine tonnes."
    for site in SITES[:2]:
        world.web.add_page("/door", article("Harbour battery basics", fact), site, keywords="overview")
    run = await world.finish()
    said = sentence(run.session, "Ostrava")
    [host] = {run.session.sources[run.session.evidence[key].source_id].site for key in said.evidence_ids}
    await steered(run, f"/ban {host}")
    assert sentence(run.session, "Ostrava").id == said.id
    assert host not in {source.site for source in cited_sources(run.session)}


async def test_the_search_for_background_does_not_wait_for_the_check(world):
    with_background(world)
    events = (await world.finish()).session.events
    drafted = next(index for index, each in enumerate(events, 1) if isinstance(each, ev.Drafted))
    assert {step.kind for step in due_steps(fold("", events[:drafted]))} == {"check", "open_chase"}


async def test_a_setting_in_code_that_no_page_had_is_searched_for_before_it_is_doubted(world):
    world.web.add_page("/valve", article("valve_timeout", "The setting valve_timeout shuts the valve."), SITES[0])
    code = "```ini\nvalve_timeout = 5\n```\n\n```ini\nvalve_colour = 3\n```"
    world.model.script["write"] = lambda prompt: f"{write(prompt)}\n\n{code}"
    world.model.script["revise"] = {"edits": []}
    session = (await world.finish()).session
    assert not sentence(session, "valve_timeout").doubtful and sentence(session, "valve_colour").doubtful

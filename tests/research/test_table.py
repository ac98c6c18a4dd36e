"""A table from its request to its report."""

import pytest

from deep_tui.errors import UsageError
from deep_tui.export.plain import answer_text
from deep_tui.research.table.estimate import estimate
from deep_tui.session import events as ev
from deep_tui.session.events.table import RowFilled
from deep_tui.session.fold import fold
from deep_tui.session.report import Verdict
from deep_tui.session.table_records import AddColumns, AddRows, Column, DeepenCells, Row, SetCell
from tests.support.model import Fault
from tests.support.model_replies import field, fill_row, items, judge
from tests.support.tables import BATTERIES, cell, describe, finish, publish, request, start, values
from tests.support.web import Answer, article
from tests.support.world import SITES, notes, of_type, resumed, steered, until

FILLED = {"Aster": ["120 MWh", "4 million euros"], "Borage": ["75 MWh", "3 million euros"], "Clary": ["310 MWh", ""]}


@pytest.fixture(autouse=True)
def batteries(world):
    for name, facts in BATTERIES.items():
        publish(world.web, name, facts)


def filled_rows(world, since=0):
    return sorted(field(prompt, "The row") for prompt in world.model.prompts("fill_row")[since:])


async def changed(run, *operations):
    await run.apply(list(operations), "A change")
    await run.wait()


async def test_each_row_is_filled_in_one_call_and_published_as_a_table(world):
    session = (await finish(world)).session
    assert values(session) == FILLED and filled_rows(world) == list(BATTERIES)
    assert cell(session, "Aster", "Price").verdict == Verdict.SUPPORTED
    assert cell(session, "Clary", "Price").state == "not_found"
    summary, table = session.report.sections[:2]
    assert summary.cited() and table.blocks[0].header == ["Name", "Capacity", "Price"]
    assert {row.name: [each.text for each in row.cells[1:]] for row in table.blocks[0].rows} == FILLED
    assert session.status == "completed" and values(fold(session.id, session.events)) == FILLED


async def test_without_a_model_a_cell_is_the_rows_own_sentence_or_nothing(world):
    session = (await finish(world, model=False)).session
    assert values(session)["Borage"] == describe("Borage", BATTERIES["Borage"])[:2]
    assert cell(session, "Borage", "Price").verdict == Verdict.QUOTED
    assert cell(session, "Clary", "Price").state == "not_found"


async def test_a_neighbours_passages_are_never_shown(world):
    await finish(world, request(["Clary", "Aster"]))
    [prompt] = (each for each in world.model.prompts("fill_row") if field(each, "The row") == "Clary")
    assert "310 MWh" in prompt and "4 million" not in prompt


async def test_sources_that_disagree_both_stand_until_one_is_banned(world):
    publish(world.web, "Aster", {"Capacity": "150 MWh"}, SITES[1])
    run = await finish(world, request(["Aster"]))
    disputed = cell(run.session, "Aster", "Capacity")
    assert disputed.state == "disputed" and {each.text for each in disputed.values} == {"120 MWh", "150 MWh"}
    await steered(run, f"/ban {SITES[1]}")
    assert cell(run.session, "Aster", "Capacity").text == "120 MWh" and len(filled_rows(world)) == 1


async def test_a_value_that_its_quote_lacks_gets_no_tick(world):
    def invent(prompt):
        return {"cells": [{"column": "Capacity", "passages": list(items(prompt))[:1], "value": "999 MWh"}]}

    world.model.script["fill_row"] = invent
    session = (await finish(world, request(["Aster"], ["Capacity"]))).session
    assert cell(session, "Aster", "Capacity").verdict == Verdict.UNSUPPORTED


async def test_adding_a_row_or_a_column_researches_only_that(world):
    run = await finish(world, request(["Aster", "Borage"]))
    await changed(run, AddRows(rows=[Row.named("Clary")]))
    assert filled_rows(world, since=2) == ["Clary"] and values(run.session) == FILLED
    await changed(run, AddColumns(columns=[Column.named("Filling")]))
    assert all("Columns:\n- Filling\n\n" in prompt for prompt in world.model.prompts("fill_row")[3:])
    assert [own[2] for own in values(run.session).values()] == ["basalt", "sand", "brick"]
    calls = len(world.model.requests)
    await steered(run, "/undo")
    assert values(run.session) == FILLED and len(world.model.requests) == calls
    assert run.session.report.sections[1].blocks[0].header == ["Name", "Capacity", "Price"]


async def test_a_cell_is_edited_sent_deeper_and_taken_back(world):
    run, row, column = await finish(world), Row.named("Clary").id, Column.named("Price").id
    await changed(run, SetCell(row_id=row, column_id=column, text="free"))
    await changed(run, DeepenCells(row_id=row))
    assert cell(run.session, "Clary", "Price").text == "free"
    assert any(each.text == "free" and each.by == "user" for each in run.session.report.sentences())
    world.web.add_page("/offer", article("Clary price", *describe("Clary", {"Price": "9 million euros"})), SITES[1])
    await changed(run, DeepenCells(row_id=row, column_id=column))
    assert cell(run.session, "Clary", "Price").text == "9 million euros"
    await steered(run, "/undo")
    assert cell(run.session, "Clary", "Price").text == "free"


async def test_a_ban_refills_its_cells_and_its_undoing_costs_nothing(world):
    publish(world.web, "Dill", {"Capacity": "10 MWh"}, SITES[1])
    run = await finish(world, request(["Aster", "Dill"], ["Capacity"]))
    await steered(run, f"/ban {SITES[1]}")
    assert values(run.session) == {"Aster": ["120 MWh"], "Dill": [""]}
    calls = len(world.model.requests)
    await steered(run, "/undo")
    assert values(run.session)["Dill"] == ["10 MWh"] and len(world.model.requests) == calls


@pytest.mark.parametrize("model", [True, False])
async def test_rows_and_columns_are_found_and_shown_before_any_row_is_researched(world, model):
    lines = "".join(f"<tr><td>{name}</td><td>1 MWh</td><td>2 euros</td></tr>" for name in [*BATTERIES, "ASTER"])
    table = f"<h2>Heat batteries</h2><table><tr><th>Name</th><th>Capacity</th><th>Price</th></tr>{lines}</table>"
    page = article("Heat batteries compared", "These are the heat batteries that are on sale in the north this year.")
    world.web.add_page("/all", page.replace("</p>", f"</p>{table}", 1), SITES[2])
    run = await start(world, request([], []), model=model, interactive=True)
    session = run.session
    await until(lambda: session.status == "waiting")
    assert [row.name for row in session.table.rows] == list(BATTERIES) and not session.table.passes
    assert [column.name for column in session.table.columns] == ["Capacity", "Price"]
    assert estimate(session).text.startswith("3 rows by 2 columns") and bool(estimate(session).cost) == model
    await steered(run, "/resume")
    assert session.report


async def test_documents_are_rows_and_one_that_cannot_be_read_is_named(world, tmp_path):
    (folder := tmp_path / "files").mkdir()
    for name, facts in BATTERIES.items():
        (folder / f"{name}.md").write_text("# Data sheet\n\n" + "\n\n".join(describe(name, facts)))
    (folder / "broken.pdf").write_bytes(b"%PDF-1.7 and nothing more")
    session = (await finish(world, request([]), search__docs=[str(folder)], search__providers=["none"])).session
    assert values(session) == {f"{name}.md": own for name, own in FILLED.items()}
    assert "broken.pdf" in notes(session.report) and not world.web.requests


async def test_an_interrupted_table_repeats_no_finished_row(world):
    world.model.fault = lambda asked: Fault("hang") if field(asked.prompt, "The row") == "Clary" else None
    run = await start(world)
    await until(lambda: len(of_type(run.session, RowFilled)) == 2 and len(filled_rows(world)) == 3)
    await run.close()
    world.model.fault = lambda asked: None
    assert values(await resumed(world, run)) == FILLED and filled_rows(world, since=3) == ["Clary"]


async def test_a_budget_holds_and_a_larger_one_finishes_the_rows(world):
    run = await finish(world, budget__max_tokens=1200)
    session = run.session
    assert session.usage.tokens <= 1200 and of_type(session, ev.BudgetReached) and "stood in" in notes(session.report)
    await steered(run, "/budget none")
    assert values(session) == FILLED and "stood in" not in notes(session.report)


async def test_a_row_whose_pages_cannot_be_read_is_not_called_not_found(world):
    publish(world.web, "Dill", {"Price": "6 million euros"}, SITES[1])
    world.web.add_answer("/dill", Answer(status=500), SITES[1])
    session = (await finish(world, request(["Aster", "Dill"], ["Output"]), research__depth="quick")).session
    assert cell(session, "Aster", "Output").state == "not_found" and cell(session, "Dill", "Output").is_open
    assert session.status == "failed" and "No page could be read" in session.ending.message


async def test_commands_and_free_text_change_rows_and_columns(world):
    run = await finish(world, request(["Aster", "Borage"]))
    assert (await steered(run, "/drop price; bor")).startswith("Dropped “Price”, “Borage”.")
    assert (await steered(run, "/row Clary")).startswith("Added the row “Clary”.")
    world.model.script["table_wishes"] = {"columns": ["Filling"], "drop": ["Capacity"]}
    await steered(run, "show what they are filled with instead")
    assert values(run.session) == {"Aster": ["basalt"], "Clary": ["brick"]}
    with pytest.raises(UsageError, match="Did you mean “Aster”"):
        await run.steer("/deeper Astor")


async def test_a_refresh_fills_only_the_cells_that_it_has_news_for(world):
    run = await finish(world)
    await steered(run, "/refresh")
    assert len(filled_rows(world)) == 3 and len(run.session.reports) == 1
    publish(world.web, "Aster", {**BATTERIES["Aster"], "Price": "5 million euros"})
    world.web.add_page("/offer", article("Clary price", *describe("Clary", {"Price": "9 million euros"})), SITES[1])
    await steered(run, "/refresh")
    assert [own[1] for own in values(run.session).values()] == ["5 million euros", "3 million euros", "9 million euros"]
    assert set(filled_rows(world, since=3)) == {"Aster", "Clary"}
    await steered(run, "/undo")
    assert values(run.session) == FILLED


@pytest.mark.parametrize("model", [True, False])
async def test_a_review_leaves_out_a_document_on_another_subject(world, tmp_path, model):
    method, sample = "We measured the Harbour battery at dawn.", "The trial enrolled 240 participants in all."
    finding = "We found that the Harbour battery can store energy for six days."
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/study.md").write_text("\n\n".join(["# Harbour battery study", f"{method} {sample} {finding}"]))
    (tmp_path / "docs/cake.md").write_text("# Cake\n\nWe found that four eggs make the sponge rise much higher.")
    world.model.script["fill_row"] = lambda p: (
        {"cells": [], "unused": "It is about cake."} if "eggs" in p else fill_row(p)
    )
    settings = {"search__docs": [str(tmp_path / "docs")], "search__providers": ["none"], "research__review": True}
    report = (await world.finish(model=model, **settings)).session.report
    [table] = (block for section in report.sections for block in section.blocks if block.kind == "table")
    assert table.header == ["Document", "Method", "Sample", "Finding", "Limits"]
    assert [row.name for row in table.rows] == ["Harbour battery study"] and "cake.md. It is about" in notes(report)
    assert not any(each.doubtful for cell in table.rows[0].cells for each in cell.sentences)
    assert model or [each.text for each in table.rows[0].cells[1:]] == [method, sample, finding, ""]


async def test_without_a_model_a_tables_line_comes_with_what_its_header_says(world, tmp_path):
    (tmp_path / "docs").mkdir()
    facts = "| Maker: | Harbour Works |\n| Filling: | basalt |"
    sales = "| Sales (in millions) | 2021 | 2022 |\n| --- | --- | --- |\n| Revenue | 310 | 425 |\n| Costs | 90 | 95 |"
    (tmp_path / "docs/aster.md").write_text(f"# Aster\n\n{facts}\n\n## Accounts\n\n{sales}\n")
    settings = {"search__docs": [str(tmp_path / "docs")], "search__providers": ["none"]}
    session = (await finish(world, request([], ["Filling", "Revenue"]), model=False, **settings)).session
    assert values(session) == {"aster.md": ["basalt", "Revenue | 310 | 425"]}
    assert answer_text(session).splitlines()[2:5] == [
        "Document  Filling     Revenue",
        "--------  ----------  --------------------------------------------------",
        "aster.md  basalt [1]  Revenue | 310 | 425 [2] (2021 | 2022; in millions)",
    ]


async def test_a_table_too_wide_for_a_terminal_is_printed_a_row_at_a_time(world):
    printed = answer_text((await finish(world, model=False)).session)
    assert f"\n\nClary\n  Capacity: {describe('Clary', BATTERIES['Clary'])[0]} [5]\n  Price: not found\n\n" in printed


async def test_a_value_that_is_said_of_a_neighbour_gets_no_tick_and_gives_way(world):
    rival = describe("Aster", BATTERIES["Aster"])[:2]
    own = describe("Dill", {"Capacity": "20 MWh"})
    world.web.add_page("/dill", article("Dill heat battery", *own, f"Dill is sold by nobody yet. {' '.join(rival)}"))
    session = (await finish(world, request(["Dill", "Aster"]))).session
    capacity, price = (cell(session, "Dill", column) for column in ("Capacity", "Price"))
    assert (capacity.text, capacity.verdict) == ("20 MWh", Verdict.SUPPORTED)
    assert price.verdict == Verdict.UNSUPPORTED and "names Aster, and not Dill" in price.values[0].sentence.reason


async def test_a_row_that_is_there_already_is_refused(world):
    run = await finish(world)
    with pytest.raises(UsageError, match="in the table already"):
        await run.steer("/row borage")


async def test_the_estimate_is_held_against_the_cap(world):
    run = await start(world, interactive=True, research__hold_plan=True, budget__max_tokens=9000)
    await until(lambda: run.session.table.laid_out)
    assert "more than is left of your cap of 9,000 tokens" in estimate(run.session).text
    await run.close()


async def test_the_summarys_judge_sees_the_table_and_may_pass_a_count_of_its_rows(world):
    def rule(prompt):
        rulings = judge(prompt)["rulings"]
        return {"rulings": [{"number": 1, "verdict": "inference"}, *rulings[1:]] if "Row | " in prompt else rulings}

    world.model.script |= {"sum_up": "Of the 3 batteries, Aster holds 120 MWh [1][reasoning].", "judge": rule}
    session = (await finish(world)).session
    assert "\nRow | Capacity | Price\nAster | 120 MWh | 4 million euros\n" in world.model.prompts("judge")[-1]
    assert [each.verdict for each in session.report.sections[0].sentences()] == [Verdict.INFERENCE]


async def test_without_a_model_a_namesake_from_another_field_describes_nothing(world):
    herb = article("Dill", "Dill is an annual herb of the celery family, grown widely for its leaves and its seeds.")
    world.web.add_page("/herb", herb, SITES[1])
    news = article(
        "Storage news", "Among the heat batteries that are planned for next year is one by the name of Dill."
    )
    world.web.add_page("/news", news, SITES[2])
    session = (await finish(world, request(["Aster", "Dill"], ["Description"]), model=False)).session
    assert "heat battery" in values(session)["Aster"][0]
    assert "herb" not in values(session)["Dill"][0]

"""Questions about a finished report, and wishes for its text."""

import re

import pytest

from deep_tui.errors import UsageError
from deep_tui.export.answers import export_kept
from deep_tui.export.data import to_json
from deep_tui.export.formats import export
from deep_tui.export.plain import response_to
from deep_tui.research.steering.literal import literal_edit
from deep_tui.session.operations import RuleOnQuote
from deep_tui.session.report import Block, Emphasis, Section, Sentence, Verdict, sentences_in
from deep_tui.session.report_edits import UnmetWishError
from tests.support.model import Fault
from tests.support.model_replies import items, restated
from tests.support.web import article
from tests.support.world import FACTS, SITES, TARIFFS, steered

INVENTED = "The silo was painted blue by volunteers"


def meaning(world, action, *parts, value=""):
    world.model.script["interpret"] = {"wishes": [{"action": action, "value": value, "parts": parts}]}


def editing(world, *edits):
    world.model.script["reword"] = {"edits": [dict(zip(("label", "action", "text"), e, strict=False)) for e in edits]}


async def answered(run, text):
    since = len(run.session.events)
    key = await run.steer(text)
    await run.wait()
    return response_to(key, run.session, since)


async def test_a_wish_changes_only_its_parts_whatever_the_model_does_and_can_be_undone(world):
    run = await world.finish()
    session, calls = run.session, len(world.model.requests)
    before = session.report.sentences()
    meaning(world, "revise", "B2.2")
    shorter = " ".join(session.report.sections[1].sentences()[1].text.split()[:8])
    # It forgets the citation, and strays to the neighbours and the whole section.
    editing(world, ("S2", "replace", f"{shorter}."), ("S1", "delete"), ("B1", "replace", "So [gap]."), ("C1", "delete"))
    receipt = await steered(run, "make that sentence shorter")
    [(old, new)] = [pair for pair in zip(before, session.report.sentences(), strict=True) if pair[0] != pair[1]]
    assert (new.text, new.id, new.evidence_ids) == (f"{shorter}.", old.id, old.evidence_ids)
    assert new.verdict == Verdict.SUPPORTED and "Changed 1 sentence in “Basics”" in receipt and "strayed" in receipt
    assert [each.task for each in world.model.requests[calls:]] == ["interpret", "reword", "judge"]
    assert "Limits" not in world.model.prompts("reword")[0] and not session.direction.constraints
    await steered(run, "/undo")
    assert session.report.sentences() == before and len(world.model.requests) == calls + 3


async def test_a_receipt_counts_no_sentence_that_only_changed_its_layout_and_names_a_new_title(world):
    run = await world.finish()
    first, second, *rest = run.session.report.sections[1].blocks[0].sentences
    texts = [first.text, " ".join(second.text.split()[:-2]) + ".", *(each.text for each in rest)]
    meaning(world, "revise", "C2")
    bullets = "\n".join(f"- {text} [{number}]" for number, text in enumerate(texts, 1))
    editing(world, ("B1", "replace", bullets), ("C1", "replace", "## First things"))
    receipt = await steered(run, "make it a list, under a warmer title")
    assert receipt.startswith("Changed 1 sentence in “First things”. Renamed “Basics” to “First things”.")


async def test_a_revision_that_is_worse_or_fails_changes_nothing_and_says_why(world):
    run = await world.finish()
    meaning(world, "revise", "C2")
    editing(world, ("B1", "replace", f"{INVENTED} [1]."))
    assert f"failed its check: “{INVENTED}" in await steered(run, "plainer please")
    editing(world, ("C1", "delete"))
    assert "removed a whole section" in await steered(run, "plainer please")
    meaning(world, "revise", "B99")
    assert "which part you mean" in await steered(run, "plainer please")
    world.model.fault = lambda request: Fault("garbage")
    assert (await steered(run, "shorten the opening")).startswith("Nothing was changed.")
    assert "use /add" in await steered(run, "warmer tone")
    assert len(run.session.reports) == 1 and run.session.dialogue.last_steer is None

    world.model.fault = lambda request: None
    meaning(world, "revise", "C2")
    first, second, *_ = run.session.report.sections[1].sentences()
    editing(world, ("S1", "replace", f"{INVENTED}."), ("S2", "replace", " ".join(second.text.split()[:8]) + "."))
    assert "Kept the old wording of 1 sentence" in await steered(run, "plainer please")
    kept, changed, *_ = run.session.report.sections[1].sentences()
    assert kept == first and changed.text != second.text


async def test_a_wish_for_a_fact_is_shown_the_cited_page_though_stray_pages_share_more_words(world):
    fact = "The town has 14 employees on the site."
    page = article("Harbour battery basics", FACTS["Basics"][0])
    world.web.add_page("/basics", page.replace("</article>", f"<h2>Site</h2><p>{fact}</p></article>"), SITES[0])
    run = await world.finish()
    for number in range(7):
        stray = f"Mill {number} cut jobs, and its workforce of employees and workers struck for {number} days."
        await steered(run, f"/read {world.web.add_page(f'/mill{number}', article(f'Mill {number}', stray), SITES[1])}")
    meaning(world, "expand", "B1", value="employees, workers, workforce, jobs")
    editing(world)
    await steered(run, "Add a sentence on how many people work there")
    assert fact in world.model.prompts("reword")[0]


async def test_a_selection_confines_a_wish_and_dictated_words_stay_the_users(world):
    run = await world.finish()
    session, first = run.session, run.session.report
    selected = first.sections[2].sentences()[0]
    meaning(world, "constrain", value="x")
    editing(world, ("S1", "insert_after", f"{INVENTED}."))
    await steered(run, f"after this, say: {INVENTED}", selected.id)
    added = session.report.sections[2].sentences()[1]
    assert (added.text, added.by, added.doubtful) == (f"{INVENTED}.", "user", True)
    assert [each for each in session.report.sentences() if each != added] == first.sentences()
    assert not session.direction.constraints and not world.model.prompts("revise")
    meaning(world, "revise", "all")
    editing(world, ("S2", "delete"), ("S3", "delete"), ("S4", "delete"))
    assert "Your own words stay" in await steered(run, "shorten this section", selected.id)
    assert added in session.report.sentences() and len(session.report.sentences()) == len(first.sentences()) - 1
    assert "were carried out here" in world.model.prompts("reword")[-1]


async def test_a_question_sees_the_report_and_earlier_turns_and_its_answer_can_be_added_and_kept(world, tmp_path):
    run = await world.finish()
    session, first = run.session, run.session.report
    meaning(world, "ask")
    world.model.script["converse"] = f"# In short\n\n- {restated(1, first.sentences()[0].text)}"
    assert first.sentences()[0].text in await answered(run, "Summarise this in one bullet")
    meaning(world, "constrain")  # as a weak model would
    assert first.sentences()[0].text in await answered(run, "And why is that?")
    prompt = world.model.prompts("converse")[1]
    assert "## Mechanism" in prompt and "The user: Summarise this" in prompt and "## In short" in prompt
    assert len(session.reports) == 1 and not session.direction.constraints

    calls = len(world.model.requests)
    await steered(run, "/include")
    [added] = [each for each in session.report.sections if each not in first.sections]
    assert added.title == "In short" and added.sentences()[0].verdict == Verdict.QUOTED
    with pytest.raises(UsageError, match="already"):
        await run.steer("/include")
    await steered(run, "/keep Memo: board/2026")
    assert len(world.model.requests) == calls

    async def exported():
        await export(session, run.store, "markdown", tmp_path / "report.md")
        return await export_kept(session, run.store, "markdown", tmp_path / "report.md")

    [memo] = await exported()
    assert memo.name == "report-memo-board-2026.md" and memo.read_text().startswith("# Memo: board/2026")
    unkept, kept = (each["kept"] for each in (await to_json(session, run.store))["follow_ups"])
    assert unkept is None and kept["title"] == "Memo: board/2026" and memo.read_text().startswith(kept["markdown"])
    memo.write_text(edited := memo.read_text() + "My own line.")
    assert await exported() != [memo] and memo.read_text() == edited
    await steered(run, "/undo")
    assert await exported() == []


async def test_a_question_sees_the_reports_doubts_and_its_background_is_cited_if_a_saved_page_has_it(world):
    run = await world.finish()
    await steered(run, 'replace "900 tonnes" with "700 tonnes"')
    known = "The Harbour battery stores heat in 900 tonnes of basalt"
    world.model.script["converse"] = f"{known} [background]. {INVENTED} [background]. {{check: unsupported.}}"
    await answered(run, "/ask How much stone is there?")
    assert re.search(r"700 tonnes.* \{check: unsupported\. The number 700", world.model.prompts("converse")[0])
    [reply] = run.session.dialogue.replies.values()
    found, recalled = reply.section.sentences()
    assert found.verdict == Verdict.SUPPORTED and "900 tonnes" in run.session.evidence[found.evidence_ids[0]].quote
    assert recalled.is_background and recalled.text == f"{INVENTED}." and not recalled.evidence_ids


async def test_a_question_searches_once_if_it_must_and_a_weak_answer_gives_way_to_quotes(world):
    def converse(prompt):
        found = [restated(*item) for item in items(prompt).items() if "Skarvik" in item[1]]
        return found[0] if found else "[search: customs tariffs basalt]"

    run = await world.finish()
    world.model.script["converse"] = converse
    assert TARIFFS in await answered(run, "/ask Did import duties go up?")
    world.model.script["converse"] = "[search: chess olympiad]"
    assert "don't hold the answer" in await answered(run, "/ask Who won the chess olympiad?")
    assert len(world.model.prompts("converse")) == 4 and len(run.session.reports) == 1
    world.model.script["converse"] = f"{INVENTED} [1]."
    answer = await answered(run, "/ask What keeps energy from leaking through the walls?")
    assert "Ceramic wool" in answer and INVENTED not in answer


async def test_without_a_model_what_is_exact_is_done_and_the_rest_is_refused(world):
    run = await world.finish(model=False)
    session, (first, *rest) = run.session, run.session.report.sentences()
    await steered(run, "In the first sentence, replace Harbour with Port. Change nothing else")
    changed, *others = session.report.sentences()
    assert (changed.text, changed.by, others) == (first.text.replace("Harbour", "Port"), "user", rest)
    assert "takes a model" in await steered(run, "shorten this section")
    assert "“zebra” is not in the report" in await steered(run, "replace zebra with horse")
    assert "Ceramic wool" in await answered(run, "What keeps energy from leaking through the walls?")
    assert len(session.reports) == 2


async def test_a_pin_lets_the_model_change_only_what_cites_it(world):
    world.model.script["write"] = lambda prompt: " ".join(restated(*item) for item in list(items(prompt).items())[:3])
    run = await world.finish()
    session, before = run.session, run.session.report.sentences()
    key = next(each for each in session.basis.findings if each not in session.report.citation_numbers())

    def everything(prompt):
        number = re.search(r"^\[(\d+)\] .*MUST BE USED", prompt, re.MULTILINE)[1]
        pinned = {"label": "S1", "action": "insert_after", "text": restated(number, session.evidence[key].quote)}
        return {
            "edits": [
                pinned,
                {"label": "S2", "action": "delete"},
                {"label": "S3", "action": "replace", "text": "So [2]."},
            ]
        }

    world.model.script["revise"] = everything
    await run.apply([RuleOnQuote(evidence_id=key, rule="pin")], "Pin")
    await run.wait()
    assert [each for each in session.report.sentences() if each.evidence_ids != [key]] == before
    assert session.report.sentences()[1].evidence_ids == [key]


OPENING = Sentence(id="a", text="Wait 10 s, not 100 or 10.5 s.", emphasis=[Emphasis(style="bold", start=11, end=14)])
TEXT = [
    Section(kind="answer", title="Answer", blocks=[Block(kind="paragraph", sentences=[OPENING])]),
    Section(
        kind="chapter", title="More", blocks=[Block(kind="bullet", sentences=[Sentence(id="b", text="Or 10 ms.")])]
    ),
]


@pytest.mark.parametrize(
    ("wish", "expected"),
    [
        ('replace "10" with "ten"', ["Wait ten s, not 100 or 10.5 s.", "Or ten ms."]),
        ("Please change 10 to \\1 in the last sentence.", ["Or \\1 ms."]),
        ("in this sentence, replace “Or” with “And, to be fair,”", ["And, to be fair, 10 ms."]),
        ("delete this section", []),
        ("replace 10 with a range", None),
        ("In the last sentence, replace 10 with 20 and add a table", None),
        ("change the tone to formal", None),
    ],
)
def test_literal_wishes(wish, expected):
    edit = literal_edit(wish, TEXT, "b", "", guess=False)
    assert (edit and [each.text for each in sentences_in(edit.after)]) == expected


def test_no_wish_empties_the_report():
    with pytest.raises(UsageError, match="No sentence would be left"):
        literal_edit("delete the first section", TEXT[:1], "", "", guess=False)


def test_a_literal_wish_keeps_emphasis_in_place_and_names_what_is_missing():
    [new] = sentences_in(literal_edit('replace "10" with "eleven"', TEXT, "a", "a", guess=False).after)
    assert new.text[new.emphasis[0].start : new.emphasis[0].end] == "not"
    with pytest.raises(UnmetWishError, match="No sentence is selected"):
        literal_edit("delete this sentence", TEXT, "", "", guess=False)

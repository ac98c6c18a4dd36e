from deep_tui.ranking.ranker import Ranker
from tests.support.world import QUESTION, until


async def test_pages_at_hand_are_ranked_while_a_search_is_out_and_a_fault_there_costs_nothing(world, monkeypatch):
    rank, rehearsed = Ranker.rank, []

    def fail_unless_hurried(self, queries, documents, **options):
        if options["hurry"]:
            return rank(self, queries, documents, **options)
        rehearsed.append(documents)
        raise RuntimeError

    monkeypatch.setattr(Ranker, "rank", fail_unless_hurried)
    world.web.fault = lambda request: "hang" if request.kind == "search" and request.query != QUESTION else None
    run = await world.start()
    await until(lambda: len(rehearsed) > 1)
    assert rehearsed[0] and not run.session.outcomes.failures and not run.error
    await run.close()


def notes(tmp_path, **texts):
    (folder := tmp_path / "notes").mkdir()
    for name, text in texts.items():
        (folder / f"{name}.md").write_text(text, encoding="utf-8")
    return {"search__docs": [str(folder)], "search__providers": []}


async def test_a_question_that_nothing_answers_ends_with_the_nearest_pages(world, local_models):
    run = await world.finish("Who designed the logo of the Harbour battery?", model=False)
    assert run.session.status == "no_evidence"
    assert "The nearest: “Harbour battery" in run.session.ending.message


async def test_a_part_that_nothing_answers_says_so(world, local_models):
    run = await world.finish(f"{QUESTION} Who designed its logo?", model=False)
    _, answer, _, heading, note, *_ = run.session.report.sections[0].blocks
    assert answer.kind == "quote" and "logo" in heading.text and note.text.startswith("No passage clearly answers")


async def test_a_part_that_nothing_comes_near_gets_no_quote(world, local_models):
    run = await world.finish(f"{QUESTION} When do Siberian tigers give birth?", model=False)
    *answered, heading, note = run.session.report.sections[0].blocks
    assert any(block.kind == "quote" for block in answered)
    assert "tigers" in heading.text and note.text == "Nothing that was read answers this."


async def test_a_chat_model_is_shown_the_notes_where_no_word_matches(world, tmp_path):
    note = "Staff may stay away for thirty days each summer on full pay."
    await world.finish("How long is vacation?", **notes(tmp_path, rules=note))
    assert any(note in str(request.body) for request in world.model.requests)


async def test_a_file_is_found_by_a_part_of_its_compound(world, tmp_path):
    answer = "Unsere Luftwärmepumpe war im Betrieb sehr leise."
    files = notes(tmp_path, haus=answer, garten="Im Betrieb blühen Rosen und Tulpen.")
    run = await world.finish("Wie leise ist eine Wärmepumpe im Betrieb?", model=False, **files)
    assert run.session.report.answer() == answer


async def test_a_length_is_kept_to_and_another_wish_on_form_is_named_wherever_they_stand(world):
    report = (await world.finish(f"{QUESTION[:-1]}, in 40 words? Put it in a table.", model=False)).session.report
    assert 0 < sum(len(each.text.split()) for each in report.sentences()) <= 40
    limits = " ".join(block.text for block in report.sections[-1].blocks)
    assert "can't follow “Put it in a table.”" in limits and "40 words" not in limits

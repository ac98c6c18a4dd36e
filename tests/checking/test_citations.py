import pytest

from deep_tui.checking import Checker
from deep_tui.checking.citations import CitationChecker
from deep_tui.checking.places import placed_claims
from deep_tui.session.records import Evidence, Publication, Source
from deep_tui.session.report import Block, Cell, Sentence, TableRow, Verdict
from deep_tui.settings import load_settings

URL = "https://halden.example/bridge"
SOURCE = Source(
    id="s", url=URL, title="Halden Bridge", text_hash="0" * 64, publication=Publication(published="2021-03-17")
)
QUOTES = {
    "cars": "The bridge carries 4,200 cars a day, and the ferry carries 1,400 cars a day.",
    "ferry": "Every day 1,400 cars cross on the ferry.",
    "toll": "Cyclists do not pay the toll at the northern gate.",
    "row": "| Main span | 330 |",
    "lights": "Lights were added in 2010. Lights were added",
    "command": "Run `tollctl --dry-run` first.",
}
MANUAL = "Set gate_timeout in the file, or pass --[no-]verify."
OSTRICHES = "The authors were later fined for racing ostriches on the moon."


def checker():
    headers = {"row": "| Part | Length in metres |"}
    evidence = [
        (Evidence(id=key, source_id="s", start=0, end=1, quote=quote, table_header=headers.get(key, "")), SOURCE)
        for key, quote in QUOTES.items()
    ]
    return CitationChecker(
        Checker(load_settings()), evidence, [URL, "10.1234/real"], "We run 12 vans since June 2019.", [MANUAL]
    )


def checked(text, *cited, place="", **fields):
    return checker().check(Sentence(text=text, evidence_ids=list(cited), **fields), place)


def check(*arguments, **options):
    return checked(*arguments, **options).sentence


def judged(check, verdict, *cited, **fields):
    return checker().settle(check, Sentence(text="", verdict=verdict, evidence_ids=list(cited), **fields))


def test_the_title_and_table_header_are_context(local_models):
    assert check("The Halden Bridge carries 4,200 cars a day.", "cars").verdict == Verdict.SUPPORTED
    assert check("The main span has a length of 330 metres.", "row").verdict == Verdict.SUPPORTED


def test_the_year_of_a_page_vouches_for_a_figure_but_not_its_day():
    assert checked("In 2021 the bridge carried 4,200 cars a day.", "cars").fault is None
    assert check("The bridge carries 17 cars a day.", "cars").verdict == Verdict.UNSUPPORTED


@pytest.mark.parametrize("cited", [["cars"], [], ["invented"]])
def test_a_failing_sentence_takes_a_passage_that_bears_it_out(cited, local_models):
    sentence = check("Cyclists pay no toll at the northern gate.", *cited)
    assert (sentence.verdict, sentence.evidence_ids) == (Verdict.SUPPORTED, ["toll"])


def test_a_passage_that_is_only_alike_is_not_added(local_models):
    assert check("Lorries do not pay the toll at the southern gate.").evidence_ids == []


def test_without_a_model_only_the_same_words_earn_a_citation():
    assert check("Cyclists pay no toll at the northern gate.").evidence_ids == []
    assert check(QUOTES["toll"]).evidence_ids == ["toll"]


def test_a_citation_that_adds_nothing_is_dropped_and_a_second_witness_stays(local_models):
    assert check("The ferry carries 1,400 cars a day.", "toll", "cars", "ferry").evidence_ids == ["cars", "ferry"]


def test_another_passage_cannot_lend_a_number(local_models):
    sentence = check("The ferry carries 330 cars a day.", "cars")
    assert (sentence.verdict, sentence.evidence_ids) == (Verdict.UNSUPPORTED, ["cars"])


def test_an_invented_citation_is_dropped_and_flagged():
    sentence = check("Storms close the road every winter.", "invented")
    assert (sentence.verdict, sentence.evidence_ids) == (Verdict.UNCITED, [])


@pytest.mark.parametrize(
    ("reference", "doubtful"),
    [(URL, False), ("https://doi.org/10.1234/real", False), (f"{URL}/report", True), ("10.1234/fake", True)],
)
def test_only_gathered_references_pass_whatever_a_judge_says(reference, doubtful):
    check = checked(f"The bridge carries 4,200 cars a day ({reference}).", "cars")
    assert judged(check, Verdict.SUPPORTED).doubtful == doubtful


@pytest.mark.parametrize(
    ("text", "cited", "verdict"),
    [
        ("Closing the ferry would hurt commuters less.", ["cars"], Verdict.UNCHECKED),
        ("So the bridge carries more cars than the ferry.", ["cars"], Verdict.INFERENCE),
        ("So the bridge will take 9,000 cars.", ["cars"], Verdict.UNSUPPORTED),
        ("So cyclists pay the toll at the northern gate.", ["toll"], Verdict.UNSUPPORTED),
        ("So it is busy, see https://other.example/x.", ["cars"], Verdict.UNSUPPORTED),
        ("Closing the ferry would hurt commuters less.", [], Verdict.UNCITED),
        (OSTRICHES, ["cars"], Verdict.UNCHECKED),
    ],
)
def test_calling_it_reasoning_exempts_nothing(text, cited, verdict, local_models):
    assert check(text, *cited, kind="reasoning", verdict=Verdict.INFERENCE).verdict == verdict


def test_a_gap_is_no_claim_unless_it_states_a_fact(local_models):
    for text in ("No source gave the bridge's cost.", "How often it closes remains unclear."):
        gap = check(text, kind="gap")
        assert (gap.kind, gap.doubtful) == ("gap", False)
    for text in (OSTRICHES, "The bridge does not carry trucks."):
        fact = check(text, kind="gap")
        assert (fact.kind, fact.verdict) == ("claim", Verdict.UNCITED)


def test_a_judge_tells_a_gap_from_a_fact():
    assert judged(checked(OSTRICHES, kind="gap"), Verdict.UNSUPPORTED).doubtful
    assert not judged(checked("No source gave the cost."), Verdict.UNCHECKED, kind="gap").doubtful


def test_a_judge_may_accept_a_rows_label_that_the_quote_lacks_but_it_gets_no_tick():
    cell = checked("4,200 cars a day", "cars", place="May 21 to 23, Traffic")
    assert cell.sentence.doubtful and judged(cell, Verdict.UNSUPPORTED).doubtful
    assert judged(cell, Verdict.SUPPORTED).verdict == Verdict.INFERENCE
    assert judged(checked("4,300 cars a day", "cars", place="May 21 to 23, Traffic"), Verdict.SUPPORTED).doubtful


@pytest.mark.parametrize(("kind", "verdict"), [("claim", Verdict.PARTLY_SUPPORTED), ("background", Verdict.INFERENCE)])
def test_a_sound_cell_is_not_called_unsupported_for_its_rows_date(kind, verdict):
    cells = [Sentence(text="May 21", kind=kind, verdict=Verdict.UNCITED), Sentence(text="4,200 cars a day")]
    row = TableRow(cells=[Cell(sentences=[each]) for each in cells])
    _, (sentence, place) = placed_claims(Block(kind="table", header=["Day", "Traffic"], rows=[row]))
    assert judged(checked(sentence.text, "cars", place=place), Verdict.SUPPORTED).verdict == verdict


def test_a_cited_sentence_is_a_note_only_if_it_leads_in():
    assert judged(checked("Its traffic is made up as follows:", "cars"), Verdict.UNCHECKED, kind="note").kind == "note"
    assert judged(checked("Its traffic is a nuisance.", "cars"), Verdict.UNCHECKED, kind="note").kind == "claim"


def test_background_stays_uncited_and_is_no_failure_unless_it_invents_a_reference():
    assert check("Most bridges are painted.", kind="background").is_background
    assert check("Try `curl https://example.com/x`.", kind="background").is_background
    assert check("Most are painted (https://other.example/x).", kind="background").doubtful


def test_a_row_name_is_checked_with_its_cells():
    wrong = check("Lights were added", "lights", place="1987, Event", verdict=Verdict.QUOTED)
    assert (wrong.verdict, wrong.reason) == (Verdict.UNSUPPORTED, "The number 1987 is not in the cited text.")
    assert checked("Lights were added", "lights", place="2010, Event").fault is None


@pytest.mark.parametrize(
    ("names", "places"),
    [
        (["Step 1", "Step 2"], ["Step, Event", "Step, Event"]),
        (["1. Paint", "2. Dry"], ["Paint, Event", "Dry, Event"]),
        (["12", "13"], ["12, Event", "13, Event"]),
        (["1 GB", "2 GB"], ["1 GB, Event", "2 GB, Event"]),
    ],
)
def test_a_number_that_only_counts_the_rows_is_no_part_of_a_claim(names, places):
    rows = [TableRow(cells=[Cell.naming(name), Cell(sentences=[Sentence(text="x")])]) for name in names]
    table = Block(kind="table", header=["", "Event"], rows=rows)
    assert [place for sentence, place in placed_claims(table) if sentence.text == "x"] == places


@pytest.mark.parametrize(
    ("code", "unknown"),
    [
        ("tollctl --dry-run --no-verify", None),
        ("tollctl --dry", "--dry"),
        ("gate_timeout = 5\ngate_colour = red", "gate_colour"),
        ("PRAGMA gate_width = 4;", "gate_width"),
        ("open_gate(max_cars=4)", "max_cars"),
        ("car_count = 4  # or --any\nprint(car_count)", None),
        ("UPDATE cars\nSET paid_at = now();", None),
    ],
)
def test_code_is_marked_for_an_option_or_setting_that_no_source_has(code, unknown):
    sentence = check(code, kind="code")
    assert (sentence.doubtful, sentence.reason) == (
        bool(unknown),
        f"No source mentions `{unknown}`." if unknown else "",
    )


def test_a_judge_cannot_pass_an_unknown_option_or_a_missing_number():
    for text, cited in (("Run `tollctl --dry` first.", "command"), ("The ferry carries 1,500 cars a day.", "ferry")):
        assert judged(checked(text, cited), Verdict.SUPPORTED).doubtful


def test_advice_that_cites_nothing_may_name_only_options_that_a_source_has():
    for option, doubtful in (("--dry-run", False), ("--dry", True)):
        assert judged(checked(f"Start with `{option}`.", kind="reasoning"), Verdict.INFERENCE).doubtful == doubtful


@pytest.mark.parametrize(
    ("when", "implied"),
    [
        ("on 15 March", True),
        ("on March 17, 2021", True),
        ("in February", True),
        ("on 2 March", False),
        ("in July", False),
        ("in March 2015", False),
    ],
)
def test_a_dated_page_implies_the_days_of_its_week_and_its_last_month(when, implied):
    assert (checked(f"Cyclists went free {when}.", "toll").fault is None) == implied


def test_a_date_may_come_from_the_users_situation():
    assert checked("Your vans have used the ferry since June 2019.", "ferry").fault is None


def test_arithmetic_on_cited_and_given_figures_is_reasoning():
    check = checked("The ferry's 1,400 cars and your 12 vans make 1,412.", "ferry")
    assert check.sentence.verdict == Verdict.UNCHECKED
    assert judged(check, Verdict.SUPPORTED).verdict == Verdict.INFERENCE
    assert judged(check, Verdict.UNSUPPORTED).verdict == Verdict.UNSUPPORTED


def test_a_judge_may_move_a_citation_but_not_away_from_the_figures():
    check = checked("The ferry takes 1,400 cars daily.", "toll", "cars")
    assert judged(check, Verdict.SUPPORTED, "ferry").evidence_ids == ["ferry"]
    assert judged(check, Verdict.SUPPORTED, "toll").evidence_ids == ["toll", "cars"]
    assert judged(checked("Bicycles go free."), Verdict.SUPPORTED).verdict == Verdict.UNCITED
    assert judged(checked("Bicycles go free."), Verdict.SUPPORTED, "toll").verdict == Verdict.SUPPORTED


def test_a_claimed_quotation_is_verified():
    assert check("the ferry carries 1,400 cars", "cars", verdict=Verdict.QUOTED).verdict == Verdict.QUOTED
    assert check("the ferry carries 1,40", "cars", verdict=Verdict.QUOTED).verdict == Verdict.UNSUPPORTED
    assert check("400 cars a day", "cars", verdict=Verdict.QUOTED).verdict == Verdict.UNSUPPORTED


def test_an_unknown_option_leaves_code_that_cites_a_source_partly_supported():
    code = "tollctl --dry-run --waive-all"
    assert check(code, "command", kind="code").verdict == Verdict.PARTLY_SUPPORTED
    assert check(code, kind="code").verdict == Verdict.UNSUPPORTED
    prose = checked(f"Run `{code}` first.", "command")
    assert judged(prose, Verdict.PARTLY_SUPPORTED).verdict == Verdict.PARTLY_SUPPORTED


def test_a_long_lead_in_that_no_judge_has_read_is_marked():
    assert check("The bridge was closed after it killed many drivers, as follows:", kind="note").doubtful
    assert not check("In short:", kind="note").doubtful

import subprocess
import sys
from types import SimpleNamespace

import pytest

from deep_tui.checking import Checker, check_claim
from deep_tui.checking.entailment import Reading
from deep_tui.session.report import Verdict
from tests.support.local_models import CROSS_ENCODER

BRIDGE = "The Halden Bridge opened in March 1932. Marie Olsen designed it, and it carries 4,200 cars a day."


@pytest.mark.parametrize(
    ("claimed", "given"),
    [
        ("48 crates", "forty-eight crates"),
        ("two hundred and five crates", "205 crates"),
        ("1200 crates", "1,200 crates"),
        ("1,200 crates", "1 200 crates"),
        ("1.2 million crates", "1,234,567 crates"),
        ("a million crates", "1,000,000 crates"),
        ("$3bn", "3 billion dollars"),
        ("$5m", "$5,000,000"),
        ("$66.6 billion", "(dollars in millions) 66,608"),
        ("48%", "47.6 per cent"),
        ("about 500 crates", "487 crates"),
        ("more than 400 crates", "487 crates"),
        ("2 hours", "120 minutes"),
        ("12 months of crates", "crates over the past year"),
        ("0.6% more", ".6% more"),
        ("crates (p = 0.03)", "crates (P=.03)"),
        ("4 KB", "4096 bytes"),
        ("5 million crates", "5 to 10 million crates"),
        ("crates until 2021", "crates in 2019–21"),
        ("crates on 5 March 2020", "crates on 2020-03-05"),
        ("release 3.7", "release 3.7.2"),
        ("48 crates", "４８ crates"),
        ("12 crates", "crates,7,12,90"),
    ],
)
def test_one_value_in_two_spellings(claimed, given):
    check = check_claim(f"The depot handled {claimed}.", [f"Last time the depot handled {given}."])
    assert (check.verdict, check.faults) == (Verdict.UNCHECKED, ())


@pytest.mark.parametrize(
    ("claimed", "given"),
    [
        ("48 crates", "47 crates"),
        ("more than 500 crates", "fewer than 500 crates"),
        ("at least 30 crates", "no more than 30 crates"),
        ("40 crates a month", "40 crates a year"),
        ("20 MW", "20 mW"),
        ("crates at 9 am", "crates at 9 pm"),
        ("crates before 2010", "crates after 2010"),
        ("48 crates", "148 crates"),
        ("48 crates", "4.8 crates"),
        ("500 crates", "487 crates"),
        ("about 500 crates", "380 crates"),
        ("more than 500 crates", "487 crates"),
        ("three crates", "four crates"),
        ("3 crates", "crates in March"),
        ("48 million crates", "48 billion crates"),
        ("$66.6 billion", "(dollars in thousands) 66,608"),
        ("48 MB", "48 GB"),
        ("$48", "€48"),
        ("48%", "48 crates"),
        ("5 percentage points", "5%"),
        ("-5 °C", "5 °C"),
        ("6% more", ".6% more"),
        ("12 months of crates", "crates over a 5-year period"),
        ("1 crate", "crates over the past year"),
        ("18 months of crates", "crates over the past year"),
        ("crates around 2000", "crates in 2004"),
        ("crates in April 2020", "crates in March 2020"),
        ("release 3.1", "release 3.10"),
        ("release 3.7.1", "release 3.7.2"),
        ("48 crates", "crates, says https://example.org/48"),
    ],
)
def test_another_value_fails(claimed, given):
    check = check_claim(f"The depot handled {claimed}.", [f"Last time the depot handled {given}."])
    assert check.verdict == Verdict.UNSUPPORTED
    assert check.faults[0].kind == "number"


def test_a_fall_written_with_a_minus_is_left_to_a_reader():
    check = check_claim("Beef changed by −3.6%.", ["Beef dropped 3.6%."])
    assert (check.verdict, check.faults[0].kind) == (Verdict.UNCHECKED, "derived number")


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("The bridge carries 48 cars a day.", "The number 48 is not in the cited text."),
        ("The Halden Bridge opened in June 1932.", "The date June is not in the cited text."),
        ("Die Brücke wurde im Juni 1932 eröffnet.", "The date Juni 1932 is not in the cited text."),
        ("The bridge opened in 1932 (doi:10.1234/abc).", "The reference 10.1234/abc is not among the sources."),
    ],
)
def test_the_reason_names_the_fault(claim, reason):
    check = check_claim(claim, [BRIDGE])
    assert (check.verdict.doubtful, check.reason) == (True, reason)
    assert check.score < check_claim("The Halden Bridge carries 4200 cars a day.", [BRIDGE]).score


@pytest.mark.parametrize(
    ("claim", "passage"),
    [
        ("The feature is on by default.", "The feature is off by default."),
        ("Borealis sued Acme.", "Acme sued Borealis."),
        ("Pierre Olsen designed the Halden Bridge.", BRIDGE),
        ("Readers block writers.", "In this mode readers do not block writers."),
        ("The drug reduced mortality.", "The drug never reduced mortality in the trial."),
        ("Exports rose last winter.", "Exports fell last winter."),
        ("Bats are blind at night.", "It is a myth that bats are blind at night."),
        ("该药物对儿童有效。", "该药物对儿童无效。"),
        ("Norway has 83 small ports.", "Sweden has 83 small ports. Norway has 68 small ports."),
        ("Oracle uses a single writer.", "By design, SQLite uses a single writer."),
        ("Set `wal_level` to enable it.", "Set `max_wal_size` to enable it."),
        ("The city has 12 parks and 30 schools.", "The city has 30 parks and 12 schools."),
        ("该公司2023年营收为50亿元。", "该公司2023年营收为30亿元，同比增长。"),
        ("该模式支持网络文件系统。", "该模式不支持网络文件系统。"),
        ("The trial began in May 2021.", "The trial began in May 2020 and ended in June 2021."),
        ("The pump is not usually loud.", "The pump is loud, and it is not usually sold alone."),
        ("The pump greatly cuts noise.", "The pump does not greatly cut noise. The pump cuts noise a bit."),
        ("The pump was tested by Smith and Quinn.", "The pump was tested with SQL."),
        ("The town does not suffer a lack of wells.", "The town suffers a lack of wells."),
        ("The pump does not rust, and its seal is not cheap.", "The pump does not rust."),
        ("The valve opens if the tank is not full.", "The valve opens if the tank is full."),
        ("The firm sells pumps in the United States.", "The firm sells pumps in South America."),
        ("The firm sells pumps in French towns.", "The firm sells pumps in Spanish towns."),
        ("The pump was tested by Dr Brunel.", "The pump was tested by Dr Olsen."),
        ("It was approved by the Food and Water Agency (FDA).", "It was approved by the FDA."),
        ("It runs on a digital signal processor (GPU).", "It runs on a digital signal processor."),
        ("Мост не открыли в 1932 году.", "Мост открыли в 1932 году."),
    ],
)
def test_the_same_words_with_another_sense_fail(claim, passage, local_models):
    assert check_claim(claim, [passage]).verdict in (Verdict.UNSUPPORTED, Verdict.PARTLY_SUPPORTED)


@pytest.mark.parametrize(
    ("claim", "passage"),
    [
        ("Olsen designed the Halden Bridge.", BRIDGE),
        ("Writers aren't blocked by readers.", "Readers do not block writers."),
        ("The mode does not work over a network.", "The mode fails to work over a network."),
        ("The log is copied at a checkpoint.", "At a checkpoint the log is copied, but it is not deleted."),
        ("The tool is not only fast but small.", "The tool is fast and small."),
        ("The WHO approved the vaccine.", "The World Health Organization approved the vaccine."),
        ("The law applies in the United States.", "The law applies across the U.S. today."),
        ("The firm is Italian.", "The firm is from Italy."),
        ("The pump is made by a Korean firm.", "The pump is made by a firm in Korea."),
        ("The firm sells pumps in the UK.", "The firm sells pumps in Britain."),
        ("The firm sells pumps in the United States.", "The firm sells pumps to American towns."),
        ("The firm sells pumps in European towns.", "The firm sells pumps in towns across Europe."),
        ("The crossing takes 2 hours.", "Crossing takes 120 minutes."),
        ("The Food and Drug Administration approved the pump.", "The FDA approved the pump."),
        ("The trial ended in June 2021.", "In 2021 the trial ended, in June, as one did in June 2020."),
        ("The pump is not bought, but rather leased.", "The pump is leased."),
        ("该公司2023年的营收为三十亿元。", "该公司2023年营收为30亿元，同比增长。"),
        ("市场份额为百分之十五。", "去年的市场份额为15%。"),
    ],
)
def test_a_faithful_rewording_is_supported(claim, passage, local_models):
    assert check_claim(claim, [passage]).verdict == Verdict.SUPPORTED


def test_only_whole_sentences_are_quoted():
    assert check_claim("The Halden Bridge opened in March 1932.", [BRIDGE]).verdict == Verdict.QUOTED
    assert check_claim(BRIDGE, ["Other text.", BRIDGE]).verdict == Verdict.QUOTED
    fragment = check_claim("the vaccine causes fever.", ["There is no evidence that the vaccine causes fever."])
    assert fragment.verdict.doubtful


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Die Brücke wird täglich von 4.200 Autos genutzt.", Verdict.SUPPORTED),
        ("Die Brücke wird täglich von 5.200 Autos genutzt.", Verdict.UNSUPPORTED),
        ("这座桥于1932年3月开通。", Verdict.SUPPORTED),
        ("Die Brücke ist für Autos gesperrt.", Verdict.UNSUPPORTED),
        ("这座桥于1933年开通。", Verdict.UNSUPPORTED),
    ],
)
def test_a_translation_is_read_by_the_multilingual_model(claim, verdict, local_models):
    assert check_claim(claim, [BRIDGE]).verdict == verdict


def test_odd_input():
    assert check_claim("Olsen designed the Halden Bridge.", BRIDGE).verdict == Verdict.UNCHECKED
    assert check_claim("It opened.", []).verdict == Verdict.UNCITED
    assert check_claim("It opened.", [" ", "…"]).verdict == Verdict.UNCITED
    assert check_claim("", [BRIDGE]).verdict == Verdict.UNCHECKED
    assert check_claim(f"About {'9' * 5000} cars, or ٣ and ², or 1,,2.", [BRIDGE]).verdict == Verdict.UNSUPPORTED


def test_without_a_model_likeness_gives_no_tick_and_the_reason_says_how_to_get_one():
    check = check_claim("The feature is on by default.", ["The feature is off by default."])
    assert check.verdict == Verdict.UNCHECKED
    assert "ranking.entailment_model" in check.reason


def test_a_model_of_another_kind_is_refused_with_a_notice(local_models, monkeypatch, caplog):
    monkeypatch.setenv("DEEP_TUI_RANKING__ENTAILMENT_MODEL", CROSS_ENCODER)
    assert check_claim("Olsen designed the Halden Bridge.", [BRIDGE]).verdict == Verdict.UNCHECKED
    assert "no output named entailment" in caplog.text


def test_the_sentences_that_matter_are_found_in_a_long_text(local_models):
    filler = " ".join(f"Stall {number} sells apples, pears and cider from the valley." for number in range(60))
    text = f"Marie Olsen designed the Halden Bridge. {filler} The ferry was sold to a museum. {filler}"
    assert check_claim("Olsen designed the bridge, and a museum bought the ferry.", [text]).verdict == Verdict.SUPPORTED
    half = check_claim("Marie Olsen designed the bridge, and the ferry was painted in bright colours.", [text])
    assert half.verdict == Verdict.PARTLY_SUPPORTED
    assert "the ferry was painted" in half.reason


def test_a_claim_too_long_to_be_read_whole_gets_no_tick(local_models):
    claim = "the bridge opened and " * 100 + "the bridge never opened"
    assert check_claim(claim, ["The bridge opened."]).verdict.doubtful


def test_an_english_month_is_found_in_another_language():
    assert not check_claim("The bridge opened in March 1932.", ["Die Brücke wurde im März 1932 eröffnet."]).faults


@pytest.mark.parametrize(
    ("claim", "fault"),
    [
        ("That makes 400 threads, 16 × 25.", "derived number"),
        ("That makes 400 threads, which take 3,200 MB at 8 MB each.", "derived number"),
        ("With 16 workers and 16 more, 0 are spare and 77 idle.", "number"),
        ("That makes 450 threads, 16 × 25.", "number"),
        ("The first two workers start at once, for three reasons.", None),
        ("There are seven workers.", "number"),
    ],
)
def test_arithmetic_and_counting_words_are_no_fault(claim, fault):
    check = check_claim(claim, ["It starts 16 workers. Each has 25 threads, and a thread takes 8 MB."])
    assert [each.kind for each in check.faults] == ([fault] if fault else [])
    assert (check.verdict == Verdict.UNSUPPORTED) == (fault == "number")


def test_importing_is_light():
    code = "import sys, deep_tui.checking; print({'numpy', 'onnxruntime', 'bm25s', 'litellm'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("entailment", "contradiction", "claim", "verdict"),
    [
        (0.99, 0, "Olsen drew up the bridge.", Verdict.SUPPORTED),
        (0.6, 0, "Olsen drew up the bridge.", Verdict.UNCHECKED),
        (0.01, 0, "Olsen drew up the bridge.", Verdict.PARTLY_SUPPORTED),
        (0.01, 0, "Olsen drew up plans for that bridge alone.", Verdict.PARTLY_SUPPORTED),
        (0.01, 0.95, "Olsen drew up the bridge.", Verdict.UNSUPPORTED),
        (0.01, 0, "The mayor swam in the river.", Verdict.UNSUPPORTED),
    ],
)
def test_what_is_only_unconfirmed_is_told_from_what_is_contradicted(
    entailment, contradiction, claim, verdict, monkeypatch
):
    model = SimpleNamespace(read=lambda *_: Reading(entailment, contradiction))
    monkeypatch.setattr(Checker, "model_for", lambda *_: model)
    check = check_claim(claim, ["Olsen designed the bridge."])
    assert check.verdict == verdict
    assert ("otherwise" in check.reason) == bool(contradiction)


def test_a_free_paraphrase_scores_above_a_falsehood_in_the_sources_words(local_models):
    true = check_claim(
        "Doctors were wary of prescribing it to youngsters.", ["Physicians hesitated to give it to children."]
    )
    false = check_claim(
        "The drug cures asthma.", ["An advert said the drug cures asthma. Regulators found this false."]
    )
    assert true.score > 0.5 > false.score


@pytest.mark.parametrize(("span", "kind"), [("two weeks", "derived number"), ("five weeks", "number")])
def test_the_time_between_two_cited_dates_is_arithmetic(span, kind):
    check = check_claim(
        f"It shut on 26 October and opened {span} later.", ["It shut on 26 October.", "It opened on Nov. 9."]
    )
    assert [fault.kind for fault in check.faults] == [kind]

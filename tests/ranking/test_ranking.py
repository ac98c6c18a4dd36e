import pytest

from deep_tui.ranking.ranker import Ranker
from deep_tui.session.records import Link
from deep_tui.settings import Settings, override
from tests.support.passages import document

WORDS_ONLY = override(Settings(), {"ranking.embeddings": False})
TOPIC = "When do honey bees swarm?"
ANSWER = "Honey bees swarm in late spring, when the hive has grown too crowded for the colony."
SIMILAR = "Honey bees swarm on warm afternoons, once the new queen cells have all been sealed."
BEES = document("Bees", ANSWER, "Wax is made by young workers, and they shape it into combs of six-sided cells.")


def rank(documents, topic=TOPIC, **options):
    return Ranker(WORDS_ONLY, print).rank([topic], documents, limit=5, **options)


def test_the_answer_comes_first_as_a_span_of_its_page():
    best = rank([document("Roads", "Tarmac is laid hot in spring and rolled flat before it has time to cool."), BEES])[
        0
    ]
    assert BEES[1][best.evidence.start : best.evidence.end] == ANSWER
    assert 0 < best.score <= 1


def test_pages_on_something_else_give_nothing():
    assert rank([BEES], "What is the spring constant of titanium suspension coils?") == []


@pytest.mark.parametrize("topic", ["", "the of", "???"])
def test_a_topic_without_terms_gives_nothing(topic):
    assert rank([BEES], topic) == []


def test_what_was_seen_is_not_given_again():
    assert [each.evidence.quote for each in rank([document("Bees", ANSWER, SIMILAR)], seen=[ANSWER])] == [SIMILAR]


def test_trust_tips_a_close_call_but_does_not_outweigh_relevance():
    near = document("Bees", SIMILAR, url="https://trusted.example/a")
    far = document(
        "Shop", "Our shop sells honey from local bees in jars of every size.", url="https://trusted.example/b"
    )
    ranked = rank([document("Bees", ANSWER), near, far], trusted=["trusted.example"])
    assert [candidate.evidence.quote for candidate in ranked[:2]] == [SIMILAR, ANSWER]


def test_dates_are_honoured():
    old, new = document("Bees", ANSWER, published="2009-05-01"), document("Bees", SIMILAR, published="2026")
    assert [candidate.source for candidate in rank([old, new], since="2026-03")] == [new[0]]
    assert rank([old, new], question="Recent work on when honey bees swarm")[0].source == new[0]


def test_a_namesake_ranks_below_the_thing_named():
    meant = document("Notes", "Springfield lies in Oregon. Its population was counted at some sixty thousand people.")
    namesake = document(
        "Notes", "The population of Springfield grew, and Springfield now leads Illinois in population."
    )
    assert rank([namesake, meant], "population of Springfield in Oregon")[0].source == meant[0]


def test_chinese_is_ranked_and_finds_english_pages_by_shared_names():
    chinese = document(
        "蜜蜂", "蜜蜂通常在春末分蜂，因为那时蜂巢已经过于拥挤。", "道路在夏天铺设沥青，然后用压路机压平。"
    )
    assert rank([chinese], "蜜蜂什么时候分蜂？")[0].evidence.quote.startswith("蜜蜂")
    english = document("WAL", "In SQLite the WAL lets readers go on while one writer appends to the log.")
    assert rank([english, BEES], "SQLite 的 WAL 模式如何工作？")[0].source == english[0]


def test_a_navigation_bar_is_never_quoted():
    bar = "Home | Honey bees | When bees swarm | Swarm alerts | Contact the bee keepers"
    assert [each.evidence.quote for each in rank([document("Bees", bar, "## Spring", ANSWER)])] == [ANSWER]


def test_a_table_of_contents_explains_nothing_but_may_hold_a_fact():
    contents = "- Swarms — why honey bees swarm in spring\n- Wax — how combs are built\n- Stings — what to do after one"
    source, text = document("Bees", contents)
    links = tuple(Link(url=f"https://bees.example/{name}", text=name) for name in ("Swarms", "Wax", "Stings"))
    pages = [(source.model_copy(update={"links": links}), text)]
    assert rank(pages, broad=True) == []
    assert [each.evidence.quote for each in rank(pages)] == [contents]


@pytest.mark.parametrize(
    ("question", "answer", "other"),
    [
        (
            "Wie laut ist eine Wärmepumpe?",
            "Eine Luftwärmepumpe ist etwa so laut wie ein Kühlschrank.",
            "Der Hund bellt.",
        ),
        ("متى تفتح المكتبات؟", "تفتح المكتبة أبوابها في الساعة التاسعة صباحا.", "يغلق السوق أبوابه في المساء كل يوم."),
    ],
)
def test_compounds_and_inflections_match_by_words(question, answer, other):
    assert [each.evidence.quote for each in rank([document("A", other), document("B", answer)], question)] == [answer]


def read(question, documents, **options):
    return Ranker(Settings(), print).rank([question], documents, limit=5, **options)


def test_the_cross_encoder_prefers_the_answer_to_the_questions_words_unless_in_a_hurry(local_models):
    echo = "Ask a keeper when honey bees swarm, and when honey bees do not swarm, and he will talk all day."
    pages = [document("Notes", echo), document("Notes", "Colonies usually swarm in May or June, as the hive fills.")]
    assert read(TOPIC, pages, hurry=True)[0].evidence.quote == echo
    assert read("In which month do honey bees swarm?", pages)[0].source == pages[1][0]


def test_a_near_miss_is_no_answer(local_models):
    assert read("How many eggs does a queen bee lay in a day?", [BEES]) == []
    assert not read("How many eggs does a queen bee lay in a day?", [BEES], strict=False)[0].answers


def test_an_answer_in_other_words_is_found_beyond_what_the_cross_encoder_reads(local_models):
    filler = [f"Shelf {number} of the store holds jars of paint and boxes of nails." for number in range(12)]
    answer = "In most countries a doctor typically earns a salary of 200,000 dollars a year."
    ranked = read("How much are physicians paid?", [document("Notes", *filler, answer)], reads=4)
    assert answer in ranked[0].evidence.quote


def test_a_row_inherits_its_files_name_and_can_be_the_answer(local_models):
    def filing(name, rate):
        table = f"| Taxes | Rate |\n| --- | --- |\n| Effective tax rate | {rate} |"
        source, text = document("Annual report", "Taxes are discussed in the notes to these accounts.", table)
        return source.model_copy(update={"kind": "file", "url": f"file:///{name}.pdf"}), text

    filings = [filing("GLOBEX_2022", "19%"), filing("ACME_2018", "21%"), filing("ACME_2022", "14%")]
    assert "14%" in read("What was Acme's effective tax rate in FY2022?", filings)[0].evidence.quote


def test_a_page_that_has_only_the_questions_wording_explains_nothing(local_models):
    refunds = document(
        "Refunds",
        "Acme pays a refund to the card that was used, within five working days of the parcel's return.",
        "A refund from Acme covers the price of the goods and the postage, but not any gift wrapping.",
        "Acme refuses a refund when the goods were used, or when more than thirty days have gone by.",
        "Each refund above 500 euros is approved by a second clerk at Acme before any money is sent.",
        "Acme sends an e-mail when the refund is on its way, with a number to quote in any complaint.",
    )
    lifting = document("Manual handling", "At Acme, heavy crates are handled by two people, who lift with bent knees.")
    ranked = Ranker(Settings(), print).rank(
        ["How does Acme handle refunds?"], [lifting, refunds], limit=9, broad=True, leniency=5
    )
    assert [each.source for each in ranked] == [refunds[0]] * 5


def test_an_english_page_answers_a_german_question(local_models):
    assert read("Wann schwärmen die Honigbienen im Jahr?", [BEES])[0].evidence.quote == ANSWER


def test_a_model_that_cannot_be_had_is_reported_once_and_words_do(tmp_path):
    notices = []
    settings = override(Settings(), {"ranking.embeddings": True, "ranking.cross_encoder_model": str(tmp_path)})
    ranker = Ranker(settings, notices.append)
    for _ in range(2):
        assert ranker.rank([TOPIC], [BEES], limit=1)[0].evidence.quote == ANSWER
    assert len(notices) == 1
    assert "words alone" in notices[0]

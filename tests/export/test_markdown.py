import lxml.html
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from deep_tui.export.citations import Citations
from deep_tui.export.data import to_json
from deep_tui.export.labels import label
from deep_tui.export.markdown import to_markdown
from deep_tui.export.plain import answer_text
from deep_tui.export.quotations import QuotePart, excerpt, shortened
from deep_tui.session import events as ev
from deep_tui.session.markdown import escape
from deep_tui.session.operations import RuleOnQuote
from deep_tui.session.records import Publication
from deep_tui.session.report import Block, Section, Sentence, StopReason, Verdict
from deep_tui.strings import one_line
from tests.support.sessions import HOSTILE, QUOTES, TITLE, saved_session, table_row

STYLES = ["numbered", "footnotes", "author-year"]
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture
def sample():
    return saved_session()


def rendered(markdown):
    return lxml.html.fragment_fromstring(PARSER.render(markdown), create_parent="main")


def test_only_doubts_and_background_are_marked(sample):
    background = Sentence(text="Both are free.", kind="background", verdict=Verdict.UNCITED)
    said = [
        sample.says("One writes.", Verdict.SUPPORTED, "writer"),
        background,
        Sentence(text="No price was found.", kind="gap"),
        sample.says("It runs at 4000.", Verdict.UNSUPPORTED, "checkpoint", reason="The quote says 1000."),
    ]
    table = Block(kind="table", header=["Engine", "Price"], rows=[table_row("SQLite", [])])
    markdown = to_markdown(sample.session, sample.publish(Block(kind="paragraph", sentences=said), table))
    assert "against the cited quotes: 1 supported; 1 background from" in markdown
    assert "One writes. [1] Both are free. † No price was found. It runs at 4000. [2] **✗" in markdown
    assert "| SQLite | *not found* |" in markdown
    body, _, folded = markdown.partition("<details>")
    assert QUOTES["writer"] not in body and "completed its plan" not in body
    assert "- [1, 2] *Write-Ahead Logging*." in body and markdown.count("https://sqlite.example/wal") == 1
    for words in (QUOTES["writer"], "The quote says 1000.", sample.session.brief.text):
        assert words in folded


def test_background_that_ends_a_paragraph_has_one_label(sample):
    first, second, third = (Sentence(text=f"Known {n}.", kind="background", verdict=Verdict.UNCITED) for n in "123")
    said = [first, sample.says("One writes.", Verdict.SUPPORTED, "writer"), second, third]
    report = sample.publish(Block(kind="paragraph", sentences=said))
    wanted = "Known 1. † One writes. [1] *† Background, from memory:* Known 2. Known 3.\n"
    assert wanted in to_markdown(sample.session, report)
    assert to_markdown(sample.session, report, marks="all").count(". † background") == 3


def test_edits_by_hand_are_named_in_the_byline_and_marked_on_request(sample):
    said = [sample.says("One writes.", Verdict.SUPPORTED, "writer").model_copy(update={"by": "user"})]
    report = sample.publish(Block(kind="paragraph", sentences=said))
    plain = to_markdown(sample.session, report)
    assert "edited by hand" in plain and "✎" not in plain
    assert "One writes. [1] ✓ ✎" in to_markdown(sample.session, report, marks="all")


def test_a_run_that_was_cut_short_says_so_first(sample):
    markdown = to_markdown(sample.session, sample.publish(stop_reason=StopReason.BUDGET_REACHED))
    assert "cut short by its budget" in markdown.partition("## Answer")[0]


def test_a_long_quote_is_cut_to_what_is_cited():
    filler = "Gulls nest along the northern wall each spring. " * 4
    quote = f"{filler}The ferry carries 90 passengers. {filler}Its fare is four crowns."
    assert excerpt(quote, ["The ferry carries 90 passengers"]) == "… The ferry carries 90 passengers. …"
    assert excerpt(quote, ["The ferry carries 90 passengers for four crowns."]).endswith("… Its fare is four crowns.")
    assert excerpt(quote, ["Die Fähre befördert 90 Fahrgäste."]) == quote


def test_a_long_listing_is_cut_to_the_lines_that_matter():
    lines = [f".option{number}  Does something else" for number in range(20)]
    listing = QuotePart("code", "\n".join([*lines[:9], ".bail  Stop after an error", *lines[9:]]))
    assert shortened(listing, ["The bail setting stops it after an error."]).text == "…\n.bail  Stop after an error\n…"
    assert shortened(listing, ["Die Einstellung hält an."]) == listing


def test_all_marks_come_with_a_legend(sample):
    opening, _, body = to_markdown(sample.session, marks="all").partition("## Answer")
    assert opening.startswith(f"# {TITLE}\n")
    assert "✓ 6 supported: the cited quotes say so" in opening
    assert "The research completed its plan." in opening
    assert "one writer at a time. [3] ✓" in body
    assert "4000 pages. [6] **✗ unsupported**" in body
    assert "<https://journal.example/crash> (abstract only; saved 2025-03-01 12:03 UTC)" in body
    assert "Storage Letters, 2021-09, doi:10.5555/crash" in body


@pytest.mark.parametrize(
    ("style", "citation", "note"),
    [
        ("numbered", "any hardware. [2]", "- [2] “On one"),
        ("footnotes", "any hardware.[^2]", "[^2]: “On one"),
        ("author-year", "any hardware. (Lab, 2023, p. 3)[^2]", "[^2]: “On one"),
    ],
)
def test_every_style_carries_each_quote_once(sample, style, citation, note):
    markdown = to_markdown(sample.session, sample.publish(citation_style=style))
    assert citation in markdown
    assert f"\n{note}" in markdown
    assert [markdown.count(quote) for quote in QUOTES.values()] == [1] * len(QUOTES)


def test_one_authors_works_of_one_year_are_told_apart(sample):
    for source in list(sample.session.sources.values()):
        publication = Publication(published="2020", authors=["Lee, A.", "B. Kim", "C. Roe"])
        sample.session.sources[source.id] = source.model_copy(update={"publication": publication})
    citations = Citations(sample.session, sample.session.report, "author-year")
    keys = [sample.evidence[name].id for name in ("readers", "writer", "benchmark")]
    assert citations.label(*keys) == "(Lee et al., 2020a; Lee et al., 2020b, p. 3)"
    assert "(2020b). Two Engines Measured." in str(citations.reference(citations.sources[1]))


@pytest.mark.parametrize("changes", [{"language": "Simplified Chinese"}, {"title": "小型服务应该用哪个数据库"}])
def test_a_chinese_brief_is_labelled_in_chinese(sample, changes):
    markdown = to_markdown(sample.session, sample.publish(written_by="none", **changes))
    for words in ("证据简报", "## 来源", "## 局限", "**✗ 无依据**", "第 3 页"):
        assert words in markdown
    assert label("sources", "Swahili") == "Sources"


def test_a_quoted_table_list_or_program_keeps_its_shape(sample):
    quote = "Limits:\n\n- one\n- two\n\n| Name | Size |\n| --- | --- |\n| a\\|b | 4 |\n\n```python\nif a:\n    b()\n```"
    report = sample.publish(Block(kind="quote", sentences=[sample.says(quote, Verdict.QUOTED, "writer")]))
    (quotation,) = rendered(to_markdown(sample.session, report)).iter("blockquote")
    assert quotation.xpath(".//li/text()") == ["one", "two"]
    assert quotation.xpath(".//td/text()") == ["a|b", "4"]
    assert quotation.xpath(".//pre/code/text()") == ["if a:\n    b()\n"]
    assert quotation[-1].text == "[1]"


def test_an_old_version_says_which_quotes_were_since_removed(sample):
    rejection = RuleOnQuote(evidence_id=sample.evidence["writer"].id, rule="reject")
    sample.add(ev.Steered(text="reject", operations=[rejection]))
    lines = to_markdown(sample.session, sample.session.reports[0]).splitlines()
    assert [line[:5] for line in lines if "since removed" in line] == ["- [3]"]


@pytest.mark.parametrize("style", STYLES)
def test_hostile_titles_stay_text(style):
    sample = saved_session(hostile=True)
    page = rendered(to_markdown(sample.session, sample.publish(citation_style=style)))
    assert page.findtext("h1") == f"{TITLE} {HOSTILE}"
    assert f"SQLite {HOSTILE}" in page.xpath("//th/text()")
    assert f"Write-Ahead Logging {HOSTILE}" in page.xpath("//li/em/text()")
    assert not page.xpath("//script | //img | //a[not(starts-with(@href, 'https://'))]")


MARKUP = [*"*_~[]()<>!#&;|\\-+=:$.a1中 \n", "&amp;", "<b>", "1. ", "~~", "**", "---"]


@settings(max_examples=80, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), database=None)
@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=8).map("".join).map(one_line).filter(bool))
def test_any_text_renders_as_itself(sample, text):
    said = [Sentence(text=text, verdict=Verdict.INFERENCE)] * 2
    blocks = [
        Block(kind="heading", text=text),
        Block(kind="paragraph", sentences=said),
        Block(kind="bullet", sentences=said),
        Block(kind="note", text=text),
        Block(kind="table", header=[text, "b"], rows=[table_row(text, said)]),
    ]
    update = {"language": "en", "sections": [Section(kind="answer", title="Answer", blocks=blocks)]}
    markdown = to_markdown(sample.session, sample.session.report.model_copy(update=update), marks="all")
    page = rendered(markdown.partition("## About")[0])
    leaves = [(leaf.tag, leaf.text) for leaf in page.xpath("//h2/following::*[not(*)]")]
    twice = f"{text} ∴ {text} ∴"
    assert leaves == [
        ("h3", text), ("p", twice), ("li", twice), ("em", text), ("th", text), ("th", "b"), ("td", text), ("td", twice)
    ]  # fmt: skip


def test_ordinary_text_is_not_escaped():
    text = r"Set max_wal_size if a < b (about ~5 GB, $3 for R&D, 2 * 3, C:\Users, C#)."
    assert escape(text) == text


def test_the_answer_alone_keeps_its_doubts_and_addresses(sample):
    doubtful = sample.says("It is *fast*.", Verdict.UNSUPPORTED, "benchmark")
    sample.publish(Block(kind="bullet", sentences=[doubtful]), citation_style="author-year")
    assert answer_text(sample.session) == (
        "- It is *fast*. [1] (✗ unsupported)\n\n[1] Two Engines Measured, p. 3: https://lab.example/engines.pdf"
    )
    assert answer_text(saved_session("early", finished=False).session) == ""


def test_a_follow_up_numbers_its_own_citations(sample):
    block = Block(kind="paragraph", sentences=[sample.says("Many.", Verdict.SUPPORTED, "versions")])
    text = answer_text(sample.session, Section(kind="answer", title="", blocks=[block]))
    assert text == "Many. [1]\n\n[1] Concurrency Control: https://postgres.example/mvcc"


async def test_words_read_by_ocr_are_said_to_be(sample):
    scanned = sample.evidence["benchmark"]
    source = sample.session.sources[scanned.source_id]
    sample.session.sources[source.id] = source.model_copy(update={"ocr_pages": [3]})
    data = await to_json(sample.session, sample.store)
    assert [item["id"] for item in data["evidence"] if item["ocr"]] == [scanned.id]
    assert [line[:5] for line in data["report"]["markdown"].splitlines() if "read by OCR" in line] == ["- [2]"]

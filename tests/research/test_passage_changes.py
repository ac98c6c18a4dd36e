"""A quote that moved or is set differently stands. One whose words, figures or conditions differ has changed."""

import pytest

from deep_tui.research.gather.refresh.telling import told
from deep_tui.research.gather.versions import changed_passages
from deep_tui.session.records import Evidence, Source
from deep_tui.text.passages import split_passages

FEE = 'The "site" licence costs 48,000 euros a year. It doesn\'t cover support, which draws -5 MW of power.'
OTHER = "Visitors may tour the plant on the first Monday of every month, if they book ahead."
TABLE = "| Plant | Cost in millions |\n| --- | --- |\n| North | 12 |\n| South | 3 |"


def changes(old, new, quoted):
    before, after = (Source(id=name, url="file:///a", title="", text_hash=name * 64) for name in "ab")
    evidence = [Evidence.of(before, each) for each in split_passages(old) if quoted in each.text][:1]
    assert evidence
    return changed_passages([(old, evidence)], after, new)


@pytest.mark.parametrize(
    "new",
    [
        f"# Prices\n\n{OTHER}\n\n{FEE}",
        FEE.replace(" a ", "\na ").replace('"site"', "“site”").replace("'", "’").replace("-", "−"),
        FEE.replace("48,000", "48\u202f000").replace("year.", "year.[12]"),
        FEE.replace("48,000", "48000").replace("licence", "LICENCE"),
        "1. " + FEE.replace(". It", "\n2. It"),
        f"{FEE.partition('. ')[2]} {FEE.partition('. ')[0]}.",
        FEE.replace(". It", f".\n\n{OTHER}\n\nIt"),
    ],
)
def test_it_stands(new):
    assert changes(f"{FEE}\n\n{OTHER}", new, "licence") == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("48,000", "480,000"),
        ("48,000", "48.000"),
        ("euros", "dollars"),
        ("-5", "5"),
        ("MW", "mW"),
        ("doesn't", "does"),
        ("The", "Until 2020, the"),
        ("power.", "power, except in winter."),
        (". It", ". That offer has ended. It"),
        (FEE.partition(". ")[2], ""),
    ],
)
def test_it_has_changed_and_its_successor_is_found(old, new):
    text = f"{OTHER}\n\n{FEE.replace(old, new)}"
    [change] = changes(f"{FEE}\n\n{OTHER}", text, "licence")
    assert change.successor.quote == text[change.successor.start : change.successor.end]
    assert change.successor.quote.endswith(FEE.replace(old, new).strip()) and OTHER not in change.now
    assert change.of_figures == (old in ("48,000", "-5"))


def test_a_row_depends_on_its_header_and_no_other_row_succeeds_it():
    assert changes(TABLE, TABLE.replace("| 3 |", "| 4 |"), "North") == []
    assert "thousands" in changes(TABLE, TABLE.replace("millions", "thousands"), "North")[0].now
    assert changes(TABLE, TABLE.replace("| North | 12 |\n", ""), "North")[0].successor is None


def test_the_same_words_under_another_heading_do_not_hide_a_change():
    page = "# Basic\n\n{}\n\n# Plus\n\n{}"
    [change] = changes(page.format(FEE, FEE), page.format(FEE.replace("48", "55"), FEE), "licence")
    assert change.successor.headings == ["Basic"]


def test_a_change_is_told_with_its_differing_words_in_bold():
    [change] = changes(FEE, FEE.replace("48", "55"), "licence")
    text, emphasis = told(change)
    assert [text[each.start : each.end] for each in emphasis] == ["48,000", "55,000"] and "support" not in text


def test_text_without_spaces():
    fee = "软件许可证每年的费用是四万八千欧元，其中不包括技术支持。"
    assert changes(fee, fee.replace("，", ",\n"), "许可证") == []
    assert changes(fee, fee.replace("不", ""), "许可证")[0].successor

"""Which row a passage is about, and which rows are one."""

import pytest

from deep_tui.analysts.row_names import RowNames, merged
from deep_tui.session.records import Evidence, Source
from deep_tui.session.table_records import Row

ROWS = [Row.named(name) for name in ("git merge", "git rebase", "work_mem", "time", "Python 3")]


def standing(name, quote, title="Manual", headings=()):
    source = Source(id="s", url="http://a.test/", title=title, text_hash="0" * 64)
    passage = Evidence(id="e", source_id="s", start=0, end=len(quote), quote=quote, headings=list(headings))
    return RowNames.of(ROWS).standing(Row.named(name), source, passage)


@pytest.mark.parametrize(
    ("name", "quote", "title", "headings", "expected"),
    [
        ("git merge", "It joins histories.", "git-merge(1)", (), "page"),
        ("git merge", "It finds ancestors.", "git-merge-base(1)", (), "unknown"),
        ("git merge", "It replays commits.", "git-rebase(1)", (), "other"),
        ("git merge", "Unlike git merge, it replays commits.", "git-rebase(1)", (), "mentions"),
        ("git merge", "It is slower.", "git merge or git rebase?", (), "unknown"),
        ("git merge", "It replays commits.", "git-merge(1)", ("git rebase",), "other"),
        ("git merge", "It is brief.", "git-merge(1)", ("How much time it takes",), "page"),
        ("git merge", "| git rebase | 2005 |", "Commands", (), "other"),
        ("work_mem", "work_mem (integer)\n\n  The default is 4MB.", "Memory", (), "heads"),
        ("Python 3", "Python 3.11 is faster.", "News", (), "unknown"),
    ],
)
def test_a_passage_is_the_rows_own_a_neighbours_or_nobodys(name, quote, title, headings, expected):
    assert standing(name, quote, title, headings) == expected


def test_namesakes_merge_and_things_that_only_share_a_maker_do_not():
    found = [
        Row.named("PostgreSQL", ["Postgres"]),
        Row.named("postgres"),
        Row.named("Postgre SQL"),
        Row.named("C"),
        Row.named("C++"),
        Row.named("Redshift", ["Amazon"]),
        Row.named("Aurora", ["Amazon"]),
    ]
    assert [row.name for row in merged(found)] == ["PostgreSQL", "C", "C++", "Redshift", "Aurora"]

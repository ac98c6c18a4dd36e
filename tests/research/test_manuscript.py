"""Reading what a finished text's sentences cite, without changing its words."""

import pytest

from deep_tui.research.tracing.manuscript import read_manuscript
from deep_tui.session.report import sentences_in

A, B = "https://one.example/a_b", "https://two.example/b"
APA = f"\n\n## References\n\nLee, K., & Wu, M. (2019a). *Salt*. {A}\nÖberg, P. (n.d.). Heat.\n  {B}\n"


def claims(text, is_markdown=True):
    manuscript = read_manuscript(text, by="user", is_markdown=is_markdown)
    found = (each for each in sentences_in(manuscript.sections) if each.kind == "claim")
    return [(each.text, manuscript.cites.get(each.id, [])) for each in found]


@pytest.mark.parametrize(
    "text",
    [
        f"Salt melts ([Lee [LK], n.d.-a]({A})). Heat stays ([one.example]({A}); [Wu, 2020]({B})).",
        f"[Salt melts]({A}). Heat stays.[[1]]({A})[[2]]({B})",
        f"Salt melts ({A}). Heat stays. <{A}> {B}",
        f'Salt melts ([One][1]). Heat stays [1][2].\n\n[1]: {A} "Salt"\n[2]: {B}',
        f"Salt melts.[^salt] Heat stays.[^salt][^2]\n\n[^salt]: Lee,\n    [Salt]({A})\n[^2]: {B}",
        f"Salt melts [1]. Heat stays [1–2].\n\n**Sources**\n1. Salt. {A}\n2. Heat, at\n{B}",
        f"Salt melts (1). Heat (1) stays (1–2).\n\n## References\n\n1. Salt. {A}\n2. Heat. {B}",
        f"Salt melts (1). Heat stays. (1, 2)\n\n(1) {A}\n(2) {B}",
        f"Salt melts[1]. Heat stays[1, 2].\n\n[1] {A}\n[2] {B}",
        f"Salt melts.¹ Heat stays.¹,²\n\n## Notes\n\n¹ {A}\n\n² {B}",
        f"Salt melts [1]. Heat stays [1, 2].\n\n## Lähteet\n\n1. {A}\n2. {B}",
        f"Salt melts (Lee & Wu, 2019a, p. 3). Heat stays (see Lee et al. 2019a; Oberg, n.d.).{APA}",
        f'Salt melts<sup>1</sup>. <a href="{A}">Heat</a> stays<sup>[2]</sup>.\n\n[1] {A}\n[2] {B}',
    ],
)
def test_each_way_of_citing(text):
    assert claims(text) == [("Salt melts.", [A]), ("Heat stays.", [A, B])]


def test_words_that_only_look_like_citations_stay():
    text = (
        f"Lee and Wu (2019a) saw it rise to [12]({B}) percent ([up 4% on May]({B})). "
        "It was built (in 2019) on 40 m² with [7] parts [gap] and `rows[1]`. It is slow. It is slow."
    )
    assert claims(text + APA) == [
        ("Lee and Wu saw it rise to 12 percent (up 4% on May).", [A, B]),
        ("It was built (in 2019) on 40 m² with [7] parts [gap] and `rows[1]`.", []),
        ("It is slow.", []),
        ("It is slow.", []),
    ]
    assert claims(f"Use *.txt or *.md at {A}, for $5.", is_markdown=False) == [
        (f"Use *.txt or *.md at {A}, for $5.", [A])
    ]


def test_numbers_in_round_brackets_stay_unless_they_cite():
    listed = f"\n\n## References\n\n1. {A}\n2. {B}"
    parts = "It needs (1) salt and (2) heat, says stat(2), in step (7)"
    assert claims(f"{parts} (2).{listed}") == [(f"{parts}.", [B])]
    assert claims(f"Salt melts [2]. It follows from (1).{listed}") == [
        ("Salt melts.", [B]),
        ("It follows from (1).", []),
    ]


def test_a_column_of_citations_keeps_its_name_and_serves_its_row():
    text = f"| Salt | Melts at | Evidence |\n|---|---|---|\n| Nitrate | 220 °C | [1] |\n\n[1] {A}"
    assert read_manuscript(text, by="user").sections[0].blocks[0].header == ["Salt", "Melts at", "Evidence"]
    assert claims(text) == [("220 °C", [A])]


def test_files_are_cited_by_their_paths():
    text = (
        "[Salt](notes/salt%201.md#heat) melts. Heat stays.[^1] It flows (see file:///data/flow.pdf).\n\n[^1]: ../h.txt"
    )
    manuscript = read_manuscript(text, by="user", url="file:///home/work/draft.md")
    assert [(each.text, *manuscript.cites[each.id]) for each in sentences_in(manuscript.sections)[:3]] == [
        ("Salt melts.", "file:///home/work/notes/salt%201.md"),
        ("Heat stays.", "file:///home/h.txt"),
        ("It flows.", "file:///data/flow.pdf"),
    ]
    assert not read_manuscript(text, by="model").addresses


def test_an_image_claims_nothing():
    assert claims("Salt melts.\n\n![Prices by year](chart.png)") == [("Salt melts.", [])]


def test_a_list_of_works_without_addresses_is_kept():
    manuscript = read_manuscript("Salt melts.\n\n## Sources\n\n- Lee 2019, Salt\n- Wu 2020, Heat", by="user")
    assert [each.text for each in manuscript.sections[1].sentences()] == ["Lee 2019, Salt", "Wu 2020, Heat"]


def test_the_sources_of_a_river_are_claims_and_references_are_kept_as_notes():
    text = "# Nile\n\n## Sources\n\nIt was mapped in 1858.\n\nIt is long (Roy, 2001).\n\n"
    text += f"## References\n\nRoy, A. (2001). Rivers.\n\n- {A}"
    manuscript = read_manuscript(text, by="user")
    assert claims(text) == [("It was mapped in 1858.", []), ("It is long.", ["Roy, A. (2001). Rivers."])]
    assert (manuscript.title, manuscript.addresses) == ("Nile", [A])
    assert [each.text for each in manuscript.sections[1].sentences()] == ["Roy, A. (2001). Rivers.", A]

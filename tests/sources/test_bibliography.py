"""The files here are laid out and escaped as Zotero and Better BibTeX export them. The works are invented."""

import json
import unicodedata

import pytest

from deep_tui.settings import Settings
from deep_tui.sources.documents import Document
from deep_tui.sources.local.bibliography import bibtex
from deep_tui.sources.local.bibliography.matching import Bibliography
from deep_tui.sources.local.files import path_of
from deep_tui.sources.local.folders import LocalDocuments
from tests.support.files import make_pdf

TITLE = "Heat loss in basalt stores: a field study of Århus & Malmö"
FILE = "Núñez García et al. - 2021 - Heat loss in basalt stores a field.pdf"
ZOTERO_BIBTEX = r"""
@article{nunez_garcia_heat_2021,
	title = {Heat loss in \textit{basalt} stores: a field study of {\AA}rhus \& {Malm}{\"o}},
	doi = {10.5555/heat\_2021.7},
	abstract = {Losses were 2\% a day. Write to ana@example.org},
	journal = {Journal of {Stored} {Heat}},
	author = {N{\'u}{\~n}ez Garc{\'\i}a, Ana and van der Berg, Jan and {Heat and Power Board}},
	month = mar,
	year = {2021},
	file = {Snapshot:files/13/page.html:text/html;Full Text PDF:PATH:application/pdf},
}
@book{other, title = {Pumps}, author = {Okoro, Ben}, year = 2003, file = {PDF:files/14/main.pdf:application/pdf}}
"""
BETTER_BIBLATEX = r"""
@article{nunez_garcia_heat_2021,
  title = {Heat loss in basalt stores},
  subtitle = {a field study of {{Århus}} \& {{Malmö}}},
  author = {Núñez García, Ana and family=Berg, given=Jan, prefix=van der, useprefix=true and {Heat and Power Board}},
  date = {2021-03},
  journaltitle = {Journal of Stored Heat},
  doi = {10.5555/heat_2021.7},
  file = {/Users/ana/Zotero/storage/12/main.pdf;/Users/ana/Zotero/storage/13/page.html}
}
@comment{jabref-meta: databaseType:biblatex;}
"""
RIS = f"""\ufeffTY  - JOUR
TI  - {TITLE.replace("basalt", "<i>basalt</i>")}
AU  - Núñez García, Ana
AU  - van der Berg, Jan
AU  - Heat and Power Board
T2  - Journal of Stored Heat
AB  - Losses were small.

They grew in winter.
DA  - 2021/03//
PY  - 2021
DO  - https://doi.org/10.5555/heat_2021.7
ID  - nunez_garcia_heat_2021
L1  - files/12/main.pdf
L2  - files/13/page.html
ER  - \n""".replace("\n", "\r\n")
CSL = {
    "id": "http://zotero.org/users/1/items/AB12CD34",
    "type": "article-journal",
    "title": TITLE,
    "container-title": "Journal of Stored Heat",
    "DOI": "10.5555/heat_2021.7",
    "note": "Citation Key: nunez_garcia_heat_2021",
    "author": [
        {"family": "Núñez García", "given": "Ana"},
        {"family": "Berg", "given": "Jan", "non-dropping-particle": "van der"},
        {"literal": "Heat and Power Board"},
    ],
    "issued": {"date-parts": [["2021", 3]]},
}
BODY = "The store lost two percent of its heat each day."


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(make_pdf(content) if name.endswith(".pdf") else content.encode())
    return folder


async def read_all(*places):
    documents = LocalDocuments([str(place) for place in places], Settings())
    listing = await documents.scan(print)
    return [await documents.read(path_of(url), print) for url in listing.urls], list(listing.unreadable.values())


@pytest.mark.parametrize(
    ("name", "bibliography", "paper"),
    [
        ("My Library.bib", ZOTERO_BIBTEX.replace("PATH", "files/12/main.pdf"), "files/12/main.pdf"),
        ("windows.BIB", ZOTERO_BIBTEX.replace("PATH", r"C\:\\Zotero\\storage\\AB\\a\;b.pdf"), "AB/a;b.pdf"),
        ("better.bib", BETTER_BIBLATEX, "files/12/main.pdf"),
        ("export.ris", RIS, "files/12/main.pdf"),
        ("export.json", json.dumps([CSL]), unicodedata.normalize("NFD", FILE)),
    ],
    ids=range(5),
)
async def test_every_format_gives_the_same_paper(tmp_path, name, bibliography, paper):
    snapshot = {} if name.endswith("json") else {"files/13/page.html": f"<html><p>{BODY}</p>"}
    [document], problems = await read_all(write(tmp_path / "export", {name: bibliography, paper: BODY, **snapshot}))
    assert (document.title, document.kind, problems) == (TITLE, "paper", [])
    assert document.publication.model_dump() == {
        "published": "2021-03",
        "version": "",
        "authors": ["Ana Núñez García", "Jan van der Berg", "Heat and Power Board"],
        "surnames": ["Núñez García", "van der Berg", "Heat and Power Board"],
        "venue": "Journal of Stored Heat",
        "doi": "10.5555/heat_2021.7",
        "citation_key": "nunez_garcia_heat_2021",
        "entry_type": "article",
    }


async def test_without_paths_a_paper_is_known_by_what_it_says_and_never_by_what_it_cites(tmp_path):
    bibliography = """
        @article{doi, title = {Another title than the printed one}, doi = {10.5555/X1}}
        @article{long, title = {Sand as a store of heat in district networks}, author = {Ito, Ken}}
        @article{longer, title = {Sand as a store of heat in district networks: Ten years on}, author = {Ito, Ken}}
        @article{short, title = {Pumps}, author = {Okoro, Ben}, file = {:elsewhere/main.pdf:PDF}}
        @misc{preprint, title = {Valves}, url = {http://arxiv.org/abs/2101.00042}}
        @misc{named, title = {Ducts}}"""
    papers = {
        "doi": ("a.txt.pdf", f"Heat\nAbstract\n{BODY}\nhttps://doi.org/10.5555/x1"),
        "long": ("b.md", f"# SAND AS A STORE OF HEAT\n\nIN DISTRICT NETWORKS\n\nK. Ito\n\n{BODY}"),
        "longer": ("c.md", f"# Sand as a store of heat in district networks\n\nTen years on\n\nKen Ito\n\n{BODY}"),
        "short": ("d.md", f"# Pumps\n\nBen Okoro\n\n{BODY}"),
        "preprint": ("e/2101.00042v2.pdf", BODY),
        "named": ("f/named.pdf", BODY),
    }
    strangers = {
        "g.md": "# A reply\n\nIto's Sand as a store of heat in district networks is wrong.\n\nPumps fail, says Okoro.",
        "h.md": f"# Pumps\n\nEve Lund\n\n{BODY}",
        "main.pdf": BODY,
        "people.json": json.dumps([{"id": 1, "type": "post", "title": "Pumps", "author": "Lund"}]),
    }
    folder = write(tmp_path / "papers", {"refs.bib": bibliography, **dict(papers.values()), **strangers})
    documents, _ = await read_all(folder)
    assert [each.publication.citation_key for each in documents] == [*papers, *[""] * len(strangers)]


async def test_a_bibliography_is_found_beside_a_named_paper_and_is_read_itself_only_when_alone(tmp_path):
    folder = write(tmp_path / "export", {"export.ris": RIS, "files/12/main.pdf": BODY})
    for place in ("files", "files/12/main.pdf"):
        assert [each.title for each in (await read_all(folder / place))[0]] == [TITLE]
    assert "They grew in winter" in (await read_all(folder / "export.ris"))[0][0].text


async def test_a_damaged_bibliography_is_reported_and_its_other_entries_count(tmp_path):
    damaged = "@article{broken, title = {No end,\n" + BETTER_BIBLATEX
    files = {"a.bib": damaged, "b.json": json.dumps([CSL])[:-9], "c.ris": "\n", "files/12/main.pdf": BODY}
    [document], problems = await read_all(write(tmp_path / "export", files))
    assert document.title == TITLE
    assert [each.split(".")[0] for each in problems] == [
        "1 entry in it can't be read, from line 1",
        "It can't be read as CSL-JSON",
        "It holds no references",
    ]


def test_a_repeated_key_or_field_loses_no_entry():
    text = r"""@string{jsh = "Stored Heat"} @misc{a, title = {One}, journal = jsh}
        @misc{a, title = {50% of $\alpha$ {\textless} 2}, author = {Ann Lee and Bo Kim}}
        @misc{b, title = {Three}, note = {x}, note = {y}, author = "King, Jr., Martin and others"}"""
    entries = bibtex.parse(text).entries
    assert [each.title for each in entries] == ["One", "50% of α < 2", "Three"]
    assert [each.publication.authors for each in entries] == [[], ["Ann Lee", "Bo Kim"], ["Martin King Jr."]]
    assert entries[0].publication.venue == "Stored Heat"


def test_a_short_title_counts_with_the_attachments_name_and_a_misfit_is_reported(tmp_path):
    entry = "@article{lee, title = {Nurse calls}, author = {Lee, Ann}, file = {PDF:elsewhere/a.md:text/plain}}"
    bibliography, notices = Bibliography({tmp_path / "lib.bib": bibtex.parse(entry)}), []
    paper = Document(title="Nurse calls", text="# Nurse calls\n\nThey help.")
    described = [bibliography.describe(tmp_path / name, paper, notices.append) for name in ("a.md", "b.md")]
    assert [each.publication.citation_key for each in described] == ["lee", ""]
    assert len(notices) == 1 and "fits b.md" in notices[0]

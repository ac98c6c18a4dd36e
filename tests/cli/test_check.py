"""deep-tui check, on texts that cite pages on loopback."""

import json
import re

import pytest
import typst

from tests.support.files import make_epub, make_odt
from tests.support.web import article
from tests.support.world import FACTS, SITES, TARIFFS

TRUE, SECOND = FACTS["Basics"][0], FACTS["Basics"][1]
WRONG = FACTS["Limits"][0].replace("two percent", "nine percent")
GONE = "Its builders won a prize for the design of the chimney."
NOWHERE = "Otters nest beneath several bridges near Uppsala."


@pytest.fixture
def url(world):
    return lambda site, path: world.web.add_page("/", "", SITES[site]).rstrip("/") + path


@pytest.fixture
def draft(url, tmp_path):
    path = tmp_path / "report.md"
    path.write_text(
        f"# The battery\n\n{TRUE}[^1] {WRONG} ([Lee, 2020]({url(0, '/limits')}))\n\n"
        f"## More\n\n{GONE}[^2]\n\n{TARIFFS}\n\n{NOWHERE}\n\n[^1]: {url(0, '/basics')}\n[^2]: {url(0, '/gone')}\n"
    )
    return path


def checked(cli, *arguments, **more):
    result = cli("check", *map(str, arguments), "--json", "-", **more)
    assert result.exit_code == 0, result.output
    data = json.loads(result.stdout)
    return data, {each["text"]: each for each in data["report"]["sentences"] if each["kind"] != "note"}


def test_each_sentence_gets_a_verdict_and_a_quote(cli, world, draft):
    data, sentences = checked(cli, draft)
    assert [(text, each["verdict"]) for text, each in sentences.items()] == [
        (TRUE, "quoted"),
        (WRONG, "unsupported"),
        (GONE, "unchecked"),
        (TARIFFS, "quoted"),
        (NOWHERE, "uncited"),
    ]
    quotes = {each["id"]: each["quote"] for each in data["evidence"]}
    assert FACTS["Limits"][0] in quotes[sentences[WRONG]["evidence_ids"][0]]
    assert "/gone, which could not be read" in sentences[GONE]["reason"]
    assert any("Skarvik" in query for query in world.web.queries)
    assert not any("silo" in query for query in world.web.queries)


def test_the_doubts_are_printed_and_the_text_is_left_alone(cli, draft, monkeypatch):
    monkeypatch.chdir(draft.parent)
    before = draft.read_bytes()
    result = cli("check", "report.md", "--search", "none")
    assert result.stdout.startswith(f"✗ unsupported: {WRONG}\n")
    assert "loses two percent" in result.stdout
    assert result.stdout.endswith("5 sentences: 1 quoted, 1 unsupported, 2 uncited, 1 unchecked.\n")
    assert cli("check", "report.md", "--markdown", str(draft)).exit_code == 2
    assert (draft.read_bytes(), [each.name for each in draft.parent.glob("*.md")]) == (before, ["report.md"])


def test_a_model_only_judges(cli, world, url):
    paraphrase = "A full Harbour battery warms the old town for six days."
    text = f"{paraphrase} [1] {WRONG} [2]\n\n[1] {url(1, '/basics')}\n[2] {url(0, '/limits')}\n"
    _, sentences = checked(cli, "-", input=text, model=True)
    assert [each["verdict"] for each in sentences.values()] == ["supported", "unsupported"]
    assert {request.task for request in world.model.requests} == {"judge"}


def test_only_what_the_judge_relies_on_is_cited_and_a_contradiction_counts(cli, world):
    price, loss = "The Orsa mill was sold for 900 crowns.", "The Orsa mill has not turned a profit since 2010."
    others = [f"The Orsa mill was sold with its {thing}, a buyer said in 2016." for thing in ("barn", "pond", "carts")]
    page = article("Orsa", price).replace(
        "</article>", "".join(f"<h2>More</h2><p>{each}</p>" for each in [loss, *others])
    )
    address = world.web.add_page("/mill", page, SITES[0])
    sold, false, unknown = (
        "The Orsa mill fetched 900 crowns when sold.",
        "The mill made a profit.",
        "The Orsa mill was sold twice over in secret by night.",
    )
    rulings = {sold: ("supported", price), false: ("contradicted", loss)}

    def judge(prompt):
        def ruling(number, text):
            verdict, quote = rulings.get(text, ("unsupported", loss))
            return {"number": number, "verdict": verdict, "quotes": re.findall(rf"Q(\d+): {quote}", prompt)}

        return {"rulings": [ruling(*each) for each in re.findall(r"^\[(\d+)\] (.*?\.)", prompt, re.MULTILINE)]}

    world.model.script["judge"] = judge
    text = f"{sold} ({address}) {false} {unknown} {others[0]} ({address})"
    data, sentences = checked(cli, "-", "--search", "none", input=text, model=True)
    quotes = {each["id"]: each["quote"] for each in data["evidence"]}
    assert [(each["verdict"], [quotes[key] for key in each["evidence_ids"]]) for each in sentences.values()] == [
        ("supported", [price]),
        ("unsupported", [loss]),
        ("uncited", []),
        ("quoted", others[:1]),
    ]


def test_links_and_footnotes_are_followed_in_other_formats(cli, url, tmp_path):
    first, second = url(0, "/basics"), url(1, "/basics")
    page = (
        f'<p>{TRUE[:4]}<a href="{first}">{TRUE[4:]}</a></p><p>{SECOND}<sup><a id="r" href="#n">[1]</a></sup></p>'
        f'<ol><li id="n"><a href="#r">^</a> <a href="{second}">Lee</a></li></ol>'
    )
    office = (
        f'<text:p>{TRUE[:4]}<text:a xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="{first}">{TRUE[4:]}</text:a>'
        f'</text:p><text:p>{SECOND}<text:note text:id="n" text:note-class="footnote"><text:note-body>'
        f"<text:p>{second}</text:p></text:note-body></text:note></text:p>"
    )
    pdf = typst.compile(f'{TRUE[:4]}#link("{first}")[{TRUE[4:]}]\n\n{SECOND} #link("{second}")[\\[1\\]]'.encode())
    for content in (f"<html><body>{page}".encode(), make_epub(page), make_odt(office), pdf):
        _, sentences = checked(cli, "-", "--search", "none", input=content)
        assert [(sentences[text]["verdict"], sentences[text]["reason"]) for text in (TRUE, SECOND)] == [
            ("quoted", "These are the source's own words.")
        ] * 2


def test_a_text_is_no_source_for_itself(cli, draft):
    (draft.parent / "notes.txt").write_text(TARIFFS)
    _, sentences = checked(cli, draft, "--docs", draft.parent)
    assert (sentences[TARIFFS]["verdict"], sentences[NOWHERE]["verdict"]) == ("quoted", "uncited")


@pytest.mark.parametrize(
    ("content", "problem"), [(None, "no file"), (b"", "no text"), (b"# Only a title", "no sentence")]
)
def test_what_cannot_be_checked_says_why(cli, tmp_path, content, problem):
    if content is not None:
        (tmp_path / "a.md").write_bytes(content)
    result = cli("check", str(tmp_path / "a.md"))
    assert (result.exit_code, problem in result.stderr) == (2, True)

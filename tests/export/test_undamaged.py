"""Random Markdown goes through writing, checking and every export, and only its citation marks change."""

import asyncio
import io
import json
import re

import docx
import lxml.html
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from deep_tui.analysts.model.citations import Citable
from deep_tui.analysts.model.prose import read_sections
from deep_tui.checking import Checker
from deep_tui.checking.citations import CitationChecker
from deep_tui.export.formats import render
from deep_tui.research.engine.run import Run
from deep_tui.settings import load_settings
from tests.export.test_documents import pdf_text, squeezed
from tests.support.model import ScriptedModel
from tests.support.sessions import QUOTES, saved_session

CITE = "\0"
"""Where the writer puts a mark."""
MARKS = ["", " [1]", " [2][3]", " [1, 4]", " [5][reasoning]", " [background]", " [gap]"]
READER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
READER.use(dollarmath_plugin, allow_space=False, allow_digits=False)

WORDS = st.sampled_from(
    ["ferry", "Köln", "渡轮", "max_wal_size", "levels[1] is", "a[2][3] of", "[sic]", "[0, 1)", "(see below)", "$5 or",
     "a < b", "R&D", "~5", "List<T>", "C#", "e.g. this", "3.5", "wss://example.com/a_b?c=1", "me@example.com", "50%"]
)  # fmt: skip
CODE = st.sampled_from(["x[1]", "a. B", "*p*", "$x$", "https://example.com/[2]", "a | b", "\\(", "<b>", "[gap]"])
LATEX = st.lists(
    st.sampled_from([r"a \, b", "P^{*}", "x_{1}", "[1, 2]", r"\frac{a}{b}", r"\{ x \}", "|x|", r"\alpha", "a < b"]),
    min_size=1,
    max_size=3,
).map(" + ".join)
PLAIN = st.lists(WORDS | CODE.map("`{}`".format) | LATEX.map("${}$".format), min_size=1, max_size=3).map(" ".join)
STYLED = st.builds("{0}so {1} too{0}".format, st.sampled_from(["**", "*", "~~"]), PLAIN)
PHRASE = st.lists(PLAIN | STYLED, min_size=1, max_size=2).map(" ".join)
SENTENCE = st.builds("Then {} goes{}".format, PHRASE, st.sampled_from([f"{CITE}.", f".{CITE}", f"{CITE}?"]))
PARAGRAPH = st.lists(SENTENCE, min_size=1, max_size=3).map(" ".join)
FENCE = st.builds(
    "```{}\nbegin\n{}\nend\n```".format,
    st.sampled_from(["", "python", "c++"]),
    st.lists(CODE | st.sampled_from(["", "    y [1]", "## no", "| a |", "$$"]), min_size=1, max_size=3).map("\n".join),
)
FORMULA = LATEX.map("$$\n{}\n$$".format)
CELL = PHRASE.map(lambda text: text.replace("|", r"\|"))
TABLE = st.lists(st.builds(f"| {{}} | {{}} here{CITE} |".format, CELL, CELL), min_size=1, max_size=2).map(
    lambda rows: "\n".join(["| Name | `x[1]` |", "| --- | ---: |", *rows])
)


def listed(first, items):
    markers = [f"{first + index}. " if first else "- " for index in range(len(items))]
    return "\n\n".join(m + item.replace("\n", "\n" + " " * len(m)) for m, item in zip(markers, items, strict=True))


def containers(blocks):
    item = st.builds("{}\n\n{}".format, SENTENCE, blocks) | SENTENCE
    quoted = blocks.map(lambda text: "> " + text.replace("\n", "\n> "))
    return st.builds(listed, st.sampled_from([0, 1, 9]), st.lists(item, min_size=1, max_size=2)) | quoted


BLOCK = st.recursive(PARAGRAPH | FENCE | FORMULA | TABLE, containers, max_leaves=3)
HEADING = st.builds("{} {}".format, st.sampled_from(["##", "###", "####"]), PLAIN | st.just("Sources"))
BODY = st.lists(st.builds("{}\n\n{}\n\n{}".format, HEADING, SENTENCE, BLOCK), min_size=1, max_size=3)


@st.composite
def replies(draw, marks):
    """A reply with marks, and the same without."""
    text = "\n\n".join([f"## Start\n\n{QUOTES['readers']}", *draw(BODY), f"## End\n\nIt ends{CITE}."])
    serial = iter(range(1000))
    text = re.sub("Then", lambda _: f"Then no{next(serial)}", text)  # no sentence is a repeat
    marked = re.sub(CITE, lambda _: draw(st.sampled_from(marks)), text).replace("readers.", "readers [1].")
    return marked, text.replace(CITE, "")


def outline(markdown):
    """What another parser makes of it, apart from how tight its lists are and the code marks around an address."""
    html = re.sub(r"</?p>|\n(?=<)|(?<=>)\n", "", READER.render(markdown))
    return re.sub(r"<code>((?:wss:|me@)[^<]*)</code>", r"\1", html)


def literals(markdown):
    """Its words, code and maths in order, each with its type."""
    tokens = [each for token in READER.parse(markdown) for each in token.children or [token]]
    return [(token.type, token.content.strip()) for token in tokens if token.content.strip()]


def assert_in_order(parts, text):
    position = 0
    for part in parts:
        assert part in text[position:]
        position = text.index(part, position) + len(part)


def checked(sample, sections):
    evidence = [(item, sample.session.sources[item.source_id]) for item in sample.evidence.values()]
    checker = CitationChecker(Checker(load_settings(), download=False), evidence)
    return [section.map_sentences(lambda sentence: checker.check(sentence).sentence) for section in sections]


def assert_same_markdown(markdown, written):
    body = markdown[markdown.index("## Start") : markdown.index("\n## ", markdown.index("## End"))]
    signals = r" \(see \[\d(?:, \d)*\]\)|\*† Background, from memory:\* "
    citation = r"(?:(?<=[.?])|(?<=here)) \[\d(?:, \d)*\]"
    body = re.sub(
        rf"{citation}|{signals}| ?†| ?\*\([∅?] \w+\)\*| ?\*\*[≈✗∅?] [a-z ]+\*\*",
        "",
        body,
    )
    assert outline(body) == outline(written)


def assert_same_html(html, written):
    parts, page = literals(written), lxml.html.fromstring(html)
    assert page.xpath("//main//math/@alttext") == [text for kind, text in parts if kind.startswith("math")]
    assert page.xpath("//pre/code/text()") == [text for kind, text in parts if kind == "fence"]
    assert not page.xpath("//a[contains(@href, 'example.com')]")
    assert_in_order(words(written), page.find(".//main").text_content())


def words(written, maths=False):
    return [word for kind, text in literals(written) if maths or not kind.startswith("math") for word in text.split()]


def assert_undamaged(session, store, written):
    def made(format):
        return asyncio.run(render(session, store, format)).content

    assert_same_markdown(made("markdown").decode(), written)
    assert_same_markdown(json.loads(made("json"))["report"]["markdown"], written)
    assert_same_html(made("html").decode(), written)
    document = docx.Document(io.BytesIO(made("docx"))).element
    assert_in_order(words(written, maths=True), "".join(document.xpath("//w:t/text()")))
    pdf = pdf_text(made("pdf"))
    assert [word for word in words(written) if word.isascii() and squeezed(word) not in pdf] == []
    assert "\\frac" not in pdf


def examples(request, usual):
    """Shrinking a failure would typeset hundreds of documents."""
    count = usual * (15 if request.config.getoption("--soak") else 1)
    unhurried = {"deadline": None, "suppress_health_check": list(HealthCheck), "database": None}
    return settings(max_examples=count, phases=[Phase.generate], derandomize=True, **unhurried)


def test_only_citation_marks_change(request):
    sample = saved_session()

    @examples(request, 12)
    @given(replies(MARKS))
    def holds(reply):
        sections = read_sections(reply[0], Citable.of(list(sample.evidence.values())))
        sample.publish(sections=checked(sample, sections))
        assert_undamaged(sample.session, sample.store, reply[1])

    holds()


def test_so_it_is_in_a_whole_run(request, tmp_path):
    """Its nonsense is marked as background, since a report whose cited sentences fail is replaced by quotes."""
    (tmp_path / "log.md").write_text(f"# The log\n\n{QUOTES['readers']}\n")
    flags = {"search.docs": [str(tmp_path / "log.md")], "search.providers": ["none"], "research.max_iterations": 1}

    async def research():
        settings = load_settings(flags=model.overrides | flags | {"research.sources_only": False})
        run = await Run.create("Do readers block the writer in WAL mode?", settings, interactive=False)
        await run.wait()
        await run.close()
        return run

    @examples(request, 4)
    @given(replies([" [background]"]))
    def holds(reply):
        model.script |= {"write": reply[0], "revise": {"edits": []}}
        run = asyncio.run(research())
        assert_undamaged(run.session, run.store, reply[1])

    with ScriptedModel() as model:
        holds()

import pytest

from deep_tui.errors import SourceError
from deep_tui.session.records import Link, Publication
from deep_tui.settings.reading import ReadingSettings
from deep_tui.sources.readers import read_bytes
from deep_tui.text.passages import split_passages

PROSE = "".join(
    f"<p>Pump number {number} moves water from the lower basin to the upper one, and is inspected every spring.</p>"
    for number in range(6)
)


async def read(body, head="", encoding="utf-8", content_type="text/html"):
    page = (
        f"<!doctype html><html><head>{head}</head><body><nav><a href='/'>Home</a> <a href='/shop'>Shop</a></nav>"
        f"<main>{body}</main><footer><p>All rights are reserved by the makers of this site.</p></footer></body></html>"
    )
    url = "https://example.org/docs/pumps"
    return await read_bytes(page.encode(encoding), url=url, settings=ReadingSettings(), content_type=content_type)


async def test_a_manual_comes_through_whole_and_without_its_menus():
    document = await read(
        f"<h1>Pumps<a href='#top'>¶</a></h1><ul><li><a href='#care'>Jump to care</a></li></ul>{PROSE}<h2>Care</h2>"
        "<dl><dt>-s</dt><dt>--speed</dt>"
        "<dd><p>At most 10<sup>3</sup> turns.<sup><a href='#n'>[1]</a></sup></p></dd></dl>"
        "<div class='note'><p>Never run it <del>wet</del> <b>dry</b>.</p></div><ul><li>Oil</li><li>Rags</li></ul>"
        "<pre>if dry:\n    stop()</pre><table><tr><th>Site</th><th>Pump</th></tr>"
        "<tr><td rowspan=2>North</td><td>A|1</td></tr><tr><td>B</td></tr></table>"
    )
    assert document.text.startswith("# Pumps\n\nPump number 0")
    assert document.text.endswith(
        "## Care\n\n- -s, --speed\n\n  At most 10³ turns.\n\nNever run it dry.\n\n- Oil\n\n- Rags\n\n"
        "```\nif dry:\n    stop()\n```\n\n| Site | Pump |\n| --- | --- |\n| North | A¦1 |\n| North | B |"
    )


async def test_an_article_leaves_its_surroundings_behind():
    aside = "<div class='comments'><p>I really think that these pumps are the worst that I have ever seen.</p></div>"
    text = (await read(f"<article>{PROSE}</article>{aside}")).text
    assert text.count("Pump number") == len(text.split("\n\n")) == 6


@pytest.mark.parametrize("name", ["related-work", "cookies", "market-share"])
@pytest.mark.parametrize(
    "wrapper",
    [
        "<article>{}</article>",
        "<aside><article>{}</article></aside>",
        "<form>{}</form>",
    ],
)
async def test_a_section_is_kept_whatever_it_is_called(wrapper, name):
    notice = "<div><p>We use cookies to improve your visit, and by staying here you agree to our use of them.</p></div>"
    section = f"<section class={name}><h2>Others</h2><p>Lee found that brass pumps last longer.</p></section>"
    text = (await read(notice + wrapper.format(f"<h1>Pumps</h1>{PROSE}{section}"))).text
    assert text.startswith("# Pumps") and text.endswith("## Others\n\nLee found that brass pumps last longer.")


async def test_equations_and_note_marks_change_no_figure():
    eighth = "<math><semantics><mfrac><mn>1</mn><mn>8</mn></mfrac><annotation>1 over 8</annotation></semantics></math>"
    drawn = f"<span style='display:none'>{eighth}</span><span aria-hidden=true>81</span>"
    text = (
        await read(f"{PROSE}<p>On the 21<sup>st</sup> of 1987<sup><a href=#n>12</a></sup> it lost {drawn}.</p>")
    ).text
    assert text.endswith("On the 21st of 1987[12] it lost 1/8.")


async def test_a_table_has_one_header_with_its_caption_however_long_its_cells():
    long = "It sets how many connections the pool keeps. " * 40
    document = await read(
        f"{PROSE}<table><caption>Limits (in thousands)</caption><tr><th rowspan=2>Name<th colspan=2>Default"
        f"<th rowspan=2>Use<tr><th>old<th>new<tr><th colspan=4>Pools<tr><td>max<td>1<td>2<td><h3>N</h3>{long}</table>"
    )
    row = split_passages(document.text)[-1]
    assert row.table_header == "| Limits (in thousands) — Name | Default old | Default new | Use |"
    assert (row.headings, row.text) == (("Pools",), f"| max | 1 | 2 | N {long}|")


async def test_links_are_those_of_the_main_text():
    links = "<a href='valves?utm_source=x#top'>valves</a>, <a href='#a'>above</a> or <a href='mailto:a@b.c'>write</a>"
    document = await read(f"<p>When a pump stops for no reason that you can find, see {links} to us.</p>{PROSE}")
    assert document.links == [Link(url="https://example.org/docs/valves", text="valves")]


async def test_a_paper_names_its_authors():
    fields = [("title", "On pumps"), ("author", "Lee, Ann"), ("author", "Bo Roy"), ("publication_date", "2021/3/5")]
    fields += [("doi", "10.1234/pump.5"), ("journal_title", "Water")]
    document = await read(PROSE, "".join(f"<meta name='citation_{name}' content='{value}'>" for name, value in fields))
    assert (document.title, document.kind) == ("On pumps", "paper")
    assert document.publication == Publication(
        published="2021-03-05", authors=["Ann Lee", "Bo Roy"], venue="Water", doi="10.1234/pump.5"
    )


@pytest.mark.parametrize(
    ("head", "line", "publication"),
    [
        ("<title>Pump 3.11 documentation</title>", "Built on 4 May 1998. © 2024", Publication(version="3.11")),
        (
            '<script type=\'application/ld+json\'>{"datePublished": "2023-01-02T10:00"}</script>',
            "",
            Publication(published="2023-01-02"),
        ),
        ("", "Last updated on March 5, 2022.", Publication(published="2022-03-05")),
    ],
)
async def test_only_a_stated_date_counts(head, line, publication):
    assert (await read(f"{PROSE}<p>{line}</p>", head)).publication == publication


async def test_a_declared_charset_is_used():
    line = "Zażółć gęślą jaźń, bo to jest zdanie o mieście Łódź."
    by_page = await read(f"<p>{line}</p>", "<meta charset=windows-1250>", "cp1250")
    by_server = await read(f"<p>{line}</p>", "", "cp1250", "text/html; charset=windows-1250")
    assert line in by_page.text and line in by_server.text


async def test_controls_do_not_survive_as_entities():
    document = await read(f"<p>Before &#x202e;&#27;after, the pump was running as it always had.</p>{PROSE}")
    assert "Before after" in document.text


@pytest.mark.parametrize(
    "body", ["<div id=app></div>", "<noscript>You need to enable JavaScript to run this app.</noscript>"]
)
async def test_a_page_that_is_only_a_script(body):
    with pytest.raises(SourceError, match="only a script"):
        await read_bytes(f"<html><body>{body}<script src=a.js></script>".encode(), url="", settings=ReadingSettings())


async def test_a_line_that_begins_with_a_hash_is_no_heading():
    listing = "<p><code>\n  # Too fast<br>\n  speed\n  9000\n</code></p>"
    document = await read(f"<h2>Care</h2>{listing}<p># of pumps in use: six.</p>{PROSE}")
    assert "```\n# Too fast\nspeed 9000\n```" in document.text
    assert {tuple(passage.headings) for passage in split_passages(document.text)} == {("Care",)}


async def test_the_first_entry_of_an_index_is_not_taken_for_its_header():
    entry = "<tr><td><a href='/{0}'>{0}</a></td><td>switched off unless it is asked for</td><td>any pump</td></tr>"
    document = await read(f"{PROSE}<table>{''.join(map(entry.format, ('Prime', 'Purge', 'Rinse')))}</table>{PROSE}")
    assert "| Prime |" in document.text and "| --- |" not in document.text

"""A page's links written out as Markdown, for a text whose citations are to be checked."""

import re

from deep_tui.sources.readers.html.appearance import Element
from deep_tui.sources.readers.raw import as_link
from deep_tui.text.references import addresses_in

_NOTE_NUMBER = re.compile(r"\[?\^?\w{1,3}\]?|[*†‡]")


def spell_out_links(root: Element) -> None:
    """A note's mark leads straight to the addresses in the note. Menus go, and all else is kept."""
    targets = {element.get("id") or element.get("name"): element for element in root.xpath("//*[@id] | //a[@name]")}
    links = [(link, _addresses(link, targets)) for link in root.xpath("//a[@href][not(ancestor::pre)]")]
    for link, addresses in links:
        words = " ".join(link.text_content().split())
        if addresses and words and not link.xpath(".//p | .//div | .//li"):
            is_note = link.get("href").startswith("#") or (
                link.xpath("ancestor::sup | .//sup") and _NOTE_NUMBER.fullmatch(words)
            )
            text = "".join(as_link("[1]" if is_note else words, url) for url in addresses)
            link.tag, link.text, link[:] = "span", text, []
            link.attrib.clear()
            for raised in link.xpath("ancestor::sup"):
                raised.tag = "span"
    for menu in root.xpath("//nav"):
        menu.tag = "template"


def _addresses(link: Element, targets: dict[str, Element]) -> list[str]:
    target = link.get("href").strip()
    if not target.startswith("#"):
        return [target] if target.lower().startswith(("http://", "https://")) else []
    note = targets.get(target[1:])
    if note is None or not _NOTE_NUMBER.fullmatch(link.text_content().strip()):
        return []
    # The way back from a note leads to its mark, which stands in a paragraph with links of its own.
    if link.xpath("count(preceding::* | ancestor::*)") > note.xpath("count(preceding::* | ancestor::*)"):
        return []
    note = note.xpath("ancestor-or-self::*[self::li or self::p or self::div or self::aside][1]")
    found = [url for each in note for url in each.xpath(".//a/@href[starts-with(., 'http')]")]
    return list(dict.fromkeys(found or [url for each in note for url in addresses_in(each.text_content())]))

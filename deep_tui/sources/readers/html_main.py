"""Choosing the main text among a page's parts.

trafilatura is good at telling an article from its surroundings, but within a manual it drops definitions, notes and
headings. So it only points at the main text, and the parts around those that it chose are kept as well.
"""

import re
from collections import Counter
from contextlib import suppress

import trafilatura
from lxml import html

from deep_tui.sources.readers.html_parts import Element, Part, parse_html

_FURNITURE_TAGS = frozenset({"nav", "footer", "form", "button", "noscript", "figcaption"})
_FURNITURE = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|navheader|navfooter|menu|footer|sidebar|breadcrumbs?|comments?|share|sharing"
    r"|social|related|promo|newsletter|subscribe|cookies?|consent|ads?|advert\w*|banner|widget|caption|credit|byline"
    r"|author|tags|toc|modal|popup|gallery|teaser|recommend\w*)(?![a-z])"
)
_WORD = re.compile(r"[^\W_]+")
_SHINGLE = 3


def main_parts(root: Element, parts: list[Part]) -> list[Part]:
    content = [part for part in parts if not part.is_menu]
    chosen = _found_in(_extracted(root), content) or _found_in(_readable(root), content)
    body = _container([content[index] for index in chosen]) if chosen else root
    inside = _without_furniture(body)
    share = sum(len(content[index].text) for index in chosen) / max(1, sum(len(part.text) for part in content))
    kept = []
    for index, part in enumerate(content):
        if index in chosen or part.element in inside:
            kept.append(part)
    return kept


def _extracted(root: Element) -> str:
    return trafilatura.extract(root, include_comments=False) or ""


def _readable(root: Element) -> str:
    from readability import Document
    from readability.readability import Unparseable

    with suppress(Unparseable):
        return "\n".join(parse_html(Document(html.tostring(root, encoding="unicode")).summary()).itertext())
    return ""


def _shingles(text: str) -> list[tuple[str, ...]]:
    words = _WORD.findall(text)
    return list(zip(*(words[skip:] for skip in range(_SHINGLE)), strict=False))


def _found_in(text: str, parts: list[Part]) -> set[int]:
    known = set(_shingles(text))
    lines = {tuple(_WORD.findall(line)) for line in text.split("\n")} - {()}
    return {
        index
        for index, part in enumerate(parts)
        if sum(shingle in known for shingle in _shingles(part.text)) > 0.7 * max(len(_shingles(part.text)), 4)
        or tuple(_WORD.findall(part.text)) in lines
    }


def _container(parts: list[Part]) -> Element:
    """The innermost element that holds nearly all of these parts."""
    held: Counter[Element] = Counter()
    for part in parts:
        held.update(dict.fromkeys([part.element, *part.element.iterancestors()], len(part.text)))
    total = sum(len(part.text) for part in parts)
    holders = [element for element, size in held.items() if size >= 0.9 * total]
    return max(holders, key=lambda element: sum(1 for _ in element.iterancestors()))


def _without_furniture(body: Element) -> set[Element]:
    kept, waiting = {body}, list(body)
    while waiting:
        element = waiting.pop()
        if element.tag not in _FURNITURE_TAGS and not _FURNITURE.search(
            f"{element.get('class', '')} {element.get('role', '')}".lower()
        ):
            kept.add(element)
            waiting += element
    return kept

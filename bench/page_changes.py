"""Ways to edit a paragraph of HTML: some change what it means, and some only its place or its setting.

Each takes the element and a random generator, and says whether it could be applied.
"""

import copy
import re
import textwrap

from lxml import etree, html


def text_of(element):
    return " ".join(element.text_content().split())


def _slots(element):
    """Each run of text, as its element and the attribute that holds it."""
    inner = [(each, name) for each in element.iterdescendants(etree.Element) for name in ("text", "tail")]
    return [(each, name) for each, name in [(element, "text"), *inner] if getattr(each, name)]


def _once(pattern, replacement):
    def change(element, random):
        found = [(*slot, match) for slot in _slots(element) for match in re.finditer(pattern, getattr(*slot))]
        if found:
            each, name, match = random.choice(found)
            new = replacement(match[0], random)
            setattr(each, name, match.string[: match.start()] + new + match.string[match.end() :])
        return bool(found)

    return change


def _everywhere(rewrite):
    def change(element, random):
        before = html.tostring(element)
        for slot in _slots(element):
            setattr(*slot, rewrite(getattr(*slot), random))
        return html.tostring(element) != before

    return change


def _by_sentence(rewrite, fewest=2):
    def change(element, random):
        sentences = re.split(r"(?<=[a-z]{3}\.) (?=[A-Z])", text_of(element))
        if len(sentences) < fewest or not sentences[-1].endswith("."):
            return False
        markup = rewrite([each.replace("&", "&amp;").replace("<", "&lt;") for each in sentences], random)
        new = html.fragment_fromstring(markup, create_parent="div")
        new.tail = element.tail
        element.getparent().replace(element, new)
        return True

    return change


def _paragraph(sentences):
    return f"<p>{' '.join(sentences)}</p>"


def _one_sentence(rewrite):
    def change(sentences, random):
        at = random.randrange(len(sentences))
        return _paragraph([*sentences[:at], rewrite(sentences[at], random), *sentences[at + 1 :]])

    return change


def _move(element, random):
    later = [each for each in element.itersiblings("p") if text_of(each).endswith(".")][1:]
    if later and not (element.tail or "").strip():
        random.choice(later).addnext(element)
    return bool(later) and not (element.tail or "").strip()


def _push_down(element, random):
    notice = html.fragment_fromstring("<p>This page was reviewed by its editors, who thank all who wrote in.</p>")
    element.addprevious(notice)
    return True


def _quote_it(element, random):
    wrapper = html.Element("blockquote")
    wrapper.append(copy.deepcopy(element))
    wrapper[0].tail, wrapper.tail = None, element.tail
    element.getparent().replace(element, wrapper)
    return True


def _remove(element, random):
    element.drop_tree()
    return True


def _typeset(text, random):
    text = re.sub(r'"([^"]*)"', r"“\1”", text).replace("'", "’").replace("fi", "ﬁ")
    return re.sub(r"(?<=\d) ", "\u00a0", text.replace(" - ", " — ").replace("...", "…"))


_OPPOSITES = {"before": "after", "all": "some", "must": "may", "only": "also", "always": "rarely", "more": "less"}
_OPPOSITES |= {"and": "or", "if": "unless", "when": "until"}
_LIMITS = ["on Windows only", "except in read-only mode", "but this is deprecated", "unless it is configured otherwise"]

MEANING = {
    "figure": _once(r"\b\d+\b", lambda old, random: str(int(old) + random.choice([1, 5, 100]))),
    "negation added": _once(r"\b(?:is|are|can|will|does)(?= (?!not))", lambda old, _: f"{old} not"),
    "negation removed": _once(r" not\b", lambda *_: ""),
    "name": _once(r"(?<=[a-z] )[A-Z][A-Za-z]{2,}\b", lambda _, random: random.choice(["Oracle", "Redis", "Solaris"])),
    "condition": _once(rf"\b(?:{'|'.join(_OPPOSITES)})\b", lambda old, _: _OPPOSITES[old]),
    "sentence removed": _by_sentence(_one_sentence(lambda *_: "")),
    "paragraph removed": _remove,
    "qualifier after": _by_sentence(_one_sentence(lambda old, random: f"{old[:-1]}, {random.choice(_LIMITS)}."), 1),
    "qualifier before": _by_sentence(lambda own, _: _paragraph(["Before version 9,", *own]), 1),
    "caveat between": _by_sentence(lambda own, _: _paragraph([own[0], "That no longer holds.", *own[1:]])),
}
SETTING = {
    "rewrapped": _everywhere(lambda text, random: text.replace(" ", "\n   ") if random.random() < 0.8 else text),
    "line breaks": _by_sentence(
        lambda own, _: _paragraph(["<br>".join(textwrap.wrap(" ".join(own), 60, break_on_hyphens=False))]), 1
    ),
    "typography": _everywhere(_typeset),
    "inline markup": _by_sentence(
        lambda own, _: _paragraph(re.sub(r" ([a-z]{7,}) ", r" <code>\1</code> ", f"<em>{each}</em>") for each in own), 1
    ),
    "made a list": _by_sentence(lambda own, _: f"<ol>{''.join(f'<li>{each[:-1]}</li>' for each in own)}</ol>"),
    "split": _by_sentence(lambda own, _: "".join(_paragraph([each]) for each in own)),
    "block quote": _quote_it,
    "moved": _move,
    "pushed down": _push_down,
    "sentences reordered": _by_sentence(lambda own, _: _paragraph([*own[1:], own[0]])),
}

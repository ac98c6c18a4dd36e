"""A text as a report's sections, with what each sentence cites. No word changes, apart from its citation marks."""

import re
from collections.abc import Sequence
from itertools import count

from deep_tui.analysts.model.citations import Citable, without_marks
from deep_tui.analysts.model.prose import read_blocks
from deep_tui.research.tracing.marks import GIVEN, Marker, is_address
from deep_tui.research.tracing.reference_list import PLACEHOLDER, Entry, ReferenceList
from deep_tui.session.events import Citation
from deep_tui.session.events.tracing import Manuscript
from deep_tui.session.report import Author, Block, Section, Sentence, sentences_in
from deep_tui.strings import clean, count_words, digest, one_line

_RESERVED = re.compile("[\ufdd4-\ufdd6]")
_UNDERLINED = re.compile(r"(?:\A|(?<=\n\n))(?![-*+#>|`~ ])([^\n]{1,120})\n(?:(=){3,}|-{3,}) *(?=\n|\Z)")
_LINK = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(<?((?:[^\s()<>]|\([^\s()]*\))*)>?\)")
_NUMBER = re.compile(r" ?\[\d+\]$")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+")
_IMAGE = re.compile(r"[^()]*\(\S+\.(?:png|jpe?g|gif|svg|webp)\)", re.IGNORECASE)
"""As an image is read: its description, and its address in brackets."""
_LONGEST_POINTER = 3
"""In words, as in "Source:" or "See also", beside an address."""


def read_manuscript(
    text: str, *, by: Author, is_markdown: bool = True, citations: Sequence[Citation] = (), url: str = ""
) -> Manuscript:
    """`citations` are those that a provider gives beside its text, by their place in it. `url` is the text's own
    file, beside which the files that it cites are looked for.
    """
    text = clean(_RESERVED.sub("", _with_links(text, citations)))
    if is_markdown:
        text = _UNDERLINED.sub(lambda found: f"{'#' if found[2] else '##'} {found[1]}", text)
    references = ReferenceList(text, url)
    marker = Marker(references, [each.url for each in citations], is_markdown=is_markdown)
    marked = marker.marked(references.body)
    citable = Citable({number: work for work, number in marker.works.items()})
    read = read_blocks(marked, citable, keep_repeats=True, tidy=by != "user")
    blocks = [_as_given(each, references.entries, by) for each in read]
    title, sections = _parted(blocks, by)
    # The same text gives the same ids, so a hosted job's report can be read again for each new trace.
    places, whole = count(), digest(text)
    sections = [
        each.map_sentences(lambda s: s.model_copy(update={"id": digest(whole, next(places))})) for each in sections
    ]
    listed = (address for entry in references.entries for address in entry.addresses)
    return Manuscript(
        title=title,
        sections=[each.map_sentences(lambda s: s.model_copy(update={"evidence_ids": []})) for each in sections],
        cites={each.id: each.evidence_ids for each in sentences_in(sections) if each.evidence_ids},
        addresses=list(dict.fromkeys([*filter(is_address, marker.works), *listed])),
    )


def _with_links(text: str, citations: Sequence[Citation]) -> str:
    """Each citation as a link to its index, since the provider's address need not be the one in the text."""
    pieces, position = [], 0
    for index, each in sorted(enumerate(citations), key=lambda pair: pair[1].end):
        start, target = max(each.start, position), f"({GIVEN}{index})"
        words, links = _LINK.subn(rf"[\1]{target}", text[start : each.end])
        pieces += [without_marks(text[position:start]), words if links else f"{_NUMBER.sub('', words)}[[1]]{target}"]
        position = each.end
    return "".join([*pieces, without_marks(text[position:])]) if citations else text


def _as_given(block: Block, entries: list[Entry], by: Author) -> Block:
    def given(sentence: Sentence) -> Sentence:
        if PLACEHOLDER in sentence.text:
            text = re.sub(rf"{PLACEHOLDER}(\d+)", lambda found: _plain(entries[int(found[1])]), sentence.text)
            return Sentence(text=text, kind="code" if block.is_literal else "note", by=by)
        words = _ADDRESS.sub("", sentence.text)
        only_points = sentence.kind == "claim" and words != sentence.text and count_words(words) <= _LONGEST_POINTER
        is_note = only_points or (len(block.sentences) == 1 and _IMAGE.fullmatch(sentence.text))
        return sentence.model_copy(update={"by": by, **({"kind": "note"} if is_note else {})})

    return block.map_sentences(given).model_copy(update={"by": by})


def _plain(entry: Entry) -> str:
    text = _LINK.sub(lambda link: link[1] if link[2] in link[1] else f"{link[1]} ({link[2]})", entry.text)
    return one_line(re.sub(r"^[-*+•] +|\*+|\\(?=\W)", "", text))


def _parted(blocks: list[Block], by: Author) -> tuple[str, list[Section]]:
    """The title, and a section for each of the highest headings below it."""
    levels = [block.level for block in blocks if block.kind == "heading" and not block.inside]
    title = ""
    if blocks and blocks[0].kind == "heading" and levels.count(levels[0]) == 1 and levels[0] == min(levels):
        title, blocks, levels = blocks[0].text, blocks[1:], levels[1:]
    top = min(levels, default=2)
    parts: list[tuple[str, list[Block]]] = [("", [])]
    for block, follower in zip(blocks, [*blocks[1:], None], strict=False):
        is_empty = follower is None or (follower.kind == "heading" and follower.level == top)
        if block.kind != "heading":
            parts[-1][1].append(block)
        elif block.level == top and not block.inside and not is_empty:
            parts.append((block.text, []))
        else:  # a section without blocks would not be shown
            parts[-1][1].append(block.model_copy(update={"level": min(6, max(3, block.level + 2 - top))}))
    filled = [(heading, own) for heading, own in parts if own]
    return title, [
        Section(kind="chapter" if place else "answer", title=heading or "Opening", blocks=own, by=by)
        for place, (heading, own) in enumerate(filled)
    ]

"""A report of quotes: the answer to each thing asked, and then the rest under the plan's headings."""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import PurePath

from deep_tui.analysts.builtin.phrases import phrases_for
from deep_tui.analysts.builtin.question import read_question
from deep_tui.analysts.builtin.selection import Judge, select
from deep_tui.analysts.builtin.wording import page_title
from deep_tui.analysts.protocol import Assignment, Material, Topic
from deep_tui.ranking.quotes import Quote
from deep_tui.session.report import Block, Section, Sentence, Verdict
from deep_tui.strings import count_words, one_line
from deep_tui.text.sentences import ends_sentence, sentence_spans
from deep_tui.urls import place

_LONGEST_TITLE = 90
_LENGTH = re.compile(r"(?<![\d,])([1-9]\d+)[ -]words?\b")
_MOST_PARTS = 5
"""With more topics than this, the opening answers each chapter instead."""


def write(assignment: Assignment, material: Material, judge: Judge) -> list[Section]:
    reading = read_question(assignment.question)
    phrases = phrases_for(assignment.language or reading.language)
    found = list({quote.evidence.id: quote for quotes in material.chapters.values() for quote in quotes}.values())
    # The first look's quotes were ranked in a hurry, and every topic has since read the same pages.
    found = [quote for quote in found if quote.topic_id or quote.pinned] or found
    topics = [(chapter, topic) for chapter in assignment.outline for topic in _topics_of(chapter)]
    asked = [(chapter, topic) for chapter, topic in topics if topic.title != phrases_for(reading.language).objections]
    parts = [(_label(assignment, chapter, topic), {topic.id}) for chapter, topic in asked]
    if len(parts) > _MOST_PARTS:
        parts = [(chapter.title, {topic.id for topic in _topics_of(chapter)}) for chapter in assignment.outline]
    length = min([assignment.limits.length, *map(int, _LENGTH.findall(" ".join(reading.form)))])
    openings, rest = select(assignment, reading, found, [ids for _, ids in parts], length, judge)
    unfollowed = " ".join(f"“{each}”" for each in reading.form if not _LENGTH.search(each))
    notes = [Block(kind="note", text=f"A brief of quotes can't follow {unfollowed}")] if unfollowed else []

    answer = []
    for (label, ids), quotes in zip(parts, openings, strict=True):
        gaps = [
            (_label(assignment, chapter, topic), [Block(kind="note", text=phrases.unanswered)])
            for chapter, topic in asked
            if topic.id in ids and topic.title in material.gaps and not any(topic.id in each.scores for each in found)
        ]
        doubt = [Block(kind="note", text=phrases.doubtful)] if quotes and not any(q.answers for q in quotes) else []
        for title, blocks in (label, [*doubt, *_quoted(quotes, assignment.limits.length)]), *gaps:
            answer += _headed(title if len(asked) > 1 else "", blocks)
    if material.direct or not any(openings):
        blocks = [*answer, *_headed(phrases.related if answer else "", _quoted(rest, assignment.limits.length)), *notes]
        return [Section(kind="answer", title="Answer", blocks=blocks, chapter_id=next(iter(material.chapters)))]
    sections = [Section(kind="answer", title=phrases.answer, blocks=answer)]
    for chapter in assignment.outline:
        repeats_the_title = len(assignment.outline) == 1 and not chapter.by_user
        title = phrases.related if repeats_the_title and reading.wants_fact else chapter.title
        sections.append(Section(kind="chapter", title=title, blocks=_by_topic(chapter, rest), chapter_id=chapter.id))
    sites = {quote.source.site for quote in found}
    if len(sites) == 1 and all(sites) and not any(quote.copies for quote in found):
        notes.append(Block(kind="note", text=f"Every quote comes from one site, {sites.pop()}."))
    sections.append(Section(kind="limits", title="Limits", blocks=notes))
    return [section for section in sections if section.blocks]


def answer(assignment: Assignment, question: str, quotes: Sequence[Quote], words: int, judge: Judge) -> list[Block]:
    """Quotes alone, with no headings or notes, since they may stand in a model's text."""
    whole = {quote.topic_id for quote in quotes}
    [opening], rest = select(assignment, read_question(question), quotes, [whole], words, judge)
    return [_block(quote, words) for quote in (*opening, *rest)]


def _topics_of(chapter: Topic) -> list[Topic]:
    return [each for topic in chapter.topics for each in (topic, *(_topics_of(topic) if topic.topics else ()))] or [
        chapter
    ]


def _label(assignment: Assignment, chapter: Topic, topic: Topic) -> str:
    """Several chapters may have a topic of the same name."""
    alike = sum(other.title == topic.title for each in assignment.outline for other in _topics_of(each))
    if len(chapter.topics) < 2:
        return chapter.title
    return f"{chapter.title} · {topic.title}" if alike > 1 else topic.title


def _by_topic(chapter: Topic, quotes: Sequence[Quote]) -> list[Block]:
    blocks = []
    for topic in _topics_of(chapter):
        title = topic.title if len(chapter.topics) > 1 and topic.title != chapter.title else ""
        blocks += _headed(title, _quoted([quote for quote in quotes if quote.topic_id == topic.id]))
    return blocks


def _headed(title: str, blocks: list[Block]) -> list[Block]:
    return [Block(kind="heading", text=title), *blocks] if title and blocks else blocks


def _quoted(quotes: Sequence[Quote], words: int | None = None) -> list[Block]:
    """Each run of quotes from one place is followed by where it stands, and when that was written."""
    blocks = []
    for origin, run in groupby(quotes, key=_origin):
        blocks += [*(_block(quote, words) for quote in run), Block(kind="note", text=f"— {origin}")]
    return blocks


def _origin(quote: Quote) -> str:
    source, title = quote.source, one_line(quote.source.title, _LONGEST_TITLE)
    heading = page_title("".join(quote.evidence.headings[-1:]))
    where = title if heading.casefold().rstrip("…") in source.title.casefold() else f"{title} › {heading}"
    page = f"p. {quote.evidence.page}" if quote.evidence.page else ""
    details = dict.fromkeys(
        [where, source.site or PurePath(place(source.url)).name, page, source.publication.published]
    )
    return " · ".join(filter(None, details))


def _block(quote: Quote, words: int | None) -> Block:
    """It ends with the last sentence that fits the whole brief, and not with one that introduces what it lacks."""
    text = quote.evidence.quote
    ends = [end for _, end in sentence_spans(text) if words is None or count_words(text[:end]) <= words]
    if not quote.pinned and "```" not in text and ((words and count_words(text) > words) or text.endswith((":", "："))):
        text = text[: max((end for end in ends if ends_sentence(text[:end])), default=len(text))]
    said = Sentence(text=text, evidence_ids=[quote.evidence.id, *quote.copies[:2]], verdict=Verdict.QUOTED, by="source")
    return Block(kind="quote", sentences=[said])

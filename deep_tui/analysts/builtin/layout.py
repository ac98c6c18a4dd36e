"""Choosing quotes for a brief and setting them under headings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from deep_tui.analysts.builtin.chains import chain, is_direct
from deep_tui.analysts.builtin.phrases import phrases_for
from deep_tui.analysts.builtin.placing import rehomed
from deep_tui.analysts.builtin.question import read_question
from deep_tui.analysts.builtin.steering import left_out
from deep_tui.analysts.builtin.wording import page_title
from deep_tui.analysts.protocol import Assignment, Quote, Synthesis, Topic
from deep_tui.session.report import Block, Section, Sentence, Verdict
from deep_tui.sources.duplicates import overlap, says_the_same
from deep_tui.sources.indexing import stands_alone
from deep_tui.sources.sentences import sentence_spans
from deep_tui.sources.words import language_of, terms
from deep_tui.text import count_words

_TITLE_LENGTH = 100
_FIT_TO_LEAD = 0.6
_HURRIED = 0.8
_STEPS = 12
"""The most quotes that a question of fact is given."""
_LEAD_SHARE = 0.15
_BALANCE = 0.18
"""How much of a quote's score is given up, for each fair share of the words that its topic already has."""
_NEAR_THE_BEST = 0.55


def draft(assignment: Assignment, chapter: Topic, quotes: Sequence[Quote], words: int) -> list[Block]:
    return _under_headings(chapter, _choose(assignment, assignment.question, quotes, words))


def answer(assignment: Assignment, question: str, quotes: Sequence[Quote], words: int) -> list[Block]:
    if home := next((quote.topic_id for quote in quotes if quote.topic_id), ""):
        # The first look's quotes have no topic, and were ranked in a hurry.
        quotes = [q if q.topic_id else replace(q, topic_id=home, score=q.score * _HURRIED) for q in quotes]
    chosen = _choose(assignment, question, quotes, words)
    if question == assignment.question and not read_question(question).wants_fact:
        return _under_headings(Topic(question, topics=assignment.outline), chosen, by_page=False)
    return [_block(quote, words) for quote in chosen]


def synthesise(assignment: Assignment, chapters: Sequence[Section], quotes: Sequence[Quote]) -> Synthesis:
    """Chapters of quotes are set afresh together, so that each fact stands once. A model's prose is left as it is."""
    language = language_of(assignment.question)
    phrases = phrases_for(assignment.language or language)
    outline = {chapter.id: chapter for chapter in assignment.outline}
    written = [outline[section.chapter_id] for section in chapters if section.chapter_id in outline]
    placed = rehomed(written, quotes, language)
    chosen = _choose(assignment, assignment.question, placed, assignment.limits.length)
    wants_fact = read_question(assignment.question).wants_fact
    lead = _toward_a_fact(assignment.question, chosen, language)[1] if wants_fact else _lead(assignment, chosen)
    moved = {quote.evidence.id for quote in lead}
    sections = []
    for section in chapters:
        chapter = outline.get(section.chapter_id)
        if chapter is None or not section.sentences() or any(s.verdict != Verdict.QUOTED for s in section.sentences()):
            sections.append(section)
            continue
        ids = {topic.id for topic in _walk(chapter)}
        own = [quote for quote in chosen if quote.topic_id in ids]
        rest = [quote for quote in own if quote.evidence.id not in moved]
        notes = [block for block in section.blocks if block.kind == "note"]
        if wants_fact and chapter is assignment.outline[0] and not chapter.by_user:
            blocks = _under_headings(chapter, rest, by_page=False)
            sections += [section.model_copy(update={"title": phrases.related, "blocks": notes + blocks})] * bool(rest)
        elif own:
            sections.append(section.model_copy(update={"blocks": notes + _under_headings(chapter, rest or own)}))
        else:
            sections.append(section.model_copy(update={"blocks": _opening(section)}))
    lead_blocks = [_block(quote, assignment.limits.length) for quote in lead]
    return Synthesis((Section(kind="answer", title=phrases.answer, blocks=lead_blocks),), tuple(sections))


def _choose(assignment: Assignment, question: str, quotes: Sequence[Quote], words: int) -> list[Quote]:
    """The best that fit, each fact once, with every topic heard."""
    language = language_of(question)
    unwanted = [own for steer in assignment.constraints if (own := left_out(steer, language))]
    best_first = sorted(quotes, key=lambda quote: (not quote.pinned, -quote.score))
    waiting: list[Quote] = []
    for quote in best_first:
        said = terms(quote.evidence.quote, language)
        wanted = quote.pinned or not any(own.issubset(said) for own in unwanted)
        if wanted and not any(_repeats(quote, other) for other in waiting):
            waiting.append(quote)
    waiting = waiting or best_first[:1]
    if read_question(question).wants_fact and len({quote.topic_id for quote in waiting}) < 2:
        ordered = iter(_toward_a_fact(question, waiting, language)[0])
    else:
        ordered = _in_turns(waiting, words)
    chosen: list[Quote] = []
    for quote in ordered:
        size = count_words(quote.evidence.quote)
        if size <= words or quote.pinned or not chosen:
            chosen.append(quote)
            words -= size
    return chosen


def _repeats(quote: Quote, other: Quote) -> bool:
    text, earlier = quote.evidence.quote, other.evidence.quote
    return not quote.pinned and (text in earlier or says_the_same(text, earlier))


def _in_turns(quotes: list[Quote], words: int) -> Iterator[Quote]:
    best = {quote.topic_id: quote.score for quote in sorted(quotes, key=lambda quote: quote.score)}
    waiting = [quote for quote in quotes if quote.pinned or quote.score >= _NEAR_THE_BEST * best[quote.topic_id]]
    share = max(words, 1) / max(len(best), 1)
    spent: Counter[str] = Counter()
    repetition = {quote.evidence.id: 0.0 for quote in waiting}

    def worth(quote: Quote) -> float:
        unheard = quote.topic_id not in spent
        fresh = quote.score * (1 - max(repetition[quote.evidence.id] - 0.6, 0))
        return 2 * quote.pinned + unheard + fresh - _BALANCE * spent[quote.topic_id] / share

    while waiting:
        quote = waiting.pop(max(range(len(waiting)), key=lambda index: worth(waiting[index])))
        spent[quote.topic_id] += count_words(quote.evidence.quote)
        for other in waiting:
            key = other.evidence.id
            repetition[key] = max(repetition[key], overlap(other.evidence.quote, quote.evidence.quote))
        yield quote


def _toward_a_fact(question: str, quotes: list[Quote], language: str) -> tuple[list[Quote], list[Quote]]:
    """The quotes worth showing, and the first few of them, as far as names tie those to the question."""
    if is_direct(question, quotes, language):
        best = sorted(quotes, key=lambda quote: (not quote.pinned, -quote.score))
        return best[:_STEPS], best[:2]
    steps = chain(question, quotes, language, _STEPS)
    return [step.quote for step in steps], [step.quote for step in steps[:3] if step.grounded]


def _lead(assignment: Assignment, chosen: list[Quote]) -> list[Quote]:
    """The best quote of each topic, in the plan's order, as long as they fit and the topic has others left."""
    lead: list[Quote] = []
    objections = phrases_for(language_of(assignment.question)).objections
    room = assignment.limits.length * _LEAD_SHARE
    for topic in (topic for chapter in assignment.outline for topic in _walk(chapter)):
        own = [quote for quote in chosen if quote.topic_id == topic.id]
        if len(own) > 1 and len(lead) < 5 and topic.title != objections:
            best = max(own[:5], key=_as_opening)
            fit = topic in assignment.outline[0].topics or best.score >= _FIT_TO_LEAD * chosen[0].score
            if fit and (size := count_words(best.evidence.quote)) <= room:
                lead.append(best)
                room -= size
    return lead or chosen[:1]


def _as_opening(quote: Quote) -> float:
    """The reader has no context yet, so a passage that opens its section, and leans on nothing, serves best."""
    opens = quote.evidence.start < _TITLE_LENGTH or quote.before.rstrip().rpartition("\n")[2].startswith("#")
    whole = stands_alone(quote.evidence.quote) and count_words(quote.evidence.quote) > 10
    return quote.score * (1.15 if opens else 1) * (1 if whole else 0.7)


def _under_headings(chapter: Topic, quotes: list[Quote], by_page: bool = True) -> list[Block]:
    """By topic. A long run of quotes with no topics to divide it goes by page."""
    objections = phrases_for(language_of(chapter.title)).objections
    groups: dict[str, list[Quote]] = {"": []}
    titles = {topic.id: topic.title for topic in _walk(chapter) if topic.title != chapter.title}
    groups.update({title: [] for title in titles.values()})
    for quote in quotes:
        groups[titles.get(quote.topic_id, "")].append(quote)
    groups = {title: group for title, group in groups.items() if group}
    by_topic = len(groups.keys() - {"", objections}) > 0
    blocks = []
    for title, group in groups.items():
        if title and (len(groups) > 1 or len(chapter.topics) > 1):
            blocks.append(Block(kind="heading", text=title))
        pages: dict[str, list[Quote]] = {}
        for quote in group:
            pages.setdefault(page_title(quote.source.title) if by_page else quote.evidence.id, []).append(quote)
        for page, own in pages.items():
            if by_page and not by_topic and not title and len(pages) > 1 and len(group) >= 2 * len(pages):
                blocks.append(Block(kind="heading", text=page))
            # After a page's best quote, the others follow as the page has them, since each may lean on the last.
            blocks += map(_block, [own[0], *sorted(own[1:], key=lambda quote: quote.evidence.start)])
    return blocks


def _opening(section: Section) -> list[Block]:
    """A chapter whose quotes all serve better elsewhere keeps one, so as not to look unanswered."""
    first = next(block for block in section.blocks if block.sentences)
    return [block for block in section.blocks if block.kind == "note" or block is first]


def _block(quote: Quote, words: int | None = None) -> Block:
    """A quote too long for the whole brief ends with the last sentence that fits."""
    text = quote.evidence.quote
    if words is not None and count_words(text) > words:
        ends = [end for _, end in sentence_spans(text)]
        text = text[: max((end for end in ends if count_words(text[:end]) <= words), default=ends[0])]
    said = Sentence(text=text, evidence_ids=[quote.evidence.id, *quote.copies[:2]], verdict=Verdict.QUOTED)
    return Block(kind="quote", sentences=[said])


def _walk(topic: Topic) -> Iterator[Topic]:
    yield topic
    for inner in topic.topics:
        yield from _walk(inner)

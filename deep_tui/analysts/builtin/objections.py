"""The devil's advocate: one search for what speaks against."""

from deep_tui.analysts.builtin.phrases import phrases_for
from deep_tui.analysts.builtin.question import read_question
from deep_tui.analysts.builtin.wording import keywords, query_of
from deep_tui.analysts.protocol import Assignment, Holdings, Review, Topic
from deep_tui.text.words import terms


def review(assignment: Assignment, holdings: Holdings) -> Review:
    """Counter-evidence is sought once for the whole question, in its first chapter, unless it was asked for anyway."""
    reading = read_question(assignment.question)
    language, title = reading.language, phrases_for(reading.language).objections
    known = (*assignment.dropped, *(each.topic.title for each in holdings.topics))
    sought = title in known or set(terms(title, language)) & set(terms(assignment.question, language))
    answered = assignment.outline and any(each.kept for each in holdings.topics)
    if holdings.steered or sought or reading.wants_fact or reading.only_looks_up or not answered:
        return Review()
    chapter, against = assignment.outline[0], keywords(title.lower(), language)
    things = reading.things.items[:3] if reading.things else ("",)
    queries = tuple(query_of(thing, reading.subject, against) for thing in things)
    topic = Topic(title, query_of(*things, reading.subject, against), queries, scholarly=chapter.scholarly)
    return Review("Nothing has been sought against it yet.", add=((chapter.id, topic),))

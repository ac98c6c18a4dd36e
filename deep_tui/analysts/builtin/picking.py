"""Choosing a topic's evidence among the ranked passages."""

from dataclasses import replace

from deep_tui.analysts.builtin.auditing import OBJECTION
from deep_tui.analysts.builtin.leads import next_leads
from deep_tui.analysts.builtin.phrases import phrases_for
from deep_tui.analysts.builtin.question import read_question
from deep_tui.analysts.protocol import Assignment, Picks, Quote, Trail
from deep_tui.sources.documents import Candidate
from deep_tui.sources.words import terms

_WORDS_A_PICK = 25
"""About half a passage, since topics find many of the same."""
_FEWEST_PICKS = 12


def pick(assignment: Assignment, trail: Trail, candidates: list[Candidate]) -> Picks:
    reading = read_question(assignment.question)
    fitting = [index for index, candidate in enumerate(candidates) if _fits(assignment, trail, candidate)]
    if not reading.wants_fact:
        topics = sum(len(chapter.topics) or 1 for chapter in assignment.outline)
        most = max(assignment.limits.length // (_WORDS_A_PICK * max(topics, 2)), _FEWEST_PICKS)
        # Once a topic has enough, a passage must beat one of those.
        bar = trail.kept[most - 1].score if len(trail.kept) >= most else 0
        fitting = [index for index in fitting if candidates[index].score > bar][:most]
    picks = Picks(dict.fromkeys(fitting, ""))
    if trail.last_round:
        return picks
    new = [Quote(candidates[i].as_evidence(), candidates[i].source, score=candidates[i].score) for i in fitting]
    kept = tuple(sorted([*trail.kept, *new], key=lambda quote: -quote.score))
    return replace(picks, leads=next_leads(assignment, replace(trail, kept=kept)))


def _fits(assignment: Assignment, trail: Trail, candidate: Candidate) -> bool:
    """Counter-evidence must object to the subject, and one side of a comparison must not speak only of the other."""
    reading = read_question(assignment.question)
    passage = candidate.passage
    heading = "".join(own for own in passage.headings[-1:] if own not in candidate.source.title)
    text = f"{heading} {passage.text}"
    if trail.topic.title == phrases_for(reading.language).objections:
        subject = set(terms(reading.subject, reading.language))
        shared = subject.intersection(terms(f"{candidate.source.title} {text}", reading.language))
        return bool(OBJECTION.search(text)) and 2 * len(shared) >= len(subject)
    sides = {
        item.casefold(): set(terms(item, reading.language)) for item in (reading.things.items if reading.things else ())
    }
    own = sides.pop(trail.topic.title.casefold(), None)
    if own is None:
        return True
    for words in (heading, candidate.source.title, text):
        said = set(terms(words, reading.language))
        if own <= said or any(other <= said for other in sides.values()):
            return own <= said
    return True

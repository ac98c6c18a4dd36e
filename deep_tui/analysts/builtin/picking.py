"""Choosing a topic's evidence among the ranked passages."""

from dataclasses import replace

from deep_tui.analysts.builtin.leads import next_leads
from deep_tui.analysts.builtin.phrases import phrases_for
from deep_tui.analysts.builtin.question import read_question
from deep_tui.analysts.protocol import Assignment, Picks, TopicProgress
from deep_tui.ranking.quotes import Quote
from deep_tui.text.words import terms


def pick(assignment: Assignment, progress: TopicProgress, candidates: list[Quote]) -> Picks:
    language = read_question(assignment.question).language
    if progress.topic.title == phrases_for(language).objections:
        # A cross-encoder finds any passage on the subject close enough, so here it must also use the topic's words.
        own = set(terms(progress.topic.title, language))
        said = (terms(" ".join([*each.evidence.headings[-1:], each.evidence.quote]), language) for each in candidates)
        candidates = [each for each, words in zip(candidates, said, strict=True) if each.answers and own & set(words)]
    if progress.last_round:
        return Picks(tuple(candidates))
    kept = tuple(sorted([*progress.kept, *candidates], key=lambda quote: -quote.score))
    return Picks(tuple(candidates), next_leads(assignment, replace(progress, kept=kept)))

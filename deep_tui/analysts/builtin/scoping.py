"""Triage, the brief and the clarifying question."""

from deep_tui.analysts.builtin.question import Reading, read_question
from deep_tui.analysts.builtin.subject import key_phrase, standing_alone
from deep_tui.analysts.builtin.wording import heading_of, page_title, title_of
from deep_tui.analysts.protocol import Assignment, Scope
from deep_tui.ranking.standing import since_in
from deep_tui.session.operations import Brief, Question
from deep_tui.session.records import Hit
from deep_tui.settings.ranking import RankingSettings
from deep_tui.strings import count_words, digest
from deep_tui.text.sentences import sentence_spans
from deep_tui.text.words import terms

_VAGUE_WORDS = 2
_OPTIONS = 4
_LONGEST_TITLE = 140


def scope(assignment: Assignment, hits: list[Hit], may_ask: bool, ranking: RankingSettings | None = None) -> Scope:
    """The brief is the user's own words and nothing else."""
    question = assignment.question
    reading = read_question(question)
    answers = [answer for _, answer in assignment.answers]
    whole = question.strip()
    if len(sentence_spans(question)) > 1:
        whole = standing_alone(reading.parts[0].text, key_phrase(reading, ranking), reading.language)
    brief = Brief(
        title=heading_of(": ".join([whole, *answers]), _LONGEST_TITLE) or question,
        text="\n".join([question, *(f"{asked} {answer}" for asked, answer in assignment.answers)]),
        since=since_in(question),
    )
    vague = may_ask and not answers and count_words(question) <= _VAGUE_WORDS
    return Scope(brief, _is_simple(reading, hits), _which_sense(question, reading, hits) if vague else ())


def _is_simple(reading: Reading, hits: list[Hit]) -> bool:
    """A fact is simple when one hit speaks of all that is asked. Otherwise it may take several steps to reach."""
    wanted = set(terms(reading.parts[0].keywords, reading.language))
    said = (terms(f"{hit.title} {hit.snippet}", reading.language) for hit in hits[:3])
    return reading.wants_fact and len(wanted) > 1 and any(map(wanted.issubset, said))


def _which_sense(question: str, reading: Reading, hits: list[Hit]) -> tuple[Question, ...]:
    """The options are the hits' titles, where each adds words of its own."""
    used = set(terms(question, reading.language))
    options = []
    for hit in hits:
        title = page_title(hit.title)
        if (own := set(terms(title, reading.language))) - used:
            used |= own
            options.append(title)
    if len(options) < 2:
        return ()
    text = f"What about “{title_of(question)}” do you want to know?"
    return (Question(id=f"q{digest(question, length=6)}", text=text, options=options[:_OPTIONS]),)

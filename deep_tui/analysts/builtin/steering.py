"""Free-text steers, read without a model. No words here can stop or pause a run: those are commands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from deep_tui.analysts.builtin.question import is_about_form, read_question
from deep_tui.analysts.builtin.subject import key_phrase
from deep_tui.analysts.builtin.wording import SKIP, keywords, query_of, title_of, trim, unasked, without_courtesy
from deep_tui.analysts.protocol import Assignment, Topic
from deep_tui.ranking.standing import since_in
from deep_tui.session.operations import AddNode, Adjust, Constrain, Deepen, DropNode, Operation
from deep_tui.settings.ranking import RankingSettings
from deep_tui.text.sentences import sentence_spans
from deep_tui.text.words import terms

_FOCUS = (
    r"(?:(?:(?:focus|concentrate)(?: more| only)? on|(?:tell me |find )?more (?:on|about)|(?:what|how) about"
    r"|(?:i|we)\S* (?:\w+ ){1,3}?(?:about|in|on)|(?:look|dig) (?:into|at|for)|search for|cover|include"
    r"|add(?: a (?:chapter|topic) (?:on|about))?)\s+|(?:重点|我更)?关[注心])"
)
_LEAVING_OUT = re.compile(
    rf"({SKIP})(?:the (?:chapter|topic|part) (?:on|about) )?(.+?)(?: (?:chapter|topic|part))?\W*", re.IGNORECASE
)
_FOCUSING = re.compile(rf"^{_FOCUS}| instead$", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(
    rf"[;；，]| [-–—] |,? but |(?:,? and|,)(?: then| also| please)? (?={SKIP}|{_FOCUS}|only |i |not |make |keep |use )"
    r"|, (?:and )?(?=(?:(?!(?:and|or)\b)[^\s,]+ ){2})",
    re.IGNORECASE,
)
"""A comma before fewer than three words goes on with a list."""
_LIST_BREAK = re.compile(r",? (?:and|or) |, |、")
_NO_SUBJECT = re.compile(r"^(?:make|keep|be|write|translate|stop|pause|no)\b|\b(?:not|never)\b|n['’]t\b", re.IGNORECASE)
_ABOUT_DATES = "only use sources pages papers results published since"


def interpret(
    assignment: Assignment, text: str, scope: str | None, ranking: RankingSettings | None = None
) -> list[Operation]:
    """Clause by clause: an opening such as "skip" drops a subject, a year limits the sources, the rest is a focus."""
    reading = read_question(assignment.question)
    language = reading.language
    operations: list[Operation] = []
    dropped: list[Topic] = []
    wanted = []
    for clause in _clauses(text):
        if skipping := _LEAVING_OUT.fullmatch(clause):
            for item in _LIST_BREAK.split(skipping[2]):
                if unwanted := frozenset(terms(item, language)):
                    dropped += _titled(assignment.outline, unwanted, language)
                    operations.append(Constrain(text=skipping[1] + item, scope=scope))
            continue
        if since := since_in(clause):
            operations.append(Adjust(since=since))
        focus = _FOCUSING.sub("", clause)
        if set(terms(keywords(focus, language))) - {since, *terms(_ABOUT_DATES)} and not _is_beyond_it(
            clause, language
        ):
            wanted.append(focus)
    gone = {each.id for topic in dropped for each in (topic, *topic.topics)}
    for number, focus in enumerate(wanted):
        words = keywords(focus, language)
        planned = _titled(assignment.outline, frozenset(terms(words, language)), language)
        if deepened := [Deepen(id=topic.id) for topic in planned if topic.id not in gone and scope is None]:
            operations += deepened
            continue
        phrase = key_phrase(reading, ranking) or reading.names or reading.subject
        context = query_of(phrase, *(reading.things.items if reading.things else ()))
        queries = list(unasked([keywords(query_of(words, context), language), query_of(words)], ()))
        parent = None if scope in gone else scope
        operations.append(
            AddNode(id=f"focus{number}", parent=parent, title=title_of(focus), intent=focus, queries=queries)
        )
    return [*(DropNode(id=key) for key in dict.fromkeys(topic.id for topic in dropped)), *operations]


def wishes_in(assignment: Assignment) -> list[Operation]:
    """What the question itself says to skip or to focus on, read as a steer."""
    wishes = " ".join(read_question(assignment.question).wishes)
    return interpret(replace(assignment, outline=()), wishes, None)


def skips_in(assignment: Assignment) -> list[str]:
    return [wish.text for wish in wishes_in(assignment) if isinstance(wish, Constrain)]


def unheeded(steer: str, language: str) -> list[str]:
    """The clauses of a steer that only a model could act on."""
    return [clause for clause in _clauses(steer) if _is_beyond_it(clause, language)]


def left_out(steer: str, language: str) -> frozenset[str]:
    """The terms of what a steer asks to do without, if it does."""
    match = _LEAVING_OUT.fullmatch(without_courtesy(steer).strip())
    return frozenset(terms(match[2], language) if match else ())


def _clauses(steer: str) -> list[str]:
    pieces = (piece for start, end in sentence_spans(steer) for piece in _CLAUSE_BREAK.split(steer[start:end]))
    return [clause for piece in pieces if (clause := trim(without_courtesy(piece)))]


def _is_beyond_it(clause: str, language: str) -> bool:
    """It is about the report's form, or denies something, so a search for its words would not be what was meant."""
    if _LEAVING_OUT.fullmatch(clause):
        return not left_out(clause, language)
    if _FOCUSING.match(clause) or since_in(clause):
        return False
    return is_about_form(clause, language) or bool(_NO_SUBJECT.search(clause))


def _titled(topics: Sequence[Topic], unwanted: frozenset[str], language: str) -> Iterator[Topic]:
    """A chapter that compares the unwanted thing with others loses only its topic on that thing."""
    for topic in topics:
        inner = list(_titled(topic.topics, unwanted, language))
        if unwanted.issubset(terms(topic.title, language)) and len(inner) in (0, len(topic.topics)):
            yield topic
        else:
            yield from inner

"""What to search for next, judging by what was read."""

from collections import Counter
from collections.abc import Sequence

from deep_tui.analysts.builtin.chains import chain, is_settled, said_in
from deep_tui.analysts.builtin.phrases import phrases_for
from deep_tui.analysts.builtin.question import read_question
from deep_tui.analysts.builtin.wording import keywords, query_of, unasked
from deep_tui.analysts.protocol import Assignment, Leads, TopicProgress
from deep_tui.ranking.links import promising_links
from deep_tui.ranking.quotes import Quote
from deep_tui.session.records import site_of
from deep_tui.text.words import language_of, names_in, terms

_STEPS, _BRIDGES, _QUERIES, _LINKS = 4, 6, 2, 3
_BEST_QUOTES = 8
_STATEMENT_WORDS = 12


def next_leads(assignment: Assignment, progress: TopicProgress) -> Leads:
    topic, reading = progress.topic, read_question(assignment.question)
    asked, language = topic.intent or topic.title, reading.language
    words = keywords(asked, language) or topic.title
    if topic.title == phrases_for(language).objections and set(topic.queries) & set(progress.asked):
        return Leads()
    if not progress.kept:
        queries = _rewordings(words, progress, language)[:_QUERIES]
        return Leads("Nothing is kept for it yet, so it is put in other words.", queries) if queries else Leads()
    if reading.wants_fact and not reading.claim:
        return Leads() if is_settled(asked, progress.kept, language) else _bridges(asked, progress, language)
    return _gaps(words, progress, language)


def follow_up(assignment: Assignment, progress: TopicProgress) -> Leads:
    """For a round that is due in any case, as when the user asks to go deeper."""
    leads, language = next_leads(assignment, progress), read_question(assignment.question).language
    if leads.queries or leads.links or progress.topic.title == phrases_for(language).objections:
        return leads
    words = keywords(progress.topic.intent or progress.topic.title, language)
    return Leads("It is put in other words.", _rewordings(words, progress, language)[:1])


def searches_for(assignment: Assignment, statements: list[str]) -> list[str]:
    """Each statement's first content words, after the question's subject."""
    subject = " ".join(names_in(assignment.question)[:1])
    words = (keywords(statement.replace("`", ""), language_of(statement)).split() for statement in statements)
    return [query_of(subject, *own[:_STATEMENT_WORDS]) for own in words]


def _unmentioned(words: str, quotes: Sequence[Quote], language: str) -> str:
    said = frozenset[str]().union(*(said_in(quote, language) for quote in quotes))
    return " ".join(word for word in words.split() if not said.issuperset(terms(word, language)))


def _rewordings(words: str, progress: TopicProgress, language: str) -> tuple[str, ...]:
    """The topic in its own words, then in fewer and fewer of them."""
    names = " ".join(names_in(f"of {words}"))
    longest = sorted(words.split(), key=len, reverse=True)
    wordings = [words, query_of(names, *longest[:3]), query_of(names, *longest[:2]), names if " " in names else ""]
    return unasked(map(query_of, [*wordings, query_of(words, phrases_for(language).overview)]), progress.asked)


def _bridges(question: str, progress: TopicProgress, language: str) -> Leads:
    """A name that a good quote brings in, with the part of the question that this quote leaves open."""
    words = keywords(question, language)
    steps = chain(question, [], progress.kept, language, _STEPS)
    leads = [(0.0, name, name) for name in names_in(question) if _unmentioned(name, progress.kept, language)]
    for number, step in enumerate(steps, 1):
        rest = _unmentioned(words, [steps[0], step], language)
        new = _new_names(step, set(terms(question, language)), language)
        leads += [(number + place / 2, name, query_of(name, rest)) for place, name in enumerate(new)]
    followed: dict[str, str] = {}
    for _, name, query in sorted(leads):
        if not any(f"{earlier} ".startswith(f"{name} ") for earlier in (*progress.asked, *followed)):
            followed[query] = name
    queries = unasked(followed, progress.asked)[:_BRIDGES]
    return Leads(f"Following up {', '.join(followed[query] for query in queries)}.", queries) if queries else Leads()


def _new_names(quote: Quote, asked: set[str], language: str) -> list[str]:
    """Its page's title, and then first the names that closely follow words of the question, and full ones."""
    text = quote.evidence.quote

    def promise(name: str) -> float:
        preceding = reversed(terms(text.partition(name)[0], language))
        return sum(0.6**distance for distance, term in enumerate(preceding) if term in asked) + (" " in name) / 2

    names = [quote.source.title.split(" (")[0], *sorted(names_in(text), key=promise, reverse=True)]
    return [name for name in dict.fromkeys(names) if len(name) > 1 and set(terms(name, language)) - asked]


def _gaps(words: str, progress: TopicProgress, language: str) -> Leads:
    """Words that no quote has, names that several sources bring up, and links on the sites that gave evidence."""
    best = progress.kept[:_BEST_QUOTES]
    reasons = {}
    if absent := _unmentioned(words, best, language):
        subject = " ".join(names_in(f"of {words}") or words.split()[:2])
        reasons[query_of(subject, absent)] = f"No quote mentions “{absent}” yet."
    if len({quote.source.id for quote in progress.kept}) == 1:
        reasons |= dict.fromkeys(_rewordings(words, progress, language)[:1], "So far it rests on one source.")
    names = Counter(name for name, _ in sorted({(n, q.source.id) for q in best for n in names_in(q.evidence.quote)}))
    reasons |= {
        query_of(name, words): f"The pages bring up “{name}”."
        for name, count in names.most_common()
        if count > 1 and len(name) > 1
    }
    queries = unasked(reasons, progress.asked)[:_QUERIES]

    sites = {quote.source.site for quote in best}
    unread = best[0].source.model_copy(
        update={"links": [link for link in progress.links if site_of(link.url) in sites]}
    )
    quoted = " ".join(quote.evidence.quote for quote in best)
    links = [link.url for _, link in promising_links([unread], {"": words}, quoted, language, _LINKS)]
    said = [*(reasons[query] for query in queries), *(["They link to more on it."] if links else [])]
    return Leads(" ".join(said), queries, tuple(links))

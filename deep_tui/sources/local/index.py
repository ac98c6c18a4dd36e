"""Full-text search over a collection of texts, kept on disk. Every method blocks."""

import re
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from deep_tui.cache import cache_database
from deep_tui.strings import one_line
from deep_tui.text.sentences import sentence_spans
from deep_tui.text.words import forms_of, language_of, stop_words, terms

_SCHEMA = """
create table if not exists entries (id integer primary key, key text unique, stamp text, title text);
create virtual table if not exists sections using fts5(
    title, body, text unindexed, tokenize = "ascii tokenchars '.,+#'"
);
create virtual table if not exists vocabulary using fts5vocab(sections, row);
"""
# A section's rowid begins with its entry's id, so an entry's sections are found without a scan.
_SECTION_BITS = 20
_SECTION = re.compile(r"(?s).{1,1500}\Z|.{600,1500}\n\n|.{600,1500}(?:\n|\. |。)|.{600,1500}\s|.{1,1500}")
_BEST_SECTIONS = f"""
with scored as materialized (select rowid, -bm25(sections, 2, 1) as score from sections where sections match ?)
select key, entries.title, scored.rowid, max(score) as best
from scored join entries on id = scored.rowid >> {_SECTION_BITS}
group by id order by best desc, key limit ?
"""
_MOST_TERMS = 200
_SNIPPET_CHARACTERS = 400


@dataclass(frozen=True)
class IndexedText:
    key: str
    stamp: str
    """Changes whenever the text does."""
    title: str
    text: str


@dataclass(frozen=True)
class IndexHit:
    key: str
    title: str
    snippet: str
    score: float


class TextIndex:
    """A text ranks by its best section, so a fact deep in a long one counts as much as in a note."""

    def __init__(self, name: str) -> None:
        self._name = name

    def stamps(self) -> dict[str, str]:
        """What is indexed, by key."""
        with self._open() as database:
            return dict(database.execute("select key, stamp from entries"))

    def put(self, entries: Iterable[IndexedText]) -> None:
        prepared = [(entry, _sections(entry)) for entry in entries]
        with self._open() as database:
            for entry, sections in prepared:
                _delete(database, entry.key)
                row = (entry.key, entry.stamp, entry.title)
                number = database.execute("insert into entries values (null, ?, ?, ?)", row).lastrowid or 0
                database.executemany(
                    "insert into sections (rowid, title, body, text) values (?, ?, ?, ?)",
                    [(rowid, *section) for rowid, section in enumerate(sections, number << _SECTION_BITS)],
                )

    def remove(self, keys: Iterable[str]) -> None:
        with self._open() as database:
            for key in keys:
                _delete(database, key)

    def search(self, query: str, limit: int) -> list[IndexHit]:
        """Best first. Any of the query's terms may match, and outside English so may a compound of one."""
        language = language_of(query)
        words = " ".join(word for word in query.split() if language == "en" or word.lower() not in stop_words(language))
        wanted = list(dict.fromkeys(terms(words)))[:_MOST_TERMS]
        if not wanted:
            return []
        matches = []
        with self._open() as database:
            database.execute("begin")  # another run may replace a text between finding it and fetching it
            if language != "en":
                vocabulary = {term for (term,) in database.execute("select term from vocabulary")}
                wanted += [form for term in wanted for form in forms_of(term, vocabulary, language)][:_MOST_TERMS]
            expression = " OR ".join(f'"{term}"' for term in dict.fromkeys(wanted))
            for key, title, rowid, score in database.execute(_BEST_SECTIONS, (expression, limit)).fetchall():
                (text,) = database.execute("select text from sections where rowid = ?", (rowid,)).fetchone()
                matches.append(IndexHit(key, title, _snippet(text, set(wanted)), score))
        return matches

    def all_if_few(self, most: int) -> list[IndexHit]:
        with self._open() as database:
            entries = database.execute("select key, title from entries order by key limit ?", [most + 1]).fetchall()
        return [IndexHit(key, title, "", 0) for key, title in entries if len(entries) <= most]

    def _open(self) -> AbstractContextManager[sqlite3.Connection]:
        return cache_database(f"index/{self._name}", _SCHEMA)


class MemoryIndex(TextIndex):
    """For when the cache can't be used. It lasts as long as this object."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.executescript(_SCHEMA)
        weakref.finalize(self, self._database.close)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._database:
            yield self._database


def _sections(entry: IndexedText) -> list[tuple[str, str, str]]:
    title = " ".join(terms(entry.title.replace("_", " ")))
    return [(title, " ".join(terms(section)), section) for section in _SECTION.findall(entry.text)]


def _delete(database: sqlite3.Connection, key: str) -> None:
    for (number,) in database.execute("delete from entries where key = ? returning id", (key,)).fetchall():
        span = (number << _SECTION_BITS, (number + 1) << _SECTION_BITS)
        database.execute("delete from sections where rowid >= ? and rowid < ?", span)


def _snippet(text: str, wanted: set[str]) -> str:
    """The section from its most telling sentence on."""
    spans = sentence_spans(text)
    start, _ = max(spans, key=lambda span: len(wanted.intersection(terms(text[span[0] : span[1]]))), default=(0, 0))
    return one_line(re.sub(r"(?m)^#+ |^ *```+$", "", text[start:]), _SNIPPET_CHARACTERS)

"""The saved sessions in a full-text cache, searched by the beginnings of words. All of this blocks."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice

from deep_tui.cache import cache_database
from deep_tui.errors import SessionError
from deep_tui.library.sessions import saved_stores
from deep_tui.session.records import Source
from deep_tui.session.store import Store
from deep_tui.session.tags import split_search, tags_of
from deep_tui.strings import CJK, clean, text_hash

MARK_START, MARK_END = "\x02", "\x03"
"""Around the matching words of an excerpt. Like the gap, they can't occur in cleaned text."""
_GAP = "\x1f"
_UNSPACED = re.compile(f"([{CJK}\u0e00-\u0e7f\uac00-\ud7af])")
_MARKED = re.compile(f"{MARK_START}(.*?){MARK_END}")
_TYPED = re.compile(r'["“]([^"”]*)["”]?|(\S+)')
_MOST_STRETCHES = 2000
_SCHEMA = """
pragma journal_mode = wal;
pragma secure_delete = on;
create table if not exists session (id text primary key, stamp text);
create table if not exists body (id integer primary key, hash text unique);
create table if not exists part (session text, body integer, place integer, source text);
create index if not exists part_by_session on part (session);
create index if not exists part_by_body on part (body, session, place);
create virtual table if not exists words using fts5 (text, tokenize = 'unicode61 remove_diacritics 2', prefix = 2);
"""


class FoundIn(IntEnum):
    """Where in a session words were found, the most telling first."""

    TITLE = 0
    REPORT = 1
    QUOTES = 2
    PAGE = 3


@dataclass(frozen=True)
class Excerpt:
    place: FoundIn
    page_title: str
    text: str
    """A stretch of one line, with the matching words marked."""
    source_id: str = ""
    """The page's, if that is where the words were found."""

    @property
    def plain(self) -> str:
        return self.text.replace(MARK_START, "").replace(MARK_END, "")


def refresh(should_stop: Callable[[], bool] = lambda: False) -> bool:
    """Index the sessions that changed and forget those that are gone. Returns whether there were any."""
    stores = {store.id: store for store in saved_stores()}
    stamps = {session_id: _stamp(store) for session_id, store in stores.items()}
    with _database() as database:
        indexed = dict(database.execute("select id, stamp from session"))
        gone = indexed.keys() - stamps.keys()
        stale = [session_id for session_id, stamp in stamps.items() if indexed.get(session_id) != stamp]
        if gone:
            _forget(database, gone)
        for session_id in sorted(stale, key=stamps.__getitem__, reverse=True):
            if should_stop():
                break
            _index(database, stores[session_id], stamps[session_id])
        if stale:
            with database:
                _drop_unused(database)
    return bool(gone or stale)


def search(typed: str) -> dict[str, FoundIn]:
    """The sessions in which a title, a report, the quotes or one page hold every word."""
    if not (query := _as_typed(typed)):
        return {}
    with _database() as database:
        rows = database.execute(
            "select session, min(place) from words cross join part on body = words.rowid"
            " where words match ? group by session",
            [query],
        )
        return {session: FoundIn(place) for session, place in rows}


def excerpts(typed: str, session_id: str, most: int = 5) -> list[Excerpt]:
    if not (query := _as_typed(typed)):
        return []
    with _database() as database:
        parts = database.execute(
            "select body, place, source from words cross join part on body = words.rowid"
            " where words match ? and session = ? and place > ? order by place, body limit ?",
            [query, session_id, FoundIn.TITLE.value, most],
        ).fetchall()
        # The plus makes it one pass over the matches, where each look-up by rowid would expand the prefixes again.
        marked = dict(
            database.execute(
                "select rowid, highlight(words, 0, ?, ?) from words"
                f" where words match ? and +rowid in ({', '.join('?' * len(parts))})",
                [MARK_START, MARK_END, query, *(body for body, _, _ in parts)],
            )
        )
    unique: dict[str, Excerpt] = {}  # a report often repeats a quote, which repeats its page
    for body, place, source in parts:
        text = _best_stretch(marked.get(body, ""))
        page = Source.model_validate_json(source) if source else None
        unique.setdefault(text, Excerpt(FoundIn(place), page.title if page else "", text, page.id if page else ""))
    return list(unique.values())


def best_pages(beginnings: list[str], exclude: str) -> Iterator[tuple[Source, str]]:
    """Saved pages with words that begin like any of these, best first, each with its text."""
    if not beginnings:
        return
    with _database() as database:
        query = " OR ".join(_phrase(word) + "*" * (len(word) > 2) for word in beginnings)
        for (body,) in database.execute("select rowid from words where words match ? order by rank", [query]):
            page = database.execute(
                "select source, text from part cross join words on words.rowid = body"
                " where body = ? and place = ? and session != ? order by part.rowid desc",
                [body, FoundIn.PAGE.value, exclude],
            ).fetchone()
            if page:
                yield Source.model_validate_json(page[0]), page[1].replace(_GAP, "")


def _database() -> AbstractContextManager[sqlite3.Connection]:
    return cache_database("library", _SCHEMA)


def _stamp(store: Store) -> str:
    try:
        status = (store.folder / "events.jsonl").stat()
    except OSError:
        return ""
    return f"{status.st_mtime_ns} {status.st_size}"


def _forget(database: sqlite3.Connection, session_ids: set[str]) -> None:
    """A deleted row's words stay in the file until the index is merged and the journal emptied."""
    with database:
        for session_id in session_ids:
            database.execute("delete from session where id = ?", [session_id])
            database.execute("delete from part where session = ?", [session_id])
        _drop_unused(database)
        database.execute("insert into words (words) values ('optimize')")
    database.execute("pragma wal_checkpoint(truncate)")


def _drop_unused(database: sqlite3.Connection) -> None:
    unused = "select id from body where id not in (select body from part)"
    database.execute(f"delete from words where rowid in ({unused})")
    database.execute(f"delete from body where id in ({unused})")


def _index(database: sqlite3.Connection, store: Store, stamp: str) -> None:
    """Texts are kept by hash, so a page that many sessions share is indexed once."""
    parts = list(_parts(store))
    with database:
        database.execute("insert or replace into session values (?, ?)", [store.id, stamp])
        database.execute("delete from part where session = ?", [store.id])
        for place, text, source in parts:
            key = source.text_hash if source else text_hash(text)
            (body,) = database.execute("select id from body where hash = ?", [key]).fetchone() or (None,)
            if body is None:
                if not (text := text or _saved_page(store, key)):
                    continue
                body = database.execute("insert into body (hash) values (?)", [key]).lastrowid
                database.execute("insert into words (rowid, text) values (?, ?)", [body, _spaced(text)])
            described = source.model_dump_json(exclude={"links", "page_starts"}) if source else ""
            database.execute("insert into part values (?, ?, ?, ?)", [store.id, body, place.value, described])


def _parts(store: Store) -> Iterator[tuple[FoundIn, str, Source | None]]:
    try:
        session = store.load()
    except SessionError:
        return  # the list shows it as damaged
    sections = [
        *(session.report.sections if session.report else []),
        *(r.section for r in session.dialogue.replies.values()),
    ]
    lines = [[section.title, *(sentence.text for sentence in section.sentences())] for section in sections if section]
    texts = {
        FoundIn.TITLE: [session.title, session.question, *tags_of(session)],
        FoundIn.REPORT: [line for section in lines for line in section],
        FoundIn.QUOTES: [evidence.quote for evidence in session.standing_evidence()],
    }
    yield from ((place, "\n".join(text), None) for place, text in texts.items() if any(text))
    yield from ((FoundIn.PAGE, "", source) for source in session.sources.values())


def _saved_page(store: Store, name: str) -> str:
    """Empty if it is missing or has changed, since it could then not be quoted."""
    with suppress(OSError, SessionError):
        text = clean(store.text_path(name).read_bytes().decode(errors="replace"))
        return text if text_hash(text) == name else ""
    return ""


def _spaced(text: str) -> str:
    """In scripts without spaces each character becomes a token, so that any run of them is found as a phrase."""
    return text if text.isascii() else _UNSPACED.sub(rf"{_GAP}\1{_GAP}", text)


def _phrase(text: str) -> str:
    return '"' + _spaced(text).replace('"', '""') + '"'


def _as_typed(typed: str) -> str:
    """Words match by their beginnings, and quoted phrases exactly. Apart from #tags, nothing else is syntax."""
    typed = split_search(typed)[0]
    pieces = [(phrase, word) for phrase, word in _TYPED.findall(clean(typed)) if re.search(r"[^\W_]", phrase + word)]
    if len(pieces) > 1 and re.search(r"\s[a-zA-Z]$", typed) and pieces[-1][1]:
        pieces.pop()  # the first letter of the next word
    return " ".join(_phrase(phrase or word) + "*" * bool(re.search(r"[^\W_]{2}$", word)) for phrase, word in pieces)


def _best_stretch(marked: str, before: int = 50, length: int = 220) -> str:
    """The part of a line that shows the most of the typed words. Prose wins over a heading."""

    def worth(stretch: tuple[str, int]) -> tuple[int, bool]:
        line, start = stretch
        shown = _MARKED.findall(line, start, start + length - before)
        return len({word.lower()[:4] for word in shown}), not line.startswith("#")

    lines = marked.replace(_GAP, "").splitlines()
    stretches = ((line, match.start()) for line in lines for match in _MARKED.finditer(line))
    line, first = max(islice(stretches, _MOST_STRETCHES), key=worth, default=("", 0))
    start = 0 if first <= before else max(line.find(" ", first - before, first) + 1, first - before)
    return "…" * bool(start) + line[start : start + length].lstrip("#-| ") + "…" * (len(line) > start + length)

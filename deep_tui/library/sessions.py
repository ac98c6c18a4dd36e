"""The saved sessions. All of this blocks, and works offline."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from deep_tui import paths
from deep_tui.errors import SessionError, UsageError
from deep_tui.session import events as ev
from deep_tui.session.fold import fold
from deep_tui.session.grants import Grants
from deep_tui.session.store import Store
from deep_tui.session.summary import Summary, summarise
from deep_tui.strings import one_line

UNFINISHED = ("running", "waiting", "paused")
DAYS_IN_TRASH = 30
_SHOWN = ("title", "question", "status", "stop_reason", "model", "parent", "preview")


def _stores(root: Path) -> list[Store]:
    try:
        return [Store(root / name) for name in os.listdir(root) if os.path.isdir(root / name)]  # noqa: PTH112, PTH208
    except FileNotFoundError:
        return []
    except OSError as error:
        raise SessionError(f"{root} can't be read: {error.strerror}. {paths.remedy(error)}") from error


def saved_stores() -> list[Store]:
    return _stores(paths.sessions_dir())


def find_session(name: str) -> Store:
    """By its id, or by enough of the id's beginning."""
    stores = [store for store in saved_stores() if name and store.id.startswith(name)]
    matches = [store for store in stores if store.id == name] or stores
    if len(matches) != 1:
        problem = "Several sessions begin with" if matches else "There is no session"
        raise UsageError(f'{problem} "{one_line(name, 60)}". Run deep-tui list to see their ids.')
    return matches[0]


def list_sessions() -> list[Summary]:
    """Newest first. One that can't be read is listed as damaged."""
    return sorted(map(_summary, saved_stores()), key=lambda summary: -summary.created_at)


def _summary(store: Store) -> Summary:
    try:
        summary = _read_summary(store)
    except (OSError, SessionError) as error:
        summary = Summary(id=store.id, title=f"Session {store.id}", status="damaged", preview=str(error))
    if summary.id != store.id:
        summary = summary.model_copy(update={"id": store.id})
    return for_listing(summary, is_live=summary.status in UNFINISHED and store.has_writer())


def for_listing(summary: Summary, *, is_live: bool) -> Summary:
    """Safe to show, whoever wrote it. A session that is under way, with nobody writing it, was interrupted."""
    changes: dict[str, object] = {name: one_line(getattr(summary, name)) for name in _SHOWN}
    changes["tags"] = list(map(one_line, summary.tags))
    if summary.status in UNFINISHED and summary.status != "paused" and not is_live:
        changes["status"] = "interrupted"
    return summary.model_copy(update=changes)


def _read_summary(store: Store) -> Summary:
    """The log is read only when its summary is missing, broken, from a newer release, or of another log."""
    with suppress(OSError, ValueError):
        summary, size = store.read_summary(), (store.folder / "events.jsonl").stat().st_size
        if summary.format <= ev.FORMAT and (summary.status in UNFINISHED or summary.log_bytes in (0, size)):
            return summary
    return summarise(store.load())


def fork_session(name: str, position: int | None = None) -> str:
    """A new session that shares the first `position` events of this one, or all. Returns its id."""
    parent = find_session(name)
    events = parent.load().events
    if position is not None and not 1 <= position <= len(events):
        raise UsageError(f"Session {parent.id} has events 1 to {len(events)}. Choose one of those to fork at.")
    child = Store.create()
    session = fold(child.id, [*events[:position], ev.Forked(parent=parent.id)])
    texts = {source.text_hash for source in session.sources.values()}
    texts |= {hit.text_hash for hit in session.gathering.hits.values() if hit.text_hash}
    try:
        for text in texts:
            paths.write_private(child.text_path(text), parent.text_path(text).read_bytes())
        for event in session.events:
            child.append(event)
        child.write_summary(session)
        Grants(parent.id).copy_to(child.id)
    except (OSError, SessionError) as error:
        shutil.rmtree(child.folder, ignore_errors=True)
        raise SessionError(f"Session {parent.id} can't be copied: {error}") from error
    finally:
        child.unlock()
    return child.id


def trash_dir() -> Path:
    return paths.data_dir() / "trash"


def delete_session(name: str) -> None:
    """Move it to the trash, from which `restore_session` brings it back."""
    store = find_session(name)
    if store.has_writer():
        raise SessionError(f"Session {store.id} is running. Stop it first.")
    target = trash_dir() / store.id
    try:
        paths.private_dir(target.parent)
        shutil.rmtree(target, ignore_errors=True)
        store.folder.rename(target)
        os.utime(target)  # the time of deletion
    except OSError as error:
        raise SessionError(f"{store.folder} can't be deleted: {error.strerror}. Mend its permissions.") from error


def list_trash() -> list[Summary]:
    """The latest deletion first."""
    return [_summary(store) for store in sorted(_stores(trash_dir()), key=_deleted_at, reverse=True)]


def restore_session(session_id: str) -> None:
    try:
        _in_trash(session_id).folder.rename(paths.private_dir(paths.sessions_dir()) / session_id)
    except OSError as error:
        raise SessionError(f"Session {session_id} can't be restored from {trash_dir()}: {error.strerror}.") from error


def erase_session(session_id: str) -> None:
    """Remove a session from the trash for good, with what it was allowed to reach."""
    _erase(_in_trash(session_id))


def empty_trash() -> None:
    for store in _stores(trash_dir()):
        if time.time() - _deleted_at(store) >= DAYS_IN_TRASH * 86400:
            _erase(store)


def _in_trash(session_id: str) -> Store:
    for store in _stores(trash_dir()):
        if store.id == session_id:
            return store
    raise SessionError(f'The trash holds no session "{one_line(session_id, 60)}".')


def _deleted_at(store: Store) -> float:
    return store.folder.stat().st_mtime


def _erase(store: Store) -> None:
    try:
        if store.folder.is_symlink():
            store.folder.unlink()
        else:
            shutil.rmtree(store.folder)
    except OSError as error:
        raise SessionError(f"{store.folder} can't be erased: {error.strerror}. Mend its permissions.") from error
    if not (paths.sessions_dir() / store.id).exists():
        Grants(store.id).revoke()

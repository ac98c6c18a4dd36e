"""The saved sessions. All of this blocks, and works offline."""

import os
import shutil
from pathlib import Path

from deep_tui import paths
from deep_tui.errors import SessionError, UsageError
from deep_tui.session import events as ev
from deep_tui.session.fold import fold
from deep_tui.session.grants import Grants
from deep_tui.session.store import Store
from deep_tui.session.summary import Summary, summarise
from deep_tui.text import one_line

UNFINISHED = ("running", "waiting", "paused")


def _folders() -> list[Path]:
    root = paths.sessions_dir()
    return [Path(entry.path) for entry in os.scandir(root) if entry.is_dir()] if root.is_dir() else []


def find_session(name: str) -> Store:
    """By its id, or by enough of the id's beginning."""
    folders = [folder for folder in _folders() if name and folder.name.startswith(name)]
    matches = [folder for folder in folders if folder.name == name] or folders
    if len(matches) != 1:
        problem = "Several sessions begin with" if matches else "There is no session"
        raise UsageError(f'{problem} "{one_line(name, 60)}". Run deep-tui list to see their ids.')
    return Store(matches[0])


def list_sessions() -> list[Summary]:
    """Newest first. One that can't be read is listed as damaged."""
    return sorted((_summary(Store(folder)) for folder in _folders()), key=lambda summary: -summary.created_at)


def _summary(store: Store) -> Summary:
    try:
        summary = store.read_summary()
    except (OSError, ValueError):
        try:
            summary = summarise(store.load())
        except SessionError as error:
            return Summary(id=store.id, title="(can't be opened)", status="damaged", preview=str(error))
    changes = {"id": store.id, **{name: one_line(getattr(summary, name)) for name in ("title", "status", "preview")}}
    if summary.status in UNFINISHED and not store.has_writer():
        changes["status"] = "interrupted"
    return summary.model_copy(update=changes)


def fork_session(name: str, position: int | None = None) -> str:
    """A new session that shares the first `position` events of this one, or all. Returns its id."""
    parent = find_session(name)
    events = parent.load().events
    if position is not None and not 1 <= position <= len(events):
        raise UsageError(f"Session {parent.id} has events 1 to {len(events)}. Choose one of those to fork at.")
    child = Store.create()
    session = fold(child.id, [*events[:position], ev.Forked(parent=parent.id)])
    texts = {source.text_hash for source in session.sources.values()}
    texts |= {hit.text_hash for hit in session.hits.values() if hit.text_hash}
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
    target = paths.private_dir(trash_dir()) / store.id
    shutil.rmtree(target, ignore_errors=True)
    store.folder.rename(target)
    target.touch()  # so that the latest deletion can be told


def restore_session(session_id: str) -> None:
    try:
        (trash_dir() / session_id).rename(paths.private_dir(paths.sessions_dir()) / session_id)
    except OSError as error:
        raise SessionError(f"Session {session_id} can't be restored from {trash_dir()}: {error.strerror}.") from error

"""The sources that a new session takes from chosen earlier ones. All of this blocks."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from deep_tui.errors import UsageError
from deep_tui.library.sessions import find_session
from deep_tui.session.grants import Grants
from deep_tui.session.records import Source
from deep_tui.session.store import Store
from deep_tui.settings import Overrides
from deep_tui.sources.local.files import path_of

PAGE_KINDS = ("web", "paper", "file")
"""A tool's result or a calculation answers only the question that it was made for."""


@dataclass(frozen=True)
class SavedSource:
    source: Source
    store: Store

    def may_be_read_again(self) -> bool:
        """Whether it is a file that the user gave the earlier session on this machine."""
        if not self.source.url.startswith("file:"):
            return False
        grants, path = Grants(self.store.id), Path(os.path.normpath(path_of(self.source.url)))
        return grants.allows(self.source.url) or any(map(path.is_relative_to, grants.settings().get("search.docs", [])))


def sources_of(session_ids: Iterable[str]) -> list[SavedSource]:
    """For each address, the text that was read last. What the user ruled out there stays out."""
    saved = []
    for store in map(find_session, session_ids):
        session = store.load()
        pages = (each for each in session.latest_sources() if each.kind in PAGE_KINDS and session.allows_source(each))
        saved += [SavedSource(source, store) for source in pages]
    return list({each.source.url: each for each in sorted(saved, key=lambda each: each.source.saved_at)}.values())


def building_on(names: Iterable[str]) -> Overrides:
    """The settings of a run that starts from these sessions. Like --docs, their files turn the web off."""
    session_ids, has_files = list(dict.fromkeys(find_session(name).id for name in names)), False
    for session_id in session_ids:
        if not (saved := sources_of([session_id])):
            raise UsageError(f"Session {session_id} has no sources to start from. Choose another: deep-tui list")
        has_files |= any(each.source.url.startswith("file:") for each in saved)
    private = {"search.providers": ["none"]} if has_files else {}
    return {"search.sessions": session_ids, "hosted.enabled": False, **private}

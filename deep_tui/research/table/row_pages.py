"""Which pages a row may be filled from."""

from deep_tui.session.cells import standing_passes
from deep_tui.session.state import Session
from deep_tui.session.table_records import Row


def named_pages(session: Session) -> list[str]:
    """Those that the user has named, in the subject or since."""
    nodes = [session.first_look, *session.direction.walk()] if session.table.request else []
    return [url for node in nodes for url in node.links]


def own_pages(session: Session, row: Row) -> list[str]:
    chosen = (url for each in standing_passes(session, row) if each.chosen for url in each.chosen.urls)
    return [row.url] if row.url else list(chosen)


def pages_of(session: Session, row: Row) -> list[str]:
    """All that its cells may be filled from: its own pages, and those that every row shares."""
    survey = session.table.survey
    shared = [*(survey.chosen.urls if survey and survey.chosen else ()), *named_pages(session)]
    return list(dict.fromkeys([*own_pages(session, row), *(() if row.url else shared)]))

"""The events of format 1."""

from typing import Any

from deep_tui.session.events import FORMAT, ReportPublished
from deep_tui.session.migration.format_1_text import upgrade_text
from deep_tui.session.state import Session
from deep_tui.session.table import document_row
from deep_tui.session.table_records import REVIEW_COLUMNS
from deep_tui.strings import digest

Data = dict[str, Any]


def upgrade(event: Data, session: Session) -> Data:
    """`session` is the fold of all that precedes the event. Sources and evidence keep their ids."""
    upgrade_text(event, session)
    match event["type"]:
        case "session_created":
            event["format"] = FORMAT
        case "step_failed":
            event |= _step_named(event["step"])
        case "audited":
            event["type"] = "reviewed"
        case "budget_reached" if event.get("chapter_id"):
            return {"type": "remarked", "at": event["at"], "text": "A chapter has used its share of the budget."}
        case "appraised":
            return _filled_row(event, session)
        case "drafted":
            # Chapters were written apart, so only a published report is whole enough to be patched.
            event["basis"] = None
        case "report_published":
            event["draft_id"] = digest("report", len(session.events_of(ReportPublished)))
            event["written_for"] = session.basis.model_dump()
    return event


def _filled_row(appraised: Data, session: Session) -> Data:
    """A review had four columns of its own, before it became a table."""
    sentences = [cell["sentences"] for cell in appraised["cells"]] + [[]] * len(REVIEW_COLUMNS)
    cells = {
        column.id: {"values": [{"sentence": each, "text": each["text"]} for each in own if not appraised["unused"]]}
        for column, own in zip(REVIEW_COLUMNS, sentences, strict=False)
    }
    return {
        "type": "row_filled",
        "row": document_row(session.sources[appraised["source_id"]].url).model_dump(),
        "cells": cells,
        "source_ids": [appraised["source_id"]],
        "by": session.model,
        **{name: appraised[name] for name in ("at", "evidence", "unused")},
    }


def _step_named(key: str) -> Data:
    """A key joined its parts with colons, which an address or a query may hold too."""
    kind, _, rest = key.partition(":")
    subject = [rest] if kind == "read" else rest.split(":", 1 if kind == "search" else -1)
    return {"kind": kind, "subject": subject if rest else []}

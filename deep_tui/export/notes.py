"""Markdown with YAML front matter, which notes apps show as properties."""

import json
import re
import time
from typing import Any

from deep_tui.export.citations import moment
from deep_tui.export.edition import Edition, Rendered
from deep_tui.export.markdown import to_markdown
from deep_tui.own_exports import sign
from deep_tui.session.tags import tags_of
from deep_tui.strings import one_line

_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def to_note(edition: Edition) -> Rendered:
    session, report = edition.session, edition.report
    fields = {
        "title": _quoted(one_line(session.name) or edition.title),
        "date": f"{moment(report.written_at or time.time()):%Y-%m-%d}",
        "tags": f"[{', '.join(map(_quoted, tags_of(session)))}]",
        "session": _quoted(session.id),
        "version": report.version,
    }
    front = "".join(f"{name}: {value}\n" for name, value in fields.items())
    style: Any = "pandoc" if edition.citations.for_pandoc else edition.citations.style
    text = to_markdown(session, report, marks=edition.marks, citation_style=style)
    return Rendered(sign(f"---\n{front}---\n\n{text}").encode())


def _quoted(text: str) -> str:
    """A JSON string is YAML too, but for a few characters that YAML wants escaped."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))

"""From a session and a format's name to a file."""

import asyncio
import json
from pathlib import Path

from deep_tui.errors import UsageError, require_extra
from deep_tui.export.catalogue import FORMATS
from deep_tui.export.data import to_json
from deep_tui.export.edition import Edition, Marks, Rendered, choose_report, cited_pages
from deep_tui.export.files import write_file
from deep_tui.export.tables.names import with_corrected_names
from deep_tui.export.tables.sheet import sheets_of
from deep_tui.export.verify import verify
from deep_tui.session.state import Session
from deep_tui.session.store import Store
from deep_tui.settings.research import CitationStyle

_MOST_WARNINGS = 5


def check_available(format: str) -> None:
    """Call it before a run, so that a missing extra doesn't show only at the end."""
    if format not in FORMATS:
        raise UsageError(f'There is no format "{format}". Choose one of: {", ".join(FORMATS)}.')
    if needs := FORMATS[format].needs:
        require_extra(*needs)


async def export(
    session: Session,
    store: Store,
    format: str,
    path: str | Path,
    version: int | None = None,
    *,
    marks: Marks = "doubts",
    citation_style: CitationStyle | None = None,
) -> list[str]:
    """Write a version of the report, by default the latest, and return warnings. JSON and tables need none."""
    rendered = await render(session, store, format, version, marks=marks, citation_style=citation_style)
    await asyncio.to_thread(write_file, Path(path), rendered.content)
    return rendered.warnings


async def render(
    session: Session,
    store: Store,
    format: str,
    version: int | None = None,
    *,
    marks: Marks = "doubts",
    citation_style: CitationStyle | None = None,
) -> Rendered:
    check_available(format)
    if version is not None:
        choose_report(session, version)  # it raises if there is none
    if load_for_tables := FORMATS[format].load_for_tables:
        sheets = sheets_of(session, version)
        rendered = await asyncio.to_thread(lambda: load_for_tables()(sheets))
        return Rendered(rendered.content, (await verify(session, store))[:_MOST_WARNINGS] + rendered.warnings)
    if (load := FORMATS[format].load) is None:
        data = await to_json(session, store, version, marks=marks, citation_style=citation_style)
        text = await asyncio.to_thread(json.dumps, data, ensure_ascii=False, indent=2)
        return Rendered(f"{text}\n".encode(), data["warnings"])
    report = with_corrected_names(session, choose_report(session, version))
    warnings = (await verify(session, store))[:_MOST_WARNINGS]
    if version is None and not all(map(session.is_usable, report.citation_numbers())):
        warnings.append(
            f"The report cites evidence that was removed since. To write it again: deep-tui resume {store.id}"
        )
    pages = await cited_pages(session, store, report) if FORMATS[format].shows_pages else {}
    rendered = await asyncio.to_thread(lambda: load()(Edition(session, report, marks, citation_style, pages)))
    return Rendered(rendered.content, warnings + rendered.warnings)

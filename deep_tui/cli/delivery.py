"""Writes and sends what the output flags ask for."""

import asyncio
import os
import sys
from contextlib import suppress
from itertools import combinations
from pathlib import Path

import click

from deep_tui import paths
from deep_tui.cli.options import Invocation
from deep_tui.cli.streams import DASH, complain, is_terminal, say
from deep_tui.errors import DeepTuiError, UsageError
from deep_tui.export.answers import export_kept
from deep_tui.export.catalogue import FORMATS
from deep_tui.export.files import safe_path, write_file
from deep_tui.export.formats import check_available, render
from deep_tui.notices import ignore
from deep_tui.session.events import RunEnded, SessionCreated
from deep_tui.session.fold import fold
from deep_tui.session.state import Session
from deep_tui.session.store import Store
from deep_tui.settings import redact
from deep_tui.strings import clean


def check_outputs(invocation: Invocation) -> None:
    """Before the research, so that a missing extra or key doesn't cost a whole run."""
    for name in invocation.files:
        check_available(name)
    targets = invocation.files | ({"events": DASH} if invocation.events else {})
    for (first, path), (second, other) in combinations(targets.items(), 2):
        if _same_place(path, other):
            place = "standard output" if path == DASH else path
            raise UsageError(f"--{first} and --{second} would both write to {place}. Give each its own path.")
    for name, path in invocation.files.items():
        if FORMATS[name].binary and path == DASH and is_terminal(sys.stdout):
            raise UsageError(f"--{name} - would write bytes to the terminal. Redirect it, or give a path.")
    if invocation.discord:
        from deep_tui.export.discord import check_ready

        check_ready(invocation.settings)


def _same_place(path: str, other: str) -> bool:
    if DASH in (path, other):
        return path == other
    return path != os.devnull and paths.resolve(path) == paths.resolve(other)


async def _write(content: bytes, path: str, session: Session, invocation: Invocation) -> Path | None:
    """Returns the file that was written."""
    if path == DASH:
        click.echo(content, nl=False)
        return None
    docs, named = invocation.settings.search.docs, bool(invocation.files)
    file, moved = await asyncio.to_thread(safe_path, Path(path), session, docs=docs, named=named)
    await asyncio.to_thread(write_file, file, content)
    if moved:
        complain(moved)
    return file


async def deliver(
    session: Session, store: Store, invocation: Invocation, *, by_default: bool = True, version: int | None = None
) -> bool:
    """Whether all of it worked. One output that fails doesn't hold back the others."""
    files = invocation.files or ({"markdown": "report.md"} if by_default and not invocation.discord else {})
    has_report = version or (session.report and session.status in ("completed", "stopped"))
    marks, style, problems = invocation.marks, invocation.citation_style, []
    for name, path in files.items():
        try:
            if has_report or name == "json":
                rendered = await render(session, store, name, version, marks=marks, citation_style=style)
                file = await _write(rendered.content, path, session, invocation)
                for warning in rendered.warnings:
                    complain(warning)
                if file:
                    kept = await export_kept(session, store, name, file, marks=marks, citation_style=style)
                    for each in (file, *kept) if invocation.verbosity else ():
                        say(f"Wrote {each}")
        except DeepTuiError as error:
            problems.append(str(error))
    if invocation.discord and has_report:
        from deep_tui.export.discord import send_report

        try:
            attached = "pdf" if "pdf" in files else None
            notify = say if invocation.verbosity else ignore
            await send_report(session, store, invocation.settings, attached, notify, marks=marks, citation_style=style)
            if invocation.verbosity:
                say("Sent the report to Discord")
        except DeepTuiError as error:
            problems.append(str(error))
    for problem in problems:
        complain(problem)
    if problems and version is None:
        say(f"The report is kept in {store.folder}. To get it: deep-tui export {session.id}")
    return not problems


async def deliver_failure(question: str, error: BaseException, invocation: Invocation) -> None:
    """--json is written whatever the outcome, even when no run began."""
    if path := invocation.files.get("json"):
        ended = RunEnded(status="failed" if isinstance(error, Exception) else "interrupted", message=redact(str(error)))
        session = fold("", [SessionCreated(question=clean(question)), ended])
        with suppress(DeepTuiError):
            await _write((await render(session, Store(Path()), "json")).content, path, session, invocation)

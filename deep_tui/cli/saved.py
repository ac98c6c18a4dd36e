"""The commands that export, verify, fork and compare saved sessions, offline."""

import asyncio
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from deep_tui.cli.help import Command
from deep_tui.cli.options import Invocation, citation_flag, config_flag, output_flags, session_argument
from deep_tui.cli.streams import complain
from deep_tui.errors import SessionError, UsageError
from deep_tui.strings import counted

if TYPE_CHECKING:
    from deep_tui.session.report import Report
    from deep_tui.session.state import Session
    from deep_tui.session.store import Store


def _load(session_id: str) -> tuple["Session", "Store"]:
    from deep_tui.library.sessions import find_session

    store = find_session(session_id)
    return store.load(), store


def _report(session: "Session", version: int | None) -> "Report":
    if not session.reports:
        raise SessionError(f"Session {session.id} has no report yet: deep-tui resume {session.id}")
    if version is not None and not 1 <= version <= len(session.reports):
        raise UsageError(f"Session {session.id} has report versions 1 to {len(session.reports)}. Choose one of those.")
    return session.reports[(version or 0) - 1]


def export_session(session_id: str, invocation: Invocation, version: int | None = None) -> int:
    from deep_tui.cli.delivery import check_outputs, deliver

    check_outputs(invocation)
    session, store = _load(session_id)
    if session.damage:
        complain(session.damage)
    if version or session.report:
        version = _report(session, version).version
    delivered = asyncio.run(deliver(session, store, invocation, version=version))
    if version is None and (invocation.discord or list(invocation.files) != ["json"]):
        why = session.ending.message if session.ending else f"To go on: deep-tui resume {session.id}"
        complain(f"Session {session.id} has no report. {why}")
        return 3 if session.status == "no_evidence" else 1
    return int(not delivered)


@click.command(
    cls=Command,
    short_help="Write the report as Markdown, HTML, PDF, Word and more.",
    examples=["export 5a3b --pdf report.pdf --docx report.docx"],
)
@session_argument
@output_flags
@citation_flag
@click.option("--report-version", type=int, metavar="N", help="An earlier version of the report.")
@config_flag
def export(session_id: str, report_version: int | None, **flags: Any) -> None:
    """Write a saved session's report, to report.md unless a flag says otherwise."""
    invocation = replace(Invocation.of(flags), citation_style=flags["citation_style"])
    sys.exit(export_session(session_id, invocation, report_version))


@click.command(cls=Command, short_help="Check every quote against its saved page.")
@session_argument
@config_flag
def verify(session_id: str, **_: Any) -> None:
    """Recheck every quote and hash. Exits 1 on a mismatch."""
    from deep_tui.export.verify import verify

    session, store = _load(session_id)
    mismatches = asyncio.run(verify(session, store))
    checked = f"{counted(len(session.evidence), 'quote')} in {counted(len(session.sources), 'saved page')}"
    click.echo("\n".join(mismatches) or f"Verified {checked}: all match.")
    sys.exit(bool(mismatches))


@click.command(cls=Command, short_help="Copy it, to steer the copy another way.")
@session_argument
@click.option("--at", type=int, metavar="N", help="Share only the first N events.")
def fork(session_id: str, at: int | None) -> None:
    """Make a new session that shares this one's past, and print its id."""
    from deep_tui.library.sessions import fork_session

    click.echo(fork_session(session_id, at))


@click.command(cls=Command, short_help="Compare two reports, or two versions of one.")
@click.argument("first", metavar="ID[:VERSION]")
@click.argument("second", metavar="[ID[:VERSION]]", required=False)
def compare(first: str, second: str | None) -> None:
    """Compare two reports. With one id: a fork with its parent, or else its last two versions."""
    from deep_tui.export.compare import compare

    def side(name: str) -> tuple["Session", "Report"]:
        session_id, _, version = name.partition(":")
        session = _load(session_id)[0]
        if version and not version.isdecimal():
            raise UsageError(f"A report's version is a number, as in {session.id}:1.")
        return session, _report(session, int(version) if version else None)

    session, report = newer = side(second or first)
    if not (second or session.parent or report.version > 1):
        raise UsageError(f"Session {session.id} has one report and no parent. Name another session to compare it with.")
    older = side(first if second else session.parent or f"{session.id}:{report.version - 1}")
    click.echo(compare(older, newer).as_text())

"""A refresh's results in words."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import dropwhile

from deep_tui.errors import UsageError
from deep_tui.session.events import ReportPublished
from deep_tui.session.events.gathering import PageReread, PassageChange, RefreshAsked
from deep_tui.session.report import Emphasis, Section, cited_in
from deep_tui.session.state import Session
from deep_tui.strings import CJK, counted, one_line

_PIECE = re.compile(rf"[{CJK}]\s*|[^\s{CJK}]+\s*")
_AROUND = 10
"""How many unchanged words are shown on each side of a change."""
_LONGEST = 300


def require_a_report(session: Session) -> None:
    if not session.reports:
        raise UsageError(f"There is no report to refresh yet. Finish the research first: deep-tui resume {session.id}")


def asking(session: Session) -> RefreshAsked:
    require_a_report(session)
    return RefreshAsked()


def reached_nothing(pages: Sequence[PageReread]) -> bool:
    return bool(pages) and all(page.outcome == "unreachable" for page in pages)


def outcome_of(session: Session, refresh_id: str) -> tuple[Section | None, str]:
    """The section that says what changed, once its version is out, and the problem if no source was reached."""
    refresh = session.gathering.refreshes.get(refresh_id)
    if not (refresh and refresh.ended):
        return None, ""
    since = dropwhile(lambda each: not (isinstance(each, RefreshAsked) and each.id == refresh_id), session.events)
    version = next((each.report for each in since if isinstance(each, ReportPublished)), None)
    sections = version.sections if version and refresh.ended.matters else []
    changes = next((each for each in sections if each.kind == "changes"), None)
    return changes, refresh.ended.summary if reached_nothing(list(refresh.pages.values())) else ""


def cited_evidence(session: Session) -> set[str]:
    """The ids of what the latest report rests on, the figures behind its calculations included."""
    cited = cited_in(session.reports[-1].body) if session.reports else []
    inputs = (key for each in cited for key in session.source_of(each).inputs)
    return set(filter(session.is_usable, [*cited, *inputs]))


def standing(pages: Sequence[PageReread], skipped: int = 0) -> str:
    """`pages` hold only the changes to cited passages."""
    unreachable = sum(page.outcome == "unreachable" for page in pages)
    if reached_nothing(pages):
        return "No source could be reached, so nothing is known of changes."
    changed = sum(len(page.changes) for page in pages if page.outcome != "gone")
    gone = sum(page.outcome == "gone" and bool(page.changes) for page in pages)
    found = [f"{counted(changed, 'cited passage')} changed"] * bool(changed)
    found += [f"{counted(gone, 'cited page')} gone"] * bool(gone)
    said = [
        f"Read {counted(len(pages) - unreachable, 'source')} again: {', '.join(found) or 'no cited passage changed'}."
    ]
    if not pages:
        said = ["No source was read again."]
    if unreachable:
        said.append(f"{counted(unreachable, 'source')} could not be reached.")
    if skipped:
        said.append(f"{counted(skipped, 'cited source')} can't be read again (abstracts, snippets or tools' results).")
    return " ".join(said)


def told(change: PassageChange) -> tuple[str, list[Emphasis]]:
    """The words before and after, of which those that differ are bold."""
    if not (change.was and change.now):
        verb = "no longer says" if change.was else "now also says"
        return f"{verb} “{one_line(change.was or change.now, _LONGEST)}”", []
    was, now = _PIECE.findall(change.was), _PIECE.findall(change.now)
    matcher = SequenceMatcher(a=[word.strip() for word in was], b=[word.strip() for word in now], autojunk=False)
    edits = [edit for edit in matcher.get_opcodes() if edit[0] != "equal"] or [("replace", 0, len(was), 0, len(now))]
    text, emphasis = "", []
    for lead, words, spans in (("“", was, [e[1:3] for e in edits]), (" is now “", now, [e[3:5] for e in edits])):
        first, last = max(spans[0][0] - _AROUND, 0), spans[-1][1] + _AROUND
        text += lead + "…" * bool(first)
        for start, end in (span for span in spans if span[0] < span[1]):
            at = len(text) + len("".join(words[first:start]))
            emphasis.append(Emphasis(style="bold", start=at, end=at + len("".join(words[start:end]).rstrip())))
        text += "".join(words[first:last]).rstrip() + "…" * (last < len(words)) + "”"
    return text, emphasis

"""The answers that the user kept, such as a memo, each written as a file beside the report."""

import asyncio
from pathlib import Path

from deep_tui import paths
from deep_tui.export.catalogue import FORMATS
from deep_tui.export.edition import Edition, Marks, cited_pages
from deep_tui.export.files import safe_path, slug, write_file
from deep_tui.own_exports import is_own_export
from deep_tui.session.report import Report, Sentence, Verdict
from deep_tui.session.state import Session
from deep_tui.session.store import Store
from deep_tui.settings.model import NO_MODEL
from deep_tui.settings.research import CitationStyle

_NAME_LENGTH = 30
_CHANGED = "What it cites has changed or gone since this was written."
_RULED_OUT = "What it cites has been ruled out since this was written."


def kept_answers(session: Session) -> dict[str, Report]:
    """By their questions' ids. Each is a small report, so that every format can set it."""
    ended = (each.ended for each in session.gathering.refreshes.values() if each.ended)
    moved = {old: new for each in ended for old, new in each.moved.items()}

    def as_it_stands(sentence: Sentence) -> Sentence:
        keys = [key if session.is_usable(key) else moved.get(key, key) for key in sentence.evidence_ids]
        lost = [key for key in keys if not session.is_usable(key)]
        reason = _CHANGED if session.gathering.outdated.intersection(lost) else _RULED_OUT
        doubt = {"verdict": Verdict.UNCHECKED, "reason": reason} if lost else {}
        return sentence.model_copy(update={"evidence_ids": keys, **doubt})

    replies = ((session.dialogue.replies.get(key), title) for key, title in session.dialogue.kept.items())
    return {
        reply.asked_id: Report(
            version=1,
            title=title,
            sections=[reply.section.model_copy(update={"title": "Answer"}).map_sentences(as_it_stands)],
            written_by=reply.by or NO_MODEL,
            language=session.language,
            citation_style=session.citation_style,
            written_at=reply.at,
        )
        for reply, title in replies
        if reply and reply.section
    }


async def export_kept(
    session: Session,
    store: Store,
    format: str,
    beside: Path,
    *,
    marks: Marks = "doubts",
    citation_style: CitationStyle | None = None,
) -> list[Path]:
    """Beside report.md, "Memo to the board" is report-memo-to-the-board.md. Returns the files."""
    written: list[Path] = []
    load = FORMATS[format].load
    if load is None or FORMATS[format].suffix not in (".md", ".html", ".pdf", ".docx"):
        return written
    if not await asyncio.to_thread(paths.expand(beside).is_file):  # a pipe or a device has no neighbours
        return written

    def write(answer: Report, pages: dict[str, str]) -> None:
        name = slug(answer.title, _NAME_LENGTH) or "answer"
        path = beside.with_stem(f"{beside.stem}-{name}")
        path = path.with_stem(f"{path.stem}-{len(written) + 1}") if path in written else path
        # Only Markdown shows whether the user has edited our earlier export of it.
        replaceable = format != "markdown" and is_own_export(paths.expand(path))
        path, _ = safe_path(path, session, named=replaceable)
        write_file(path, load()(Edition(session, answer, marks, citation_style, pages)).content)
        written.append(path)

    for answer in kept_answers(session).values():
        pages = await cited_pages(session, store, answer) if FORMATS[format].shows_pages else {}
        await asyncio.to_thread(write, answer, pages)
    return written

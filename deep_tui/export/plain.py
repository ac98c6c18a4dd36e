"""The answer as plain text, for a terminal or a pipe."""

from deep_tui.export.citations import Citations, address_of, is_read_by_ocr, title_of
from deep_tui.export.labels import label, language_code
from deep_tui.export.tables.terminal import for_a_terminal
from deep_tui.session import events as ev
from deep_tui.session.layout import Inset, ItemList, Node, column_names, nest
from deep_tui.session.markdown import prefixed
from deep_tui.session.report import Cell, Report, Section, Sentence, Verdict
from deep_tui.session.state import Session
from deep_tui.settings.model import NO_MODEL
from deep_tui.strings import clean, one_line


def answer_text(session: Session, section: Section | None = None) -> str:
    """A follow-up's section or the report's first, with numbered citations and their addresses. Empty if neither."""
    report = session.report
    if section:
        report = Report(version=0, title=session.title, sections=[section], language=session.language)
    if report is None or not report.sections:
        return ""
    answer, language = section or report.body[0], language_code(report)
    if session.table.request and not section:
        tables = (block for each in report.body if each.kind == "documents" for block in each.blocks)
        answer = answer.model_copy(update={"blocks": [*answer.blocks, *tables]})
    citations = Citations(session, report, "numbered", language)

    def said(sentence: Sentence) -> str:
        verdict = sentence.verdict
        doubt = f"({verdict.symbol} {label(verdict, language)})" if sentence.doubtful else ""
        doubt = f"({label('background', language)})" if sentence.is_background else doubt
        text = clean(sentence.text).strip().replace("\n\n", "\n")  # a quoted list or table keeps its lines
        if sentence.kind == "code":  # a mark on its last line would be copied with it
            return f"{clean(sentence.text)}\n{citations.label(*sentence.evidence_ids)} {doubt}".rstrip()
        if verdict == Verdict.QUOTED and text.startswith("|"):  # a row means nothing without its header
            header = session.evidence[sentence.evidence_ids[0]].table_header if sentence.evidence_ids else ""
            text = text if header in text else f"{header}\n{text}"
        return " ".join(filter(None, [text, citations.label(*sentence.evidence_ids), doubt]))

    def filled(cell: Cell) -> str:
        return " ".join(map(said, cell.sentences)) or ("" if cell.blank else label("not_found", language))

    def written(node: Node) -> str:
        if isinstance(node, Inset):
            return prefixed("\n\n".join(map(written, node.children)), "> ", "> ")
        if isinstance(node, ItemList):
            markers = (f"{node.start + index}. " if node.numbered else "- " for index in range(len(node.items)))
            return "\n".join(
                prefixed("\n".join(map(written, [item.block, *item.children])), marker, " " * len(marker))
                for marker, item in zip(markers, node.items, strict=True)
            )
        if node.kind == "table":
            rows = [column_names(node), *(list(map(filled, row.cells)) for row in node.rows)]
            if session.table.request:
                return for_a_terminal(rows)
            return "\n".join(one_line(" | ".join(row)) for row in rows)
        return " ".join(map(said, node.sentences)) or clean(node.text)

    parts = list(map(written, nest(answer.blocks)))
    places: dict[str, list[str]] = {}
    for key in answer.cited():
        source = citations.source_of(key)
        ocr = label("ocr", language) if is_read_by_ocr(session.evidence[key], source) else ""
        title = ", ".join(filter(None, [title_of(source), citations.page(key), ocr]))
        places.setdefault(f"{title}: {address_of(source)}", []).append(key)
    parts.append("\n".join(f"{citations.label(*keys)} {place}" for place, keys in places.items()))
    return "\n\n".join(filter(None, parts))


def response_to(command_id: str, session: Session, since: int) -> str | None:
    """What a command was answered with, in the events from position `since` on."""
    parts = []
    for event in session.events[since:]:
        match event:
            case ev.Receipt() if event.command_id == command_id:
                parts.append(event.text)
            case ev.Answered() if event.id == command_id:
                parts.append(f"Answered: {session.dialogue.questions[event.question_id].text}")
            case ev.Replied() if event.asked_id == command_id:
                unanswered = f"{why_unanswered(event)} To research it: /add QUESTION"
                parts.append(answer_text(session, event.section) if event.section else unanswered)
            case ev.StepFailed(kind="interpret" | "reply") if event.subject == [command_id]:
                return "\n\n".join([*parts, f"{event.label} failed: {event.message}"])
    # Free text may both steer and ask.
    is_open = command_id in session.dialogue.asked and command_id not in session.dialogue.replies
    return "\n\n".join(parts) if parts and not is_open else None


def why_unanswered(reply: ev.Replied) -> str:
    if reply.by != NO_MODEL:
        return "The saved pages don't hold the answer."
    why = reply.stand_in or "Without a model, an answer can only quote them."
    return f"The saved pages don't hold the answer. {why}"

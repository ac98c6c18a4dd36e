"""A session as JSON, whatever its outcome."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from typing import Any

from deep_tui.errors import SessionError
from deep_tui.export.answers import kept_answers
from deep_tui.export.citations import is_read_by_ocr
from deep_tui.export.edition import Marks, choose_report
from deep_tui.export.markdown import to_markdown
from deep_tui.export.tables.names import with_corrected_names
from deep_tui.export.tables.sheet import as_published
from deep_tui.session.cells import CellContent, cells_of, row_name, shown_rows, table_evidence
from deep_tui.session.records import Evidence, Source
from deep_tui.session.report import Report, Section, Sentence, Verdict
from deep_tui.session.state import Session
from deep_tui.session.store import Store
from deep_tui.session.table_records import Row
from deep_tui.session.tags import tags_of
from deep_tui.session.usage import Tally
from deep_tui.settings import redact
from deep_tui.settings.research import CitationStyle

FORMAT = 1
Json = dict[str, Any]


async def to_json(
    session: Session,
    store: Store,
    version: int | None = None,
    *,
    marks: Marks = "doubts",
    citation_style: CitationStyle | None = None,
) -> Json:
    """Every id in it resolves, and every quote is `text[start:end]` of its source."""
    report = session.report if version is None else choose_report(session, version)
    sources, skipped = [], dict(_skipped(session))
    warnings = [session.damage] if session.damage else []
    for source in list(session.sources.values()):
        if not session.rules.of_the_user.allows_source(source, session.evidence, session.sources):
            skipped[source.url] = "Left out by the rules on domains and dates."
            continue
        try:
            sources.append(_source(source, await store.text(source.text_hash)))
        except SessionError as error:
            skipped[source.url] = str(error)
            warnings.append(f"{error} It is left out, with its quotes.")
    texts = {source["id"]: source["text"] for source in sources}
    evidence = {}
    tabled = as_published(session, version)
    for item in _wanted_evidence(session, report, table_evidence(tabled)):
        if item.source_id in texts and texts[item.source_id][item.start : item.end] == item.quote:
            evidence[item.id] = item
        elif item.source_id in texts:
            warnings.append(
                f"Quote {item.id} is not in its saved page and is left out. Run: deep-tui verify {store.id}"
            )
    read = {source["url"] for source in sources if not source["snippet_only"]}
    stop_reason = (session.ending and session.ending.stop_reason) or (report and report.stop_reason)
    return {
        "format": FORMAT,
        "id": session.id,
        "question": session.question,
        "title": session.title,
        "tags": tags_of(session),
        "status": session.status,
        "stop_reason": stop_reason.value if stop_reason else "",
        "message": redact(session.ending.message) if session.ending else "",
        "warnings": warnings,
        "model": session.model,
        "brief": session.brief.text if session.brief else "",
        "answers": [{"question": question, "answer": answer} for question, answer in session.dialogue.clarifications],
        "plan": _plan(session, None),
        "queries": [
            {"provider": provider, "query": query, "results": len(hits)}
            for (provider, query), hits in session.gathering.searches.items()
            if (provider, query) not in session.gathering.stale_searches
        ],
        "sources": sources,
        "skipped": [{"url": url, "cause": redact(cause)} for url, cause in skipped.items() if url not in read],
        "failures": [{"what": each.label, "cause": redact(each.message)} for each in session.outcomes.failures],
        "evidence": [_evidence(session, item, evidence) for item in evidence.values()],
        "follow_ups": await asyncio.to_thread(_follow_ups, session, evidence, marks, citation_style),
        "usage": _usage(session.usage)
        | {"seconds": round(session.elapsed, 1)}
        | {"by_role": {role: _usage(tally) for role, tally in session.usage.by_role.items()}},
        "report": await asyncio.to_thread(_report, session, report, evidence, marks, citation_style)
        if report
        else None,
        "table": _table(tabled, evidence) if session.table else None,
    }


def _wanted_evidence(session: Session, report: Report | None, in_table: list[str]) -> list[Evidence]:
    keys = [*(item.id for item in session.standing_evidence()), *(report.citation_numbers() if report else ())]
    keys += in_table
    keys += [key for cited in keys for key in session.source_of(cited).inputs]
    wanted = (session.evidence[key] for key in dict.fromkeys(keys) if key in session.evidence)
    rules, sources = session.rules.of_the_user, session.sources
    allowed = (item for item in wanted if rules.allows_source(sources[item.source_id], session.evidence, sources))
    return list(filter(rules.allows_words, allowed))


def _skipped(session: Session) -> Iterator[tuple[str, str]]:
    for each in session.gathering.rounds.values():
        yield from each.chosen.skipped.items() if each.chosen else ()
    yield from session.gathering.documents.unreadable.items() if session.gathering.documents else ()
    for failure in session.outcomes.failures:
        if failure.kind == "read":
            yield failure.subject[0], failure.message


def _source(source: Source, text: str) -> Json:
    fields = source.model_dump(exclude={"publication", "links", "inputs"})
    return fields | source.publication.model_dump() | {"text": text}


def _evidence(session: Session, item: Evidence, kept: dict[str, Evidence]) -> Json:
    source = session.sources[item.source_id]
    inputs = {"inputs": [key for key in source.inputs if key in kept]} if source.kind == "calculation" else {}
    return item.model_dump() | {"ocr": is_read_by_ocr(item, source)} | inputs


def _table(session: Session, kept: dict[str, Evidence]) -> Json:
    """A row's cells are in the order of the columns."""
    columns = [column.name for column in session.table.columns]

    def cells(row: Row) -> list[Json]:
        contents = cells_of(session, row).values()
        return [{"column": name} | _cell(each, kept) for name, each in zip(columns, contents, strict=True)]

    return {
        "columns": columns,
        "rows": [{"name": row_name(session, row), "cells": cells(row)} for row in shown_rows(session)],
    }


def _cell(content: CellContent, kept: dict[str, Evidence]) -> Json:
    cited, verdict = [key for key in content.evidence_ids if key in kept], content.verdict
    if cited != content.evidence_ids:
        verdict = Verdict.UNCHECKED if cited else Verdict.UNCITED
    return {
        "value": content.text,
        "evidence_ids": cited,
        "verdict": verdict and verdict.value,
        "state": content.state,
        "note": content.note,
        "values": [
            value.model_dump(exclude={"sentence"})
            | {"evidence_ids": [key for key in value.sentence.evidence_ids if key in kept]}
            for value in content.values
        ],
    }


def _plan(session: Session, parent: str | None) -> list[Json]:
    return [
        {"id": node.id, "title": node.title, "intent": node.intent, "topics": _plan(session, node.id)}
        for node in session.direction.children(parent)
    ]


def _report(
    session: Session, report: Report, kept: dict[str, Evidence], marks: Marks, citation_style: CitationStyle | None
) -> Json:
    report = report.model_copy(update={"sections": [_citing_only(kept, section) for section in report.sections]})
    report = with_corrected_names(session, report)
    verdicts = Counter(sentence.verdict for sentence in report.sentences() if sentence.listed)
    return {
        "title": report.title,
        "version": report.version,
        "written_by": report.written_by,
        "tally": {verdict.value: verdicts[verdict] for verdict in Verdict if verdicts[verdict]},
        "citation_numbers": report.citation_numbers(),
        "markdown": to_markdown(session, report, marks=marks, citation_style=citation_style),
        "sentences": [sentence for section in report.sections for sentence in _sentences(section)],
    }


def _citing_only(kept: dict[str, Evidence], section: Section) -> Section:
    """A verdict doesn't outlive the evidence that it was given on, and a removed quote goes from the text too."""

    def revised(sentence: Sentence) -> Sentence | None:
        cited = [key for key in sentence.evidence_ids if key in kept]
        if cited == sentence.evidence_ids:
            return sentence
        if not cited and sentence.verdict == Verdict.QUOTED:
            return None
        verdict = Verdict.UNCHECKED if cited else Verdict.UNCITED
        return sentence.model_copy(
            update={"evidence_ids": cited, "verdict": verdict, "reason": "Its evidence was removed."}
        )

    blocks = [block.map_sentences(revised) for block in section.blocks]
    return section.model_copy(update={"blocks": [each for each in blocks if each.sentences or each.rows or each.text]})


def _sentences(section: Section) -> list[Json]:
    return [
        sentence.model_dump(mode="json", exclude={"emphasis", "listed", "lost_ids"}) | {"section": section.title}
        for sentence in section.sentences()
        if sentence.listed
    ]


def _follow_ups(
    session: Session, kept: dict[str, Evidence], marks: Marks, citation_style: CitationStyle | None
) -> list[Json]:
    replies, documents = session.dialogue.replies, kept_answers(session)

    def document(answer: Report) -> Json:
        answer = answer.model_copy(update={"sections": [_citing_only(kept, each) for each in answer.sections]})
        markdown = to_markdown(session, answer, marks=marks, citation_style=citation_style)
        return {"title": answer.title, "markdown": markdown}

    def follow_up(key: str, question: str) -> Json:
        section = replies[key].section if key in replies else None
        return {
            "question": question,
            "sentences": _sentences(_citing_only(kept, section)) if section else [],
            "kept": document(documents[key]) if key in documents else None,
        }

    return [follow_up(key, asked.question) for key, asked in list(session.dialogue.asked.items())]


def _usage(tally: Tally) -> Json:
    return {name: getattr(tally, name) for name in ("model_calls", "prompt_tokens", "completion_tokens", "cost")}

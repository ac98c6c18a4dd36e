"""When a sentence loses its evidence, the same words in another source take its place."""

import asyncio

from deep_tui.research.work.context import Context
from deep_tui.session.records import Evidence, Source, evidence_id
from deep_tui.session.report import Sentence


async def copies_of(context: Context, lost: list[str], among: list[Source] | None = None) -> dict[str, Evidence]:
    """By the lost evidence's id, the same words in a source that may still be used, or `among` those given."""
    session = context.session
    rules, wanted = session.rules, [session.evidence[key] for key in lost]
    documents = await context.documents(among) if lost else []

    def copy(item: Evidence, source: Source, start: int) -> Evidence:
        end = start + len(item.quote)
        place = {"source_id": source.id, "start": start, "end": end, "page": source.page_at(start)}
        return item.model_copy(update={"id": evidence_id(source.id, start, end), **place})

    def find() -> dict[str, Evidence]:
        places = ((item, source, text.find(item.quote)) for item in wanted for source, text in reversed(documents))
        found = {item.id: copy(item, source, start) for item, source, start in places if start >= 0}
        return {key: item for key, item in found.items() if rules.allows_words(item)}

    return await asyncio.to_thread(find)


def standing_citations(sentence: Sentence, lost: list[str], copies: dict[str, Evidence]) -> list[str]:
    """The ids of what it can still cite."""
    kept = (key for key in sentence.evidence_ids if key in copies or key not in lost)
    return [copies[key].id if key in copies else key for key in kept]

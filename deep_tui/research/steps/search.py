"""One query to one provider."""

from deep_tui.research.context import Context
from deep_tui.research.steps.shortlist import rehearsing
from deep_tui.session.events import Searched
from deep_tui.session.records import Hit
from deep_tui.sources.documents import Found
from deep_tui.sources.readers import document_from_text


async def perform(context: Context) -> None:
    name, query = context.step.subject
    async with rehearsing(context):
        provider = context.services.provider(name)
        found = await provider.search(query, since=context.session.since, notify=context.notify)
    limits = context.settings.reading

    def keep(result: Found) -> Hit:
        """Text that came with the hit is saved, so the page needs no fetching."""
        if not result.text or not limits.min_characters <= len(result.text) <= limits.max_characters:
            return result.hit
        text = document_from_text(result.hit.title, result.text).text
        return result.hit.model_copy(update={"text_hash": context.store.save_text(text)})

    hits = await context.finish(lambda: [keep(result) for result in found])
    context.emit(Searched(provider=name, query=query, hits=hits))

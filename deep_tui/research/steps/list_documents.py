"""Find the user's documents, and those that can't be read."""

from deep_tui.research.context import Context
from deep_tui.session.events import DocumentsListed


async def perform(context: Context) -> None:
    listing = await context.services.documents.scan(context.notify)
    urls = list(listing.urls) if context.session.run.research.review else []
    context.emit(DocumentsListed(count=len(listing.urls), urls=urls, unreadable=dict(listing.unreadable)))

"""Find the user's documents, and those that can't be read."""

from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.session.events import DocumentsListed
from deep_tui.session.events.gathering import Refreshed
from deep_tui.session.state import Session


def listing_steps(session: Session) -> list[Step]:
    listed = session.gathering.documents
    # After a refresh, a new file is a new row. So is every file of a session that has become a review.
    is_stale = (
        listed is None
        or (listed.urls and any(each.at > listed.at for each in session.events_of(Refreshed)))
        or (listed.count and not listed.urls and session.table.is_review)
    )
    wanted = "docs" in session.run.providers and is_stale and not session.cut
    return unless_failed(session, [list_documents.step(label="Listing the documents", lane="search")] if wanted else [])


@step_type(on_failure="caveat")
async def list_documents(context: Context) -> None:
    listing = await context.services.documents.scan(context.notify)
    table = context.session.table
    urls = list(listing.urls) if table.is_review or (table.request and not table.request.rows) else []
    context.emit(DocumentsListed(count=len(listing.urls), urls=urls, unreadable=dict(listing.unreadable)))

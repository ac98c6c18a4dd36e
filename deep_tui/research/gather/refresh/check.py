"""Whether a report's sources still say what it cites. Nothing is written, and no model is asked."""

import asyncio
from dataclasses import dataclass

from deep_tui.notices import Notify, ignore
from deep_tui.research.gather.refresh.reread import can_be_reread, reread
from deep_tui.research.gather.refresh.telling import cited_evidence, reached_nothing, require_a_report, standing, told
from deep_tui.research.work.services import Services
from deep_tui.session.events.gathering import PageReread
from deep_tui.session.records import Hit, Source
from deep_tui.session.state import Session
from deep_tui.session.store import Store
from deep_tui.settings import Settings
from deep_tui.sources.documents import Document
from deep_tui.strings import counted, text_hash
from deep_tui.urls import place


@dataclass(frozen=True)
class SourceCheck:
    pages: list[PageReread]
    """With only the changes to passages that the report cites."""
    skipped: int
    """How many cited sources are of a kind that can't be read again."""

    @property
    def changed(self) -> bool:
        return any(page.changes for page in self.pages)

    @property
    def failed(self) -> bool:
        """Not one source was reached, so nothing is known."""
        return reached_nothing(self.pages)

    @property
    def text(self) -> str:
        lines = [standing(self.pages, self.skipped)]
        for page in self.pages:
            if page.outcome in ("gone", "unreachable"):
                lines.append(f"{'Gone' if page.outcome == 'gone' else 'Not reached'}: {place(page.url)}: {page.cause}")
            else:
                lines += dict.fromkeys(f"Changed: {place(page.url)}: {told(change)[0]}" for change in page.changes)
        return "\n".join(lines)


async def check_sources(session: Session, store: Store, settings: Settings, notify: Notify = ignore) -> SourceCheck:
    """`settings` are the session's own, as `Run.open` gives them."""
    require_a_report(session)
    cited = cited_evidence(session)
    urls = sorted({session.source_of(key).url for key in cited})
    held = [source for url in urls if (source := session.source_at(url)) and can_be_reread(source)]
    services, slots = Services(settings, session.id, notify), asyncio.Semaphore(settings.research.concurrency)

    async def unsaved(hit: Hit, document: Document) -> Source:
        return Source(id="", url=hit.url, title=document.title, text_hash=text_hash(document.text))

    async def check(source: Source) -> PageReread:
        async with slots:
            page = await reread(source, session, store, services, notify, unsaved)
        return page.model_copy(update={"changes": [each for each in page.changes if each.evidence_id in cited]})

    notify(f"Reading {counted(len(held), 'cited source')} again")
    try:
        return SourceCheck(await asyncio.gather(*map(check, held)), len(urls) - len(held))
    finally:
        await services.aclose()

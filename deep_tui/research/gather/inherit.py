"""Take over the sources of the sessions that the user chose to start from, as they were saved and dated."""

import asyncio

from deep_tui.errors import SessionError, SourceError
from deep_tui.library.earlier_work import sources_of
from deep_tui.research.work.context import Context
from deep_tui.research.work.step import Step, unless_failed
from deep_tui.research.work.step_type import step_type
from deep_tui.session.events import PageRead, Remarked
from deep_tui.session.events.filing import SourcesInherited
from deep_tui.session.grants import Grants
from deep_tui.session.state import Session
from deep_tui.strings import counted


def inheriting_steps(session: Session) -> list[Step]:
    """All else waits for it, or the same pages would be fetched again."""
    taken = {key for event in session.events_of(SourcesInherited) for key in event.session_ids}
    wanted = [key for key in session.run.from_sessions if key not in taken]
    return unless_failed(session, [inherit.step(*wanted, label="Taking over earlier sources")] if wanted else [])


@step_type(on_failure="caveat")
async def inherit(context: Context) -> None:
    session, session_ids = context.session, list(context.step.subject)
    if not set(session_ids) <= set(context.settings.search.sessions):
        raise SourceError("Those sessions were not chosen on this machine. Name them with --from.", temporary=True)
    count = damaged = 0
    for saved in await asyncio.to_thread(sources_of, session_ids):
        source = saved.source
        if session.source_at(source.url) or not session.allows_source(source):
            continue
        try:
            text = await saved.store.text(source.text_hash)
        except SessionError:
            damaged += 1
            continue
        await asyncio.to_thread(context.store.save_text, text)
        if await asyncio.to_thread(saved.may_be_read_again):
            await asyncio.to_thread(Grants(session.id).grant, source.url)
        context.emit(PageRead(source=source))
        count += 1
    if damaged:
        context.emit(
            Remarked(text=f"{counted(damaged, 'saved page')} of the earlier work can't be used: damaged or gone.")
        )
    context.emit(SourcesInherited(session_ids=session_ids, count=count))

"""One stretch of research by the session's writer, from RunStarted to RunEnded."""

import asyncio
from collections.abc import Callable

from deep_tui.errors import DeepTuiError
from deep_tui.notices import from_any_thread
from deep_tui.research.engine import ending
from deep_tui.research.engine.orchestrator import Orchestrator
from deep_tui.research.methods import method_of
from deep_tui.research.run_settings import with_model
from deep_tui.research.work.context import Context
from deep_tui.research.work.ledger import Ledger, StepMeter
from deep_tui.research.work.services import Services
from deep_tui.research.work.step import Lane, Step
from deep_tui.research.work.step_type import STEP_TYPES
from deep_tui.session import events as ev
from deep_tui.session.state import Session
from deep_tui.session.store import Store
from deep_tui.settings import Settings, redact
from deep_tui.strings import one_line

_POLL_SECONDS = 0.05
_LOCAL_SLOTS = 2
"""Ranking is bound by the processor, so more at once would only starve the event loop."""


class Runner:
    def __init__(
        self, session: Session, store: Store, settings: Settings, emit: Callable[[ev.Event | ev.Signal], None]
    ):
        notify = from_any_thread(lambda message: emit(ev.Notice("", one_line(redact(message)))))
        self._session, self._store, self._settings, self._emit = session, store, settings, emit
        self._model_slots: dict[str, int] = {}
        self.services = Services(settings, session.id, notify)
        self.ledger = Ledger(session, emit)
        self.orchestrator = Orchestrator(session, self._perform, self._slots, emit)
        self.error: Exception | None = None

    def wake(self) -> None:
        self.orchestrator.wake()
        self.ledger.wake()

    async def run(self, read_inbox: Callable[[], None]) -> ev.RunEnded:
        session = self._session
        helpers = [
            asyncio.create_task(self._poll(read_inbox)),
            asyncio.create_task(self.services.warm_up(session.model if session.uses_model else None)),
        ]
        try:
            await self.orchestrator.run()
            return ending.conclude(session)
        except asyncio.CancelledError:
            return ending.interrupted(session)
        except Exception as error:
            self.error = error
            cause = str(error) if isinstance(error, DeepTuiError) else f"deep-tui met an unexpected {error!r}."
            return ending.failed(session, one_line(redact(cause)))
        finally:
            for helper in helpers:
                helper.cancel()

    async def _poll(self, read_inbox: Callable[[], None]) -> None:
        try:
            while True:
                await asyncio.sleep(_POLL_SECONDS)
                read_inbox()
                self.ledger.watch_clock()
        except Exception as error:
            self.orchestrator.abort(error)

    async def _perform(self, step: Step) -> None:
        session, declared = self._session, STEP_TYPES[step.kind]
        meter = StepMeter(step, declared.budget_share, session, self.ledger, self._emit)
        await declared.perform(
            Context(step, session, method_of(session), self._store, self.services, meter, self._emit)
        )

    def _slots(self, lane: Lane) -> int:
        if lane != "model":
            return _LOCAL_SLOTS if lane == "local" else self._settings.research.concurrency
        model = self._session.model
        if model not in self._model_slots:
            self._model_slots[model] = with_model(self._settings, model).model.slots
        return self._model_slots[model]

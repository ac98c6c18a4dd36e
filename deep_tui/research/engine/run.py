"""An open session. The workstation, the command line and the servers all work through this."""

import asyncio
import shutil
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from deep_tui.errors import ModelUnavailableError, SessionError, UsageError
from deep_tui.library.sessions import find_session
from deep_tui.research import run_settings
from deep_tui.research.engine.due import due_steps
from deep_tui.research.steering import commands, receipts
from deep_tui.research.work.step import Step
from deep_tui.session import events as ev
from deep_tui.session.fold import apply
from deep_tui.session.grants import Grants
from deep_tui.session.operations import AddNode, Adjust, Deepen, Operation
from deep_tui.session.state import Session
from deep_tui.session.store import Store
from deep_tui.settings import Overrides, Settings, load_env_file
from deep_tui.settings.model import NO_MODEL
from deep_tui.strings import one_line

if TYPE_CHECKING:
    from deep_tui.research.engine.runner import Runner

Listener = Callable[[ev.Event | ev.Signal], None]
_FOLLOW_SECONDS = 0.05
_SUMMARISED = (ev.RunStarted, ev.RunEnded, ev.Scoped, ev.PlanChanged, ev.Receipt, ev.Answered, ev.Filing, ev.Checked)


class Run:
    """It writes the session while it researches, and otherwise follows whichever process does."""

    def __init__(self, store: Store, session: Session, settings: Settings, flags: Overrides, interactive: bool) -> None:
        self.store, self.session, self.settings = store, session, settings
        self.error: Exception | None = None
        """What ended the last run early."""
        self._flags, self._interactive = flags, interactive
        self._listeners: list[Listener] = []
        self._runner: Runner | None = None
        self._tasks: list[asyncio.Task[None]] = []
        self._posted: set[str] = set()
        self._follower = asyncio.create_task(self._follow())

    @classmethod
    async def create(
        cls, question: str, settings: Settings, *, interactive: bool = True, request: ev.Event | None = None
    ) -> "Run":
        """Start researching. Listeners that subscribe before the next await miss only the events that start it.

        `request` is recorded with the question, and says that something other than a report is wanted.
        """
        question = commands.user_text(question, "question")
        settings = await asyncio.to_thread(run_settings.located, settings)
        await _load_engine()
        store = Store.create()
        store.try_lock()
        run = cls(store, Session(store.id), settings, {}, interactive)
        try:
            run._emit(ev.SessionCreated(question=question))
            if request:
                run._emit(request)
            run._start(resumed=False)
        except SessionError:
            await run.close()
            if not run.session.events:
                shutil.rmtree(store.folder, ignore_errors=True)
            raise
        return run

    @classmethod
    async def open(
        cls, session_id: str, settings: Settings, flags: Overrides | None = None, *, interactive: bool | None = True
    ) -> "Run":
        """Nothing is contacted or written until it is steered or resumed.

        With `interactive` None it is opened for a server's caller: it asks questions only if it did before. Like a
        session from someone else, it is then held to the budget in the settings.
        """

        def read() -> tuple[Store, Session, Settings, Overrides]:
            store = find_session(session_id)
            session = store.load()
            own = interactive is not None and Grants(session.id).settings()
            given = {**({} if own else run_settings.tighter_budget(session, settings)), **(flags or {})}
            return store, session, run_settings.settings_for(session, settings, given), given

        store, session, merged, given = await asyncio.to_thread(read)
        return cls(store, session, merged, given, session.run.interactive if interactive is None else interactive)

    @property
    def running(self) -> list[Step]:
        return self._runner.orchestrator.running if self._runner else []

    @property
    def is_writer(self) -> bool:
        return self.store.is_writer

    @property
    def is_live(self) -> bool:
        """Whether any process is researching it."""
        return self.session.ending is None and self.store.has_writer()

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Listeners are called on the event loop, after the fold. Returns the way to unsubscribe."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener) if listener in self._listeners else None

    async def steer(self, text: str, scope: str | None = None) -> str:
        """A command, free text, or the answer to an open question. Returns the id that its receipt will carry."""
        return await self.send(commands.parse(text, scope, self.session))

    async def apply(self, operations: list[Operation], label: str) -> str:
        return await self.send(ev.Steered(text=one_line(label), operations=operations))

    async def answer(self, question_id: str, text: str) -> str:
        if question_id not in self.session.dialogue.questions or question_id in self.session.dialogue.answers:
            raise UsageError("That question is not waiting for an answer.")
        return await self.send(
            ev.Answered(question_id=question_id, text=text.strip() and commands.user_text(text, "answer"))
        )

    async def rename(self, title: str) -> str:
        return await self.send(ev.Renamed(title=one_line(commands.user_text(title, "title"), 200)))

    async def send(self, command: ev.Command) -> str:
        if not self._runner and not isinstance(command, ev.Filing):
            await _load_engine()
        await self._check_model(command)
        self._grant(command)
        if self._runner:
            self._emit(command)
        elif not self._take_over():
            self.store.post(command)
            self._posted.add(command.id)
        elif isinstance(command, ev.Filing):
            try:
                self._emit(command)
            finally:
                self.store.unlock()
        else:
            self._start(resumed=False, first=command)
        return command.id

    async def resume(self) -> None:
        await asyncio.to_thread(load_env_file, self.settings.config_root)  # a key may have been mended
        await _load_engine()
        for _ in range(5):  # a process that only looks at the lock holds it for a moment
            if self._runner:
                break
            if self._take_over():
                return self._start(resumed=True, first=self._search_of_new_sources())
            await asyncio.sleep(_FOLLOW_SECONDS)
        if not self._runner:
            raise SessionError(
                f"Session {self.session.id} is running in another process. "
                f"Watch it with deep-tui open {self.session.id}, or use deep-tui steer."
            )
        if self.session.direction.paused or self.session.held:
            await self.steer("/resume")
        return None

    async def wait(self) -> Session:
        """Until this process has stopped researching it, and what it sent has arrived."""
        while self._tasks or not (self._posted <= self.session.dialogue.command_ids or self._follower.done()):
            await (asyncio.wait(self._tasks) if self._tasks else asyncio.sleep(_FOLLOW_SECONDS))
        return self.session

    async def close(self) -> None:
        """A run that is under way is interrupted, resumably."""
        self._follower.cancel()
        await asyncio.sleep(0)  # a task that is cancelled before its first step would not record its ending
        if self._runner:
            self._tasks[-1].cancel()
        await asyncio.wait([self._follower, *self._tasks])
        self.store.unlock()

    def _search_of_new_sources(self) -> ev.Command | None:
        """Finished topics would otherwise never see a provider or folder that a resume's flags add."""
        added = set(self.settings.search.active) - set(self.session.run.providers)
        given = added and self.session.report and self._flags.keys() & {"search.providers", "search.docs"}
        return ev.Steered(text=f"Search {', '.join(sorted(added))} too", operations=[Deepen()]) if given else None

    async def _check_model(self, command: ev.Command) -> None:
        for operation in (command.operations or []) if isinstance(command, ev.Steered) else []:
            if isinstance(operation, Adjust) and operation.model not in (None, NO_MODEL):
                from deep_tui.llm.routes import check_model

                try:
                    await check_model(run_settings.with_model(self.settings, operation.model or "").model)
                except ModelUnavailableError as error:
                    raise UsageError(str(error)) from None

    def _grant(self, command: ev.Command) -> None:
        for operation in (command.operations or []) if isinstance(command, ev.Steered) else []:
            files = (
                [url for url in operation.links if url.startswith("file:")] if isinstance(operation, AddNode) else []
            )
            for resource in [operation.model] if isinstance(operation, Adjust) and operation.model else files:
                Grants(self.session.id).grant(resource)

    def _take_over(self) -> bool:
        if not self.session.damage and not self.store.try_lock():
            return False
        try:
            self._catch_up()
            if self.session.damage:
                raise SessionError(self.session.damage)
            self.store.migrate(self.session)
        except SessionError:
            self.store.unlock()
            raise
        return True

    def _catch_up(self) -> None:
        for event in () if self.session.damage else self.store.catch_up(self.session):
            self._tell(event)

    async def _follow(self) -> None:
        try:
            while True:
                await asyncio.sleep(_FOLLOW_SECONDS)
                if not self.is_writer:
                    self._catch_up()
                    # The writer may have ended before it saw what we left in its inbox.
                    if not self._posted <= self.session.dialogue.command_ids and self._take_over():
                        self._start(resumed=False)
        except SessionError as error:
            self.error = error
            self._tell(ev.Notice("", str(error)))

    def _start(self, resumed: bool, first: ev.Command | None = None) -> None:
        session, self.error = self.session, None
        try:
            run_settings.remember(self.settings, session.id)
            self._emit(
                run_settings.run_started(
                    session, self.settings, self._flags, interactive=self._interactive, resumed=resumed
                )
            )
            self._flags = {}  # they are recorded now, and later steers win over them
            self._read_inbox()
            if first:
                self._emit(first)
        except BaseException:
            self.store.unlock()
            raise
        self._runner = _runner_class()(session, self.store, self.settings, self._emit)
        self._tasks.append(asyncio.create_task(self._research(self._runner)))
        self._tasks[-1].add_done_callback(self._tasks.remove)

    async def _research(self, runner: "Runner") -> None:
        ended = await runner.run(self._read_inbox)
        self._runner, self.error = None, runner.error
        try:
            self.store.append(ended)
            recorded = True
        except SessionError:
            recorded = False  # with a full disk the ending can still be shown
        apply(self.session, ended)
        self._summarise()
        if not recorded:
            self.session.events.pop()
        self.store.unlock()
        self._tell(ended)
        await runner.services.aclose()

    def _read_inbox(self) -> None:
        for command in self.store.collect():
            if command.id not in self.session.dialogue.command_ids:
                self._emit(command)

    def _emit(self, event: ev.Event | ev.Signal) -> None:
        """The log comes first, so that the live session never holds what a reload would not."""
        if isinstance(event, ev.Signal):
            return self._tell(event)
        receipt = receipts.begin(event, self.session)
        self.store.append(event)
        apply(self.session, event)
        if isinstance(event, _SUMMARISED):
            self._summarise()
        self._tell(event)
        if receipt:
            stopped = self._runner.orchestrator.cancel_all_but(due_steps(self.session)) if self._runner else []
            self._emit(receipt.finish(self.session, stopped))
        return self._runner.wake() if self._runner else None

    def _summarise(self) -> None:
        with suppress(SessionError):  # it can be made again from the log
            self.store.write_summary(self.session)

    def _tell(self, event: ev.Event | ev.Signal) -> None:
        for listener in list(self._listeners):
            try:
                listener(event)
            except Exception as error:  # a closed terminal must not end the research
                asyncio.get_running_loop().call_exception_handler({"message": "A listener failed", "exception": error})


async def _load_engine() -> None:
    """Running steps imports much that opening a saved session doesn't need."""
    await asyncio.to_thread(_runner_class)


def _runner_class() -> type["Runner"]:
    from deep_tui.research.engine.runner import Runner

    return Runner

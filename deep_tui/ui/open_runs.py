"""The sessions that the workstation has open. Each has one `Run`, which goes on whichever screen is showing."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from deep_tui.settings import Overrides, Settings

if TYPE_CHECKING:
    from deep_tui.research.engine.run import Run
    from deep_tui.session.events import Event

_MENDABLE = {"model", "search", "fetch", "budget"}


def _import_run() -> type["Run"]:
    from deep_tui.research.engine.run import Run

    return Run


class OpenRuns(Mapping[str, "Run"]):
    """By session id. Creating and opening raise DeepTuiError."""

    def __init__(self, settings: Callable[[], Settings], flags: Overrides, opened: Callable[["Run"], None]) -> None:
        self._settings, self._flags, self._opened = settings, flags, opened
        self._runs: dict[str, Run] = {}
        self._opened_with: dict[str, Settings] = {}

    def __getitem__(self, session_id: str) -> "Run":
        return self._runs[session_id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._runs)

    def __len__(self) -> int:
        return len(self._runs)

    async def create(self, question: str, settings: Settings, request: "Event | None" = None) -> "Run":
        run_class = await asyncio.to_thread(_import_run)
        return self._keep(await run_class.create(question, settings, request=request))

    async def open(self, session_id: str) -> "Run":
        if session_id in self:
            return self[session_id]
        run_class = await asyncio.to_thread(_import_run)
        run = await run_class.open(session_id, self._settings(), flags=self._flags)
        if run.session.id not in self:
            return self._keep(run)
        await run.close()  # it was opened twice at once
        return self[run.session.id]

    async def with_mended_settings(self, run: "Run") -> "Run":
        """A new `Run` in its place if the user has changed settings since it was opened, or else the same one."""
        if run.is_writer or not (mended := self._mended(run.session.id)):
            return run
        reopened = await run.open(run.session.id, self._settings(), flags={**self._flags, **mended})
        outdated = self[run.session.id]
        self._keep(reopened)
        await outdated.close()
        return reopened

    async def close(self, session_id: str) -> None:
        if run := self._runs.pop(session_id, None):
            await run.close()

    async def close_all(self) -> list[str]:
        """Returns the ids of those whose research this interrupted."""
        interrupted = [key for key, run in self.items() if run.is_writer and not run.session.ending]
        await asyncio.gather(*(run.close() for run in self.values()), return_exceptions=True)
        return interrupted

    def _keep(self, run: "Run") -> "Run":
        self._runs[run.session.id], self._opened_with[run.session.id] = run, self._settings()
        self._opened(run)
        return run

    def _mended(self, session_id: str) -> dict[str, Any]:
        now, then = self._settings().model_dump(include=_MENDABLE), self._opened_with[session_id].model_dump()
        return {
            f"{section}.{name}": value
            for section, values in now.items()
            for name, value in values.items()
            if value != then[section][name]
        }

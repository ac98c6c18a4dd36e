"""A screen can close during any await. What it had begun then ends with it, so no worker has to check for that."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from textual.await_complete import AwaitComplete
from textual.dom import DOMNode
from textual.screen import Screen
from textual.worker import Worker
from textual.worker_manager import WorkerManager

if TYPE_CHECKING:
    from deep_tui.ui.app import DeepTuiApp

Result = TypeVar("Result")


def is_open(node: DOMNode) -> bool:
    """False from the moment that its screen or the app begins to close, while its widgets are still there."""
    app = node.app
    stacked = node is app or any(screen in app.screen_stack for screen in node.ancestors_with_self)
    return app.is_running and node.is_attached and stacked


class ScreenWorkers(WorkerManager):
    """Textual cancels a widget's workers only after its children are gone, and starts new ones until then."""

    def add_worker(self, worker: Worker[Any], start: bool = True, exclusive: bool = True) -> None:
        super().add_worker(worker, start, exclusive)
        self.cancel_orphans()

    def cancel_orphans(self) -> None:
        for worker in self:
            if worker.node.parent and not is_open(worker.node):  # one without a parent is yet to be mounted
                worker.cancel()


class BaseScreen(Screen[Result]):
    """Every screen of ours is one. Work that must outlast it belongs to the app, and answers through `call_later`."""

    app: "DeepTuiApp"

    _put_off: Callable[[], object] | None = None

    def on_prune(self) -> None:  # type: ignore[override]  # Textual calls the handler of every class
        self.app.workers.cancel_orphans()

    def dismiss(self, result: Result | None = None) -> AwaitComplete:
        """Textual would close whichever screen is on top. One that is covered closes when it is in front again."""
        if self.is_active:
            return super().dismiss(result)
        self._put_off = partial(self.dismiss, result)
        return AwaitComplete()

    def on_screen_resume(self) -> None:
        if self._put_off:
            self._put_off()

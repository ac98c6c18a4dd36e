"""The outside world as one run sees it. Each part is set up when it is first needed."""

import asyncio
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from deep_tui.analysts.builtin import BuiltinAnalyst
from deep_tui.errors import DeepTuiError, ModelUnavailableError
from deep_tui.llm import gateway
from deep_tui.llm.reranking import Reranker
from deep_tui.notices import Notify, ignore
from deep_tui.ranking.cross_encoder import load_cross_encoder
from deep_tui.ranking.ranker import Ranker
from deep_tui.research.run_settings import with_model
from deep_tui.session.grants import Grants
from deep_tui.settings import Settings
from deep_tui.settings.web import SEARCH_SERVICES
from deep_tui.sources import readers
from deep_tui.sources.documents import SearchProvider
from deep_tui.sources.local.folders import LocalDocuments
from deep_tui.sources.tools.servers import ToolServer
from deep_tui.sources.web import Web
from deep_tui.text.words import terms

if TYPE_CHECKING:
    from deep_tui.analysts.model import ModelAnalyst
    from deep_tui.llm.client import ModelClient
    from deep_tui.llm.meter import Meter
    from deep_tui.sources.search.provider import Adapter


class Services:
    def __init__(self, settings: Settings, session_id: str, notify: Notify) -> None:
        self.settings = settings
        self.web = Web(settings)
        self.ranker = Ranker(settings, notify)
        self.reranker = Reranker(settings, notify)
        self.builtin = BuiltinAnalyst(settings, notify)
        self.tool_servers = {name: ToolServer(name, settings) for name in settings.tools.servers}
        self._session_id = session_id
        self._grants = Grants(session_id)
        self._clients: dict[str, asyncio.Task[ModelClient]] = {}

    @cached_property
    def documents(self) -> LocalDocuments:
        return LocalDocuments(self.settings.search.docs, self.settings, all_if_few=True)

    async def provider(self, name: str, language: str, model: str | None, meter: "Meter") -> SearchProvider:
        """`model` and `meter` are for the model's own search."""
        if name == "library":
            from deep_tui.library.past_sessions import PastSessions

            return PastSessions(self.settings, exclude=self._session_id)
        if name == "docs":
            return self.documents
        adapter = None
        if _goes_through_litellm(name):
            client = await self.client(model) if model and name == "model" else None
            adapter = await asyncio.to_thread(_litellm_adapter, name, client, meter)
        return self.web.provider(name, language=language, adapter=adapter)

    def may_read(self, path: Path) -> bool:
        """Only what the user named on this machine, whatever the log says."""
        inside = any(Path(os.path.normpath(path)).is_relative_to(root) for root in self.settings.search.docs)
        return inside or self._grants.allows(path.as_uri())

    async def client(self, model: str) -> "ModelClient":
        if model not in self._clients:
            if model != self.settings.model.name and not self._grants.allows(model):
                raise ModelUnavailableError(f"{model} was not chosen on this machine. Choose one with --model.")
            self._clients[model] = asyncio.create_task(self._connect(model))
        return await asyncio.shield(self._clients[model])

    async def analyst(self, model: str, meter: "Meter") -> "ModelAnalyst":
        client = await self.client(model)
        from deep_tui.analysts.model import ModelAnalyst  # connecting has imported it

        return ModelAnalyst(client, meter)

    async def _connect(self, model: str) -> "ModelClient":
        def load() -> "ModelClient":
            import deep_tui.analysts.model  # noqa: F401 - here, off the event loop
            from deep_tui.llm.client import ModelClient

            return ModelClient(with_model(self.settings, model))

        client = await asyncio.to_thread(load)
        await client.warm_up()
        return client

    async def warm_up(self, model: str | None) -> None:
        """Slow imports overlap the first search. What goes wrong is reported by the step that needs it."""
        if model or any(map(_goes_through_litellm, self.settings.search.active)):
            gateway.start()
        with suppress(DeepTuiError):
            # Imports share one interpreter, so they go in the order in which the run needs them.
            if set(self.settings.search.active) - {"docs", "library"}:
                await self.web.warm_up(self.settings.search.active)
                await readers.warm_up()
            await asyncio.to_thread(terms, "stop words")
            if model:
                await self.client(model)
                await asyncio.to_thread(load_cross_encoder, self.settings.ranking, "en", ignore, download=False)

    async def aclose(self) -> None:
        for task in self._clients.values():
            task.cancel()
        clients = await asyncio.gather(*self._clients.values(), return_exceptions=True)
        await asyncio.gather(
            self.web.aclose(),
            *(server.aclose() for server in self.tool_servers.values()),
            *(client.aclose() for client in clients if not isinstance(client, BaseException)),
        )


def _goes_through_litellm(name: str) -> bool:
    return name in SEARCH_SERVICES and SEARCH_SERVICES[name].through_litellm


def _litellm_adapter(name: str, client: "ModelClient | None", meter: "Meter") -> "Adapter":
    from deep_tui.llm.model_search import model_adapter
    from deep_tui.llm.search import litellm_adapter

    return model_adapter(client, meter) if name == "model" else litellm_adapter(name)

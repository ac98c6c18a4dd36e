"""One small, real use of each part, through the client that a run would use."""

import asyncio
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

from deep_tui import paths
from deep_tui.checking.entailment import load_entailment
from deep_tui.doctor import diagnosis
from deep_tui.doctor.diagnosis import PAGE, QUERY
from deep_tui.doctor.subject import Caution
from deep_tui.errors import SourceError, UsageError
from deep_tui.library.sessions import list_sessions
from deep_tui.llm.prompt_copies import remarks_on_copies
from deep_tui.llm.prompts import Templates
from deep_tui.llm.reranking import Reranker
from deep_tui.notices import Notify, ignore
from deep_tui.ranking.cross_encoder import load_cross_encoder
from deep_tui.ranking.embedding import load_embedder
from deep_tui.ranking.quotes import Quote
from deep_tui.session.records import Evidence, Source
from deep_tui.settings import Settings
from deep_tui.sources.local.folders import LocalDocuments
from deep_tui.sources.readers import read_bytes
from deep_tui.strings import counted, text_hash
from deep_tui.text.passages import Passage
from deep_tui.urls import place

_SAMPLE = b"<title>Test</title><p>This page is read on this machine, to see that the parser starts and finds its text."


async def folders(settings: Settings) -> str:
    def write_to_each() -> None:
        for folder in (settings.config_root, paths.sessions_dir(), paths.cache_dir()):
            try:
                tempfile.TemporaryFile(dir=paths.private_dir(folder)).close()
            except OSError as error:
                raise UsageError(
                    f"Can't write to {folder}: {error.strerror}. Mend its permissions, or set DEEP_TUI_HOME."
                ) from error

    await asyncio.to_thread(write_to_each)
    return f"Settings in {settings.config_root}, sessions in {paths.sessions_dir()}."


async def prompts(settings: Settings) -> str | Caution:
    await asyncio.to_thread(Templates, settings.config_root)
    remarks = await asyncio.to_thread(remarks_on_copies, settings.config_root)
    return Caution("Every template loads.", " ".join(remarks)) if remarks else "Every template loads."


async def library(settings: Settings) -> str:
    return f"{counted(len(await asyncio.to_thread(list_sessions)), 'saved session')} to search."


async def documents(settings: Settings) -> str:
    listing = await LocalDocuments(settings.search.docs, settings).scan(ignore)
    skipped = next((f" Skipped {place(url)}: {cause}" for url, cause in listing.unreadable.items()), "")
    if not listing.urls:
        raise SourceError(f"No document can be read.{skipped} Correct --docs or search.docs.")
    return f"{counted(len(listing.urls), 'document')} read, {len(listing.unreadable)} unreadable.{skipped}"


async def own_reader(settings: Settings) -> str:
    reading = settings.reading.model_copy(update={"min_characters": 1})
    await read_bytes(_SAMPLE, url=PAGE, settings=reading, content_type="text/html")
    return "Pages are read on this machine."


async def web_page(settings: Settings) -> str:
    return await diagnosis.direct_reader(settings)


async def wikipedia_page(settings: Settings) -> str | Caution:
    """A run goes on without this one site, so its refusal is no failure."""
    try:
        return await diagnosis.wikipedia_pages(settings)
    except SourceError as error:
        return Caution(str(error), "Until then, runs go without Wikipedia.")


async def cross_encoder(settings: Settings) -> str | Caution:
    ranking = settings.ranking
    return await _small_model(ranking.cross_encoder_model, partial(load_cross_encoder, ranking, "en", download=False))


async def embeddings(settings: Settings) -> str | Caution:
    name = settings.ranking.embedding_model
    return await _small_model(name, lambda notify: load_embedder(True, notify, download=False, name=name))


async def entailment(settings: Settings) -> str | Caution:
    ranking = settings.ranking
    return await _small_model(ranking.entailment_model, partial(load_entailment, ranking, "en", download=False))


async def _small_model(name: str, load: Callable[[Notify], object]) -> str | Caution:
    if not find_spec("onnxruntime"):
        return Caution("It is left out: onnxruntime is missing, as on Intel Macs.", "Runs work without it, less well.")
    problems: list[str] = []
    if await asyncio.to_thread(load, problems.append):
        return f"{name} runs on this machine."
    if problems:
        raise SourceError(problems[0])
    return f"{name} is not on this machine yet. The first run fetches it."


async def reranking(settings: Settings) -> str:
    source = Source(id="test", url=PAGE, title="Test", text_hash=text_hash(""))
    texts = ("Changes go to a log first.", "Tea grows on hills.")
    problems: list[str] = []
    await Reranker(settings, problems.append).rerank(
        QUERY, [Quote(Evidence.of(source, Passage(0, 0, t)), source) for t in texts]
    )
    if problems:
        raise SourceError(problems[0])
    return f"{settings.ranking.rerank_model} scored two passages."

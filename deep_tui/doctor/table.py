"""Everything that can be tested. A new service is one more row."""

import os
from functools import partial

from deep_tui.doctor import connections, diagnosis, models, probes
from deep_tui.doctor.subject import Subject
from deep_tui.llm.gateway.network import loopback_host
from deep_tui.llm.routes import model_names
from deep_tui.settings import Settings
from deep_tui.settings.model import NO_MODEL, Role
from deep_tui.settings.web import READER_SERVICES, SEARCH_SERVICES
from deep_tui.settings.web_service import Service


def subjects(settings: Settings) -> list[Subject]:
    search, readers, ranking = settings.search.active, settings.fetch.readers, settings.ranking
    return [
        Subject("Folders", True, probes.folders),
        Subject("Prompts", True, probes.prompts),
        Subject("Network", True, diagnosis.network),
        *_models(settings),
        *_searches(settings),
        Subject("Library search", "library" in search, probes.library, "Add library to search.providers."),
        Subject("Documents", settings.search.docs, probes.documents, "Give --docs PATH, or set search.docs."),
        Subject("Page reader", "direct" in readers, probes.own_reader, "Add direct to fetch.readers."),
        *_public_pages(settings),
        *(
            Subject(
                each.label, name in readers, partial(diagnosis.remote_reader, name), _add(name, "fetch.readers", each)
            )
            for name, each in READER_SERVICES.items()
        ),
        *(
            Subject(label, ranking.embeddings and name != NO_MODEL, probe, f"Set ranking.embeddings, and {setting}.")
            for label, name, probe, setting in (
                ("Cross-encoder", ranking.cross_encoder_model, probes.cross_encoder, "ranking.cross_encoder_model"),
                ("Embeddings", ranking.embedding_model, probes.embeddings, "ranking.embedding_model"),
                ("Entailment", ranking.entailment_model, probes.entailment, "ranking.entailment_model"),
            )
        ),
        Subject("Reranking", ranking.rerank_model, probes.reranking, "Set ranking.rerank_model."),
        *_tools(settings),
        Subject("Calculator", settings.tools.calculator, connections.calculator, "Set tools.calculator to true."),
        Subject(
            "Hosted research", settings.hosted.enabled, connections.hosted, "Give --hosted, or set hosted.enabled."
        ),
        Subject("Discord", settings.discord.user_id, connections.discord, "Set discord.user_id and DISCORD_BOT_TOKEN."),
        Subject(
            "LangSmith", settings.model.langsmith, connections.langsmith, "Set model.langsmith and LANGSMITH_API_KEY."
        ),
    ]


def _models(settings: Settings) -> list[Subject]:
    """One row for each model, however many roles share it."""
    if not settings.model.in_use:
        return [Subject("Model", False, turn_on="Set model.name, or give --model.")]
    roles: dict[str, list[Role]] = {}
    for role, name in model_names(settings.model).items():
        roles.setdefault(name, []).append(role)
    return [
        Subject(
            "Model" if name == settings.model.name else f"Model ({', '.join(own)})", True, partial(models.model, own[0])
        )
        for name, own in roles.items()
    ]


def _searches(settings: Settings) -> list[Subject]:
    """The many that litellm offers share one row while they are off."""
    active = settings.search.active
    unused = [name for name, each in SEARCH_SERVICES.items() if each.through_litellm and name not in (*active, "model")]
    own = [
        Subject(each.label, name in active, partial(models.search, name), _add(name, "search.providers", each))
        for name, each in SEARCH_SERVICES.items()
        if name not in unused
    ]
    return [*own, Subject("Other searches", False, turn_on=f"With its key, add any of {', '.join(unused)}.")]


def _public_pages(settings: Settings) -> list[Subject]:
    """Only for a set-up that reads the open web: one that keeps to its own sites is sent to no other."""
    on_the_web = [name for name in settings.search.active if name in SEARCH_SERVICES and _is_remote(name, settings)]
    searches = tuple(SEARCH_SERVICES[name].label for name in on_the_web)
    confined = settings.search.allowed_domains or settings.fetch.allow_private_hosts
    if confined or not searches or "direct" not in settings.fetch.readers:
        return []
    return [
        Subject("Web pages", True, probes.web_page, after=searches),
        Subject("Wikipedia pages", True, probes.wikipedia_page, after=("Web pages",)),
    ]


def _is_remote(search: str, settings: Settings) -> bool:
    service = SEARCH_SERVICES[search]
    moved = (
        settings.model.api_base if search == "model" else os.environ.get(service.key_variable.replace("KEY", "BASE"))
    )
    return not loopback_host(service.url(settings) or moved)


def _tools(settings: Settings) -> list[Subject]:
    servers = [
        Subject(f"Tools: {name}", True, partial(connections.tool_server, name)) for name in settings.tools.servers
    ]
    return servers or [Subject("Your tools", False, turn_on="Add [tools.servers.NAME].")]


def _add(name: str, setting: str, service: Service) -> str:
    key = f", and set {service.key_variable}" if service.key_variable and not service.key_optional else ""
    return f"Add {name} to {setting}{key}."

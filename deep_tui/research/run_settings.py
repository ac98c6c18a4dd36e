"""Which settings a run uses: the user's, the session's own, and the flags typed for it."""

import math
from typing import Any

from deep_tui import paths
from deep_tui.errors import UsageError, require_extra
from deep_tui.session.events import RunStarted
from deep_tui.session.events.tracing import TextGiven
from deep_tui.session.grants import Grants
from deep_tui.session.operations import Adjust
from deep_tui.session.state import Session
from deep_tui.settings import Overrides, Settings, environment_overrides, override
from deep_tui.settings.model import NO_MODEL

_DEFINING = (
    "model.name",
    "model.api_base",
    "model.num_ctx",
    "search.providers",
    "search.docs",
    "search.sessions",
    "search.allowed_",
    "search.blocked_",
    "search.trusted_",
    "hosted.enabled",
    "hosted.api_base",
    "hosted.key_variable",
)
"""These make the session what it is, so they win over a settings file or an environment that has changed since."""


def with_model(settings: Settings, name: str) -> Settings:
    """An endpoint belongs to one kind of model: kept for another kind, it would be sent that provider's key."""

    def kind(model: str) -> str:
        return model.partition("/")[0].removesuffix("_chat") if "/" in model else "openai"

    served = {kind(settings.model.name or "")} if settings.model.in_use else {"openai", "ollama"}
    same_kind = name == NO_MODEL or kind(name) in served
    return override(
        settings, {"model.name": name, **({} if same_kind else {"model.api_base": None, "model.num_ctx": None})}
    )


def _flat(settings: Settings) -> dict[str, Any]:
    dumped = settings.model_dump(mode="json", include={"model", "search", "fetch", "ranking", "hosted"})
    return {f"{section}.{key}": value for section, values in dumped.items() for key, value in values.items()}


def located(settings: Settings) -> Settings:
    """With its documents by absolute path, so that a resume finds them from any folder."""
    docs = [paths.resolve(path) for path in settings.search.docs]
    if missing := next((path for path in docs if not path.exists()), None):
        raise UsageError(f"There is no file or folder {missing}. Check --docs, or search.docs in the settings.")
    _check_connections(settings)
    return override(
        settings, {"search.docs": [str(path) for path in docs], "model.name": settings.model.name or NO_MODEL}
    )


def _check_connections(settings: Settings) -> None:
    """What a run would come to lack is named before anything is paid for."""
    if settings.hosted.enabled:
        from deep_tui.llm.hosted import hosted_key, tools_of

        if settings.search.docs:
            raise UsageError("A hosted job can't read your files. Give --no-hosted, or use hosted.vector_stores.")
        if settings.search.sessions:
            raise UsageError("A hosted job can't start from earlier sessions. Give --no-hosted, or leave out --from.")
        tools_of(settings.hosted)
        hosted_key(settings.hosted)
    elif settings.model.in_use:
        if settings.tools.servers:
            require_extra("mcp", "mcp")
        if settings.tools.calculator:
            require_extra("pydantic_monty", "calc")


def remember(settings: Settings, session_id: str) -> None:
    Grants(session_id).keep_settings(_flat(settings))


def settings_for(session: Session, settings: Settings, flags: Overrides) -> Settings:
    """Flags win over the session's own settings, and those over the file. The environment may move an endpoint."""
    now, default = _flat(settings), _flat(Settings())
    kept = Grants(session.id).settings()
    own = {k: value for k, value in kept.items() if k in now and (k.startswith(_DEFINING) or now[k] == default[k])}
    if not kept and not session.reaches_the_web:
        own["search.providers"] = ["none"]  # its private names must stay out of web queries here too
    own.setdefault("hosted.enabled", False)
    if flags.get("hosted.enabled", bool(session.run.hosted)) != bool(session.run.hosted):
        raise UsageError("A session can't change between hosted research and deep-tui's own. Start a new one.")
    own |= {"research": session.run.research.model_dump(), "budget": session.run.budget.model_dump()}
    merged = override(settings, own)
    if (name := flags.get("model.name")) and not with_model(merged, name).model.api_base:
        merged = override(merged, {"model": with_model(settings, name).model.model_dump()})
    fixed = {name for name in own if name.startswith(_DEFINING) and not name.endswith(".api_base")}
    moving = environment_overrides().items()
    environment = {k: value for k, value in moving if k not in fixed and not k.startswith(("research.", "budget."))}
    merged = override(merged, {**environment, **flags})
    docs = [str(paths.resolve(path)) for path in merged.search.docs]
    return override(merged, {"search.docs": docs, "model.name": merged.model.name or NO_MODEL})


def tighter_budget(session: Session, settings: Settings) -> dict[str, float]:
    """As flags, those of these settings' limits that the session's own would exceed."""
    own = session.budget.model_dump()
    return {f"budget.{name}": limit for name, limit in settings.budget if limit and limit < (own[name] or math.inf)}


def run_started(
    session: Session, settings: Settings, flags: Overrides, *, interactive: bool, resumed: bool
) -> RunStarted:
    model, research, search = settings.model.name or NO_MODEL, settings.research, settings.search
    steered = session.direction.chosen.model
    foreign = steered not in (None, model, NO_MODEL) and not Grants(session.id).allows(steered or "")
    budget = {name.removeprefix("budget."): value for name, value in flags.items() if name.startswith("budget.")}
    typed = Adjust(
        model=model if "model.name" in flags or foreign else None,
        budget=session.budget.model_copy(update=budget) if budget else None,
        **{name: flags.get(f"research.{name}") for name in ("language", "depth", "length", "citation_style")},
    )
    begun = any(isinstance(event, RunStarted) for event in session.events)
    hosted = session.run.hosted if begun else settings.hosted.enabled and not session.events_of(TextGiven)
    return RunStarted(
        research=research,
        budget=settings.budget,
        model=model,
        providers=[] if hosted else search.active,
        from_sessions=[] if hosted else search.sessions,
        tool_servers=[] if hosted else list(settings.tools.servers),
        calculator=settings.tools.calculator and not hosted,
        max_tool_calls=settings.tools.max_calls,
        hosted=settings.hosted.model if hosted else "",
        allowed_domains=search.allowed_domains,
        blocked_domains=search.blocked_domains,
        trusted_domains=search.trusted_domains,
        interactive=interactive,
        resumed=resumed,
        flags=typed if typed != Adjust() else None,
    )

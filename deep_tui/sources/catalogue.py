"""Which outside services there are, which a run uses, and which it could turn to."""

from collections.abc import Collection

from deep_tui.settings import Settings
from deep_tui.settings.model import why_no_search
from deep_tui.settings.web import READER_SERVICES, SEARCH_SERVICES
from deep_tui.settings.web_service import Service

SERVICES = SEARCH_SERVICES | READER_SERVICES
_WELL_KNOWN = ("tavily", "brave", "exa", "serper")


def services_in_use(settings: Settings) -> list[Service]:
    return [SERVICES[name] for name in [*settings.search.active, *settings.fetch.readers] if name in SERVICES]


def offer_other_searches(settings: Settings, failed: Collection[str]) -> str:
    """A sentence that names the searches that would work as things are set up. It may ask the keyring."""
    others = {name: service for name, service in SEARCH_SERVICES.items() if name not in failed}
    if not settings.model.in_use or why_no_search(settings.model.planner.name or settings.model.name or ""):
        others.pop("model", None)
    ready = [name for name, service in others.items() if not service.problem(settings)]
    keyed = [name for name in _WELL_KNOWN if name in others and name not in ready]
    with_a_key = f"; with their key, {', '.join(keyed)}" if keyed else ""
    return f"Other searches for --search: {', '.join(ready)}{with_a_key}."

"""Which settings the settings screen shows, and where. Their kinds and explanations come from the schema."""

from typing import get_args

from pydantic.fields import FieldInfo

from deep_tui.doctor.discovery import HOSTED
from deep_tui.settings import Settings
from deep_tui.settings.model import Role
from deep_tui.settings.research import PRESETS
from deep_tui.settings.web import SEARCH_SERVICES
from deep_tui.sources.catalogue import SERVICES

PROVIDERS = "search.providers"
"""It is shown as one switch for each provider, named "search.providers.NAME"."""
KEY = "key"
"""Keys are shown as "key.VARIABLE"."""

_KEYS = {
    **{provider.key_variable: provider.label for provider in HOSTED},
    "LLM_API_KEY": "Your endpoint",
    **{service.key_variable: service.label for service in SERVICES.values() if service.key_variable},
    "COHERE_API_KEY": "Cohere",
    "DISCORD_BOT_TOKEN": "Discord bot",
    "LANGSMITH_API_KEY": "LangSmith",
}


def _searches(through_litellm: bool) -> dict[str, str]:
    """Those that litellm reaches are many and each needs a key, so they come last."""
    services = SEARCH_SERVICES.items()
    return {f"{PROVIDERS}.{name}": each.label for name, each in services if each.through_litellm == through_litellm}


PAGES: dict[str, list[dict[str, str]]] = {
    "Models": [
        {"model.name": "Model", "model.api_base": "Endpoint", "model.num_ctx": "Window, tokens"},
        {f"model.{role}.name": role.capitalize() for role in get_args(Role)},
        {
            "model.effort": "Thinking effort",
            "model.temperature": "Temperature",
            "model.input_price": "Prompt price",
            "model.output_price": "Reply price",
        },
    ],
    "Search": [
        {**_searches(through_litellm=False), f"{PROVIDERS}.library": "Your library"},
        {
            "search.searxng_url": "SearXNG address",
            "search.contact_email": "Contact address",
            "search.docs": "Documents",
        },
        {
            "search.blocked_domains": "Blocked sites",
            "search.trusted_domains": "Trusted sites",
            "search.allowed_domains": "Only these sites",
        },
        _searches(through_litellm=True),
    ],
    "Research": [
        {"research.depth": "Depth", "research.length": "Length, words"},
        {"research.clarify": "Ask what is unclear", "research.hold_plan": "Approve the plan"},
        {
            "budget.max_cost": "Budget, dollars",
            "budget.max_tokens": "Budget, tokens",
            "budget.max_seconds": "Budget, seconds",
        },
    ],
    "You": [
        {"user.name": "Your name", "user.preferences": "Preferences"},
        {"research.language": "Report language", "research.citation_style": "Citations"},
        {"ui.theme": "Theme"},
    ],
    "Services": [
        {"fetch.readers": "Page readers"},
        {"ranking.embeddings": "Embeddings", "ranking.rerank_model": "Rerank model"},
        {"tools.calculator": "Calculator", "hosted.enabled": "Hosted research", "hosted.model": "Hosted model"},
        {"discord.user_id": "Discord user", "model.langsmith": "LangSmith"},
    ],
    "Keys": [{f"{KEY}.{variable}": label for variable, label in _KEYS.items()}],
}
"""Each page is groups of labels, by setting."""

UNSET = {
    "model.name": "none: the built-in analyst",
    "model.api_base": "the provider's own",
    "model.num_ctx": "the known size, or a guess",
    "model.effort": "medium to write, else low",
    **{f"model.{role}.name": "the same model" for role in get_args(Role)},
    **dict.fromkeys(("model.input_price", "model.output_price"), "the known price"),
    **dict.fromkeys(("budget.max_cost", "budget.max_tokens", "budget.max_seconds"), "no limit"),
    "research.length": "by depth: 400, 2,000 or 5,000",
    "research.language": "that of the question",
    "search.allowed_domains": "any site",
    "user.preferences": "such as: metric units, plain words",
}
"""What an empty field means, where "not set" would not say."""

EXPLANATIONS = {
    PROVIDERS: "Those that are on are searched side by side. Each is sent the queries.",
    **{
        f"model.{role}.name": f"Another model for the {role}, if the one above should not do it all."
        for role in get_args(Role)
    },
    "research.depth": "Quick reads up to {}, standard {} and deep {} pages.".format(
        *(p.max_pages for p in PRESETS.values())
    ),
    "research.length": "Words in the report.",
    "research.citation_style": "How citations look, in the workstation and in exports.",
}
"""For the settings whose comment in the file reads badly on its own."""


def field_of(name: str) -> FieldInfo:
    *sections, key = name.split(".")
    owner = Settings()
    for section in sections:
        owner = getattr(owner, section)
    return type(owner).model_fields[key]

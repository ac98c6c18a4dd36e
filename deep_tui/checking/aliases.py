"""Names for one place or its people that their spelling does not connect."""

import re

_GROUPS = (
    "United States, USA, US, U.S., America, American",
    "United Kingdom, UK, U.K., Britain, British",
    "Soviet Union, USSR, Soviet",
    "Netherlands, Holland, Dutch",
    "Belgium, Belgian",
    "Chile, Chilean",
    "Denmark, Danish, Dane",
    "England, English",
    "Europe, European",
    "Finland, Finnish",
    "France, French",
    "Greece, Greek",
    "Ireland, Irish",
    "Norway, Norwegian",
    "Philippines, Philippine, Filipino",
    "Poland, Polish",
    "Portugal, Portuguese",
    "Scotland, Scottish, Scot",
    "Spain, Spanish, Spaniard",
    "Switzerland, Swiss",
    "Thailand, Thai",
    "Turkey, Türkiye, Turkish",
    "Wales, Welsh",
)
_ALIASES = {name: group.split(", ") for group in _GROUPS for name in group.split(", ")}
# "South America" and "New England" are other places.
_PLACE = re.compile(
    r"(?<!North )(?<!South )(?<!Latin )(?<!Central )(?<!Northern )(?<!New )"
    rf"\b({'|'.join(map(re.escape, _ALIASES))})s?(?!\w)"
)


def aliases_in(text: str) -> set[str]:
    """Every name of the places that the text mentions."""
    return {alias for name in _PLACE.findall(text) for alias in _ALIASES[name]}


def places_in(name: str) -> list[str]:
    return _PLACE.findall(name)

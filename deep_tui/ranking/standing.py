"""What is known of a source apart from its words: who published it, and when."""

import math
import re
from collections.abc import Sequence
from datetime import date
from pathlib import PurePosixPath
from urllib.parse import unquote

from deep_tui.session.records import Publication, Source, site_of, within
from deep_tui.text.words import tokens

_OFFICIAL = re.compile(r"\.(?:gov|edu|int|mil|europa\.eu|(?:gov|edu|ac|go|gouv)\.[a-z]{2})$")
_RECENT = re.compile(
    r"\b(?:recent(?:ly)?|latest|newest|current(?:ly)?|today|now(?:adays)?|this (?:week|month|year)"
    r"|aktuell\w*|neueste\w*|récent\w*)\b"
    r"|最新|最近|近年|近几年|目前|当前",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)")
_ASKED_OF_NOW, _TAKEN_OF_NOW = 7, 4
_STALE_WEEKS = 250
_SINCE = re.compile(
    r"\b(?:since|seit|depuis|desde|published (?:from|in or after)) ((?:19|20)\d\d)\b|((?:19|20)\d\d) ?年以来",
    re.IGNORECASE,
)


def _is_primary(source: Source, question: str) -> bool:
    return source.kind == "paper" or is_primary_site(source.final_url or source.url, question)


def is_primary_site(url: str, question: str) -> bool:
    """A public body, a university, or the site of something that the question names."""
    site = site_of(url)
    owner = site.split(".")[-2:-1]
    return bool(_OFFICIAL.search(site)) or any(len(name) > 3 and name in tokens(question) for name in owner)


def predates(publication: Publication, since: str) -> bool:
    """Dates are compared as far as both are known, and a source without one gets the benefit of the doubt."""
    known = min(len(publication.published), len(since))
    return publication.published[:known] < since[:known]


def since_in(question: str) -> str:
    """The year in words such as "since 2024"."""
    match = _SINCE.search(question)
    return match[1] or match[2] if match else ""


def standings(sources: Sequence[Source], question: str, trusted: Sequence[str]) -> list[float]:
    """Log odds for each source's publisher, and against its age beside the newest.

    A question is about the present unless it names a year, and all the more if it says so.
    """
    weight = _ASKED_OF_NOW if _RECENT.search(question) else 0 if _YEAR.search(question) else _TAKEN_OF_NOW
    days = [_day(source) for source in sources]
    newest = max(filter(None, days), default=0)

    def staleness(day: int) -> float:
        """From 0 to 1. The first weeks count as much as the next years."""
        return min(math.log1p((newest - day) / 7) / math.log(_STALE_WEEKS), 1) if day else 0.5

    def publisher(source: Source) -> float:
        return 1 if within(source.final_url or source.url, list(trusted)) else 0.5 * _is_primary(source, question)

    return [publisher(source) - weight * staleness(day) for source, day in zip(sources, days, strict=True)]


def supersedes(source: Source, other: Source) -> bool:
    return source.title == other.title and _day(source) > _day(other) > 0


def _day(source: Source) -> int:
    """0 if it is unknown. A year in a file's name stands in for a date, and a year or a month for its middle."""
    named = _YEAR.findall(PurePosixPath(unquote(source.url)).stem) if source.kind == "file" else []
    past = (year for year in named if int(year) <= date.today().year)  # "Vision 2050" is not from then
    published = source.publication.published or max(past, default="")
    try:
        return date.fromisoformat(published[:10] + "0000-07-15"[len(published) :]).toordinal()
    except ValueError:
        return 0

"""What every reader is given, and what it asks of an address first."""

from collections.abc import Callable
from dataclasses import dataclass

from deep_tui.errors import SourceError
from deep_tui.failures import quoted
from deep_tui.notices import Notify
from deep_tui.session.events.gathering import Validators
from deep_tui.session.records import site_of
from deep_tui.urls import normalise_url, without_passwords

DomainPolicy = Callable[[str], bool]


@dataclass(frozen=True)
class PageRequest:
    allows_url: DomainPolicy
    notify: Notify
    language: str = ""
    """The reader's. If it is given, the page's edition in that language is read in its place."""
    snippet: str = ""
    """What a search showed of the page."""
    question: str = ""
    """What is being researched. To one who asks about cookies, a page about them is no wall."""
    again: bool = False
    """It will be compared with a copy at hand."""
    validators: Validators | None = None
    """Of that copy. If the site says that this is still the page, NotModifiedError is raised."""


class NotModifiedError(Exception):
    """The copy at hand is current. This is no SourceError, so no retry, edition or other reader takes over."""


class OffLimitsError(SourceError):
    """The page is gone or must not be read, so no other reader is asked for it."""


class GoneError(OffLimitsError):
    """Its site says that there is no such page, which is more than failing to send it."""


class ClosedPageError(SourceError):
    """The page is there, but its site keeps it from us."""


def allowed_url(url: str, allows_url: DomainPolicy) -> str:
    """The address in its normal form, if it may be read."""
    try:
        normal = normalise_url(url)
    except ValueError as error:
        raise OffLimitsError(f'"{quoted(without_passwords(url))}" can\'t be read: {quoted(error)}.') from None
    if not allows_url(normal):
        raise OffLimitsError(
            f"It leads to {site_of(normal)}, which is blocked or not among the allowed domains.", temporary=True
        )
    return normal

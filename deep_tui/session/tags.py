"""The words that a user files sessions under."""

import re
import unicodedata
from collections.abc import Iterable

from deep_tui.errors import UsageError
from deep_tui.session.events.filing import Tagged
from deep_tui.session.state import Session
from deep_tui.strings import clean, one_line

_LONGEST_TAG = 50
_TYPED = re.compile(r"(?<!\S)#([^\s#,]+)")


def tags_of(session: Session) -> list[str]:
    """In the order in which they were given. Case doesn't tell two apart."""
    tags: dict[str, str] = {}
    for event in session.events_of(Tagged):
        for tag in event.removed:
            tags.pop(_key(tag), None)
        tags |= {_key(tag): one_line(tag) for tag in event.added}
    return list(tags.values())


def parse_tags(text: str) -> list[str]:
    """Words parted by spaces or commas, with or without a #."""
    tags = [tag for word in re.split(r"[\s,，]+", clean(text)) if (tag := word.lstrip("#"))]
    if long := next((tag for tag in tags if len(tag) > _LONGEST_TAG), None):
        raise UsageError(f'The tag "{one_line(long, 30)}" has over {_LONGEST_TAG} characters. Shorten it.')
    return tags


def shown_tags(tags: Iterable[str]) -> str:
    return " ".join(f"#{tag}" for tag in tags)


def split_search(typed: str) -> tuple[str, list[str]]:
    """What was typed into a search without its #tags, and those."""
    return _TYPED.sub("", typed).lstrip(), _TYPED.findall(typed)


def has_tags(tags: Iterable[str], wanted: Iterable[str], *, by_beginning: bool = False) -> bool:
    """As in notes apps, work/salt is also under work."""
    own = [_key(tag) + "/" for tag in tags]
    return all(any(tag.startswith(_key(each) + "/" * (not by_beginning)) for tag in own) for each in wanted)


def _key(tag: str) -> str:
    return unicodedata.normalize("NFKC", tag).casefold()

"""Web addresses and DOIs written into a sentence."""

import re
from collections.abc import Iterable

_REFERENCE = re.compile(r"(?:https?://|(?<![\w.])www\.|(?<![\d.])10\.\d{4,9}/)[!#-;=?-_a-~]+", re.IGNORECASE)
_PREAMBLE = re.compile(r"^(?:https?://)?(?:www\.)?(?:(?:dx\.)?doi\.org/)?")


def without_addresses(text: str) -> str:
    return _REFERENCE.sub(" ", text)


def unknown_references(sentence: str, known: Iterable[str]) -> list[str]:
    """The sentence's addresses and DOIs that are in none of the known texts. A known page vouches for its site."""
    written = [reference.rstrip(".,;:!?)]'") for reference in _REFERENCE.findall(sentence)]
    if not written:
        return []
    gathered = {_key(reference) for text in known for reference in _REFERENCE.findall(text)}
    gathered |= {key.partition("/")[0] for key in gathered}
    return [reference for reference in written if _key(reference) not in gathered]


def _key(reference: str) -> str:
    return _PREAMBLE.sub("", reference.lower()).partition("#")[0].rstrip(".,;:!?)]'/")

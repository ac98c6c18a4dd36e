"""Telling which topics of a new plan an earlier one had."""

from collections.abc import Sequence
from dataclasses import replace

from deep_tui.analysts.protocol import Topic
from deep_tui.strings import one_line


def title_key(title: str) -> str:
    return one_line(title).casefold().strip(".?")


def with_earlier_ids(proposed: Sequence[Topic], existing: Sequence[Topic]) -> tuple[Topic, ...]:
    """What kept its title is the same node, and so keeps its work."""
    unclaimed = {title_key(topic.title): topic for topic in existing}
    matches = [(topic, unclaimed.pop(title_key(topic.title), None)) for topic in proposed]
    return tuple(
        replace(new, id=old.id, by_user=old.by_user, topics=with_earlier_ids(new.topics, old.topics)) if old else new
        for new, old in matches
    )

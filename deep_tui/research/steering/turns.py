"""The conversation so far, as a model is reminded of it."""

from collections.abc import Collection

from deep_tui.analysts.conversation import Turn
from deep_tui.session.patches import walk
from deep_tui.session.report_edits import EditReport
from deep_tui.session.state import Session
from deep_tui.strings import one_line

_MOST_TURNS = 8
_LONGEST = 300


def turns_before(session: Session, command_id: str) -> list[Turn]:
    """The latest questions with their answers, and the steers in force that were given in words."""
    dialogue = session.dialogue
    said = {key: (each.at, each.text) for key, each in dialogue.steers.items() if each.operations is None}
    said |= {key: (each.at, each.question) for key, each in dialogue.asked.items() if key not in said}
    answers = {key: reply.section for key, reply in dialogue.replies.items()}
    earlier = sorted((key for key in said if said[key][0] < said[command_id][0]), key=said.__getitem__)
    turns = [Turn(one_line(said[key][1], _LONGEST), answers.get(key)) for key in earlier if key not in dialogue.undone]
    return turns[-_MOST_TURNS:]


def wishes_met_in(session: Session, part_ids: Collection[str]) -> list[Turn]:
    """The revisions in force that wrote some of these parts."""
    dialogue, turns = session.dialogue, []
    for edit in dialogue.edits_in_force:
        for change in (each for each in edit.operations if isinstance(each, EditReport)):
            before = {part.id: part for part in walk(change.before)}
            written = (part.id for part in walk(change.after) if before.get(part.id) != part)
            if edit.cause in dialogue.interpreted and any(key in part_ids for key in written):
                turns.append(Turn(one_line(dialogue.steers[edit.cause].text, _LONGEST)))
    return turns[-_MOST_TURNS:]

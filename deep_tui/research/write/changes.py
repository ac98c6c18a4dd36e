"""Which draft the report is made of, and what has changed since it was written."""

from dataclasses import dataclass, field, replace
from itertools import takewhile
from math import inf

from deep_tui.research.gather.rounds import is_a_replacement, outranks_the_first_look
from deep_tui.session.basis import Basis
from deep_tui.session.drafts import Draft
from deep_tui.session.operations import Constrain
from deep_tui.session.records import Finding
from deep_tui.session.report_edits import EditReport
from deep_tui.session.state import Session
from deep_tui.settings.research import Budget


@dataclass(frozen=True)
class Changes:
    lost: list[str] = field(default_factory=list)
    """Cited evidence that was banned or rejected, or that its source no longer has."""
    found: list[str] = field(default_factory=list)
    pinned: list[str] = field(default_factory=list)
    """Evidence that is new, and evidence that the user wants cited: a pin, or the best of a source that they named."""
    added: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    renamed: list[str] = field(default_factory=list)
    """Ids in the plan."""
    reordered: bool = False
    instructions: list[Constrain] = field(default_factory=list)
    withdrawn: list[Constrain] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(vars(self).values())

    @property
    def of_substance(self) -> "Changes":
        """Without renaming and moving, which need no model and so are no reason to cancel a call."""
        return replace(self, renamed=[], reordered=False)


def findings_to_write_from(session: Session) -> dict[str, list[Finding]]:
    """By chapter. If the plan found none, the first look's quotes are all there is, unless they may be unwanted."""
    chapters = {
        chapter.id: found for chapter in session.direction.children(None) if (found := session.findings(chapter.id))
    }
    unwanted = chapters or session.direction.dropped_by_user or outranks_the_first_look(session)
    first = [] if unwanted else session.first_findings()
    return chapters or ({session.first_look.id: first} if first else {})


def current_draft(session: Session) -> Draft | None:
    """The latest of those that follow the fewest undone steers. So an undo brings the earlier text back for free."""
    usable = (draft for draft in standing_drafts(session) if _can_be_carried_on(session, draft))
    undone = session.dialogue.undone
    best = min(usable, key=lambda draft: len(undone.intersection(draft.steers)), default=None)
    return None if best and _is_patched_away(best) else best


def edits_in_force(session: Session) -> dict[str, EditReport]:
    """By id, oldest first."""
    operations = (each for edit in session.dialogue.edits_in_force for each in edit.operations)
    return {each.id: each for each in operations if isinstance(each, EditReport)}


def standing_drafts(session: Session) -> list[Draft]:
    """The latest first, without those that hold an edit that was undone."""
    edits = edits_in_force(session)
    return [draft for draft in reversed(session.drafts.values()) if draft.edits.issubset(edits)]


def _is_patched_away(draft: Draft) -> bool:
    """When patches have left nothing cited there is no report to carry on, unless the user made it so."""
    uncited = list(takewhile(lambda each: not each.cited(), draft.lineage))
    first = uncited[-1] if uncited else draft
    return bool(uncited and draft.base) and not (first.base and first.edits != first.base.edits)


def _can_be_carried_on(session: Session, draft: Draft) -> bool:
    if draft.basis is None or draft.is_remnant or draft.basis.purpose != session.purpose:
        return False
    if session.uses_model and draft.short_of and _is_raised(draft.short_of, session.budget):
        return False
    in_a_models_place = (each for each in draft.lineage if each.stand_in or not each.by_a_model)
    return not session.uses_model or all(each.resources == session.resources for each in in_a_models_place)


def _is_raised(old: Budget, new: Budget) -> bool:
    caps = [(old.max_cost or inf, new.max_cost or inf), (old.max_tokens or inf, new.max_tokens or inf)]
    return all(then <= now for then, now in caps) and any(then < now for then, now in caps)


def changes_since(session: Session, draft: Draft, now: Basis) -> Changes:
    then, cited = draft.basis or now, draft.cited()
    found = set(now.findings) - set(then.findings)
    if found:
        # Evidence that was sought only to make up for a ban is no reason to touch the sentences that the ban spared.
        rounds = ((topic, each) for topic in session.topics() for each in session.rounds_of(topic.id))
        spare = (each.found for topic, each in rounds if each.found and is_a_replacement(session, topic, each))
        found -= {item.id for event in spare for item in event.evidence}
    kept = [key for key in now.chapters if key in then.chapters]
    written = {*then.chapters, *(section.chapter_id for section in draft.sections)}

    def is_new(node_id: str) -> bool:
        """A node that the user has just added is new even if other topics had found all its evidence."""
        return node_id not in then.titles or not found.isdisjoint(evidence_under(session, [node_id]))

    named = (topic.id for topic in session.topics() if topic.links and is_new(topic.id))
    wanted = [key for key in now.pinned if key not in then.pinned]
    wanted += [key for topic_id in named for key in evidence_under(session, [topic_id])[:1]]
    return Changes(
        lost=[key for key in cited if not session.is_usable(key)],
        found=[key for key in now.findings if key in found],
        pinned=[key for key in dict.fromkeys(wanted) if key not in cited],
        added=[key for key in now.chapters if key not in written and is_new(key)],
        dropped=[key for key in then.titles if key not in now.titles],
        renamed=[key for key, title in now.titles.items() if then.titles.get(key, title) != title],
        reordered=kept != [key for key in then.chapters if key in kept],
        instructions=[each for each in now.constraints if each not in then.constraints],
        withdrawn=[each for each in then.constraints if each not in now.constraints],
    )


def evidence_under(session: Session, node_ids: list[str]) -> list[str]:
    """The ids of what was found for these chapters or topics, best first."""
    return [key for node_id in node_ids for finding in session.findings(node_id) for key in finding.with_copies]

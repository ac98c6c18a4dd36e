"""Which of a model's edits a steer calls for. The rest are dropped, so that only what was asked for changes."""

from deep_tui.analysts.protocol import Revision, quotes_by_id
from deep_tui.research.write.changes import Changes, evidence_under
from deep_tui.session.patches import Patch, ReportPart, path_to, walk
from deep_tui.session.report import Block, Section, Sentence, TableRow
from deep_tui.session.state import Session
from deep_tui.text.words import language_of, terms


def within_scope(session: Session, changes: Changes, revision: Revision, edits: list[Patch]) -> list[Patch]:
    scope = _Scope(session, changes, revision)
    return [each for each in edits if scope.admits(each)]


class _Scope:
    """An edit is admitted if any one of the changes accounts for it."""

    def __init__(self, session: Session, changes: Changes, revision: Revision) -> None:
        self._session, self._changes, self._revision = session, changes, revision
        self._language = language_of(session.goal)
        shown = set(quotes_by_id(revision.material))
        self._news = shown.difference(revision.cited) if changes.found or changes.added else set(changes.pinned)
        self._news |= set(changes.pinned)

    def admits(self, edit: Patch) -> bool:
        path = path_to(self._revision.sections, edit.target)
        if not path or not isinstance(section := path[0], Section):
            return False
        old = [] if edit.action == "insert" else _sentences([path[-1]])
        new = _sentences(list(edit.parts))
        kept = {each.text for each in new}
        altered = [each for each in old if each.text not in kept]
        return (
            (bool(altered) and all(each in self._revision.lost for each in altered))
            or self._is_instructed(edit, section, altered, new)
            or self._brings_news(edit, section, altered, new)
            or self._follows_a_drop(edit, path, altered)
        )

    def _is_instructed(self, edit: Patch, section: Section, altered: list[Sentence], new: list[Sentence]) -> bool:
        """Code can't tell what an instruction bears on. But rewording may not cost a statement its sources."""
        instructions = (*self._changes.instructions, *self._changes.withdrawn)
        if not instructions or (new and _cited(altered) and not _cited(new)):
            return False
        scopes = {each.scope and self._session.chapter_of(each.scope) for each in instructions}
        own = {each.chapter_id for each in self._revision.sections}
        # A section that spans several chapters has no chapter id, and may hold part of an instruction's chapter.
        is_open = section.kind != "chapter" or section.chapter_id in (*scopes, "") or not scopes <= own
        return is_open or (edit.action == "insert" and bool(edit.sections))

    def _brings_news(self, edit: Patch, section: Section, altered: list[Sentence], new: list[Sentence]) -> bool:
        """A pin must be cited. New evidence may also settle the opening, the doubts, and the chapter that found it."""
        changes = self._changes
        if changes.added and edit.action == "insert" and edit.sections:
            return True
        is_summary = section.kind != "chapter" and bool(changes.found or changes.added)
        if not self._news.isdisjoint(_cited(new)):
            is_pinned = not set(changes.pinned).isdisjoint(_cited(new))
            may_add = is_summary or is_pinned or self._revision.has_new_evidence
            return may_add and (len(altered) <= 1 or is_summary or self._found_it(section))
        return (is_summary and not _cited(altered)) or self._found_it(section)

    def _found_it(self, section: Section) -> bool:
        if not (self._revision.has_new_evidence and self._session.direction.is_live(section.chapter_id)):
            return False
        return not set(self._changes.found).isdisjoint(evidence_under(self._session, [section.chapter_id]))

    def _follows_a_drop(self, edit: Patch, path: list[ReportPart], altered: list[Sentence]) -> bool:
        """It takes from text that names a dropped subject, rests on its evidence, or stands in its chapter."""
        session, dropped = self._session, self._changes.dropped
        if not dropped or edit.action not in ("delete", "replace"):
            return False
        if getattr(path[0], "chapter_id", "") in map(session.chapter_of, dropped):
            return True
        names = set(terms(" ".join(self._revision.dropped), self._language))
        # Words of the question are in every sentence, unless the subject has no others.
        names = names.difference(terms(session.goal, self._language)) or names
        rounds = (each for key in dropped for each in session.gathering.topic_rounds.get(key, []))
        evidence = {item.id for each in rounds if each.found for item in each.found.evidence}
        above = " ".join(map(_name, path))

        def concerns(sentence: Sentence) -> bool:
            is_named = not names.isdisjoint(terms(f"{above} {sentence.text}", self._language))
            return is_named or not evidence.isdisjoint(sentence.evidence_ids)

        return any(map(concerns, altered or [Sentence(text="")])) and (
            not isinstance(path[-1], Section) or 2 * sum(map(concerns, altered)) >= len(altered)
        )


def _name(part: ReportPart) -> str:
    if isinstance(part, Block):
        return " ".join([part.text, *part.header])
    return part.title if isinstance(part, Section) else part.name if isinstance(part, TableRow) else ""


def _sentences(parts: list[ReportPart]) -> list[Sentence]:
    return [each for each in walk(parts) if isinstance(each, Sentence) and each.kind != "note"]


def _cited(sentences: list[Sentence]) -> set[str]:
    return {key for each in sentences for key in each.evidence_ids}

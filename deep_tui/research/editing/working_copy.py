"""The report as the user is given it to edit, and the edit that each thing they do comes to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from markdown_it.tree import SyntaxTreeNode

from deep_tui.analysts.model.syntax import parse, parse_inline
from deep_tui.errors import SessionError, UsageError
from deep_tui.research.editing.markup import EditableMarkdown
from deep_tui.research.editing.sentences import Original, Typed, settle, unknown_marks
from deep_tui.research.editing.structure import ReadBack
from deep_tui.research.methods import method_of
from deep_tui.research.write.changes import edits_in_force
from deep_tui.research.write.edits import edited_sections
from deep_tui.session.events import ReportPublished
from deep_tui.session.merging import end_of_quotation
from deep_tui.session.patches import Patch, ReportPart, map_parts, path_to
from deep_tui.session.records import Evidence, Record
from deep_tui.session.report import Block, Cell, Section, Sentence, Verdict, cited_in
from deep_tui.session.report_edits import EditReport
from deep_tui.session.state import Session
from deep_tui.session.word_changes import word_list
from deep_tui.strings import clean, one_line
from deep_tui.urls import place

_GUIDE = """<!-- deep-tui: change the text above as you like, then save and close.
A number in square brackets after a sentence cites the passage that is listed here;
for brackets that are only text, type \\[3].
What you change is checked again and marked as yours. A new paragraph that begins
with > and cites nothing is a note, and is not checked. This comment is not read.
"""
_COMMENT = re.compile(r"<!-- deep-tui:.*?(?:-->|\Z)", re.DOTALL)
_QUOTE_SHOWN = 240


@dataclass(frozen=True)
class Revised:
    edit: EditReport
    title: str = ""
    """The report's, if the user changed it."""
    remarks: list[str] = field(default_factory=list)


class WorkingCopy(Record):
    """It holds all that reading an edit needs, so the session may move on while the user types."""

    title: str
    sections: list[Section]
    numbers: dict[str, int]
    """By evidence id. They are those of the report on the screen."""
    passages: list[str]
    """A line for each number."""

    @classmethod
    def of(cls, session: Session) -> "WorkingCopy":
        published = session.events_of(ReportPublished)
        draft = method_of(session).draft(session) or (session.drafts.get(published[-1].draft_id) if published else None)
        if draft is None:
            raise SessionError(f"Session {session.id} has no text to edit yet: deep-tui resume {session.id}")
        sections, report = edited_sections(session, draft), session.report
        shown = report.sections if report and published[-1].draft_id == draft.id else []
        if all(each.kind != "disagreements" for each in sections):
            sections = [*sections, *(each for each in shown if each.kind == "disagreements")]
        keys = cited_in([*shown, *sections])
        brought = {item.id: item for edit in edits_in_force(session).values() for item in edit.evidence}
        passages = [_described(session, session.evidence.get(key) or brought[key]) for key in keys]
        numbers = {key: number for number, key in enumerate(keys, 1)}
        return cls(title=session.title, sections=sections, numbers=numbers, passages=passages)

    @property
    def _markup(self) -> EditableMarkdown:
        return EditableMarkdown(self.numbers)

    def text(self) -> str:
        markup = self._markup
        body = [part for each in self.sections for part in (markup.heading(2, each.title), markup.blocks(each.blocks))]
        listed = "".join(f"\n[{number}] {passage}" for number, passage in enumerate(self.passages, 1))
        return "\n\n".join([markup.heading(1, self.title), *body, f"{_GUIDE}{listed}\n-->\n"])

    def read(self, text: str) -> Revised:
        """Raises UsageError rather than leave out any word that was typed."""
        given = self.text()
        front_matter, text = _split_front_matter(clean(text))
        tree = parse(_COMMENT.sub("\n", text))
        if unread := _typed_in_the_comment(given, text) or _unread_words(given, text, tree):
            raise UsageError(
                f"“{one_line(' '.join(unread), 80)}” stands where the report has no place for it: in the closing "
                "comment, beyond a table's last column, or on a line that defines a link. Move it."
            )
        before = ReadBack(self._markup, self.sections, parse(_COMMENT.sub("\n", given)))
        after = ReadBack(self._markup, self.sections, tree)
        sections = _with_untouched_parts(self.sections, before.sections, after.sections)
        title = after.title if after.title != before.title else ""
        remarks = _left_out(unknown_marks(self._markup, after.typed))
        if front_matter:
            remarks.append(f"Front matter is no part of a report, and was left out: {one_line(front_matter)}")
        if title:
            remarks.append(f"The title was “{self.title}”. /undo does not bring that back.")
        return Revised(EditReport.between(self.sections, sections), title, remarks)

    def sentence(self, key: str) -> Sentence:
        path = path_to(self.sections, key)
        if not path or not isinstance(path[-1], Sentence):
            raise UsageError("This part is put together anew for each version, so it can't be edited by hand.")
        return path[-1]

    def text_of(self, key: str) -> str:
        sentence = self.sentence(key)
        return sentence.text if sentence.kind == "code" else self._markup.sentences([sentence])

    def reword(self, key: str, text: str) -> EditReport:
        """The text may be several sentences, and may cite whatever the report does."""
        old = self.sentence(key)
        if not text.strip():
            return self.delete(key)
        if old.kind == "code":
            code = clean(text).strip("\n").rstrip()
            return self._replacing(old, [old if code == old.text.rstrip() else _as_the_users(old, text=code)])
        typed = Typed(parse_inline(text.strip()).children[0], "here", "note" if old.kind == "note" else "claim")
        settle(self._markup, [Original([old], "here")], [typed])
        if unknown := unknown_marks(self._markup, [typed]):
            raise UsageError(
                f"The report has no citation {unknown[0]}. For brackets that are text, type \\{unknown[0]}."
            )
        return self._replacing(old, typed.sentences)

    def delete(self, key: str) -> EditReport:
        return EditReport.of(self.sections, [Patch(action="delete", target=self.sentence(key).id, by="user")])

    def add_note(self, key: str, text: str) -> EditReport:
        paragraphs = [self._markup.read(parse_inline(each), marks=False) for each in re.split(r"\n\s*\n", clean(text))]
        notes = [each.between(0, len(each.text.rstrip())).model_copy(update={"kind": "note"}) for each in paragraphs]
        blocks = [Block(kind="paragraph", sentences=[note], inside=["inset"]) for note in notes if note.text]
        return self._adding(key, blocks, [])

    def cite(self, key: str, passage: Evidence) -> EditReport:
        old = self.sentence(key)
        if passage.id in old.evidence_ids:
            raise UsageError("The sentence cites this passage already.")
        kind = old.kind if old.kind in ("code", "reasoning") else "claim"
        cited = _as_the_users(old, evidence_ids=[*old.evidence_ids, passage.id], kind=kind)
        return self._replacing(old, [cited]).model_copy(update={"evidence": [passage]})

    def quote(self, key: str, passage: Evidence) -> EditReport:
        return self._adding(key, [Block(kind="quote", sentences=[Sentence.quoting(passage)])], [passage])

    def write(self, key: str, text: str, passage: Evidence) -> EditReport:
        """New sentences, which all cite the passage."""
        typed = self._markup.read(parse_inline(text.strip()), marks=False).sentences()
        cited = [each.model_copy(update={"evidence_ids": [passage.id]}) for each in typed]
        return self._adding(key, [Block(kind="paragraph", sentences=cited)] if cited else [], [passage])

    def _adding(self, key: str, blocks: list[Block], evidence: list[Evidence]) -> EditReport:
        """Below the paragraph, item or table that holds the selection, or else at the end of the report's own text."""
        if not blocks:
            return EditReport.between([], [])
        body = [each for each in self.sections if not each.is_closing] or self.sections
        target = (path_to(self.sections, key)[:2] or body)[-1]
        insert = Patch(action="insert", target=end_of_quotation(self.sections, target.id), blocks=blocks, by="user")
        return EditReport.of(self.sections, [insert], evidence)

    def _replacing(self, old: Sentence, new: list[Sentence]) -> EditReport:
        if not new:
            return self.delete(old.id)

        def replaced(part: ReportPart) -> ReportPart:
            if not isinstance(part, Block | Cell) or old not in part.sentences:
                return part
            at = part.sentences.index(old)
            return part.model_copy(update={"sentences": [*part.sentences[:at], *new, *part.sentences[at + 1 :]]})

        return EditReport.between(self.sections, map_parts(self.sections, replaced))


def _with_untouched_parts(given: list[Section], unedited: list[Section], edited: list[Section]) -> list[Section]:
    """What reads as it did before the edit is taken as it was given, since Markdown can't say everything."""
    sections = {each.id: each for each in given}
    blocks = {block.id: block for each in given for block in each.blocks}
    as_read = {block.id: block for each in unedited for block in each.blocks}

    def restored(section: Section) -> Section:
        own = [blocks.get(each.id, each) if as_read.get(each.id) == each else each for each in section.blocks]
        return section.model_copy(update={"blocks": own})

    return [sections.get(each.id, each) if each in unedited else restored(each) for each in edited]


def _as_the_users(sentence: Sentence, **changes: object) -> Sentence:
    claimed = Verdict.INFERENCE if sentence.kind == "reasoning" else Verdict.UNCHECKED
    return sentence.model_copy(update={"by": "user", "verdict": claimed, "reason": "", **changes})


def _described(session: Session, item: Evidence) -> str:
    source = session.sources[item.source_id]
    return one_line(f"{source.title or place(source.url)}: “{one_line(item.quote, _QUOTE_SHOWN)}”").replace("-->", "->")


def _left_out(marks: list[str]) -> list[str]:
    return [f"The report has no citation {', '.join(marks)}, so that mark was left out."] if marks else []


def _typed_in_the_comment(given: str, text: str) -> list[str]:
    """Not what a search and replace over the whole file put there too."""
    old, new = (" ".join(_COMMENT.findall(each)).split() for each in (given, text))
    old_body, new_body = (" ".join(_COMMENT.sub("", each).split()) for each in (given, text))
    edits = SequenceMatcher(a=old, b=new, autojunk=False).get_opcodes() if old != new else []
    inserted = (new[start:end] for tag, _, _, start, end in edits if tag == "insert")
    return next((each for each in inserted if new_body.count(" ".join(each)) <= old_body.count(" ".join(each))), [])


def _split_front_matter(text: str) -> tuple[str, str]:
    """Notes apps add it when they save a file."""
    found = re.match(r"---\n(\w[\w -]*:.*?)\n---\n", text, re.DOTALL)
    return (found[1], text[found.end() :]) if found else ("", text)


def _unread_words(given: str, text: str, tree: SyntaxTreeNode) -> list[str]:
    def read() -> Iterator[str]:
        for node in tree.walk(include_self=False):
            if not node.children or node.type == "inline":
                yield from word_list(f"{node.content} {node.info}")

    known = {*word_list(given), *read()}
    numbering = re.compile(r"^[\s>]*\d+[.)] ", re.MULTILINE)
    return [word for word in word_list(numbering.sub("", text)) if word not in known]

"""The section that opens the version after a refresh."""

import time
from collections.abc import Iterator, Sequence

from deep_tui.research.gather.refresh.telling import told
from deep_tui.session.events import ReportPublished
from deep_tui.session.events.gathering import PassageChange
from deep_tui.session.refresh import Refresh
from deep_tui.session.report import Block, Emphasis, Section, Sentence, cited_in, sentences_in
from deep_tui.session.state import Session
from deep_tui.strings import counted, digest, one_line
from deep_tui.urls import place

_LONGEST = 200
_MOST_NEW = 8
_MOST_UNREACHED = 8


def what_changed(session: Session, sections: list[Section]) -> list[Section]:
    """`sections` are those of the version to come. Nothing, unless a refresh has changed something since the last."""
    published = session.events_of(ReportPublished)
    refreshes = [
        each
        for each in session.gathering.refreshes.values()
        if published and each.ended and each.ended.matters and each.ended.at > published[-1].at
    ]
    if not refreshes:
        return []
    before, last = published[-1].report, refreshes[-1]
    cited = cited_in(before.body)
    gone = {change.evidence_id for each in refreshes for page in each.pages_that("gone") for change in page.changes}
    every = {key: change for each in refreshes for key, change in each.changes.items()}
    moved = {key: new for each in refreshes if each.ended for key, new in each.ended.moved.items()}
    changes = [every[key] for key in cited if key in every and key not in gone and key not in moved]
    staying = [key for key in cited if key not in moved]
    groups = {
        "No longer borne out": _overturned(before.body, sentences_in(sections), set(every) - set(moved)),
        "New figures": (_passage(session, change) for change in changes if change.of_figures),
        "Changed passages": (_passage(session, change) for change in changes if not change.of_figures),
        "New evidence": _new_evidence(session, refreshes, sections),
        "Pages gone": _pages(session, refreshes, "gone", staying),
        "Moved": (_move(session, key, moved[key]) for key in cited if key in moved),
        "Kept answers now in doubt": _kept_answers(session, set(every) - set(moved)),
        "Not reached, and so not checked": list(_pages(session, [last], "unreachable", cited))[:_MOST_UNREACHED],
    }
    day, summary = time.strftime("%Y-%m-%d", time.localtime(last.asked.at)), last.ended.summary if last.ended else ""
    blocks = [Block(id="changes-summary", kind="note", text=f"Since version {before.version}, as of {day}. {summary}")]
    for title, sentences in groups.items():
        if own := {each.id: each for each in sentences}:
            blocks.append(Block(id=digest("changes", title), kind="heading", text=title))
            blocks += [Block(id=digest("item", key), kind="bullet", sentences=[each]) for key, each in own.items()]
    return [Section(id="changes", kind="changes", title="What changed", blocks=blocks)]


def _item(text: str, evidence_ids: Sequence[str] = (), emphasis: Sequence[Emphasis] = ()) -> Sentence:
    """It states nothing to check, and is no sentence of the report's own."""
    return Sentence(
        id=digest("changes", text, length=12),
        text=text,
        kind="note",
        by="source",
        evidence_ids=list(evidence_ids),
        emphasis=list(emphasis),
    )


def _overturned(before: list[Section], after: list[Sentence], lost: set[str]) -> Iterator[Sentence]:
    """A quote is left out, since the change to its passage says the same."""
    now, texts = {each.id: each for each in after}, {each.text: each for each in after}
    for old, where in (each for section in before for block in section.blocks for each in block.placed_sentences()):
        if old.by == "source" or lost.isdisjoint(old.evidence_ids):
            continue
        new, lead = now.get(old.id) or texts.get(old.text), f"{where}: " * bool(where)
        words = f"{lead}“{one_line(old.text, _LONGEST)}”"
        if new is None:
            yield _item(f"{words} It was removed.")
        elif new.text != old.text:
            yield _told(lead, PassageChange(evidence_id="", was=one_line(old.text), now=one_line(new.text)))
        elif new.doubtful or new.is_background:
            yield _item(f"{words} {'Your sentence' if new.by == 'user' else 'It'} is kept, and marked.")


def _passage(session: Session, change: PassageChange) -> Sentence:
    successor = change.successor.id if change.successor else ""
    return _told(f"{_title(session, change.evidence_id)}: ", change, [successor] * session.is_usable(successor))


def _told(lead: str, change: PassageChange, evidence_ids: Sequence[str] = ()) -> Sentence:
    said, emphasis = told(change)
    shifted = [
        each.model_copy(update={"start": each.start + len(lead), "end": each.end + len(lead)}) for each in emphasis
    ]
    return _item(lead + said, evidence_ids, shifted)


def _move(session: Session, old_id: str, new_id: str) -> Sentence:
    old, new = (place(session.source_of(key).url) for key in (old_id, new_id))
    return _item(f"{_title(session, old_id)}: from {old} to {new}")


def _kept_answers(session: Session, lost: set[str]) -> Iterator[Sentence]:
    for key, title in session.dialogue.kept.items():
        answer = session.dialogue.replies[key].section
        if count := sum(not lost.isdisjoint(each.evidence_ids) for each in (answer.sentences() if answer else ())):
            yield _item(f"“{title}”: {counted(count, 'sentence')} marked. Ask for it again before you send it.")


def _new_evidence(session: Session, refreshes: list[Refresh], sections: list[Section]) -> Iterator[Sentence]:
    """What the report now cites comes first."""
    cited = set(cited_in(sections))
    new = [key for each in refreshes if each.ended for key in each.ended.new if session.is_usable(key)]
    for key in sorted(new, key=lambda key: key not in cited)[:_MOST_NEW]:
        yield _item(f"{_title(session, key)}: “{one_line(session.evidence[key].quote, _LONGEST)}”", [key])
    if len(new) > _MOST_NEW:
        yield _item(f"And {counted(len(new) - _MOST_NEW, 'more passage')}.")


def _pages(session: Session, refreshes: list[Refresh], outcome: str, cited: list[str]) -> Iterator[Sentence]:
    titles = {session.source_of(key).url: _title(session, key) for key in cited}
    for page in (page for each in refreshes for page in each.pages_that(outcome) if page.url in titles):
        yield _item(f"{titles[page.url]} ({place(page.url)}): {page.cause}")


def _title(session: Session, evidence_id: str) -> str:
    return one_line(session.source_of(evidence_id).title, 60)

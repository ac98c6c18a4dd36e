"""The section that opens the version after a refresh."""

import time
from collections.abc import Iterator, Sequence

from deep_tui.research.gather.refresh.telling import told
from deep_tui.session.events import ReportPublished
from deep_tui.session.events.gathering import PassageChange
from deep_tui.session.narration import place
from deep_tui.session.refresh import Refresh
from deep_tui.session.report import Block, Emphasis, Section, Sentence, cited_in, sentences_in
from deep_tui.session.state import Session
from deep_tui.strings import counted, digest, one_line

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
    changes = [every[key] for key in cited if key in every and key not in gone]
    groups = {
        "No longer borne out": _overturned(sentences_in(before.body), sentences_in(sections), set(every)),
        "New figures": (_passage(session, change) for change in changes if change.of_figures),
        "Changed passages": (_passage(session, change) for change in changes if not change.of_figures),
        "New evidence": _new_evidence(session, refreshes, sections),
        "Pages gone": _pages(session, refreshes, "gone", cited),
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


def _overturned(before: list[Sentence], after: list[Sentence], lost: set[str]) -> Iterator[Sentence]:
    """A quote is left out, since the change to its passage says the same."""
    now, texts = {each.id: each for each in after}, {each.text: each for each in after}
    for old in (each for each in before if each.by != "source" and not lost.isdisjoint(each.evidence_ids)):
        new, words = now.get(old.id) or texts.get(old.text), f"“{one_line(old.text, _LONGEST)}”"
        if new is None:
            yield _item(f"{words} It was removed.")
        elif new.text != old.text:
            said, emphasis = told(PassageChange(evidence_id="", was=one_line(old.text), now=one_line(new.text)))
            yield _item(said, emphasis=emphasis)
        elif new.doubtful or new.is_background:
            yield _item(f"{words} {'Your sentence' if new.by == 'user' else 'It'} is kept, and marked.")


def _passage(session: Session, change: PassageChange) -> Sentence:
    lead = f"{_title(session, change.evidence_id)}: "
    said, emphasis = told(change)
    shifted = [
        each.model_copy(update={"start": each.start + len(lead), "end": each.end + len(lead)}) for each in emphasis
    ]
    successor = change.successor.id if change.successor else ""
    return _item(lead + said, [successor] * session.is_usable(successor), shifted)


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

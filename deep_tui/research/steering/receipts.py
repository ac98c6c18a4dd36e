"""Answers each steer with what changed, what was stopped and what was kept."""

from collections import Counter
from dataclasses import dataclass

from deep_tui.analysts.builtin.steering import left_out
from deep_tui.research.methods import method_of
from deep_tui.research.steering.table_steers import described
from deep_tui.research.work.step import Step
from deep_tui.research.write.changes import changes_since
from deep_tui.session import events as ev
from deep_tui.session import operations as op
from deep_tui.session.events.gathering import RefreshAsked
from deep_tui.session.redline import successors_of
from deep_tui.session.report import Section, sentences_in
from deep_tui.session.report_edits import EditReport
from deep_tui.session.state import Session
from deep_tui.settings.research import Budget
from deep_tui.strings import counted, money, one_line
from deep_tui.urls import place

_WORK = {"search": ("search", "searches"), "page": ("page", "pages"), "model": ("model call", "model calls")}
_CONTROL = {
    "pause": "Paused: work under way will finish, and nothing new starts until /resume.",
    "resume": "Going on.",
    "wrap": "Writing now from what there is.",
    "stop": "Stopping.",
}


@dataclass(frozen=True)
class OpenReceipt:
    command_id: str
    changes: list[str]
    quotes: set[str]
    drafted: bool
    of_text_alone: bool = False
    """The command left the research as it was, so there are no quotes to count."""

    def finish(self, session: Session, stopped: list[Step]) -> ev.Receipt:
        if self.of_text_alone:
            return ev.Receipt(command_id=self.command_id, text=" ".join(self.changes))
        quotes, sentences = _quotes(session), list(self.changes)
        lanes = Counter(step.lane for step in stopped)
        if work := [counted(lanes[lane], *_WORK[lane]) for lane in lanes if lane in _WORK]:
            sentences.append(f"Stopped {', '.join(work)}.")
        if removed := len(self.quotes - quotes):
            sentences.append(f"Removed {counted(removed, 'quote')}.")
        if restored := len(quotes - self.quotes):
            sentences.append(f"Brought back {counted(restored, 'quote')}.")
        if self.drafted and quotes:
            sentences += filter(None, [_effect_on_the_report(session)])
        if work or removed or restored:
            sentences.append(f"Kept {counted(len(quotes & self.quotes), 'other quote' if restored else 'quote')}.")
        if session.direction.paused and _CONTROL["pause"] not in sentences:
            sentences.append("The run is still paused: /resume.")
        return ev.Receipt(command_id=self.command_id, text=" ".join(sentences))


def _quotes(session: Session) -> set[str]:
    """With those of the draft that the report will be made of, which after an undo is not the latest."""
    draft = method_of(session).draft(session)
    cited = filter(session.is_usable, draft.cited() if draft else ())
    return {*cited, *(evidence.id for evidence in session.standing_evidence())}


def _effect_on_the_report(session: Session) -> str:
    if (draft := method_of(session).draft(session)) is None:
        return "" if session.table.request else "Writing the report again."
    changes = changes_since(session, draft, session.basis)
    if touched := sum(not set(changes.lost).isdisjoint(sentence.evidence_ids) for sentence in draft.sentences()):
        return (
            f"Updating the {counted(touched, 'sentence')} that cited them." if touched > 1 else "Updating 1 sentence."
        )
    return "Updating the report." if changes else ""


def begin(event: ev.Event, session: Session) -> OpenReceipt | None:
    """Call before the event is applied. None if it is not a change of course."""
    match event:
        case RefreshAsked():  # it is answered when it ends
            return None
        case ev.Steered(operations=list(operations)):
            command_id, changes = event.id, _describe(operations, session)
        case ev.Interpreted():
            operations = event.operations
            command_id, changes = event.steer_id, [event.remark, *_describe(operations, session)]
            if any(isinstance(each, EditReport) for each in operations):
                changes = [*changes[1:], event.remark]
        case ev.Undone() if event.steer_id in session.dialogue.steers:
            edits = (edit for edit in session.dialogue.edits if edit.cause == event.steer_id)
            operations = [each for edit in edits for each in edit.operations]
            command_id, changes = event.id, [f"Undid “{one_line(session.dialogue.steers[event.steer_id].text, 80)}”."]
            changes.append(_where_own_words_remain(operations, session))
        case _:
            return None
    if not any(changes) and not operations:
        return None
    drafted, of_text_alone = (
        method_of(session).draft(session) is not None,
        not any(map(op.steers_the_research, operations)),
    )
    return OpenReceipt(command_id, list(filter(None, changes)), _quotes(session), drafted, of_text_alone)


def _where_own_words_remain(undone: list[op.Operation], session: Session) -> str:
    edits = [each for each in undone if isinstance(each, EditReport)]
    had = {each.text for edit in edits for each in sentences_in(edit.before)}
    wrote = {each.text for edit in edits for each in sentences_in(edit.after) if each.by == "user"} - had
    holding = (each for each in reversed(session.reports) if wrote <= {sentence.text for sentence in each.sentences()})
    return f"Version {version.version} still has your words." if wrote and (version := next(holding, None)) else ""


def _describe(operations: list[op.Operation], session: Session) -> list[str]:
    titles = {key: f"“{node.title}”" for key, node in session.direction.nodes.items()}
    titles |= {each.id: f"“{each.title}”" for each in operations if isinstance(each, op.AddNode)}
    return [
        _text_change(each)
        or described(each, session)
        or _plan_change(each, titles)
        or _rule_change(each, titles, session)
        for each in operations
    ]


def _text_change(operation: op.Operation) -> str:
    match operation:
        case EditReport():
            return f"{_extent(operation)} /undo takes it back."
        case op.KeepAnswer():
            return f"Kept “{operation.title}”. It is exported beside the report."
    return ""


def _extent(edit: EditReport) -> str:
    """A block that is laid out anew has new ids, so its sentences are known by their words."""
    old, new = sentences_in(edit.before), sentences_in(edit.after)
    now = successors_of(old, new)
    kept = [(was, now[was.id]) for was in old if was.id in now]
    counts = {
        "changed": sum((a.text, a.evidence_ids) != (b.text, b.evidence_ids) for a, b in kept),
        "added": len(new) - len(now),
        "removed": len(old) - len(now),
    }
    done = ", ".join(f"{verb} {counted(count, 'sentence')}" for verb, count in counts.items() if count)
    titles = list({each.id: each.title for each in (*edit.before, *edit.after)}.values())
    where = f" in “{one_line(titles[0], 60)}”" if len(titles) == 1 else f" in {len(titles)} sections" * bool(titles)
    own = sum(each.by == "user" and each.id not in now for each in old)
    among = f", among them {own} of yours" if 0 < own < counts["removed"] else ""
    renamed = _renamed(edit)
    summary = f"{done.capitalize() or 'Changed the report'}{where}{among}." if done or not renamed else ""
    return " ".join(filter(None, [summary, *renamed]))


def _renamed(edit: EditReport) -> list[str]:
    def headings(section: Section) -> list[str]:
        return [block.text for block in section.blocks if block.kind == "heading"]

    before, pairs = {each.id: each for each in edit.before}, []
    for section in edit.after:
        if was := before.get(section.id):
            old, new = headings(was), headings(section)
            gone, come = [each for each in old if each not in new], [each for each in new if each not in old]
            pairs += [(was.title, section.title), *(zip(gone, come, strict=True) if len(gone) == len(come) else ())]
    named = [f"Renamed “{one_line(a, 60)}” to “{one_line(b, 60)}”." for a, b in pairs if a != b]
    return [f"Renamed {len(named)} headings."] if named[2:] else named


def _plan_change(operation: op.Operation, titles: dict[str, str]) -> str:
    match operation:
        case op.AddNode(links=[url, *_]):
            return f"Reading {place(url)}, which the report will use."
        case op.AddNode(parent=None):
            return f"Added the chapter {titles[operation.id]}."
        case op.AddNode(parent=str(parent)) if parent in titles:
            return f"Added {titles[operation.id]} under {titles[parent]}."
        case op.DropNode() if operation.id in titles:
            return f"Dropped {titles[operation.id]}."
        case op.RenameNode() if operation.id in titles:
            return f"Renamed {titles[operation.id]} to “{operation.title}”."
        case op.MoveNode() if operation.id in titles:
            return f"Moved {titles[operation.id]} to place {operation.position + 1}."
        case op.Deepen():
            return f"Searching another round for {titles.get(operation.id or '', 'every topic')}."
        case op.Replan():
            return "Planning again."
    return ""


def _rule_change(operation: op.Operation, titles: dict[str, str], session: Session) -> str:
    match operation:
        case op.RuleOnDomain(domain=domain, rule=rule):
            done = {"ban": "Banned", "allow": "Allowed", "trust": "Trusting"}[rule]
            rules = session.direction.domains.items()
            overlapping = [
                (site, old) for site, old in rules if f".{site}".endswith(f".{domain}") or domain.endswith(f".{site}")
            ]
            beaten = [f"/{old} {site}" for site, old in overlapping if (old == "ban") != (rule == "ban")]
            return f"{done} {domain}." + _wins_over(beaten)
        case op.RuleOnQuote():
            return {
                "pin": "Pinned the quote: the report will cite it.",
                "reject": "Rejected the quote.",
                "clear": "Cleared the mark on the quote.",
            }[operation.rule]
        case op.Constrain():
            where = f" for {titles[operation.scope]}" if operation.scope in titles else ""
            is_heeded = method_of(session).has_a_writer(session) or left_out(operation.text, "en")
            unheeded = "" if is_heeded else " Only a model's prose can follow it."
            return f"Standing instruction{where}: “{operation.text}”.{unheeded}" + _wins_over(operation.replaces)
        case op.Adjust():
            return " ".join(
                _adjustment(name, value, session) for name, value in operation if name != "op" and value is not None
            )
        case op.Control():
            return _CONTROL[operation.action]
    return ""


def _wins_over(earlier: list[str]) -> str:
    return f" This wins over your earlier {', '.join(f'“{text}”' for text in earlier)}." if earlier else ""


def _adjustment(name: str, value: object, session: Session) -> str:
    if name == "brief":
        return "Changed the brief."
    label = {"since": "earliest date", "goal": "question"}.get(name, name.replace("_", " "))
    earlier = getattr(session.direction.chosen, name)
    note = (
        " The built-in analyst can't translate, so quotes stay as they are."
        if name == "language" and not method_of(session).has_a_writer(session)
        else ""
    )
    beaten = [_shown(earlier)] if earlier not in (None, value) else []
    return f"The {label} is now {_shown(value)}.{_wins_over(beaten)}{note}"


def _shown(value: object) -> str:
    if not isinstance(value, Budget):
        return one_line(str(value), 120).rstrip(".") or "unset"
    limits = [
        value.max_cost and money(value.max_cost),
        value.max_tokens and counted(value.max_tokens, "token"),
        value.max_seconds and counted(round(value.max_seconds), "second"),
    ]
    return ", ".join(limit for limit in limits if isinstance(limit, str)) or "unlimited"

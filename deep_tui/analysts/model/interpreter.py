"""Free text becomes a question, a wish for the text, or operations that the user's own words bear out."""

import asyncio
import re
from dataclasses import replace
from typing import Annotated, Literal, get_args

from deep_tui.analysts.conversation import Message, Understanding, Wish
from deep_tui.analysts.model.caller import Caller
from deep_tui.analysts.model.grounding import is_stated_date, is_stated_number, names, shares_a_term
from deep_tui.analysts.model.material import numbered_outline
from deep_tui.analysts.model.report_map import WHOLE, ReportMap
from deep_tui.analysts.protocol import Assignment, Topic
from deep_tui.errors import UsageError
from deep_tui.llm.replies import Line, Reply, at_most
from deep_tui.session.operations import (
    AddNode,
    Adjust,
    Constrain,
    Deepen,
    DropNode,
    Operation,
    RenameNode,
    Replan,
    RuleOnDomain,
)
from deep_tui.session.report import sentences_in
from deep_tui.settings.research import CitationStyle
from deep_tui.strings import count_words, one_line
from deep_tui.urls import parse_domain

_WHOLE_PLAN = "all"
_SHORTEST_REPORT = 50
_EDITING = ("revise", "expand", "remove")


class Request(Reply):
    action: Literal[
        "constrain",
        "add",
        "rename",
        "deepen",
        "drop",
        "ban",
        "allow",
        "trust",
        "since",
        "language",
        "length",
        "style",
        "goal",
        "replan",
        "ask",
        "revise",
        "expand",
        "remove",
    ]
    target: Line = ""
    value: Line = ""
    parts: Annotated[tuple[Line, ...], at_most(40)] = ()


class SteerReply(Reply):
    wishes: Annotated[tuple[Request, ...], at_most(6)]
    contradicts: Annotated[tuple[Line, ...], at_most(2)] = ()


async def understand(caller: Caller, assignment: Assignment, message: Message) -> Understanding:
    text = one_line(message.text)
    outline = numbered_outline(assignment.outline)
    earlier = {f"C{number}": constraint for number, constraint in enumerate(assignment.constraints, 1)}
    report = await asyncio.to_thread(ReportMap, message.sections, text, message.selection)
    if report.lines:  # there C1 is a section
        earlier = {f"I{label[1:]}": constraint for label, constraint in earlier.items()}
    prompt = await caller.prompt(
        "interpret",
        "planner",
        assignment,
        reply_tokens=400,
        text=text,
        selected=next((label for label, topic in outline.items() if topic.id == message.scope), ""),
        earlier=earlier,
        report=report.lines,
        may_ask=message.may_ask,
        last_turn=message.last_turn,
    )
    choices = {"target": [_WHOLE_PLAN, *outline], "contradicts": list(earlier)}
    reply = await caller.ask(replace(prompt, choices=choices), SteerReply)

    requests = [_as_cut(each, message) for each in dict.fromkeys(reply.wishes)]
    vague = all(each.action == "constrain" for each in requests)
    if message.may_ask and vague and text.endswith(("?", "？")):  # a weak model files a question as an instruction
        return Understanding(question=message.text)
    # What is asked of a selection is no rule for the whole report.
    editing = {*_EDITING, *(["constrain", "length", "language"] if message.confined else [])}
    edits = [each for each in requests if each.action in editing and report.lines]
    asks = [each for each in requests if each.action == "ask" and message.may_ask]
    rest = [each for each in requests if each not in edits and each not in asks]
    replaces = [earlier[label] for label in dict.fromkeys(reply.contradicts) if label in earlier]
    question = asks[0].value if asks and (edits or rest) and asks[0].value else message.text if asks else ""
    operations = _operations(rest, text, assignment, message.scope, replaces) if rest or not (edits or asks) else []
    if message.confined:
        operations = [each for each in operations if not isinstance(each, Constrain | Replan)]
    is_unmet = message.confined and not (operations or question)
    return Understanding(operations, question, _wish(edits, message, report) if edits or is_unmet else None)


def _as_cut(request: Request, message: Message) -> Request:
    """A report that has been worked on is shortened, since writing it anew to a length would lose that work."""
    words = sum(count_words(each.text) for each in sentences_in(message.sections))
    is_shorter = request.action == "length" and request.value.isdecimal() and int(request.value) < words
    return (
        Request(action="revise", parts=(WHOLE,))
        if is_shorter and message.is_revised and not message.confined
        else request
    )


def _wish(edits: list[Request], message: Message, report: ReportMap) -> Wish:
    parts = report.parts(label for each in edits for label in each.parts)
    unnamed = [message.selection] if message.selection else [each.id for each in message.sections if message.scope]
    facts = ";".join(each.value or message.text for each in edits if each.action == "expand")
    return Wish(message.text, tuple(parts or unnamed), facts, any(each.action == "remove" for each in edits))


def _operations(
    requests: list[Request], text: str, assignment: Assignment, scope: str | None, replaces: list[str]
) -> list[Operation]:
    outline = numbered_outline(assignment.outline)
    operations: list[Operation] = []
    standing: list[str] = []
    for wish in requests:
        operation = _on_plan(wish, text, outline, scope) or _on_domain(wish, text) or _on_report(wish, text)
        if operation and operation not in operations:
            operations.append(operation)
        if operation is None or isinstance(operation, Replan):  # a new plan must know what was asked of it
            own_words = wish.action == "constrain" and wish.value and wish.value.casefold() in text.casefold()
            standing.append(wish.value if own_words else text)
    dropped = {operation.id for operation in operations if isinstance(operation, DropNode)}
    if dropped and dropped >= {chapter.id for chapter in assignment.outline}:
        operations, standing = [each for each in operations if not isinstance(each, DropNode)], [text]
    if standing or replaces or not operations:
        words = "; ".join(wish.rstrip(".") for wish in standing) if standing and text not in standing else text
        operations.insert(0, Constrain(text=words, scope=scope, replaces=replaces))
    return operations


def _on_plan(wish: Request, text: str, outline: dict[str, Topic], scope: str | None) -> Operation | None:
    node = outline.get(wish.target)
    numbered = wish.target in re.findall(r"\d+(?:\.\d+)*", text)
    meant = node if node and (node.id == scope or numbered or shares_a_term(node.title, text)) else None
    title = one_line(wish.value, 100) if shares_a_term(wish.value, text) else ""
    match wish.action:
        case "add" if title:
            return AddNode(id=f"new {title}", parent=node.id if node else scope, title=title, intent=text)
        case "rename" if meant and title:
            return RenameNode(id=meant.id, title=title)
        case "drop" if meant:
            return DropNode(id=meant.id)
        case "deepen" if meant or wish.target == _WHOLE_PLAN:
            return Deepen(id=meant.id if meant else scope)
        case "replan":
            return Replan()
    return None


def _on_domain(wish: Request, text: str) -> Operation | None:
    if wish.action not in ("ban", "allow", "trust"):
        return None
    try:
        domain = parse_domain(wish.value)
    except UsageError:
        return None
    written = {word.strip(".").removeprefix("www.") for word in re.findall(r"[a-z0-9.-]+", text.casefold())}
    # "No reddit" is enough to ban reddit.com. To admit or trust a site takes its whole name.
    named = domain in written or (wish.action == "ban" and domain.rpartition(".")[0] in written)
    return RuleOnDomain.model_validate({"domain": domain, "rule": wish.action}) if named else None


def _on_report(wish: Request, text: str) -> Operation | None:
    value = wish.value
    match wish.action:
        case "since" if is_stated_date(value, text):
            return Adjust(since=value)
        case "language" if names(value, text):
            return Adjust(language=value)
        case "length" if is_stated_number(value, text) and int(value) >= _SHORTEST_REPORT:
            return Adjust(length=int(value))
        case "style" if value in get_args(CitationStyle) and names(value, text):
            return Adjust.model_validate({"citation_style": value})
        case "goal" if shares_a_term(value, text):
            return Adjust(goal=value)
    return None

"""The steer box's commands, and how text becomes one."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import get_args

from deep_tui import paths
from deep_tui.errors import UsageError
from deep_tui.research.gather.refresh.telling import asking
from deep_tui.research.methods import method_of
from deep_tui.research.steering import table_steers
from deep_tui.research.write.edits import edited_sections
from deep_tui.session import events as ev
from deep_tui.session import operations as op
from deep_tui.session.direction import Node
from deep_tui.session.patches import path_to, walk
from deep_tui.session.report import Section
from deep_tui.session.report_edits import EditReport
from deep_tui.session.state import Session
from deep_tui.settings.research import Budget, CitationStyle
from deep_tui.strings import clean, one_line
from deep_tui.urls import normalise_url, parse_domain, without_passwords

LONGEST_TEXT = 20_000


@dataclass(frozen=True)
class CommandInput:
    argument: str
    scope: str | None
    session: Session


@dataclass(frozen=True)
class CommandSpec:
    name: str
    argument: str
    """How it is shown in help. One in [brackets] is optional."""
    help: str
    build: Callable[[CommandInput], list[op.Operation] | ev.Command]


def user_text(text: str, what: str) -> str:
    text = without_passwords(clean(text)).strip()
    if not text:
        raise UsageError(f"The {what} is empty. Type one.")
    if len(text) > LONGEST_TEXT:
        raise UsageError(
            f"The {what} has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}. "
            "Put long material in a file and give it with --docs or /read."
        )
    return text


def add_node(title: str, parent: str | None, links: list[str] | None = None) -> op.AddNode:
    """It has no queries: the analyst chooses them."""
    return op.AddNode(
        id=ev.new_id(), parent=parent, title=one_line(title, 120), intent=one_line(title), links=links or []
    )


def go_deep() -> list[op.Operation]:
    return [op.Adjust(depth="standard"), op.Replan()]


def _matches(name: str, session: Session) -> list[Node]:
    """By whole title, else by a part of it. A chapter stands for the topics under it."""
    nodes, wanted = list(session.direction.walk()), name.casefold()
    found = [n for n in nodes if wanted in (n.title.casefold(), n.id)] or [
        n for n in nodes if wanted in n.title.casefold()
    ]
    return [node for node in found if not any(above in found for above in session.direction.lineage(node.parent))]


def _target(request: CommandInput) -> str | None:
    if not request.argument:
        return request.scope
    found = _matches(request.argument, request.session)
    if len(found) == 1:
        return found[0].id
    if found:
        options = "; ".join(f"{node.title} ({node.id})" for node in found)
        raise UsageError(f"“{request.argument}” could be any of these: {options}. Give more of its title, or its id.")
    nearest = get_close_matches(request.argument, [node.title for node in request.session.direction.walk()], n=1)
    advice = f"Did you mean “{nearest[0]}”?" if nearest else "Use a title from the plan, or of a section of the report."
    raise UsageError(f"No chapter or topic is called “{request.argument}”. {advice}")


def _part_of_report(name: str, session: Session) -> str:
    """By its id, or a section by its title if the plan has no such name."""
    draft = method_of(session).draft(session)
    sections = [*(draft.sections if draft else ()), *(session.report.sections if session.report else ())]
    if path_to(sections, name):
        return name
    titled = {each.id for each in sections if name.casefold() in each.title.casefold()}
    return titled.pop() if len(titled) == 1 and not _matches(name, session) else ""


def _drop(request: CommandInput) -> list[op.Operation]:
    if target := _target(request):
        return [op.DropNode(id=target)]
    raise UsageError("Say what to drop, as in /drop TITLE, or select it in the plan.")


def _focus(request: CommandInput) -> list[op.Operation]:
    emphasis = op.Constrain(text=f"Give most attention to: {one_line(request.argument)}", scope=request.scope)
    found = _matches(request.argument, request.session)
    if len(found) == 1:
        return [op.MoveNode(id=found[0].id, parent=found[0].parent, position=0), op.Deepen(id=found[0].id), emphasis]
    added = add_node(request.argument, request.scope)
    return [added, op.MoveNode(id=added.id, parent=added.parent, position=0), emphasis]


def _read(request: CommandInput) -> list[op.Operation]:
    name = request.argument.strip("\"'")
    try:
        if re.match(r"https?://", name, re.IGNORECASE):
            url = normalise_url(name)
        elif (path := paths.resolve(name)).is_file():
            url, name = path.as_uri(), path.name
        else:
            raise UsageError(f"There is no file {path}. Give a file, or an address that begins with https://.")
    except (ValueError, OSError, RuntimeError) as error:
        raise UsageError(f"“{one_line(name, 80)}” is neither an address nor a file: {error}") from error
    if not request.session.allows_url(url):
        raise UsageError(f"{url} is on a site that is ruled out. Use /allow first.")
    added = add_node(name, request.scope, [url]).model_copy(update={"intent": request.session.goal})
    return table_steers.as_rows([added], request.session)


_AMOUNT = re.compile(r"(\$)?\s*(\d[\d,]*(?:\.\d+)?|\.\d+)\s*(k|m(?=\s*tok))?\s*([a-z$]*)[\s,]*")
_UNITS = {
    **dict.fromkeys(("", "$", "usd", "dollar", "dollars"), ("max_cost", 1)),
    **dict.fromkeys(("token", "tokens", "tok"), ("max_tokens", 1)),
    **dict.fromkeys(("s", "sec", "second", "seconds"), ("max_seconds", 1)),
    **dict.fromkeys(("m", "min", "minute", "minutes"), ("max_seconds", 60)),
    **dict.fromkeys(("h", "hour", "hours"), ("max_seconds", 3600)),
}


def _budget(request: CommandInput) -> list[op.Operation]:
    text = request.argument.lower()
    if text in ("none", "off"):
        return [op.Adjust(budget=Budget())]
    limits = request.session.budget.model_dump()
    try:
        if _AMOUNT.sub("", text) or re.search(r",\d{1,2}\b", text):  # 0,50 is not fifty
            raise ValueError(text)
        for _, number, scale, unit in _AMOUNT.findall(text):
            name, factor = _UNITS[unit or ("tokens" if scale else "")]
            limits[name] = round(float(number.replace(",", "")) * {"": 1, "k": 1e3, "m": 1e6}[scale] * factor, 6)
        return [op.Adjust(budget=Budget(**limits))]
    except (KeyError, ValueError):
        raise UsageError("Give a budget above zero, such as $0.50, 200k tokens or 10 min, or none.") from None


def _style(request: CommandInput) -> list[op.Operation]:
    styles = [style for style in get_args(CitationStyle) if style.startswith(request.argument.lower())]
    if not styles:
        raise UsageError("The citation styles are numbered, footnotes, author-year and pandoc.")
    return [op.Adjust(citation_style=styles[0])]


def _since(request: CommandInput) -> list[op.Operation]:
    if not re.fullmatch(r"[0-9]{4}(-[01][0-9]){0,1}(-[0-3][0-9])?|any", request.argument):
        raise UsageError("Give a year or a date, such as 2024 or 2024-06-01, or any.")
    return [op.Adjust(since="" if request.argument == "any" else request.argument)]


def _undo(request: CommandInput) -> ev.Command:
    if steer := request.session.dialogue.last_steer:
        return ev.Undone(steer_id=steer.id)
    raise UsageError("There is no steer to undo.")


def _ask(request: CommandInput) -> ev.Command:
    if not request.session.sources or request.session.status in ("failed", "interrupted"):
        raise UsageError("Follow-up questions are answered from saved pages. Let the research finish first: /resume.")
    return ev.Asked(question=request.argument)


def _last_answer(session: Session) -> tuple[str, Section]:
    if (reply := session.dialogue.last_answer) and reply.section:
        return reply.asked_id, reply.section
    raise UsageError("There is no answer yet. Ask a question first.")


def _include(request: CommandInput) -> list[op.Operation]:
    return [answer_added(request.session, _last_answer(request.session)[1], request.argument)]


def answer_added(session: Session, answer: Section, title: str = "") -> EditReport:
    """As a section of its own, before what the report says of its limits."""
    if (draft := method_of(session).draft(session)) is None:
        raise UsageError("There is no report to add it to yet. Let the research finish first.")
    sections = edited_sections(session, draft)
    if any(path_to(sections, part.id) for part in walk([answer])):
        raise UsageError("That answer is in the report already.")
    added = answer.model_copy(update={"kind": "chapter", "title": one_line(title, 120) or answer.title})
    body = len([each for each in sections if not each.is_closing])
    edit = EditReport.between(sections, [*sections[:body], added, *sections[body:]])
    return edit.model_copy(update={"checked": [each.id for each in added.sentences()]})


def _keep(request: CommandInput) -> list[op.Operation]:
    asked_id, answer = _last_answer(request.session)
    return [op.KeepAnswer(asked_id=asked_id, title=one_line(request.argument, 120) or answer.title)]


def _rule(request: CommandInput, rule: str) -> list[op.Operation]:
    names = request.argument.replace(",", " ").split() or [request.argument]
    return [op.RuleOnDomain.model_validate({"domain": parse_domain(name), "rule": rule}) for name in names]


COMMANDS = {
    spec.name: spec
    for spec in (
        CommandSpec("/focus", "SUBJECT", "Put a subject first and give it most attention", _focus),
        CommandSpec(
            "/add", "TITLE", "Add a chapter, or a topic under the selection", lambda r: [add_node(r.argument, r.scope)]
        ),
        CommandSpec("/drop", "[TITLE]", "Drop a chapter or topic, and stop its work", _drop),
        CommandSpec("/deeper", "[TITLE]", "Search another round", lambda r: [op.Deepen(id=_target(r))]),
        CommandSpec("/row", "NAME", "Add a row to a table", lambda r: table_steers.add_rows(r.argument, r.session)),
        CommandSpec(
            "/column", "NAME", "Add a column to a table", lambda r: table_steers.add_columns(r.argument, r.session)
        ),
        CommandSpec("/ban", "DOMAIN", "Rule out a site and remove its evidence", lambda r: _rule(r, "ban")),
        CommandSpec("/allow", "DOMAIN", "Allow a site that was ruled out", lambda r: _rule(r, "allow")),
        CommandSpec("/trust", "DOMAIN", "Prefer a site among equals", lambda r: _rule(r, "trust")),
        CommandSpec("/read", "URL-OR-FILE", "Read a source that must be used", _read),
        CommandSpec(
            "/goal",
            "QUESTION",
            "Change the question and plan again",
            lambda r: [op.Adjust(goal=r.argument), op.Replan()],
        ),
        CommandSpec(
            "/replan",
            "[WISH]",
            "Plan again, keeping what still applies",
            lambda r: [*([op.Constrain(text=r.argument)] if r.argument else []), op.Replan()],
        ),
        CommandSpec(
            "/language",
            "NAME",
            "Write the report in this language",
            lambda r: [op.Adjust(language=one_line(r.argument, 40))],
        ),
        CommandSpec("/style", "STYLE", "Cite as numbered, footnotes, author-year or pandoc", _style),
        CommandSpec("/since", "YEAR", "Leave out sources dated earlier, or say any", _since),
        CommandSpec(
            "/model", "NAME", "Go on with another model, or none", lambda r: [op.Adjust(model=one_line(r.argument))]
        ),
        CommandSpec("/budget", "AMOUNT", "Set a limit: $0.50, 200k tokens, 10 min, or none", _budget),
        CommandSpec("/ask", "QUESTION", "Ask about the report, or for a summary or a memo", _ask),
        CommandSpec("/include", "[TITLE]", "Add the last answer to the report", _include),
        CommandSpec("/keep", "[TITLE]", "Keep the last answer, to export beside the report", _keep),
        CommandSpec("/pause", "", "Start nothing new", lambda _: [op.Control(action="pause")]),
        CommandSpec("/resume", "", "Go on, or approve a held plan", lambda _: [op.Control(action="resume")]),
        CommandSpec("/wrap", "", "Write now from what there is", lambda _: [op.Control(action="wrap")]),
        CommandSpec(
            "/stop", "", "Stop at once, with a report that costs nothing more", lambda _: [op.Control(action="stop")]
        ),
        CommandSpec("/refresh", "", "Read and search again, and say what has changed", lambda r: asking(r.session)),
        CommandSpec("/undo", "", "Take back the last steer", _undo),
    )
}


def parse(text: str, scope: str | None, session: Session, cursor: str = "") -> ev.Command:
    """Raises UsageError: a mistyped command is never taken as free text.

    The scope is in the plan or, for free text, in the report. `cursor` is the id of the part that "this" would mean.
    """
    text = user_text(text, "steer")
    if scope and not text.startswith("/") and (part := _part_of_report(scope, session)):
        return ev.Steered(text=text, selection=part, confined=True)
    if scope is not None and not session.direction.is_live(scope):
        scope = _target(CommandInput(scope, None, session))
    if not text.startswith("/"):
        return (
            _answer(text, session) if session.open_questions else ev.Steered(text=text, scope=scope, selection=cursor)
        )
    name, argument = [*text.split(maxsplit=1), ""][:2]
    spec = COMMANDS.get(name.lower())
    if spec is None:
        nearest = [known for known in COMMANDS if known.startswith(name.lower())] or get_close_matches(
            name.lower(), COMMANDS, 1, 0
        )
        raise UsageError(f"There is no command {one_line(name, 40)}. Did you mean {nearest[0]}?")
    if not spec.argument.startswith("[") and bool(argument) != bool(spec.argument):
        raise UsageError(f"Use it as: {spec.name} {spec.argument}".strip() + f". {spec.help}.")
    own = table_steers.in_a_table(spec.name, argument, session) if session.table.request else None
    built = own or spec.build(CommandInput(argument, scope, session))
    return ev.Steered(text=text, scope=scope, operations=built) if isinstance(built, list) else built


def _answer(text: str, session: Session) -> ev.Answered:
    question = session.open_questions[0]
    options = {str(number): option for number, option in enumerate(question.options, 1)}
    return ev.Answered(question_id=question.id, text="" if text.lower() == "skip" else options.get(text, text))


def complete(text: str, session: Session) -> list[str]:
    """Whole lines that the text could become."""
    name, space, argument = text.partition(" ")
    if not space:
        return [known for known in COMMANDS if known.startswith(name.lower())] if name.startswith("/") else []
    sites = sorted(
        {source.site for source in session.sources.values() if source.site and session.allows_source(source)}
    )
    banned = [
        *session.run.blocked_domains,
        *(site for site, rule in session.direction.domains.items() if rule == "ban"),
    ]
    titles = table_steers.names_in(session).values() if session.table.request else ()
    options = {
        **dict.fromkeys(("/drop", "/deeper", "/focus"), (*titles, *(node.title for node in session.direction.walk()))),
        **dict.fromkeys(("/ban", "/trust"), tuple(sites)),
        "/allow": tuple(banned),
        "/style": get_args(CitationStyle),
    }.get(name.lower(), ())
    fitting = [option for option in dict.fromkeys(options) if argument.casefold() in option.casefold()]
    fitting.sort(key=lambda option: not option.casefold().startswith(argument.casefold()))
    return [f"{name} {option}" for option in fitting]

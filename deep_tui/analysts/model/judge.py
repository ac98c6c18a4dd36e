"""The checker: a reader's verdict on each sentence."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator

from deep_tui.analysts.model.caller import Caller
from deep_tui.analysts.model.material import Item, quoted
from deep_tui.analysts.model.report_map import closest
from deep_tui.analysts.protocol import Assignment, Claim
from deep_tui.llm.prompts import Prompt
from deep_tui.llm.replies import Line, Number, Reply, at_most
from deep_tui.ranking.quotes import Quote
from deep_tui.ranking.sections import in_turns
from deep_tui.session.report import Sentence, Verdict
from deep_tui.strings import one_line

_FEWEST_CLAIMS = 3
"""However small the window: a sentence, and the two controls that follow it."""
_MOST_CLAIMS = 180
_WINDOW_PER_CLAIM = 160
_REPLY_PER_CLAIM = 36
_GROUNDS_A_CLAIM, _MOST_GROUNDS = 3, 18
_LONGEST_TABLE = 64_000
_LABEL = re.compile(r"\bQ\d+\b")
"""It means something only in the prompt, and the reason is shown to the reader."""
_KINDS = {"gap": "gap", "no_claim": "note"}

_QuoteNumbers = Annotated[tuple[int, ...], BeforeValidator(lambda value: re.findall(r"\d+", str(value)))]
_Verdict = Literal["supported", "inference", "partly_supported", "unsupported", "contradicted", "gap", "no_claim"]


class Ruling(Reply):
    number: Number
    reason: Line = ""
    verdict: _Verdict
    quotes: _QuoteNumbers = ()


class JudgeReply(Reply):
    rulings: Annotated[tuple[Ruling, ...], at_most(_MOST_CLAIMS)]


async def judge(caller: Caller, assignment: Assignment, claims: list[Claim]) -> list[Sentence]:
    """One call, on as many of the claims as the window holds."""
    await caller.client.warm_up()
    claims = claims[: min(max(caller.client.window("checker") // _WINDOW_PER_CLAIM, _FEWEST_CLAIMS), _MOST_CLAIMS)]
    items = [
        Item(number, claim.sentence.text, remarks=claim.sentence.reason, quotes=tuple(map(_in_place, claim.quotes)))
        for number, claim in enumerate(claims, 1)
    ]
    found = any(claim.found for claim in claims)
    values = {
        "found": found,
        "situation": one_line(assignment.situation),
        "settled": _grounds(assignment.settled, claims),
        "table": _fitting(assignment.table, caller.client.window("checker")),
    }
    choices = {"verdict": [each for each in get_args(_Verdict) if found or each != "contradicted"]}
    reply_tokens = 300 + _REPLY_PER_CLAIM * len(items)
    prompt = Prompt("judge", "checker", values, items, least=_FEWEST_CLAIMS, reply_tokens=reply_tokens, choices=choices)
    reply, shown = await caller.ask_counting(prompt, JudgeReply)

    # The template numbers the quotes in the order in which they are first cited.
    cited = {_in_place(quote): quote.evidence.id for claim in claims[:shown] for quote in claim.quotes}
    evidence_ids = dict(enumerate(cited.values(), 1))
    rulings = {ruling.number: ruling for ruling in reply.rulings}
    return [
        _ruled(claim, rulings[number], evidence_ids) if number in rulings else claim.sentence
        for number, claim in enumerate(claims[:shown], 1)
    ]


def _grounds(settled: Sequence[str], claims: list[Claim]) -> list[str]:
    """Reasoning that cites nothing rests on other sentences. When only a few are checked, these stand for the rest."""
    uncited = (claim.sentence.text for claim in claims if not claim.quotes)
    nearest = in_turns(closest(settled, text, _GROUNDS_A_CLAIM) for text in uncited) if settled else []
    return [one_line(settled[place], 400) for place in dict.fromkeys(nearest)][:_MOST_GROUNDS]


def _fitting(table: Sequence[str], window: int) -> Sequence[str]:
    """A part of a table would bear out no count. A character for each token of the window is about a quarter of it."""
    return table if sum(map(len, table)) <= min(window, _LONGEST_TABLE) else ()


def _ruled(claim: Claim, ruling: Ruling, evidence_ids: dict[int, str]) -> Sentence:
    sentence = claim.sentence
    if ruling.verdict in _KINDS:
        return sentence.model_copy(update={"kind": _KINDS[ruling.verdict]})
    cited = [evidence_ids[number] for number in ruling.quotes if number in evidence_ids]
    if claim.found and ruling.verdict == "unsupported":
        cited = []
    elif not (claim.found and ruling.verdict == "inference"):
        cited = cited or sentence.evidence_ids
    verdict = Verdict.UNSUPPORTED if ruling.verdict == "contradicted" else Verdict(ruling.verdict)
    reason = _LABEL.sub("a quote", ruling.reason)
    return sentence.model_copy(update={"verdict": verdict, "reason": reason, "evidence_ids": cited})


def _in_place(quote: Quote) -> str:
    source, publication = quote.source, quote.source.publication
    facts = [*publication.authors[:1], source.site, publication.published, publication.version]
    title = one_line(", ".join(filter(None, [one_line(source.title, 80), *facts])), 160)
    headings = [one_line(each, 60) for each in quote.evidence.headings[-1:] if each not in source.title]
    place = " > ".join([title, *headings]).replace("}", ")")
    return f"{{{place}}} {quoted(quote.evidence)}"

"""The three readers of a sentence, in turn: code, the checker model, and the local entailment model."""

import asyncio
import logging
from collections.abc import Callable, Sequence

from deep_tui.analysts.protocol import Assignment, Claim
from deep_tui.checking import Checker
from deep_tui.checking.citations import CitationChecker
from deep_tui.checking.places import claim_in_place
from deep_tui.checking.rulings import CheckedSentence, Found, marked
from deep_tui.ranking.quotes import Quote
from deep_tui.research.work.context import Context
from deep_tui.session.report import Sentence, Verdict
from deep_tui.session.state import Session
from deep_tui.settings.model import NO_MODEL

_CONTROLS = ("The authors were later fined for racing ostriches on the moon.", "It was first sung by a Welsh choir.")
"""Nothing supports them, so a judge that lets either pass isn't reading."""
_THREADS = 2
_SHOWN_TOGETHER = 8

Show = Callable[[list[Sentence]], None]


def local_checker(context: Context) -> Checker:
    notify, download = context.model_loading
    return Checker(context.settings, download=download, notify=notify)


class Verdicts:
    """The entailment model takes only what the checker model didn't judge, so it adds no time to a run that has one."""

    def __init__(
        self,
        context: Context,
        quotes: Sequence[Quote],
        source_texts: Sequence[str],
        show: Show,
        assignment: Assignment,
        found: Found,
    ) -> None:
        """`show` is given the verdicts that are ready while others are still to come."""
        self._context, self._show = context, show
        self._quotes = {quote.evidence.id: quote for quote in quotes}
        self._assignment, self._found = assignment, found
        self._checker = local_checker(context)
        evidence = [(quote.evidence, quote.source) for quote in quotes]
        addresses = _addresses(context.session)
        self._citations = CitationChecker(
            self._checker, evidence, addresses, assignment.situation, source_texts, found.ids
        )
        self._done: dict[str, Sentence] = {}
        self._total = 0

    async def of(self, placed: Sequence[tuple[Sentence, str]]) -> dict[str, Sentence]:
        """Each sentence, given with its place in a table, as checked and under its id."""
        self._total = len(placed)
        checks = await asyncio.to_thread(lambda: [self._check(*each, read=False) for each in placed])
        self._finish([each.sentence for each in checks if not each.open_to_judge])
        waiting = [each for each in checks if each.open_to_judge]
        while waiting and self._context.session.uses_model and (judged := await self._judge(waiting)):
            waiting = waiting[judged:]
        await self._read([each for each in checks if each.sentence.id not in self._done])
        return self._done

    def _check(self, sentence: Sentence, place: str, read: bool) -> CheckedSentence:
        try:
            return self._citations.check(sentence, place, read=read)
        except Exception as error:  # a defect that one sentence sets off must not cost the others their verdicts
            return CheckedSentence(self._failed(sentence, error))

    def _settle(self, check: CheckedSentence, ruling: Sentence) -> Sentence:
        try:
            return self._citations.settle(check, ruling)
        except Exception as error:
            return self._failed(check.sentence, error)

    def _failed(self, sentence: Sentence, error: Exception) -> Sentence:
        logging.getLogger(__name__).debug("A sentence could not be checked.", exc_info=error)
        cited = sentence.model_copy(
            update={"evidence_ids": [key for key in sentence.evidence_ids if key in self._quotes]}
        )
        reason = f"Its check failed ({type(error).__name__}), which is a defect in deep-tui."
        return marked(cited, Verdict.UNCHECKED, reason, "code" if sentence.kind == "code" else None)

    def _finish(self, sentences: list[Sentence]) -> None:
        self._done |= {sentence.id: sentence for sentence in sentences}
        if sentences and len(self._done) < self._total:
            self._show(sentences)

    async def _judge(self, waiting: list[CheckedSentence]) -> int:
        """One call. Gives how many sentences it took, or 0 if the checker model is of no further use."""
        context = self._context
        claims = [self._claim(each) for each in waiting]
        # A call takes the claims from the front, so only there are the controls sure to be in it.
        claims[1:1] = [Claim(Sentence(text=text), claims[0].quotes) for text in _CONTROLS]
        rulings = await context.consult(
            lambda analyst: analyst.judge(self._assignment, claims), offline_too=context.step.lane == "user"
        )
        if context.consulted == NO_MODEL:
            return 0
        if {rulings.pop(1).verdict for _ in _CONTROLS} != {Verdict.UNSUPPORTED}:
            context.notify("The checker model didn't reject a false control sentence, so it is ignored.")
            return 0
        ruled = [pair for pair in zip(waiting, rulings, strict=False) if _is_a_ruling(pair[1])]
        self._found.rulings.update({c.sentence.id: ruling for c, ruling in ruled if c.sentence.id in self._found.ids})
        self._finish(await asyncio.to_thread(lambda: [self._settle(*pair) for pair in ruled]))
        return len(rulings)

    def _claim(self, check: CheckedSentence) -> Claim:
        """Without its tag, which would sway the judge, and without a verdict, so that a skipped one is known."""
        text, keys = claim_in_place(check.sentence.text, check.place), check.sentence.evidence_ids
        sentence = Sentence(text=text, evidence_ids=keys, reason=check.fault.reason if check.fault else "")
        return Claim(sentence, tuple(self._quotes[key] for key in keys), check.sentence.id in self._found.ids)

    async def _read(self, checks: list[CheckedSentence]) -> None:
        for language in sorted({each.model_language for each in checks} - {""}):
            await asyncio.wrap_future(self._checker.prepare(language))
        running = asyncio.Semaphore(_THREADS)

        async def read(check: CheckedSentence) -> Sentence:
            async with running:
                return (await asyncio.to_thread(self._check, check.sentence, check.place, read=True)).sentence

        tasks = [asyncio.create_task(read(check)) for check in checks]
        try:
            for start in range(0, len(tasks), _SHOWN_TOGETHER):
                self._finish(await asyncio.gather(*tasks[start : start + _SHOWN_TOGETHER]))
        finally:
            for task in tasks:
                task.cancel()


def _is_a_ruling(sentence: Sentence) -> bool:
    return sentence.verdict != Verdict.UNCHECKED or sentence.kind != "claim"


def _addresses(session: Session) -> list[str]:
    sources = session.sources.values()
    return [address for source in sources for address in (source.url, source.final_url, source.publication.doi)]

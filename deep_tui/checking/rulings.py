"""How far a chat model's ruling may change what code has found."""

from collections.abc import Collection
from dataclasses import dataclass, field

from deep_tui.checking.faults import Fault
from deep_tui.checking.places import needs_no_quote
from deep_tui.session.report import Sentence, SentenceKind, Verdict

_JUDGED = "So the checker model judged."
_CLAIMS_NOTHING = ("gap", "note")


@dataclass(frozen=True)
class Found:
    """The sentences whose passages a search chose, and not their writer, so that a check may drop some."""

    ids: Collection[str] = ()
    rulings: dict[str, Sentence] = field(default_factory=dict)
    """The check fills in the judge's, by id. One that is unsupported cites only what contradicts it."""


@dataclass(frozen=True)
class CheckedSentence:
    sentence: Sentence
    """With its verdict, its reason and only the citations that exist."""
    open_to_judge: bool = False
    """A chat model's reading may change the verdict."""
    fault: Fault | None = None
    """What code found, which no judge can wave through."""
    place: str = ""
    """A table cell's row and column."""
    model_language: str = ""
    """If the entailment model is still to read it: the language that the model must know."""

    def after(self, ruling: Sentence) -> Sentence:
        """The sentence, given what a judge made of it. A ruling's kind may say that it is a gap or a note."""
        sentence, fault = self.sentence, self.fault
        if not self.open_to_judge:
            return sentence
        # What cites a passage claims something, whatever the judge says, unless it only leads in to a list or a table.
        claims = ruling.kind == "note" and sentence.evidence_ids and not sentence.text.endswith((":", "："))
        if ruling.kind in _CLAIMS_NOTHING and not fault and not claims:
            kind = sentence.kind if sentence.kind in _CLAIMS_NOTHING else ruling.kind
            return marked(sentence, Verdict.UNCHECKED, "", kind)
        if ruling.verdict == Verdict.UNCHECKED or (sentence.kind in _CLAIMS_NOTHING and not ruling.verdict.doubtful):
            return sentence
        if not sentence.evidence_ids and fault:
            return sentence
        if not sentence.evidence_ids and ruling.verdict == Verdict.INFERENCE:
            return marked(
                sentence, Verdict.INFERENCE, "The writer's reasoning. The checker model finds no new fact in it."
            )
        if not sentence.evidence_ids:
            return marked(sentence, Verdict.UNCITED, "It cites nothing.")
        if fault is None or (fault.kind == "derived number" and ruling.verdict.doubtful):
            return marked(sentence, ruling.verdict, ruling.reason or _JUDGED)
        if fault.kind == "place" and (ruling.verdict.doubtful or not needs_no_quote(self.place)):
            verdict = ruling.verdict if ruling.verdict.doubtful else Verdict.PARTLY_SUPPORTED
            return marked(sentence, verdict, f"{fault.reason} {ruling.reason}".strip())
        if fault.kind in ("derived number", "place") or (
            fault.kind == "number" and ruling.verdict == Verdict.INFERENCE
        ):
            return marked(sentence, Verdict.INFERENCE, f"The writer's reasoning. {fault.reason}")
        if ruling.verdict.doubtful:
            verdict = ruling.verdict if fault.kind == "code name" else Verdict.UNSUPPORTED
            return marked(sentence, verdict, f"{fault.reason} {ruling.reason}".strip())
        return sentence


def marked(sentence: Sentence, verdict: Verdict, reason: str, kind: SentenceKind | None = None) -> Sentence:
    """Unless a kind is given, what has been checked as a claim is one, whatever it was tagged."""
    reasons = sentence.kind == "reasoning" or verdict == Verdict.INFERENCE
    return sentence.model_copy(
        update={"verdict": verdict, "reason": reason, "kind": kind or ("reasoning" if reasons else "claim")}
    )

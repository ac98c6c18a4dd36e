"""A score, a verdict and a reason for one claim."""

import logging
import re
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import astuple, dataclass, field
from pathlib import Path

from deep_tui.checking.entailment import EntailmentModel, entailment_choice, load_entailment
from deep_tui.checking.faults import Fault, figure_fault, in_cited_spelling
from deep_tui.checking.figures import plain
from deep_tui.checking.implied_dates import without_implied_dates
from deep_tui.checking.meaning import Support, weigh
from deep_tui.checking.premises import CitedText
from deep_tui.checking.references import unknown_references, without_addresses
from deep_tui.checking.scores import likeness, score_of, shared_words
from deep_tui.notices import Notify
from deep_tui.ranking.embedding import load_embedder
from deep_tui.ranking.local_models import prepare_model
from deep_tui.session.report import Verdict
from deep_tui.settings import Settings, load_settings
from deep_tui.strings import clean, one_line
from deep_tui.text.code_names import without_example_addresses
from deep_tui.text.sentences import sentence_spans
from deep_tui.text.words import language_of, tokens

OWN_WORDS = "These are the source's own words."
_UNREAD = (
    "No model has read it against the cited text. For that, use a chat model, or turn on ranking.embeddings "
    "and ranking.entailment_model."
)
_LIST_MARK = re.compile(r"^\s*(?:\d{1,2}[.)]|[-*•]) ")
_MOSTLY, _HALF, _LITTLE = 0.8, 0.5, 1 / 3
"""Shares of a claim's words that the cited text has."""
_UNREAD_SCORE, _FAULTY_SCORE = 0.5, 0.005
"""The most that shared words alone can score."""


@dataclass(frozen=True)
class ClaimCheck:
    score: float
    """From 0 to 1: higher is likelier to be supported. It is above a half only if the claim is borne out."""
    verdict: Verdict
    reason: str
    faults: tuple[Fault, ...] = field(default=(), repr=False)
    settled: bool = field(default=True, repr=False)
    """False when the verdict turns on meaning, so that a better reader could overturn it."""
    contradicted: bool = field(default=False, repr=False)
    model_language: str = field(default="", repr=False)
    """If it is still to be read: the language that the entailment model must know."""


class Checker:
    """Checks claims under given settings. Its calls block, and may come from any thread."""

    def __init__(
        self, settings: Settings, download: bool = True, notify: Notify | None = None, *, fine_scores: bool = False
    ) -> None:
        """`fine_scores` also use the embedding, which a caller that wants only verdicts need not load."""
        self._settings = settings.ranking
        self._fine_scores = fine_scores
        self._download = download
        self._notify = notify or logging.getLogger("deep_tui").warning

    def prepare(self, language: str) -> "Future[Path | None]":
        """Starts to fetch the model for a language. It doesn't block."""
        return prepare_model(entailment_choice(self._settings, language), self._notify, self._download)

    def model_for(self, language: str) -> EntailmentModel | None:
        return load_entailment(self._settings, language, self._notify, self._download)

    def check(
        self,
        claim: str,
        passages: Sequence[CitedText],
        *,
        addresses: Sequence[str] = (),
        situation: str = "",
        read: bool = True,
    ) -> ClaimCheck:
        """The claim may mention `addresses`, and figures from the user's `situation`.

        Unless `read`, only what is exact is checked, which takes no time.
        """
        claim = _tidy(without_example_addresses(claim))
        passages = [CitedText(*map(_tidy, astuple(passage))) for passage in passages]
        if any(_is_verbatim(claim, passage.text) for passage in passages):
            return ClaimCheck(1, Verdict.QUOTED, OWN_WORDS)
        if invented := unknown_references(claim, [*(passage.whole for passage in passages), *addresses, situation]):
            fault = Fault("reference", f"The reference {invented[0]} is not among the sources.")
            return ClaimCheck(0, Verdict.UNSUPPORTED, fault.reason, (fault,))
        if not (passages := [passage for passage in passages if tokens(passage.text)]):
            return ClaimCheck(0, Verdict.UNCITED, "It cites nothing.")
        claim = without_addresses(_LIST_MARK.sub("", claim))
        if not tokens(claim):
            return ClaimCheck(0, Verdict.UNCHECKED, "It has no words to check.")
        return self._compare(claim, passages, _tidy(situation), read)

    def _compare(self, claim: str, passages: list[CitedText], situation: str, read: bool) -> ClaimCheck:
        text = without_addresses("\n\n".join(passage.whole for passage in passages))
        language, theirs = language_of(claim), [language_of(passage.text) for passage in passages]
        if shared_words(claim, text, theirs[0]) >= _MOSTLY:  # a short claim's language is easily mistaken
            language = theirs[0]
        translated, shared = language not in theirs, shared_words(claim, text, language)
        english = {language, *theirs} == {"en"}

        printed = without_implied_dates(claim, (passage.published for passage in passages))
        fault = figure_fault(printed, text, situation, english=english, translated=translated)
        faults = (fault,) if fault else ()
        if fault and fault.kind == "number":
            return ClaimCheck(_FAULTY_SCORE * shared, Verdict.UNSUPPORTED, fault.reason, faults, settled=False)
        needed = min({language, *theirs} - {"en"}, default="en")
        model = self.model_for(needed) if read else None
        if model is None:
            return ClaimCheck(_UNREAD_SCORE * shared, Verdict.UNCHECKED, _UNREAD, faults, False, model_language=needed)
        support = weigh(model, in_cited_spelling(claim, text), passages, language, translated)
        wording = 1 if translated else likeness(claim, text, language)
        sense = self._similarity(claim, support.closest) if english and self._fine_scores else None
        score = score_of(support, wording, wording if sense is None else sense)
        if fault:  # the model can't do sums, so its doubt counts for nothing here
            verdict = Verdict.INFERENCE if support.holds else Verdict.UNCHECKED
            return ClaimCheck(score, verdict, fault.reason, faults, settled=False)
        # The model also calls a contradiction what is merely about something else.
        contradicted = support.contradicted and (translated or shared >= _HALF)
        verdict, reason = _conclude(support, contradicted, unrelated=not translated and shared < _LITTLE)
        return ClaimCheck(score, verdict, reason, settled=False, contradicted=contradicted)

    def _similarity(self, claim: str, premise: str) -> float | None:
        settings = self._settings
        embedder = load_embedder(settings.embeddings, self._notify, self._download, settings.embedding_model)
        if embedder is None:
            return None
        one, other = embedder.embed([claim, premise])
        return float(one @ other)


def check_claim(claim: str, passages: Sequence[str]) -> ClaimCheck:
    """Say whether the passages bear out the claim: its figures and dates by code, its meaning by an entailment model.

    No chat model is used. The entailment model is fetched once. If it is turned off or can't be had, a claim that is
    neither verbatim nor wrong in a figure is unchecked. The score also uses the embedding model, if that is on.
    """
    texts = [passages] if isinstance(passages, str) else passages
    return Checker(load_settings(), fine_scores=True).check(claim, [CitedText(text) for text in texts])


def _conclude(support: Support, contradicted: bool, unrelated: bool) -> tuple[Verdict, str]:
    """Over half of the claims that the model neither confirms nor contradicts are true, so that alone is no ✗."""
    if support.holds:
        return Verdict.SUPPORTED, "The entailment model finds that the cited text says so."
    if support.failed_clause:
        clause = one_line(support.failed_clause, 80)
        return Verdict.PARTLY_SUPPORTED, f"The entailment model confirms a part, but not “{clause}”"
    if contradicted:
        return Verdict.UNSUPPORTED, "The cited text seems to say otherwise."
    if support.odds > 0:
        return Verdict.UNCHECKED, "The entailment model leans toward it, but isn't sure enough. A chat model can tell."
    if unrelated or support.contradicted:
        return Verdict.UNSUPPORTED, "The cited text doesn't seem to say this."
    return Verdict.PARTLY_SUPPORTED, "The entailment model can't confirm all of it. It often misses a free paraphrase."


def _tidy(text: str) -> str:
    return plain(clean(text)).strip()


def _is_verbatim(claim: str, passage: str) -> bool:
    """Whole sentences only: a fragment can leave out the words that deny or limit it."""

    def sentences(text: str) -> str:
        each = (_LIST_MARK.sub("", text[start:end]) for start, end in sentence_spans(text))
        return "\n" + "".join(one_line(sentence).strip("\"“”'.。 ") + "\n" for sentence in each)

    return bool(tokens(claim)) and sentences(claim) in sentences(passage)

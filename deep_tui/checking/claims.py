"""A verdict on one claim."""

from collections.abc import Sequence
from dataclasses import dataclass

from deep_tui.checking.figures import find_figures, plain
from deep_tui.session.report import Verdict
from deep_tui.settings import Settings, load_settings


@dataclass(frozen=True)
class ClaimCheck:
    score: float
    verdict: Verdict
    reason: str


class Checker:
    def __init__(self, settings: Settings) -> None:
        self._embeddings = settings.ranking.embeddings

    def check(self, claim: str, passages: Sequence[str]) -> ClaimCheck:
        from deep_tui.sources.words import terms

        claim, text = plain(claim), plain("\n".join(passages))
        given = find_figures(text)
        for figure in find_figures(claim):
            if not figure.idiom and not any(map(figure.follows_from, given)):
                return ClaimCheck(0, Verdict.UNSUPPORTED, f"The number {figure.text} is not in the cited text.")
        wanted = set(terms(claim))
        score = len(wanted & set(terms(text))) / max(len(wanted), 1)
        if score >= 0.6:
            return ClaimCheck(score, Verdict.SUPPORTED, "Its words and numbers are in the cited text.")
        return ClaimCheck(score, Verdict.UNSUPPORTED, "Little of it is in the cited text.")


def check_claim(claim: str, passages: Sequence[str]) -> ClaimCheck:
    """Say how well the passages support the claim."""
    return Checker(load_settings()).check(claim, [passages] if isinstance(passages, str) else passages)

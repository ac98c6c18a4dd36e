"""What a verdict means for a sentence whose passages we chose, and not its writer."""

from collections.abc import Collection

from deep_tui.session.events.tracing import Trail
from deep_tui.session.report import Sentence, Verdict


def settled(checked: Sentence, trail: Trail, found_at: Collection[str], ruling: Sentence | None) -> Sentence:
    """`found_at` are the addresses of the passages that it was checked against, and `ruling` is a judge's.

    Only a page that a sentence cites, or a passage on the very same matter, can count against it.
    """
    named = [key for key in checked.evidence_ids if ruling and key in ruling.evidence_ids]
    if checked.verdict.doubtful and named:
        checked = checked.model_copy(update={"evidence_ids": named})
    elif checked.verdict == Verdict.INFERENCE and ruling and not named and not trail.cited:
        checked, found_at = checked.model_copy(update={"evidence_ids": []}), ()
    if ruling and named and ruling.verdict == Verdict.UNSUPPORTED and not trail.cited and not trail.obstacle:
        return _with(checked, ruling.verdict, "It cites nothing, and this passage contradicts it.", ruling.reason)
    if not trail.related and checked.verdict not in (Verdict.SUPPORTED, Verdict.QUOTED):
        reason = checked.reason if checked.verdict == Verdict.INFERENCE else ""
        checked, found_at = checked.model_copy(update={"evidence_ids": [], "reason": reason}), ()
    if not checked.has_verdict or (checked.verdict == Verdict.INFERENCE and not trail.cited and not trail.obstacle):
        return checked
    verdict, reason = checked.verdict, "" if checked.reason == trail.obstacle else checked.reason
    elsewhere = bool(found_at) and set(trail.cited).isdisjoint(found_at)
    if not verdict.doubtful:
        if not elsewhere:
            return checked
        if trail.cited and not trail.obstacle:
            return _with(
                checked, Verdict.PARTLY_SUPPORTED, "It wasn't found in the page that it cites, but in this one."
            )
        return _with(checked, verdict, trail.obstacle or "It has no citation of its own.", "This passage was found.")
    nearest = f"On the nearest passage: {reason}" if found_at and reason else ""
    if trail.obstacle:
        return _with(checked, Verdict.UNCHECKED, trail.obstacle, nearest)
    if trail.cited:
        return checked
    if trail.close and found_at and verdict != Verdict.UNCHECKED:
        return _with(checked, verdict, "It cites nothing.", nearest)
    checked = checked.model_copy(update={"evidence_ids": named if ruling else checked.evidence_ids[:1]})
    return _with(checked, Verdict.UNCITED, "It cites nothing, and nothing that was read bears it out.", nearest)


def _with(sentence: Sentence, verdict: Verdict, *reasons: str) -> Sentence:
    return sentence.model_copy(update={"verdict": verdict, "reason": " ".join(filter(None, reasons))})

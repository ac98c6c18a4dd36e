"""What holds a report up once its sentences have their verdicts, however weak its writer."""

from deep_tui.research.work.context import Context
from deep_tui.research.write.chase import FAILING
from deep_tui.research.write.quoting import quotes_for
from deep_tui.session.drafts import Draft
from deep_tui.session.report import Block, Section, Sentence, Verdict, sentences_in

_MANY, _MOST = 0.25, 0.5
_UNFOUNDED = (Verdict.UNCITED, Verdict.UNSUPPORTED)
"""Only these cost the reader the prose. The entailment model finds many a sound paraphrase partly supported."""
_QUOTES_ADDED = "Much of what the model wrote here could not be confirmed, so further evidence is quoted."
_SHOWN_AS_QUOTES = "Most of what the model wrote here failed its checks, so the evidence is quoted instead."


async def held_up(context: Context, draft: Draft, sections: list[Section]) -> list[Section]:
    """`sections` are the draft's, checked. Its chase comes first, since that may mend what failed."""
    chased = draft.chased - draft.base.chased if draft.base else frozenset()
    written = {each.id for each in draft.sentences() if each.by == "model"}
    final = written & chased if chased or context.session.cut != "stop" else written - draft.chased
    if draft.is_only_edited or not (draft.by_a_model and final):
        return sections
    before = {sentence.id: sentence for sentence in draft.base.sentences()} if chased and draft.base else {}
    sections = [section.map_sentences(lambda each: _better(each, before.get(each.id))) for section in sections]
    if _share_with(FAILING, sentences_in(sections)) < _MANY:
        return sections
    # After a steer, only the sections that it changed are at stake.
    return [await _with_quotes(context, each) if _holds_any(each, final) else each for each in sections]


def _holds_any(section: Section, sentence_ids: set[str]) -> bool:
    return any(sentence.id in sentence_ids for sentence in section.sentences())


def _better(new: Sentence, old: Sentence | None) -> Sentence:
    """A correction that its own source doesn't bear out is no improvement."""
    worse = (
        old and new.verdict == Verdict.UNSUPPORTED and (old.is_background or old.verdict == Verdict.PARTLY_SUPPORTED)
    )
    return old if old and worse else new


async def _with_quotes(context: Context, section: Section) -> Section:
    failing, unfounded = (_share_with(verdicts, section.sentences()) for verdicts in (FAILING, _UNFOUNDED))
    if failing < _MANY or section.kind not in ("chapter", "answer") or any(s.by == "user" for s in section.sentences()):
        return section
    if any(block.text in (_QUOTES_ADDED, _SHOWN_AS_QUOTES) for block in section.blocks):
        return section
    instead, cited = unfounded > _MOST and not any(block.is_literal for block in section.blocks), set(section.cited())
    blocks = await quotes_for(context, section)
    blocks = [b for b in blocks if instead or any(cited.isdisjoint(s.evidence_ids) for s in b.all_sentences())]
    note = Block(kind="note", text=_SHOWN_AS_QUOTES if instead else _QUOTES_ADDED)
    return (
        section.model_copy(update={"blocks": [*([] if instead else section.blocks), note, *blocks]})
        if blocks
        else section
    )


def _share_with(verdicts: tuple[Verdict, ...], sentences: list[Sentence]) -> float:
    """Only statements of fact can fail here. Advice that no judge could confirm is no sign of a weak writer."""
    checked = [each for each in sentences if each.has_verdict and not each.is_background]
    return sum(each.kind == "claim" and each.verdict in verdicts for each in checked) / max(1, len(checked))

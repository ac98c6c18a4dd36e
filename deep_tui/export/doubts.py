"""A checked text's doubtful sentences as plain text, the gravest first."""

from deep_tui.export.citations import address_of
from deep_tui.export.quotations import excerpt
from deep_tui.session.report import Sentence, Verdict
from deep_tui.session.state import Session
from deep_tui.strings import counted, one_line

_GRAVEST_FIRST = (Verdict.UNSUPPORTED, Verdict.PARTLY_SUPPORTED, Verdict.UNCHECKED, Verdict.UNCITED)
_LONGEST_QUOTE = 400
_WITHOUT_A_MODEL = "Without a chat model many sound sentences are doubted, so read ✗ first. See --model.\n"


def doubts_text(session: Session) -> str:
    if (report := session.report) is None:
        return ""
    blocks = (block for section in report.sections for block in section.blocks)
    doubted = [each for block in blocks for each in block.placed_sentences() if each[0].doubtful]
    doubted.sort(key=lambda each: (_GRAVEST_FIRST.index(each[0].verdict), not each[0].evidence_ids))
    tally = report.tally()
    counts = ", ".join(f"{count} {verdict.label}" for verdict, count in tally.items())
    caution = _WITHOUT_A_MODEL if doubted and not session.uses_model else ""
    summary = f"{caution}{counted(sum(tally.values()), 'sentence')}: {counts}."
    return "\n\n".join([*(_doubt(session, *each) for each in doubted), summary])


def _doubt(session: Session, sentence: Sentence, place: str) -> str:
    words = one_line(f"{place}: {sentence.text}" if place else sentence.text)
    lines = [f"{sentence.verdict.symbol} {sentence.verdict.label}: {words}", one_line(sentence.reason)]
    for key in sentence.evidence_ids[:1]:
        evidence = session.evidence[key]
        lines.append(f"“{one_line(excerpt(evidence.quote, [words]), _LONGEST_QUOTE)}”")
        lines.append(address_of(session.sources[evidence.source_id]))
    return "\n    ".join(filter(None, lines))

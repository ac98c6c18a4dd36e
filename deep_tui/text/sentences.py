"""Finding sentences, in any language."""

import re

_CLOSERS = "\"'”’»«“)\\]」』）】》"
_FULL_STOPS = "。！？｡।॥؟۔։።။"
_NOTE_MARK = r"\[\d{1,3}\]|[⁰¹²³⁴-⁹†‡*]"
_BOUNDARY = re.compile(
    rf"[{_FULL_STOPS}]+[{_CLOSERS.replace('“', '')}]*"
    rf"|(?<![.!?…])(?P<stop>[.!?…]++)[{_CLOSERS}]*+(?:{_NOTE_MARK})*+(?=\s++(?P<next>\S))"
    r"|\n(?=[ \t]*+(?:\n|[-*•] |\d{1,3}[.)] |\||#{1,6} |```))"
)
_ENDING = re.compile(rf"(?:[!?{_FULL_STOPS}]|(?<!\.)\.|[.…](?![)\]]))[{_CLOSERS}]*(?:{_NOTE_MARK})*$")
_ABBREVIATION = re.compile(
    r"(?<![\w.'’/-])(?:[^\W\d_](?:\.[^\W\d_])+|Mrs?|Ms|Dr|Prof|Sr|Jr|St|Mt|Gen|Col|Lt|Sgt|Capt|Sen|Rep|Gov|Rev|Hon"
    r"|Mme|Sra|Ph\.D|vs|cf|viz|approx|ca|resp|incl|bzw|vgl|ggf|sog|z|Nr|v)$"
)
_BEFORE_NUMBER = re.compile(
    r"\b(?:no|nos|figs?|eqs?|sec|ch|vol|pp?|art|tab|ref|al|c|b|d|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|inc|ltd"
    r"|co|corp|etc)$",
    re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"[\s#]*\d{1,3}(?:\.\d{1,3})*")
_LOOK_BACK = 12


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, without the space around it. List items and table rows stand alone."""
    spans: list[tuple[int, int]] = []
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        if not boundary["stop"] or _ends_here(text, start, boundary):
            spans.append(trimmed(text, start, boundary.end()))
            start = boundary.end()
    spans.append(trimmed(text, start, len(text)))
    return [(first, last) for first, last in spans if first < last]


def ends_sentence(text: str) -> bool:
    return _ENDING.search(text[-2 * _LOOK_BACK :]) is not None


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without the space at its ends."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def _ends_here(text: str, start: int, boundary: re.Match[str]) -> bool:
    following, stop = boundary["next"], boundary.start()
    if boundary["stop"] != ".":
        return not following.islower()
    if stop - start <= _LOOK_BACK and _LIST_NUMBER.fullmatch(text, start, stop):
        return False
    before = text[max(start, stop - _LOOK_BACK) : stop]
    word = before.rsplit(None, 1)[-1].lstrip("(") if before.strip() else ""
    if _ABBREVIATION.search(before) or (len(word) == 1 and word.isalpha() and (word.isupper() or word.islower())):
        return False
    # Manuals begin sentences with lower-case names, so a small letter rules out only what may be an abbreviation.
    return following.isupper() or not _BEFORE_NUMBER.search(before)

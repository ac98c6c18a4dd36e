"""What code can tell is wrong with a claim's figures and dates, whatever a reader makes of its meaning."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from deep_tui.checking.arithmetic import underived
from deep_tui.checking.figures import Figure, find_figures
from deep_tui.checking.implied_dates import days_between
from deep_tui.checking.units import MONTH, PERCENT, SCALES, UNITS
from deep_tui.text.dates import DATE, iso_date

_YEAR_OF_MONTH = re.compile(r"\.?(?: \d\d?(?:st|nd|rd|th)?)?,? ([12]\d{3})\b")
_STATED_SCALE = re.compile(r"(?:\bin |\([$€£]? ?)(thousand|million|billion)s\b", re.IGNORECASE)
_BRACKETED_CELL = re.compile(r"(?<=\| )[$€£]? ?\([$€£]? ?[\d.,]+ ?%?\)")
_UNNUMBERED_PERIOD = re.compile(r"(?<![\d-])(?<!\d )\b(hour|day|week|month|year)\b", re.IGNORECASE)
_MOST_COUNTED = 10
_PICKS_OUT = re.compile(r"\b(?:the|first|last|other|these|those|next|top|all) $", re.IGNORECASE)


@dataclass(frozen=True)
class Fault:
    kind: Literal["reference", "number", "derived number", "place", "code name"]
    """A derived number is not in the cited text, but arithmetic gives it. "place" is one in a cell's row or column."""
    reason: str


def figure_fault(claim: str, text: str, situation: str, *, english: bool, translated: bool) -> Fault | None:
    """The user's `situation` may give figures too. All three texts must be `plain`."""
    cited = _figures(text, english)
    cited += _as_losses(cited, text)
    cited += _in_stated_scale(cited, text)
    given = [*cited, *_figures(situation, english)]
    claimed = [figure for figure in _figures(claim, english) if not figure.idiom]
    stated = [figure for figure in claimed if any(figure.follows_from(other, translated) for other in given)]
    stated += [figure for figure in claimed if figure.unit and any(map(figure.follows_from, _unnumbered_periods(text)))]
    new = [figure for figure in claimed if figure not in stated and not _is_counting_word(figure, claim, cited)]
    spans = [Figure("", 0, 0, days, unit=UNITS["days"]) for days in days_between(claim, text)]
    # Only a reader can tell whether "-3.6%" is what "dropped 3.6%" says.
    falls = [replace(figure, value=-figure.value) for figure in cited if figure.unit == PERCENT and figure.value > 0]
    unexplained = [figure for figure in new if not (figure.unit and any(map(figure.follows_from, spans + falls)))]
    if missing := underived(unexplained, [figure for figure in claimed if figure not in new], given):
        return Fault("number", _absence(missing[0], cited))
    if english and (reason := _other_year(claimed, claim, cited, text)):
        return Fault("number", reason)
    return Fault("derived number", f"The number {new[0].text} is worked out, and not cited.") if new else None


def in_cited_spelling(claim: str, text: str) -> str:
    """The claim with "2 hours" as the text's "120 minutes", since a model can't be relied on to convert them."""
    cited = [figure for figure in find_figures(text) if not figure.idiom and _stands_alone(figure)]
    for figure in reversed(find_figures(claim)):
        spellings = {other.text for other in cited if figure.follows_from(other) and figure.kind == other.kind}
        if len(spellings) == 1 and not figure.idiom and figure.hedge in ("", "about") and _stands_alone(figure):
            claim = claim[: figure.start] + spellings.pop() + claim[figure.end :]
    return claim


def _stands_alone(figure: Figure) -> bool:
    """It is not part of a date, or one end of a range that takes its scale from the other."""
    return figure.unit != MONTH and [each.value for each in find_figures(figure.text)] == [figure.value]


def _figures(text: str, english: bool) -> list[Figure]:
    """The names of months in other languages are left to the date library, which is slow to load."""
    figures = find_figures(text)
    for date in () if english else re.finditer(DATE, text):
        if month := iso_date(date[0])[5:7]:
            figures.append(Figure(date[0], *date.span(), int(month), unit=MONTH))
    return figures


def _in_stated_scale(figures: list[Figure], text: str) -> list[Figure]:
    """Accounts say "in millions" once, above their figures."""
    scales = {SCALES[word.lower()] for word in _STATED_SCALE.findall(text)}
    bare = [figure for figure in figures if figure.digits and figure.scale == 1 and figure.unit != PERCENT]
    return [replace(each, value=each.value * scale, scale=scale) for scale in scales for each in bare]


def _as_losses(figures: list[Figure], text: str) -> list[Figure]:
    """Accounts put brackets round a negative figure, which then fills its cell."""
    cells = [found.span() for found in _BRACKETED_CELL.finditer(text)]
    return [replace(f, value=-f.value) for f in figures if any(start <= f.start < end for start, end in cells)]


def _unnumbered_periods(text: str) -> list[Figure]:
    """A phrase such as "over the past year" speaks of one year, and so of 12 months."""
    found = _UNNUMBERED_PERIOD.finditer(text)
    return [Figure(each[0], *each.span(), 1, unit=UNITS[each[0].lower()], idiom=True) for each in found]


def _is_counting_word(figure: Figure, claim: str, cited: list[Figure]) -> bool:
    """As in "the first two" and "for three reasons": the writer's own count, unless the text counts the same thing."""
    if figure.digits or figure.unit or figure.value > _MOST_COUNTED:
        return False
    rivals = figure.counts and any(other.counts == figure.counts and not other.idiom for other in cited)
    return not rivals or bool(_PICKS_OUT.search(claim, 0, figure.start))


def _absence(figure: Figure, given: list[Figure]) -> str:
    if figure.unit == MONTH:
        return f"The date {figure.text} is not in the cited text."
    for other in given:
        if other.value == figure.value and figure.clashes_with(other):
            return f"The cited text gives {figure.text} with another bound or period."
        if other.value == figure.value and other.unit not in (None, MONTH, figure.unit):
            return f"The cited text has {other.text}, not {figure.text}."
    return f"The number {figure.text} is not in the cited text."


def _other_year(claimed: list[Figure], claim: str, given: list[Figure], text: str) -> str:
    """A month and a year may both be in the text, but as parts of different dates."""
    for month in claimed:
        if month.unit == MONTH and (ours := _YEAR_OF_MONTH.match(claim, month.end)):
            theirs = [_YEAR_OF_MONTH.match(text, other.end) for other in given if month.follows_from(other)]
            years = [year[1] for year in theirs if year]
            if years and len(years) == len(theirs) and ours[1] not in years:
                return f"The cited text has {month.text} {years[0]}, not {month.text} {ours[1]}."
    return ""

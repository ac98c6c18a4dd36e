"""Numbers, amounts and dates in a text, read so that different spellings of one value compare equal."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from deep_tui.checking.units import (
    CARDINALS,
    IMPLIED,
    MONEY_SCALES,
    MONTH,
    MONTHS,
    PERCENT,
    SCALES,
    SYMBOLS,
    UNITS,
    Unit,
)
from deep_tui.text.words import stop_words


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_HAN_DIGITS = dict(zip("零〇一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_END = r"(?![a-zà-ÿа-я])"
_CARDINAL = rf"(?:{_any_of(CARDINALS)})\b"
_ENGLISH_SCALE = r"(?:hundred|thousand|million|billion|trillion)\b"
_FIGURE = re.compile(
    rf"""(?P<iso>(?<!\d)(?:19|20)\d\d[-./](?:0\d|1[0-2])[-./][0-3]\d(?!\d))
    | \b(?P<month>(?=(?-i:[A-Z]))(?:{_any_of(MONTHS)}))\b
    | \b(?P<implied>{_any_of(IMPLIED)})\b
    | (?P<prefix>[$€£]\ ?|百分之)?
      (?: (?P<minus>(?<![^\s(|=:])(?<![\d%]\ )[-−])?
          (?P<digits>\d{{1,3}}(?:[\ '’]\d{{3}})+(?![\d,]|\.\d)|\d+(?:[.,]\d+)*|(?<![^\s(|=<>≤≥~$€£−-])\.\d+)
        | \b(?P<words>(?:{_CARDINAL}|a(?=\ {_ENGLISH_SCALE}))
              (?:(?<=ty)[\ -]{_CARDINAL}|\ {_ENGLISH_SCALE}(?:\ (?:and\ )?{_CARDINAL})?)*)
        | (?P<han>[{"".join(_HAN_DIGITS)}十][{"".join([*_HAN_DIGITS, *_HAN_SCALES])}]*) )
      (?: (?!千[米克瓦])[\ -]?(?P<scale>{_any_of(SCALES)}){_END} | (?(prefix)(?P<short>[mbt]){_END}|(?!)) )?
      (?: [\ -]?(?P<unit>{_any_of(UNITS)}){_END} | \ ?(?P<han_month>月) )?""",
    re.IGNORECASE | re.VERBOSE,
)
_ABOUT = re.compile(r"(?:\b(?:about|around|roughly|approximately|some|nearly|almost|close to|etwa|rund)|[~≈约近])\W?$")
_OVER = re.compile(r"(?:\b(?:over|(?<!no )more than|above|at least|exceed\w*|über)|(?<!不)超过)\W?$")
_UNDER = re.compile(r"(?:\b(?:under|less than|fewer than|below|at most|no more than)|不到|不足|不超过)\W?$")
_AFTER, _BEFORE = re.compile(r"\b(?:after|since) $"), re.compile(r"\b(?:before|until) $")
_PERIOD = re.compile(r"(?: [a-z]+){0,2}?(?: (?:an?|per|each|every) |/)(second|minute|hour|day|week|month|year)\b")
_RANGE = re.compile(r" ?(?:[-–—~至到]|to|and|or) ?")
_SWAP_SEPARATORS = str.maketrans(",.", ".,")
_GROUPED = re.compile(r"\d{1,3}(?:,\d{2,3})*,\d{3}(?:\.\d+)?")


@dataclass(frozen=True)
class Figure:
    text: str
    start: int
    end: int
    value: float
    """With its scale applied. Not a number for a version such as 3.7.0."""
    digits: str = ""
    """As written, if in digits."""
    step: float = 1
    """The worth of its last digit."""
    scale: float = 1
    unit: Unit | None = None
    hedge: str = ""
    """One of "about", "over" and "under", or none."""
    period: str = ""
    """For a rate, such as "year" in "40 cases a year"."""
    idiom: bool = False
    """It may be no number at all ("one of", "May"), so it bears out claims but isn't held against one."""
    counts: str = ""
    """The noun that follows it, which means that it has no unspoken unit."""

    @property
    def is_year(self) -> bool:
        return len(self.digits) == 4 and self.unit is None and self.scale == 1 and 1000 <= self.value <= 2100

    @property
    def kind(self) -> str:
        return self.unit.dimension if self.unit else "year" if self.is_year else "number"

    def follows_from(self, other: "Figure", translated: bool = False) -> bool:
        """Whether `other` bears this out. In a translation, a comma and a full stop may have swapped roles."""
        if self.clashes_with(other):
            return False
        if MONTH in (self.unit, other.unit):
            return self.value == other.value and self.unit == other.unit
        if self.unit and not other.unit and (other.idiom or other.counts) and not translated:
            return False
        if self.unit and other.unit:
            if self.unit.dimension != other.unit.dimension:
                return False
            if self.unit != other.unit:
                return self._rounds(other.value * other.unit.size / self.unit.size, loosely=True)
        swapped = self.digits.translate(_SWAP_SEPARATORS)
        if translated and swapped != self.digits and swapped == other.digits and self.scale == other.scale:
            return True
        if self._is_version or other._is_version:
            return bool(self.digits) and f"{other.digits}.".startswith(f"{self.digits}.") and "." in self.digits
        if not (self.unit or self.scale > 1) and "." in self.digits and other.digits == f"{self.digits}0":
            return False  # release 3.1 is not release 3.10
        return self._rounds(other.value, loosely=self.unit == other.unit == PERCENT or self.scale > 1)

    def clashes_with(self, other: "Figure") -> bool:
        """They bound a value from opposite sides, or are rates over different periods."""
        return {self.hedge, other.hedge} == {"over", "under"} or len({self.period, other.period} - {""}) > 1

    @property
    def _is_version(self) -> bool:
        return math.isnan(self.value)

    def _rounds(self, exact: float, loosely: bool) -> bool:
        if math.isclose(self.value, exact):
            return True
        gap = exact - self.value
        if self.hedge and not self.is_year and math.isfinite(self.value) and self.value:
            whole = str(round(abs(self.value)))
            step = max(self.step, 10.0 ** (len(whole) - len(whole.rstrip("0")))) if self.step >= 1 else self.step
            if self.hedge == "about":
                return abs(gap) <= min(step / 2, abs(self.value) / 10)
            return 0 < (gap if self.hedge == "over" else -gap) < min(step, abs(self.value) / 4)
        return loosely and abs(gap) <= min(self.step / 2, abs(self.value) / 20) * (1 + 1e-9)


def plain(text: str) -> str:
    """One spelling for full-width digits, ligatures, apostrophes and odd spaces, with no code marks."""
    return re.sub(r"[^\S\n]+", " ", unicodedata.normalize("NFKC", text).replace("’", "'").replace("`", ""))


def find_figures(text: str) -> list[Figure]:
    """In reading order. The text must be `plain`."""
    figures = [figure for match in _FIGURE.finditer(text) for figure in _read(match)]
    for index in range(len(figures) - 1):
        low, high = figures[index : index + 2]
        if low.digits and high.digits and _RANGE.fullmatch(text, low.end, high.start):
            figures[index : index + 2] = _as_range(low, high)
    return figures


def _as_range(low: Figure, high: Figure) -> tuple[Figure, Figure]:
    """The ends of "5 to 10 million" and of "2019–21" complete each other."""
    if low.is_year:
        if len(high.digits) == 2 and not high.unit and low.end + 1 == high.start and high.value > low.value % 100:
            high = replace(high, value=low.value // 100 * 100 + high.value)
    elif (
        low.scale == 1 and high.unit != MONTH and low.value < high.value / high.scale and low.unit in (None, high.unit)
    ):
        low = replace(low, value=low.value * high.scale, step=low.step * high.scale, scale=high.scale, unit=high.unit)
    return low, high


def _read(match: re.Match[str]) -> Iterator[Figure]:
    start, end = match.span()
    found = Figure(match[0], start, end, 0)
    if match["iso"]:
        for part, unit in zip(re.split("[-./]", match["iso"]), (None, MONTH, None), strict=True):
            yield replace(found, value=int(part), digits=part, unit=unit)
    elif match["month"]:
        dated = re.search(r"\d(?:st|nd|rd|th|\.)? (?:of )?$|\b(?:[Ii]n|since|until) $", _before(match))
        dated = dated or re.match(r"[.,]? \d", match.string[end : end + 3])
        if month := MONTHS.get(match["month"].casefold()):
            yield replace(found, value=month, unit=MONTH, idiom=not dated and len(match["month"]) <= len("March"))
    elif match["implied"]:
        yield replace(found, value=IMPLIED.get(match["implied"].casefold(), 0), idiom=True)
    else:
        yield from _read_amount(match, found)


def _read_amount(match: re.Match[str], found: Figure) -> Iterator[Figure]:
    prefix = (match["prefix"] or "").strip().replace("百分之", "%")
    symbol = prefix or match["unit"] or ""
    unit = MONTH if match["han_month"] else SYMBOLS.get(symbol) or UNITS.get(symbol.casefold())
    scale = SCALES.get((match["scale"] or "").casefold()) or MONEY_SCALES.get((match["short"] or "").lower(), 1)
    before = _before(match).lower()
    hedges = [("about", _ABOUT), ("over", _OVER), ("under", _UNDER)]
    hedges += [("over", _AFTER), ("under", _BEFORE)] if re.fullmatch(r"[12]\d{3}", match[0]) else []
    period = _PERIOD.match(match.string, found.end)
    found = replace(found, period=period[1] if period else "")
    found = replace(found, unit=unit, scale=scale, hedge=next((h for h, cue in hedges if cue.search(before)), ""))
    noun = re.match(r" ([a-z]{4,})", match.string[found.end : found.end + 20])
    found = replace(found, counts=noun[1] if noun and noun[1] not in stop_words() else "")
    if match["words"]:
        value = _spelled(
            [CARDINALS.get(w, SCALES.get(w, 1)) for w in re.findall(r"(?!and)\b\w+", match["words"].lower())]
        )
        yield replace(found, value=value * scale, idiom=value == 1 and not unit)
    elif han := match["han"]:
        if set(han) <= _HAN_DIGITS.keys():
            value = float("".join(str(_HAN_DIGITS[digit]) for digit in han))
        else:
            value = _spelled([(_HAN_DIGITS | _HAN_SCALES)[sign] for sign in han], smallest_scale=10)
        counts = unit or (
            value > 1 and re.match("[个名位家次年倍人项种条台座]", match.string[found.end : found.end + 1])
        )
        yield replace(found, value=value * scale, idiom=not counts and len(han) < 3)
    else:
        for digits in _split_list(match["digits"]):
            value, step = _decimal(digits)
            sign = -1 if match["minus"] else 1
            yield replace(found, value=sign * value * scale, step=step * scale, digits=digits)


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 16) : match.start()]


def _split_list(digits: str) -> list[str]:
    """Commas that are neither thousands separators nor a decimal comma separate numbers, as in a row of CSV."""
    one_number = _GROUPED.fullmatch(digits) or re.fullmatch(r"(?:\d{1,3}(?:\.\d{3})*),\d{1,2}", digits)
    return [digits] if one_number else digits.split(",")


def _decimal(digits: str) -> tuple[float, float]:
    """The value, and the worth of the last digit."""
    if _GROUPED.fullmatch(digits):
        digits = digits.replace(",", "")
    elif "," in digits or re.fullmatch(r"\d{1,3}(?:\.\d{3}){2,}", digits):
        digits = digits.replace(".", "").replace(",", ".")
    whole, *fractions = re.sub("[ '’]", "", digits).split(".")
    if len(fractions) > 1:
        return math.nan, 1
    return float(".".join([whole, *fractions])), 10.0 ** -len("".join(fractions))


def _spelled(parts: list[float], smallest_scale: int = 100) -> float:
    """The value of number words in order: each scale multiplies the smaller amounts before it."""
    amounts: list[float] = []
    for part in parts:
        if part >= smallest_scale:
            smaller = 0.0
            while amounts and amounts[-1] < part:
                smaller += amounts.pop()
            part *= smaller or 1
        amounts.append(part)
    return sum(amounts)

"""The words that give a number its value, scale and unit."""

from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Unit(NamedTuple):
    dimension: str
    size: float = 1
    """In the dimension's base unit."""


def _by_spelling(table: dict[str, T]) -> dict[str, T]:
    return {spelling.replace("_", " "): value for spellings, value in table.items() for spelling in spellings.split()}


_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth"
_MONTHS = "january february march april may june july august september october november december"

CARDINALS = {word: value for value, word in enumerate(f"{_ONES} seventeen eighteen nineteen".split())} | {
    word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)
}
IMPLIED = {
    word: value
    for value, word in enumerate(
        f"{_ORDINALS} fifteenth sixteenth seventeenth eighteenth nineteenth twentieth".split(), 1
    )
} | _by_spelling(
    {
        "single once": 1,
        "both twice double doubled pair twofold": 2,
        "triple tripled threefold": 3,
        "decade": 10,
        "dozen": 12,
    }
)
"""Words that can bear out a number, but are too often idiom to be held against a claim."""

MONTHS = {name[:length]: number for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, None)}
MONTH = Unit("month of the year")
PERCENT = Unit("percent")

SCALES = _by_spelling(
    {
        "hundred": 1e2,
        "thousand k tausend 千": 1e3,
        "万 萬": 1e4,
        "百万": 1e6,
        "千万": 1e7,
        "million millions mn millionen mio millones milioni milhões млн": 1e6,
        "亿 億": 1e8,
        "billion bn milliarde milliarden mrd milliard milliards miliardi млрд": 1e9,
        "trillion tn 万亿 трлн": 1e12,
    }
)
MONEY_SCALES = {"m": 1e6, "b": 1e9, "t": 1e12}
"""After a currency sign only: otherwise these are metres, bytes and tonnes."""

UNITS = _by_spelling(
    {
        "% percent per_cent pct prozent": PERCENT,
        "percentage_point percentage_points 个百分点": Unit("percentage point"),
        "$ usd dollar dollars 美元": Unit("dollar"),
        "€ eur euro euros 欧元": Unit("euro"),
        "£ gbp 英镑": Unit("sterling"),
        "°c celsius degrees_celsius 摄氏度": Unit("celsius"),
        "°f fahrenheit degrees_fahrenheit": Unit("fahrenheit"),
        "bit bits": Unit("data", 1 / 8),
        "byte bytes 字节": Unit("data"),
        "kb kilobyte kilobytes": Unit("data", 1e3),
        "mb megabyte megabytes": Unit("data", 1e6),
        "gb gigabyte gigabytes": Unit("data", 1e9),
        "tb terabyte terabytes": Unit("data", 1e12),
        "kib": Unit("data", 2**10),
        "mib": Unit("data", 2**20),
        "gib": Unit("data", 2**30),
        "tib": Unit("data", 2**40),
        "μs microsecond microseconds": Unit("time", 1e-6),
        "ms millisecond milliseconds 毫秒": Unit("time", 1e-3),
        "sec secs second seconds 秒": Unit("time"),
        "min mins minute minutes 分钟": Unit("time", 60),
        "h hr hrs hour hours 小时": Unit("time", 3600),
        "day days 天": Unit("time", 86400),
        "week weeks 周": Unit("time", 7 * 86400),
        "month months 个月": Unit("time", 365 * 86400 / 12),
        "year years": Unit("time", 365 * 86400),
        "mm millimetre millimetres millimeter millimeters 毫米": Unit("length", 1e-3),
        "cm centimetre centimetres centimeter centimeters 厘米": Unit("length", 1e-2),
        "metre metres meter meters 米": Unit("length"),
        "km kilometre kilometres kilometer kilometers 公里 千米": Unit("length", 1e3),
        "inch inches": Unit("length", 0.0254),
        "ft foot feet": Unit("length", 0.3048),
        "mile miles 英里": Unit("length", 1609.344),
        "μg mcg microgram micrograms": Unit("mass", 1e-6),
        "mg milligram milligrams 毫克": Unit("mass", 1e-3),
        "g gram grams 克": Unit("mass"),
        "kg kilogram kilograms 公斤 千克": Unit("mass", 1e3),
        "ton tons tonne tonnes 吨": Unit("mass", 1e6),
        "ml millilitres milliliters 毫升": Unit("volume", 1e-3),
        "litre litres liter liters": Unit("volume"),
        "hectare hectares 公顷": Unit("area", 1e4),
        "acre acres 英亩": Unit("area", 4046.856),
        "亩": Unit("area", 2000 / 3),
        "平方米": Unit("area"),
        "平方公里": Unit("area", 1e6),
        "am a.m.": Unit("hour before noon"),
        "pm p.m.": Unit("hour after noon"),
        "hz": Unit("frequency"),
        "khz": Unit("frequency", 1e3),
        "mhz": Unit("frequency", 1e6),
        "ghz": Unit("frequency", 1e9),
        "watt watts": Unit("power"),
        "kw kilowatt kilowatts 千瓦": Unit("power", 1e3),
        "mw megawatt megawatts 兆瓦": Unit("power", 1e6),
        "gw gigawatt gigawatts": Unit("power", 1e9),
        "kwh 千瓦时": Unit("energy", 1e3),
        "mwh": Unit("energy", 1e6),
        "gwh": Unit("energy", 1e9),
        "twh": Unit("energy", 1e12),
    }
)
SYMBOLS = {"Mb": Unit("data", 1e6 / 8), "Gb": Unit("data", 1e9 / 8), "mW": Unit("power", 1e-3)}
"""Those whose case changes their size."""

"""Numbers with their units, so that `60 seconds`, `a minute` and `一分钟` are equal."""

import re
from typing import NamedTuple

_DAY = 86_400
_UNITS = {
    spelling: (unit, factor)
    for unit, factor, spellings in (
        ("time", 0.001, "ms millisecond 毫秒"),
        ("time", 1, "s sec second 秒 秒钟"),
        ("time", 60, "m min minute 分钟"),
        ("time", 3600, "h hr hour 小时"),
        ("time", _DAY, "d day night 天 日 晚"),
        ("time", 7 * _DAY, "week 周 星期"),
        ("time", 30 * _DAY, "month 月"),
        ("time", 90 * _DAY, "quarter 季度"),
        ("time", 365 * _DAY, "year 年"),
        ("size", 1, "byte 字节"),
        ("size", 2**10, "kb kib kilobyte"),
        ("size", 2**20, "mb mib mi megabyte 兆"),
        ("size", 2**30, "gb gib gi gigabyte"),
        ("size", 2**40, "tb tib terabyte"),
        ("share", 1, "% percent"),
        ("count", 1000, "k thousand"),
        ("count", 10_000, "万"),
        ("count", 1_000_000, "million"),
    )
    for spelling in spellings.split()
}
_ENGLISH = "zero one two three four five six seven eight nine ten eleven twelve"
_WORDS = {word: number for number, word in enumerate(_ENGLISH.split())} | {
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "sixty": 60,
    "ninety": 90,
    "hundred": 100,
    "twice": 2,
    "半": 0.5,
}
_DIGITS = {digit: number for number, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_PERIODS = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week", "monthly": "month"} | {
    "quarterly": "quarter",
    "yearly": "year",
    "annually": "year",
}
_UNIT = "(?:{})s?(?![a-z])".format("|".join(sorted(_UNITS, key=len, reverse=True)))
_LONG_UNIT = r"(?:second|minute|hour|day|night|week|month|quarter|year)\b"
_HAN_NUMBER = "[一二两三四五六七八九十百半]{1,5}"
_NUMBER = rf"v?\d{{1,15}}(?:,\d{{3}}){{0,4}}(?:\.\d{{1,9}}){{0,3}}|(?:{'|'.join(_WORDS)})\b"
_CLOCK = r"\d\d?(?::\d\d)? ?[ap]m\b|\d\d?:\d\d\b|(?:\d\d?|[一二两三四五六七八九十]{1,3}) ?点"
PATTERN = (
    rf"(?ai:{_CLOCK}|(?:{'|'.join(_PERIODS)})\b|(?:once )?(?:an?|per|by|every|each) {_LONG_UNIT}"
    rf"|每(?:秒|分钟|小时|天|日|晚|周(?![一二三四五六日末])|个?月|季度|年)"
    rf"|(?:every |每隔? ?)?(?:(?:{_NUMBER})(?: ?个? ?{_UNIT}|(?![a-z\d/]|\.\w))"
    rf"|{_HAN_NUMBER}(?:个?{_UNIT}|(?<!一)(?=[个次位条行名层])|(?=人|个空格|个人))))"
)


class Quantity(NamedTuple):
    """`value` has several parts only in a version. `bound` is "most", "least" or empty."""

    unit: str
    value: tuple[float, ...]
    bound: str = ""


def parse(text: str) -> Quantity:
    """Read what `PATTERN` matched."""
    text = text.lower()
    if text in _PERIODS:
        text = f"every {_PERIODS[text]}"
    if re.fullmatch(_CLOCK, text):
        hours, _, minutes = re.sub("[apm点 ]", "", text).partition(":")
        hour = _number(hours) % 12 + 12 * text.endswith("pm") if text.endswith("m") else _number(hours)
        return Quantity("clock", (hour * 60 + int(minutes or 0),))
    repeated = re.match("once |per |by |every |each |每", text)
    text = re.sub(r"^(?:once )?(?:an? |per |by |every |each |每隔? ?)|[个,]", "", text)
    number = re.match(rf"(?:{_NUMBER}|{_HAN_NUMBER})?", text)
    digits = number[0] if number else ""
    if digits.startswith("v") or digits.count(".") > 1 or ("." in digits and digits == text):
        return Quantity("version", tuple(map(float, digits.lstrip("v").split("."))))
    name = text[len(digits) :].strip()
    unit, factor = _UNITS.get(name) or _UNITS.get(name.removesuffix("s"), ("count", 1))
    return Quantity("period" if repeated and unit == "time" else unit, (round(_number(digits) * factor, 6),))


def _number(text: str) -> float:
    if not text or text in _WORDS:
        return float(_WORDS.get(text, 1))
    if text[0].isdecimal():
        return float(text)
    total = digit = 0
    for character in text:
        if character in "十百":
            total, digit = total + (digit or 1) * (10 if character == "十" else 100), 0
        else:
            digit = _DIGITS.get(character, 0)
    return float(total + digit)


def differ(one: Quantity, other: Quantity, exactly: bool) -> bool:
    """A floor and a ceiling can both hold. Unless `exactly`, so can a limit and a value within it."""
    size = min(len(one.value), len(other.value))
    if one.value[:size] == other.value[:size]:
        return False
    low, high = sorted((one, other), key=lambda quantity: quantity.value)
    if low.bound == "least" and high.bound == "most":
        return False
    return exactly or (low.bound, high.bound) not in (("least", ""), ("", "most"))

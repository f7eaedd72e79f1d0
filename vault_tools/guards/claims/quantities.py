"""Parses numbers with their units, so that `60 seconds`, `a minute` and `一分钟` are equal."""

import re
from typing import NamedTuple

_DAY = 86_400
# For each spelling of a unit: what it measures, and its size in seconds, bytes or ones.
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
_ZERO_TO_TWELVE = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = {
    **{word: number for number, word in enumerate(_ZERO_TO_TWELVE.split())},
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
_HAN_DIGITS = {digit: number for number, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_HAN_MULTIPLIERS = {"十": 10, "百": 100}
_PERIODS = {
    "hourly": "hour",
    "daily": "day",
    "nightly": "day",
    "weekly": "week",
    "monthly": "month",
    "quarterly": "quarter",
    "yearly": "year",
    "annually": "year",
}
# Rounding makes `1100 ms` equal to `1.1 s`.
_DECIMAL_PLACES = 6

_UNIT = "(?:{})s?(?![a-z])".format("|".join(sorted(_UNITS, key=len, reverse=True)))
_LONG_UNIT = r"(?:second|minute|hour|day|night|week|month|quarter|year)\b"
_HAN_NUMBER = "[一二两三四五六七八九十百半]{1,5}"
_NUMBER = rf"v?\d{{1,15}}(?:,\d{{3}}){{0,4}}(?:\.\d{{1,9}}){{0,3}}|(?:{'|'.join(_NUMBER_WORDS)})\b"
# 9:30pm, 21:30, 九点
_CLOCK = r"\d\d?(?::\d\d)? ?[ap]m\b|\d\d?:\d\d\b|(?:\d\d?|[一二两三四五六七八九十]{1,3}) ?点"
# daily, once a week, 每天
_PERIOD = (
    rf"(?:{'|'.join(_PERIODS)})\b|(?:once )?(?:an?|per|by|every|each) {_LONG_UNIT}"
    r"|每(?:秒|分钟|小时|天|日|晚|周(?![一二三四五六日末])|个?月|季度|年)"
)
# 30, 5 MB, v1.2
_AMOUNT = rf"(?:{_NUMBER})(?: ?个? ?{_UNIT}|(?![a-z\d/]|\.\w))"
# 三十分钟, 两次. Without a unit or a measure word, these characters are often part of another word.
_HAN_AMOUNT = rf"{_HAN_NUMBER}(?:个?{_UNIT}|(?<!一)(?=[个次位条行名层])|(?=人|个空格|个人))"
PATTERN = rf"(?ai:{_CLOCK}|{_PERIOD}|(?:every |每隔? ?)?(?:{_AMOUNT}|{_HAN_AMOUNT}))"


class Quantity(NamedTuple):
    """An amount, a period, a time of day or a version."""

    unit: str
    # Only a version has several parts.
    value: tuple[float, ...]
    # "most", "least" or empty.
    bound: str = ""


def parse(text: str) -> Quantity:
    """Return the quantity in a text that `PATTERN` matched."""
    text = text.lower()
    if re.fullmatch(_CLOCK, text):
        return Quantity(unit="clock", value=(_parse_minute_of_day(text),))
    if text in _PERIODS:
        text = f"every {_PERIODS[text]}"
    is_repeated = re.match("once |per |by |every |each |每", text)
    text = re.sub(r"^(?:once )?(?:an? |per |by |every |each |每隔? ?)|[个,]", "", text)
    match = re.match(f"{_NUMBER}|{_HAN_NUMBER}", text)
    number = match[0] if match else ""
    # `3.11` is a version, and `1.5 hours` is not.
    if number.startswith("v") or number.count(".") > 1 or ("." in number and number == text):
        return Quantity(unit="version", value=tuple(map(float, number.lstrip("v").split("."))))
    spelling = text.removeprefix(number).strip()
    unit, factor = _UNITS.get(spelling) or _UNITS.get(spelling.removesuffix("s"), ("count", 1))
    if is_repeated and unit == "time":
        unit = "period"
    return Quantity(unit=unit, value=(round(_parse_number(number) * factor, _DECIMAL_PLACES),))


def differ(one: Quantity, other: Quantity, exactly: bool) -> bool:
    """Return whether two quantities cannot both hold.

    A floor and a ceiling above it can. Unless `exactly`, so can a limit and a value within it.
    """
    # Version 3 includes version 3.11.
    parts = min(len(one.value), len(other.value))
    if one.value[:parts] == other.value[:parts]:
        return False
    low, high = sorted((one, other), key=lambda quantity: quantity.value)
    if low.bound == "least" and high.bound == "most":
        return False
    is_within_limit = (low.bound == "least" and not high.bound) or (high.bound == "most" and not low.bound)
    return exactly or not is_within_limit


def _parse_minute_of_day(text: str) -> float:
    hours, _, minutes = re.sub("[apm点 ]", "", text).partition(":")
    hour = _parse_number(hours)
    if text.endswith("am"):
        hour = hour % 12
    elif text.endswith("pm"):
        hour = hour % 12 + 12
    return hour * 60 + int(minutes or 0)


def _parse_number(text: str) -> float:
    """Return the value of digits or of a number in words. No number, as in `a minute`, is one."""
    if not text:
        return 1.0
    if text in _NUMBER_WORDS:
        return float(_NUMBER_WORDS[text])
    if text[0].isdecimal():
        return float(text)
    total = 0
    digit = 0
    for character in text:
        if character in _HAN_MULTIPLIERS:
            total += (digit or 1) * _HAN_MULTIPLIERS[character]
            digit = 0
        else:
            digit = _HAN_DIGITS.get(character, 0)
    return float(total + digit)

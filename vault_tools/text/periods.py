"""Finds the time that a query names, such as "last week", "in March" or "上周". Days are UTC."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

DAY = 86_400

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year"}
_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "two": 2, "两": 2, "a few": 3, "few": 3, "几": 3} | {
    word: count
    for words in (
        "one two three four five six seven eight nine ten eleven twelve",
        "一 二 三 四 五 六 七 八 九 十 十一 十二",
    )
    for count, word in enumerate(words.split(), 1)
}
_NAMED = {
    "today": ("day", 0),
    "yesterday": ("day", 1),
    "last night": ("day", 1),
    "今天": ("day", 0),
    "昨天": ("day", 1),
    "昨晚": ("day", 1),
    "前天": ("day", 2),
    "今年": ("year", 0),
    "去年": ("year", 1),
    "前年": ("year", 2),
}

_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))})"
_UNIT = "(?P<unit>day|week|month|year|天|周|星期|礼拜|月|年)s?"
_MONTH = (
    "(?P<month>january|february|march|april|may|june|july|august|september|october|november|december"
    "|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_PAST = r"(?:past|the last|last(?= \w+ \w+s\b)|最?近|过去)"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# A time does not begin or end inside an English word or an identifier; Chinese needs no such gap.
_BEFORE, _AFTER = "(?:(?<![a-z0-9.-])|(?![ -~]))", "(?:(?![a-z0-9])|(?<![ -~]))"
# Most queries name no time, and this is much quicker to compile than the spellings below.
_CUE = re.compile(rf"\d|day|night|week|month|year|[天晚周期拜月年]|\b(?:{'|'.join(_MONTHS)})")

Days = tuple[date, date]
Parts = dict[str, str]


class Period(NamedTuple):
    """From `start` up to `end`, in POSIX seconds. `words` are those of the query that name it."""

    start: float
    end: float
    words: str


def find(text: str, as_of: float) -> Period | None:
    lowered = text.lower()
    if not _CUE.search(lowered):
        return None
    for needs, spelling, days_of in _SPELLINGS:
        if re.search(needs, lowered) and (found := re.search(f"{_BEFORE}(?:{spelling}){_AFTER}", lowered)):
            try:
                days = days_of(found.groupdict(""), date(1970, 1, 1) + timedelta(seconds=as_of))
            except (ValueError, OverflowError):
                continue
            start, end = (datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp() for day in days)
            return Period(start, end, found[0])
    return None


def _number(word: str) -> int:
    return int(word) if word.isdigit() else _COUNTS[word]


def _calendar(parts: Parts, today: date) -> Days:
    """A day, month or year; without its year, the latest that has begun."""
    if not (name := parts.get("month") or parts.get("count")):
        return date(int(parts["year"]), 1, 1), date(int(parts["year"]) + 1, 1, 1)
    month = _MONTHS.index(name[:3]) + 1 if name[:3] in _MONTHS else _number(name)
    day = int(parts.get("day") or 1)
    start = date(int(parts.get("year") or today.year - ((month, day) > (today.month, today.day))), month, day)
    return start, start + timedelta(1) if parts.get("day") else (start + timedelta(31)).replace(day=1)


def _units_back(unit: str, count: int, today: date) -> Days:
    if unit == "year":
        return date(today.year - count, 1, 1), date(today.year - count + 1, 1, 1)
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 - count, 12)
        return _calendar({"year": str(year), "month": str(month + 1)}, today)
    start = today - timedelta(count * _UNIT_DAYS[unit] + (today.weekday() if unit == "week" else 0))
    return start, start + timedelta(_UNIT_DAYS[unit])


def _last_or_this(parts: Parts, today: date) -> Days:
    return _units_back(_UNITS.get(parts["unit"], parts["unit"]), parts["which"] in ("last", "上"), today)


def _named(parts: Parts, today: date) -> Days:
    return _units_back(*_NAMED[parts["name"]], today)


def _ago(parts: Parts, today: date) -> Days:
    """People round: "two months ago" may be off by a week or two."""
    size = _UNIT_DAYS[_UNITS.get(parts["unit"], parts["unit"])]
    middle = today - timedelta(_number(parts["count"]) * size)
    return middle - timedelta(size // 3), middle + timedelta(size // 3 + 1)


def _recent(parts: Parts, today: date) -> Days:
    size = _UNIT_DAYS[_UNITS.get(parts["unit"], parts["unit"])]
    return today - timedelta(_number(parts["count"] or "1") * size), today + timedelta(1)


def _weekday(parts: Parts, today: date) -> Days:
    weekday = _WEEKDAYS.index(parts["weekday"] or "satur")
    start = today - timedelta((today.weekday() - weekday - 1) % 7 + 1)
    return start, start + timedelta(1 if parts["weekday"] else 2)


_ANY_MONTH = "|".join(_MONTHS)
# What a query must hold for a spelling to be worth compiling, the spelling, and the days that it means.
_SPELLINGS: tuple[tuple[str, str, Callable[[Parts, date], Days]], ...] = (
    (r"\d[-/]\d", rf"{_YEAR}[-/](?P<month>\d\d?)(?:[-/]{_DAY})?", _calendar),
    (_ANY_MONTH, rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?", _calendar),
    (_ANY_MONTH, rf"{_MONTH} {_DAY}(?:,? {_YEAR})?", _calendar),
    (_ANY_MONTH, rf"{_MONTH},? {_YEAR}", _calendar),
    (_ANY_MONTH, rf"(?:in|during|last|this|of|early|late|from) {_MONTH}", _calendar),
    ("ago|前", rf"{_COUNT} ?个?{_UNIT}(?: ago|[之以]?前)", _ago),
    ("past|last|近|过去", rf"{_PAST} ?{_COUNT}? ?个?{_UNIT}(?! of)", _recent),
    ("day|end", rf"(?:last|on) (?:(?P<weekday>{'|'.join(_WEEKDAYS)})day|weekend)(?! of)", _weekday),
    ("last|this|[上这本]", rf"(?P<which>last|this|上|这|本) ?个?{_UNIT}(?! of)", _last_or_this),
    ("月", rf"(?:{_YEAR} ?年 ?)?{_COUNT} ?月份?(?: ?{_DAY} ?[日号])?", _calendar),
    ("day|night|[天晚年]", f"(?P<name>{'|'.join(_NAMED)})", _named),
    (r"\d{4}", rf"(?:in |during |(?=\d+ ?年)){_YEAR}(?: ?年)?", _calendar),
)

"""Finds the time that a query names, such as "last week", "in March" or "上周". Days are UTC."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from vault_tools.text.dates import ABBREVIATION, MONTHS, WEEKDAYS, month_number

_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_CHINESE_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year"}
_ENGLISH_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_CHINESE_NUMBERS = "一 二 三 四 五 六 七 八 九 十 十一 十二"
_VAGUE_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "两": 2, "a few": 3, "few": 3, "几": 3}
_COUNTS = {
    **_VAGUE_COUNTS,
    **{word: count for count, word in enumerate(_ENGLISH_NUMBERS.split(), 1)},
    **{word: count for count, word in enumerate(_CHINESE_NUMBERS.split(), 1)},
}
_DAYS_BACK = {"today": 0, "yesterday": 1, "last night": 1, "今天": 0, "昨天": 1, "昨晚": 1, "前天": 2}
YEARS_BACK = {"今年": 0, "去年": 1, "前年": 2}
# People round: "two months ago" may be off by a third of a month either way.
_ROUNDING_DIVISOR = 3

_MONTH_ABBREVIATION = "|".join(name[:ABBREVIATION] for name in MONTHS)
MONTH_NAME = f"(?:{'|'.join(MONTHS)}|sept|{_MONTH_ABBREVIATION})"

# These capture the parts that a spelling's `days` function reads.
MONTH = f"(?P<month>{MONTH_NAME})"
DAY_OF_MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))})"
_UNIT = f"(?P<unit>{'|'.join([*_UNIT_DAYS, *_CHINESE_UNITS])})s?"
CHINESE_DATE = rf"(?:{YEAR} ?年 ?)?{_COUNT} ?月份?(?: ?{DAY_OF_MONTH} ?[日号])?"
_PAST = r"(?:past|the last|last(?= \w+ \w+s\b)|最?近|过去)"

# A time does not begin or end inside an English word or an identifier; Chinese needs no such gap.
_START = "(?:(?<![a-z0-9.-])|(?![ -~]))"
_END = "(?:(?![a-z0-9])|(?<![ -~]))"
# Most queries name no time, and this is much quicker to compile than the spellings.
_ANY_CUE = re.compile(rf"\d|day|night|week|month|year|[天晚周期拜月年]|\b(?:{_MONTH_ABBREVIATION})")

# What a spelling's named groups captured; empty for one that took no part.
Parts = dict[str, str]


class Period(NamedTuple):
    """From `start` up to `end`, in POSIX seconds. `words` are those of the query that name it."""

    start: float
    end: float
    words: str


class Days(NamedTuple):
    """From the day `start` up to, and not including, the day `end`."""

    start: date
    end: date


class Spelling(NamedTuple):
    """One way of naming a time."""

    # What a text must hold for `pattern` to be worth compiling.
    cue: str
    pattern: str
    # Given the pattern's parts and today's date, returns the days meant, or raises ValueError.
    days: Callable[[Parts, date], Days]


def find(text: str, as_of: float) -> Period | None:
    """Return the time that a query names, as understood at the moment `as_of`. None if it names none."""
    if not _ANY_CUE.search(text.lower()):
        return None
    return find_spelled(_SPELLINGS, text, as_of)


def find_spelled(spellings: Sequence[Spelling], text: str, as_of: float) -> Period | None:
    """Return the time named by the first of the spellings that occurs in `text` and gives real days."""
    lowered = text.lower()
    for spelling in spellings:
        if not re.search(spelling.cue, lowered):
            continue
        found = re.search(f"{_START}(?:{spelling.pattern}){_END}", lowered)
        if found is None:
            continue
        try:
            today = date(1970, 1, 1) + timedelta(seconds=as_of)
            days = spelling.days(found.groupdict(""), today)
        except (ValueError, OverflowError):
            continue
        return Period(start=_midnight(days.start), end=_midnight(days.end), words=found[0])
    return None


def calendar_days(parts: Parts, today: date) -> Days:
    """Return the day, month or year that the parts name. Without a year it is the latest that has begun."""
    month_word = parts.get("month") or parts.get("count")
    if not month_word:
        return _whole_year(int(parts["year"]))
    month = month_number(month_word) or _number(month_word)
    day = int(parts.get("day") or 1)
    if parts.get("year"):
        year = int(parts["year"])
    elif (month, day) > (today.month, today.day):
        year = today.year - 1
    else:
        year = today.year
    if parts.get("day"):
        return _days_from(date(year, month, day), 1)
    return _whole_month(year, month)


def _last_or_this_unit(parts: Parts, today: date) -> Days:
    """Return the calendar day, week, month or year that holds today, or the one before."""
    unit = _unit(parts)
    back = 1 if parts["which"] in ("last", "上") else 0
    if unit == "year":
        return _whole_year(today.year - back)
    if unit == "month":
        in_month = today.replace(day=1) - timedelta(days=back)
        return _whole_month(in_month.year, in_month.month)
    if unit == "week":
        monday = today - timedelta(days=today.weekday(), weeks=back)
        return _days_from(monday, _UNIT_DAYS["week"])
    return _days_from(today - timedelta(days=back), 1)


def _named_day_or_year(parts: Parts, today: date) -> Days:
    name = parts["name"]
    if name in YEARS_BACK:
        return _whole_year(today.year - YEARS_BACK[name])
    return _days_from(today - timedelta(days=_DAYS_BACK[name]), 1)


def _units_ago(parts: Parts, today: date) -> Days:
    unit_days = _UNIT_DAYS[_unit(parts)]
    middle = today - timedelta(days=_number(parts["count"]) * unit_days)
    margin = timedelta(days=unit_days // _ROUNDING_DIVISOR)
    return Days(start=middle - margin, end=middle + margin + timedelta(days=1))


def _recent_units(parts: Parts, today: date) -> Days:
    length = timedelta(days=_number(parts["count"] or "1") * _UNIT_DAYS[_unit(parts)])
    return Days(start=today - length, end=today + timedelta(days=1))


def _latest_weekday(parts: Parts, today: date) -> Days:
    """Return the latest such weekday, or weekend, that began before today."""
    weekday = WEEKDAYS.index(parts["weekday"] or "saturday")
    yesterday = today - timedelta(days=1)
    start = yesterday - timedelta(days=(yesterday.weekday() - weekday) % len(WEEKDAYS))
    return _days_from(start, 1 if parts["weekday"] else 2)


def _number(word: str) -> int:
    return int(word) if word.isdigit() else _COUNTS[word]


def _unit(parts: Parts) -> str:
    return _CHINESE_UNITS.get(parts["unit"], parts["unit"])


def _days_from(start: date, count: int) -> Days:
    return Days(start=start, end=start + timedelta(days=count))


def _whole_month(year: int, month: int) -> Days:
    start = date(year, month, 1)
    in_next_month = start + timedelta(days=31)
    return Days(start=start, end=in_next_month.replace(day=1))


def _whole_year(year: int) -> Days:
    return Days(start=date(year, 1, 1), end=date(year + 1, 1, 1))


def _midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()


CALENDAR_SPELLINGS = (
    # 2026-03-01, 2026/3
    Spelling(r"\d[-/]\d", rf"{YEAR}[-/](?P<month>\d\d?)(?:[-/]{DAY_OF_MONTH})?", calendar_days),
    # 1st of March, 2026
    Spelling(_MONTH_ABBREVIATION, rf"{DAY_OF_MONTH} (?:of )?{MONTH}(?:,? {YEAR})?", calendar_days),
    # March 1, 2026
    Spelling(_MONTH_ABBREVIATION, rf"{MONTH} {DAY_OF_MONTH}(?:,? {YEAR})?", calendar_days),
    # March 2026
    Spelling(_MONTH_ABBREVIATION, rf"{MONTH},? {YEAR}", calendar_days),
    # in March. Alone, "may" and "march" are mostly verbs.
    Spelling(_MONTH_ABBREVIATION, rf"(?:in|during|last|this|of|early|late|from) {MONTH}", calendar_days),
)
OTHER_SPELLINGS = (
    # three days ago, 两周前
    Spelling("ago|前", rf"{_COUNT} ?个?{_UNIT}(?: ago|[之以]?前)", _units_ago),
    # the past two weeks, 最近3天
    Spelling("past|last|近|过去", rf"{_PAST} ?{_COUNT}? ?个?{_UNIT}(?! of)", _recent_units),
    # on Monday, last weekend
    Spelling(
        "day|end", rf"(?:last|on) (?:(?P<weekday>{'|'.join(WEEKDAYS)})|weekend)(?! of)", _latest_weekday
    ),
    # last week, 上个月
    Spelling("last|this|[上这本]", rf"(?P<which>last|this|上|这|本) ?个?{_UNIT}(?! of)", _last_or_this_unit),
    # 2026年3月1日, 三月
    Spelling("月", CHINESE_DATE, calendar_days),
    # yesterday, 去年
    Spelling("day|night|[天晚年]", f"(?P<name>{'|'.join([*_DAYS_BACK, *YEARS_BACK])})", _named_day_or_year),
    # in 2026, 2026年
    Spelling(r"\d{4}", rf"(?:in |during |(?=\d+ ?年)){YEAR}(?: ?年)?", calendar_days),
)
# The first that fits is taken, so the more exact come first.
_SPELLINGS = (*CALENDAR_SPELLINGS, *OTHER_SPELLINGS)

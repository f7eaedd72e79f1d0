"""Finds the range of time that a request is limited to, such as "before 2025" or "三月到五月".

A query's period only favours some entries. A range decides what is included, so beside the spellings
of periods.py it understands two ends, one open end, and a month of an earlier year.
"""

import re
from datetime import date
from typing import NamedTuple

from vault_tools.text import periods
from vault_tools.text.dates import DAY
from vault_tools.text.periods import (
    CHINESE_DATE,
    DAY_OF_MONTH,
    MONTH,
    MONTH_NAME,
    YEAR,
    Days,
    Parts,
    Period,
    Spelling,
)

# The two ends of all time, in POSIX seconds.
BEGINNING = 0.0
FOREVER = 2.0**40

_UNDER_A_YEAR = 364 * DAY

_BOUND = "before|until|since|after"
# 前端 is "front end".
_CHINESE_BOUND = "[之以]?前(?!端)|[之以]后|以来|期间"
_LAST_YEAR = ",? (?:of )?last year"
_NAMED_YEAR = "|".join(periods.YEARS_BACK)
_STATED_YEAR = re.compile(rf"\d{{4}}|{_LAST_YEAR}|{_NAMED_YEAR}", re.IGNORECASE)

# An English end starts with a month or a digit. The first runs up to "and" or "to", if that is near.
_END_START = rf"(?:{MONTH_NAME}\b|\d)"
_FIRST_END = rf"{_END_START}[\w ,/-]{{0,18}}?"
_LAST_END = rf"{_END_START}[\w,/-]*(?: \d[\w,]*| {MONTH_NAME}\b){{0,2}}(?:{_LAST_YEAR})?"
_CHINESE_END = rf"(?:\d{{4}}年|{_NAMED_YEAR})?[\d一二三四五六七八九十]+月(?:\d+[日号])?"
_TWO_ENDS = (
    rf"\b(?:between|from) (?P<first>{_FIRST_END}) (?:and|to|until|through) (?P<last>{_LAST_END})",
    rf"从?(?P<first>{_CHINESE_END})[到至](?P<last>{_CHINESE_END})(?:之间|期间)?",
)


class TimeRange(NamedTuple):
    """From `start` up to `end`, in POSIX seconds."""

    start: float
    end: float


class Found(NamedTuple):
    """A range, and the words that name it, as they stand in the text."""

    range: TimeRange
    words: str


def find(text: str, now: float) -> Found | None:
    """Return the range of time that `text` names, as understood at the moment `now`."""
    return _find_two_ends(text, now) or _find_one_period(text, now)


def _find_two_ends(text: str, now: float) -> Found | None:
    """Find a range such as "between March and May". It includes both ends, in either order."""
    for pattern in _TWO_ENDS:
        found = re.search(pattern, text, re.IGNORECASE)
        if found and (between := _read_ends(found["first"], found["last"], now)):
            return Found(range=between, words=found[0])
    return None


def _read_ends(first_words: str, last_words: str, now: float) -> TimeRange | None:
    """Return the range between two ends. An end with no year lies within a year of the other."""
    first = _read_end(first_words, now)
    last = _read_end(last_words, now)
    if last is None:
        return None
    if not _STATED_YEAR.search(first_words):
        first = _read_end(first_words, last.end - 1)
    elif first and not _STATED_YEAR.search(last_words):
        last = _read_end(last_words, first.start + _UNDER_A_YEAR) or last
    if first is None:
        return None
    return TimeRange(start=min(first.start, last.start), end=max(first.end, last.end))


def _read_end(words: str, as_of: float) -> Period | None:
    return periods.find_spelled(_END_SPELLINGS, words, as_of)


def _find_one_period(text: str, now: float) -> Found | None:
    """Find a period, or the time before or after one."""
    period = periods.find_spelled(_SPELLINGS, text, now)
    if period and period.end > now and re.fullmatch(f"last {MONTH_NAME}", period.words):
        # In April, "last April" is a year ago.
        period = periods.find_spelled(_SPELLINGS, text, period.start - 1)
    if period is None:
        return None
    pattern = rf"(?:\b(?:{_BOUND}) (?:in )?)?{re.escape(period.words)} ?(?P<bound>{_CHINESE_BOUND})?"
    found = re.search(pattern, text, re.IGNORECASE)
    if found is None:
        return None
    english_bound = re.match(_BOUND, period.words) or re.match(_BOUND, found[0].lower())
    bound = english_bound[0] if english_bound else found["bound"]
    return Found(range=_apply_bound(bound, period), words=found[0])


def _apply_bound(bound: str | None, period: Period) -> TimeRange:
    if bound in ("before", "前", "之前", "以前"):
        return TimeRange(start=BEGINNING, end=period.start)
    if bound == "until":
        return TimeRange(start=BEGINNING, end=period.end)
    if bound in ("since", "以来"):
        return TimeRange(start=period.start, end=FOREVER)
    if bound in ("after", "之后", "以后"):
        return TimeRange(start=period.end, end=FOREVER)
    return TimeRange(start=period.start, end=period.end)


def _days_last_year(parts: Parts, today: date) -> Days:
    return periods.calendar_days(parts | {"year": str(today.year - 1)}, today)


def _days_in_named_year(parts: Parts, today: date) -> Days:
    year = today.year - periods.YEARS_BACK[parts["named_year"]]
    return periods.calendar_days(parts | {"year": str(year)}, today)


_SPELLINGS = (
    # 5 April last year
    Spelling("last year", rf"(?:{DAY_OF_MONTH} (?:of )?|in )?{MONTH}{_LAST_YEAR}", _days_last_year),
    # 去年四月
    Spelling("月", rf"(?P<named_year>{_NAMED_YEAR}){CHINESE_DATE}", _days_in_named_year),
    # 三月以前 is "before March", which a query takes for "three months ago".
    Spelling("月", rf"{CHINESE_DATE}(?=[之以]?前)", periods.calendar_days),
    *periods.CALENDAR_SPELLINGS,
    # before March
    Spelling(_BOUND, rf"(?:{_BOUND}) {MONTH}", periods.calendar_days),
    *periods.OTHER_SPELLINGS,
    # since 2025
    Spelling(_BOUND, rf"(?:{_BOUND}) {YEAR}(?![-/])", periods.calendar_days),
)
# The end of a range may be a month or a year alone.
_END_SPELLINGS = (*_SPELLINGS, Spelling("", rf"^(?:{MONTH}|{YEAR})", periods.calendar_days))

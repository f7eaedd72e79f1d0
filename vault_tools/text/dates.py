"""Calendar dates and times as people type them. Without an offset they are UTC, on every machine."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# A month or a weekday is known by this many of its first letters.
ABBREVIATION = 3

# No date is longer, and a refusal quotes the text.
_MOST_CHARS = 100
_LAST_MOMENT_OF_DAY = DAY - 0.001

# `fromisoformat` takes more than this, and would read `2026-03-01+08:00` as eight in the morning.
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?P<time>T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:[0-5]\d)?)?")

# The patterns below are compiled only for a date that is not ISO 8601.
_WEEKDAY = (
    rf"(?:(?:{'|'.join(name[:ABBREVIATION] for name in WEEKDAYS)})[a-z]*\.?|(?:星期|周)[一二三四五六日天])"
)
# Each pattern, in order, with its replacement. Together they leave a day, a time and a zone.
_REWORDINGS = (
    # A weekday, and a remark in brackets, add nothing.
    (rf"^{_WEEKDAY}[,\s]+|[,\s]*{_WEEKDAY}(?=\s|$)|\s*\(.*\)$", ""),
    # `date` and `git log` print the year after the time.
    (r"^([a-z]+ +\d+) (\d+:[\d:]+)( \S+)? (\d{4})", r"\1 \4 \2\3"),
    # The basic form of ISO 8601 has no colons.
    (r"^(\d{8}t\d\d)(\d\d)(\d\d)", r"\1:\2:\3"),
    # 2026年3月1日, and its like with other separators.
    (r"^(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)(?!\d)\s*[日号]?", r"\1-\2-\3 "),
    (r"上午\s*([\d:]+)", r" \1am"),
    (r"下午\s*([\d:]+)", r" \1pm"),
    # "pm" adds nothing to 17:30.
    (r"((?<![\d:])(?:1[3-9]|2\d):[\d:.,]+)\s*p\.?m\.?", r"\1"),
)
_PARTS = (
    r"(?P<day>.*?)"
    r"(?:[t\s,]\s*(?:at )?(?P<time>\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[ap]\.?m\.?)?)\s*(?P<zone>.*))?"
)
_WORDS_IN_A_DAY = ("st", "nd", "rd", "th", "of")
# The three fields of a whole date, in any order that dateutil can tell apart, or all in one number.
_WHOLE_DATE = r"\d{4}(-(\d\d?|[a-z]+)){2}|((\d\d?|[a-z]+)-){2}\d{4}|\d{8}"
_ZONE = r"(?:z|utc?|gmt)?\s*(?:(?P<offset>[+-]\d\d?):?(?P<minutes>[0-5]\d)?(?: [a-z]+)?)?"


def parse(text: str, *, end_of_day: bool = False) -> float:
    """Return the POSIX time that `text` names. Raises ValueError, saying why, for anything in doubt.

    A date with no time means the start of its day, or with `end_of_day` the last moment of it.
    """
    text = text.strip()[:_MOST_CHARS]
    moment, has_time = _parse_iso(text) or _parse_loosely(text)
    try:
        seconds = moment.astimezone(UTC).timestamp()
    except OverflowError:
        raise _not_real(text) from None
    if end_of_day and not has_time:
        return seconds + _LAST_MOMENT_OF_DAY
    return seconds


def iso(moment: float) -> str:
    """Return a POSIX time as `2026-03-01T09:30:00Z`."""
    # `fromtimestamp` refuses times before 1970 on Windows.
    when = datetime(1970, 1, 1) + timedelta(seconds=moment // 1)
    return when.isoformat() + "Z"


def day(moment: float) -> str:
    """Return the day of a POSIX time in UTC, as `2026-03-01`."""
    return iso(moment).partition("T")[0]


def age(seconds: float) -> str:
    """Return a time that has passed in words, such as "3 days ago"."""
    for unit, size in (("day", DAY), ("hour", HOUR), ("minute", MINUTE)):
        count = int(seconds // size)
        if count == 1:
            return f"1 {unit} ago"
        if count > 1:
            return f"{count} {unit}s ago"
    return "just now"


def month_number(name: str) -> int | None:
    """Return the number of the month whose name starts with `name`, which is in lower case."""
    if len(name) >= ABBREVIATION:
        for number, month in enumerate(MONTHS, 1):
            if month.startswith(name):
                return number
    return None


def _parse_iso(text: str) -> tuple[datetime, bool] | None:
    """Return the moment, and whether a time was given, for ISO 8601 as we write it. Else None."""
    found = _ISO.fullmatch(text)
    if found:
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC), bool(found["time"])
    return None


def _parse_loosely(text: str) -> tuple[datetime, bool]:
    """Return the moment, and whether a time was given, for any other spelling."""
    import unicodedata

    from dateutil import parser

    typed = unicodedata.normalize("NFKC", text).lower()
    for pattern, replacement in _REWORDINGS:
        typed = re.sub(pattern, replacement, typed)
    parts = re.fullmatch(_PARTS, typed, re.DOTALL)
    if parts is None:
        raise _not_a_date(text)
    day = _parse_day(text, parts["day"])
    if not parts["time"]:
        return day, False
    offset = _parse_offset(text, parts["zone"])
    try:
        return parser.parse(parts["time"], default=day).replace(tzinfo=timezone(offset)), True
    except (ValueError, OverflowError):
        raise _not_real(text) from None


def _parse_day(text: str, typed: str) -> datetime:
    """Return the start of the day that `typed`, a part of `text`, names. Nothing is guessed."""
    from dateutil import parser

    fields = "-".join(_date_fields(typed))
    # dateutil would fill in a missing field, guess a century, and take a further number for a time.
    if not re.fullmatch(_WHOLE_DATE, fields):
        raise _not_a_date(text)
    try:
        day = parser.parse(fields)
        starts_with_year = re.match(r"\d{4}", fields)
        with_day_first = day if starts_with_year else parser.parse(fields, dayfirst=True)
    except (ValueError, OverflowError):
        raise _not_real(text) from None
    if day != with_day_first:
        raise ValueError(f"{text!r} is ambiguous: the day or the month could come first")
    return day.replace(tzinfo=UTC)


def _date_fields(typed: str) -> list[str]:
    """Return the numbers and the month's name in a date. Return none if it holds anything else."""
    fields = []
    for token in re.findall(r"\d+|[a-z]+|[^\s,./-]", typed):
        if token.isdigit():
            fields.append(token)
        elif month_number(token):
            fields.append(token[:ABBREVIATION])
        elif token not in _WORDS_IN_A_DAY:
            return []
    return fields


def _parse_offset(text: str, zone: str) -> timedelta:
    """Return the zone's offset from UTC.

    dateutil is not asked: it reads `GMT+8` as behind UTC, and a name such as `CST` by the machine's zone.
    """
    found = re.fullmatch(_ZONE, zone)
    if found is None:
        raise ValueError(f"{text!r} has a time zone that is not UTC or an offset such as +08:00")
    hours = found["offset"] or "+0"
    offset = timedelta(hours=abs(int(hours)), minutes=int(found["minutes"] or 0))
    return -offset if hours.startswith("-") else offset


def _not_a_date(text: str) -> ValueError:
    return ValueError(f"{text!r} is not a date")


def _not_real(text: str) -> ValueError:
    return ValueError(f"{text!r} is not a real date or time")

"""Calendar dates and times as people type them. Without an offset they are UTC, on every machine."""

import re
from datetime import UTC, datetime, timedelta, timezone

_MONTHS = "january february march april may june july august september october november december"
_OURS = re.compile(r"[\d-]{10}(?:t[\d:]{8}z)?")
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?|(?:星期|周)[一二三四五六日天])"
_TIME = (
    r"(?:(?:[t\s,]|(?<=[日号]))\s*(?:at )?(?P<hour>\d{1,2}):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d(?:\.\d+)?))?\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?P<zone>.*))?"
)
_ZONE = r"(?:z|utc?|gmt)?\s*(?:([+-])(\d{1,2}):?([0-5]\d)?(?: [a-z]+)?)?"
# What other programs print, each with its rewording as one of the spellings below.
_REWORDINGS = (
    (rf"^{_WEEKDAY}[,\s]+|[,\s]*{_WEEKDAY}(?=\s|$)|\s*\(.*\)$", ""),
    (r"^([a-z]+ +\d+) (\d+:[\d:]+)( \S+)? (\d{4})", r"\1 \4 \2\3"),
    (r"^(\d{8}t\d\d)(\d\d)(\d\d)", r"\1:\2:\3"),
    (r"(?<=:\d\d),(?=\d)", "."),
    (r"上午\s*([\d:]+)", r" \1am"),
    (r"下午\s*([\d:]+)", r" \1pm"),
)
_SPELLINGS = (
    r"(?P<y>\d{4})\s*[-/.年]\s*(?P<m>\d{1,2})\s*[-/.月]\s*(?P<d>\d{1,2})\s*[日号]?",
    r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)",
    r"(?P<d>\d{1,2})(?:st|nd|rd|th|\.)?[\s-]+(?:of )?(?P<m>[a-z]{3,9})\.?[\s,-]+(?P<y>\d{4})",
    r"(?P<m>[a-z]{3,9})\.?\s+(?P<d>\d{1,2})(?:st|nd|rd|th)?[\s,]+(?P<y>\d{4})",
    r"(?P<either>\d{1,2})[-/.](?P<other>\d{1,2})[-/.](?P<y>\d{4})",
)


def parse(text: str, *, end_of_day: bool = False) -> float:
    """The POSIX time that `text` names. Raises ValueError, saying why, for anything in doubt."""
    import unicodedata

    text = text.strip()[:100]
    typed = unicodedata.normalize("NFKC", text).lower()
    # What we write ourselves is read by nearly every command, and needs none of these compiled.
    for pattern, replacement in () if _OURS.fullmatch(typed) else _REWORDINGS:
        typed = re.sub(pattern, replacement, typed)
    found = next((m for spelling in _SPELLINGS if (m := re.fullmatch(spelling + _TIME, typed))), None)
    if found is None:
        raise ValueError(f"{text!r} is not a date")
    parts = found.groupdict("")
    month, day = _month_and_day(text, parts)
    offset = _offset(text, parts["zone"])
    try:
        moment = datetime(int(parts["y"]), month, day, tzinfo=UTC)
        if parts["hour"]:
            return _at_time(moment.replace(tzinfo=timezone(offset)), parts).timestamp()
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a real date or time") from None
    return moment.timestamp() + (86_399.999 if end_of_day else 0)


def iso(moment: float) -> str:
    when = datetime(1970, 1, 1) + timedelta(seconds=moment // 1)
    return when.isoformat() + "Z"


def age(seconds: float) -> str:
    for unit, size in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if (count := int(seconds // size)) >= 1:
            return f"{count} {unit}{'s' if count > 1 else ''} ago"
    return "just now"


def _month_and_day(text: str, parts: dict[str, str]) -> tuple[int, int]:
    if "either" in parts:
        month, day = sorted((int(parts["either"]), int(parts["other"])))
        if month != day and day <= 12:
            raise ValueError(f"{text!r} is ambiguous: the day or the month could come first")
        return month, day
    if parts["m"].isdigit():
        return int(parts["m"]), int(parts["d"])
    named = (number for number, name in enumerate(_MONTHS.split(), 1) if name.startswith(parts["m"]))
    return next(named, 0), int(parts["d"])


def _offset(text: str, zone: str) -> timedelta:
    if zone in ("", "z"):
        return timedelta()
    if (found := re.fullmatch(_ZONE, zone)) is None:
        raise ValueError(f"{text!r} has a time zone that is not UTC or an offset such as +08:00")
    return timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0)) * (-1 if found[1] == "-" else 1)


def _at_time(day: datetime, parts: dict[str, str]) -> datetime:
    hour, second = int(parts["hour"]), float(parts["second"] or 0)
    if parts["half"] and hour <= 12:
        hour = hour % 12 + 12 * (parts["half"] == "p")
    elif parts["half"] == "a":
        raise ValueError
    moment = day.replace(hour=hour, minute=int(parts["minute"]), second=int(second))
    return (moment + timedelta(seconds=second % 1)).astimezone(UTC)

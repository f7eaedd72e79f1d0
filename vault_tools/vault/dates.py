"""Calendar dates and times as people type them. Without an offset they are UTC, on every machine."""

import re
from datetime import UTC, datetime, timedelta

_MONTHS = "january february march april may june july august september october november december"
_TIME = r"(?:[t\s,]\s*(?P<time>\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?)\s*(?P<half>[ap]m)?\s*(?P<zone>.*))?"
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

    typed = unicodedata.normalize("NFKC", text[:100]).strip().lower()
    typed = re.sub(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,\s]+", "", typed)
    found = next((m for spelling in _SPELLINGS if (m := re.fullmatch(spelling + _TIME, typed))), None)
    if found is None:
        raise ValueError(f"{text[:100]!r} is not a date")
    parts = found.groupdict()
    month, day = _month_and_day(text, parts)
    try:
        moment = datetime(int(parts["y"]), month, day, tzinfo=UTC)
        if parts["time"]:
            return _at_time(moment, parts["time"], parts["half"], parts["zone"]).timestamp()
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a real date or time") from None
    return moment.timestamp() + (86_399.999 if end_of_day else 0)


def iso(moment: float) -> str:
    when = datetime(1970, 1, 1) + timedelta(seconds=int(moment))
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


def _at_time(day: datetime, time: str, half: str | None, zone: str) -> datetime:
    hour, _, rest = time.partition(":")
    hours = int(hour) % 12 + (12 if half == "pm" else 0) if half else int(hour)
    offset = re.sub("^(z|utc|gmt)", "", zone) or "+00:00"
    return datetime.fromisoformat(f"{day.date()}T{hours:02}:{rest}{offset}").astimezone(UTC)

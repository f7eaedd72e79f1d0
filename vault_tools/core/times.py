"""Reads the date or time that an option was given."""

from vault_tools.errors import UsageError
from vault_tools.text.phrases import Option, phrase


def parse_time_option(typed: str, flag: str, end_of_day: bool = False) -> float:
    """Return the value of the option `flag` in POSIX seconds. With `end_of_day`, a date means its end."""
    from vault_tools.text import dates

    try:
        return dates.parse(typed, end_of_day=end_of_day)
    except ValueError as error:
        message = phrase("{option}: {problem}.", option=Option(flag), problem=error)
        raise UsageError(message, "Write it as 2026-03-01 or 2026-03-01T09:30:00Z.") from None

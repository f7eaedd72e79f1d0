"""Turns a trigger's globs into regular expressions, so that a hook can match them without the library."""

import re
from functools import lru_cache

from vault_tools.triggers.syntax import MalformedTrigger


@lru_cache(maxsize=4096)
def to_regex(glob: str) -> str:
    """Return an expression that `re.search` finds in every path that `glob` would ignore in a .gitignore."""
    from pathspec import GitIgnoreSpec

    try:
        patterns = [pattern for pattern in GitIgnoreSpec.from_lines([glob]).patterns if pattern.include]
    except (ValueError, re.error):
        patterns = []
    if not patterns or patterns[0].regex is None:
        raise MalformedTrigger(f"{glob!r} is no pattern that a .gitignore takes")
    return str(patterns[0].regex.pattern)


def keyword_of(glob: str) -> str:
    """Return the longest text that stands in every path that `glob` matches."""
    return max(re.split(r"\[.*\]|[*?/\\\[\]]", glob), key=len)

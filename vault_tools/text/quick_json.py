"""Parses JSON with the standard library's own C scanner, without importing `json`.

That package imports `re`, which takes half as long as a bare Python.
A hook that runs on every tool call cannot afford it.
"""

from _json import make_scanner


class _Options:
    """The defaults of `json.loads`, as the scanner asks for them."""

    strict = True
    object_hook = None
    object_pairs_hook = None
    array_hook = None
    parse_int = int
    parse_float = float
    parse_constant = float


def parse(text: str) -> object:
    """Return the value in `text`, or None if it does not hold exactly one."""
    text = text.strip()
    try:
        value, end = make_scanner(_Options)(text, 0)  # type: ignore[arg-type]
    except (StopIteration, ValueError, RecursionError, SystemError):
        # Python 3.11 raises SystemError for a fault in a string unless `json` is loaded.
        return None
    return value if end == len(text) else None

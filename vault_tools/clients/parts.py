"""What can be installed: a file of ours, a block in someone's instructions, or entries in their settings."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

Keys = tuple[str | int, ...]
Form = Literal["file", "block", "json", "jsonc", "toml"]


class UnusableError(Exception):
    """A file cannot be changed safely. The message says why, as the end of a sentence about that file."""


class Entry(NamedTuple):
    """The value at `keys`, or with `listed` one item of the list there.

    With `overrides` it takes the place of another value, which comes back on uninstall.
    """

    keys: Keys
    value: Any
    listed: bool = False
    overrides: bool = False


class Part(NamedTuple):
    """`claim` is what has to be free for a file of ours: its folder, if that is ours as a whole."""

    path: Path
    what: str
    form: Form
    text: str = ""
    entries: tuple[Entry, ...] = ()
    claim: Path | None = None

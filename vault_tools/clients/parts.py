"""What can be installed: a file of ours, a block in someone's instructions, or entries in their settings."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

# The way from the top of a settings file to one value: keys of objects, and positions in lists.
Keys = tuple[str | int, ...]
# A whole file of ours, a marked block in a text, or entries in settings of that syntax.
Form = Literal["file", "block", "json", "jsonc", "toml"]


class UnusableError(Exception):
    """A file cannot be changed safely. The message says why, as the end of a sentence about that file."""


class Entry(NamedTuple):
    """One value of ours in a client's settings."""

    keys: Keys
    value: Any
    # Whether it is one item of the list at `keys`, and not the whole value there.
    listed: bool = False
    # Whether it takes the place of another value, which comes back on uninstall.
    overrides: bool = False
    # Whether other people's entries may come to need it, so that it goes only if the file is unchanged.
    stays: bool = False


class Part(NamedTuple):
    """What we want in one file. With neither `text` nor `entries`, that is nothing of ours."""

    path: Path
    # What the person is told that it is, such as "hooks".
    what: str
    form: Form
    text: str = ""
    entries: tuple[Entry, ...] = ()
    # The folder of a file of ours, if the whole folder has to be free for it.
    own_folder: Path | None = None
    # The part whose `own_folder` this file lies in. The file is written only where that folder is ours.
    belongs_to: "Part | None" = None

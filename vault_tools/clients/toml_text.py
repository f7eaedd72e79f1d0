"""Changes one value in TOML, keeping comments and layout."""

import difflib
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from vault_tools.clients.parts import Keys, UnusableError


def load(text: str) -> dict[str, Any]:
    """Parse TOML, with the standard library alone."""
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnusableError(f"is not valid TOML ({error})") from None


def put(text: str, keys: Keys, value: Any) -> str:
    """Return `text` with a key of a table set, or an item appended to an array. The parent must exist."""
    with _editing(text) as document:
        parent = _find_parent(document, keys)
        if isinstance(keys[-1], int):
            parent.append(value)
        else:
            parent[keys[-1]] = _lay_out(value)
        return str(document.as_string())


def remove(text: str, keys: Keys) -> str:
    """Return `text` without a value. Comment lines stay."""
    with _editing(text) as document:
        parent = _find_parent(document, keys)
        # A table with no header of its own is already gone with its last member.
        if isinstance(keys[-1], int) or keys[-1] in parent:
            del parent[keys[-1]]
        return _restore_comments(text, document.as_string())


@contextmanager
def _editing(text: str) -> Iterator[Any]:
    """Yield the text as a tomlkit document, and turn tomlkit's refusals into `UnusableError`."""
    import tomlkit

    try:
        yield tomlkit.parse(text)
    except (ValueError, tomlkit.exceptions.TOMLKitError) as error:
        raise UnusableError(f"is laid out in a way that cannot be edited ({error})") from None


def _find_parent(document: Any, keys: Keys) -> Any:
    parent = document
    for key in keys[:-1]:
        parent = parent.get(key, {})
    return parent


def _lay_out(value: Any) -> Any:
    """Return a list as an array with one item to a line, and any other value as it is."""
    import tomlkit

    if not isinstance(value, list):
        return value
    array: Any = tomlkit.item(value)
    return array.multiline(True)


def _restore_comments(old_text: str, new_text: str) -> str:
    """Put back deleted comment lines: tomlkit counts those above a table as part of the table before."""
    old = old_text.splitlines(keepends=True)
    new = new_text.splitlines(keepends=True)
    changes = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    lines = []
    for kind, old_start, old_end, new_start, new_end in changes:
        if kind == "delete":
            lines += [line for line in old[old_start:old_end] if line.lstrip().startswith("#")]
        else:
            lines += new[new_start:new_end]
    return "".join(lines)

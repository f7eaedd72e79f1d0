"""Changes one value in TOML, keeping comments and layout."""

import difflib
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from vault_tools.clients.parts import Keys, UnusableError

_MARK = "\ufeff"


def load(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix(_MARK))
    except (ValueError, RecursionError) as error:
        raise UnusableError(f"is not valid TOML ({error})") from None


def put(text: str, keys: Keys, value: Any) -> str:
    """Set a key of a table, or append to an array. Its parent exists."""
    with _opened(text, keys) as (document, parent):
        if isinstance(keys[-1], int):
            parent.append(value)
        else:
            parent[keys[-1]] = _item(value)
        return _saved(document, text)


def remove(text: str, keys: Keys) -> str:
    with _opened(text, keys) as (document, parent):
        # A table with no header of its own is gone with its last member.
        if isinstance(keys[-1], int) or keys[-1] in parent:
            del parent[keys[-1]]
        old, new = text.splitlines(keepends=True), _saved(document, text).splitlines(keepends=True)
    # tomlkit counts the comments above the next table as part of the one that it removes.
    kept: list[str] = []
    for change, start, end, new_start, new_end in difflib.SequenceMatcher(
        None, old, new, False
    ).get_opcodes():
        kept += new[new_start:new_end]
        kept += [line for line in old[start:end] if change == "delete" and line.lstrip().startswith("#")]
    return "".join(kept)


def _saved(document: Any, original: str) -> str:
    return _MARK * original.startswith(_MARK) + str(document.as_string())


def _item(value: Any) -> Any:
    import tomlkit

    item: Any = tomlkit.item(value)
    return item.multiline(True) if isinstance(value, list) else value


@contextmanager
def _opened(text: str, keys: Keys) -> Iterator[tuple[Any, Any]]:
    import tomlkit

    try:
        parent: Any = tomlkit.parse(text.removeprefix(_MARK))
        document = parent
        for key in keys[:-1]:
            parent = parent.get(key, {})
        yield document, parent
    except (ValueError, tomlkit.exceptions.TOMLKitError) as error:
        raise UnusableError(f"is laid out in a way that cannot be edited ({error})") from None

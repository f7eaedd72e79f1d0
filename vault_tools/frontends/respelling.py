"""Messages name the command line's flags. This words them for a caller who passes JSON keys."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from vault_tools.commands.table import Command
from vault_tools.core import requests
from vault_tools.errors import VaultError

# A whole command, and the caller's own text in quotes, stay as they are.
_MENTION = re.compile(
    r"""`memory\s[^`]*`|(?:^ +|(?<=: ))memory .*|(?<!\w)'[^']*'|"[^"]*"|"""
    r"`(?P<quoted>--[a-z-]+)(?: (?P<value>[^`]+))?`|(?<![^\s(])(?P<bare>--[a-z][a-z-]*)"
)
_HELP = re.compile(r"See `memory\s[^`]*--help`\.")


class Respelling:
    """For one call, made under `name`, that may pass `keys`."""

    def __init__(self, operation: Command, name: str, keys: Collection[str], way: str) -> None:
        self._names, self._schema = (f"`{operation.name}`", f"`{name}`"), requests.SCHEMAS[way]
        flags = {flag: p.key for p in requests.parameters(operation.request_type()) for flag in p.flags}
        self._keys = {f"--{key}": key for key in keys} | {f: key for f, key in flags.items() if key in keys}

    def text(self, text: str) -> str:
        return _MENTION.sub(self._key, text)

    def result(self, result: Any) -> Any:
        return replace(result, warnings=list(map(self.text, result.warnings)))

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Advice that this caller has no key for is left out. After the hint's first line is their text."""
        try:
            yield
        except VaultError as error:
            advice, newline, theirs = error.hint.partition("\n")
            sentences = re.split(r"(?<=\.) (?=[A-Z`-])", self.text(_HELP.sub(self._schema, advice)))
            usable = [s for s in sentences if not any(m["quoted"] or m["bare"] for m in _MENTION.finditer(s))]
            error.message = self.text(error.message).replace(*self._names)
            error.hint = (" ".join(usable) or self._schema) + newline + theirs
            raise

    def _key(self, mention: re.Match[str]) -> str:
        if (key := self._keys.get(mention["quoted"] or mention["bare"])) is None:
            return mention[0]
        return f"`{key}: {mention['value']}`" if mention["value"] else f"`{key}`"

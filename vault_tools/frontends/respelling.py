"""Renders phrases for a caller who passes JSON keys, where the command line would name its options."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from vault_tools.commands.table import Command
from vault_tools.core import requests
from vault_tools.errors import VaultError
from vault_tools.text.phrases import CommandName, Option, Part, Phrase, SeeHelp

# A whole command, and the caller's own text in quotes, stay as they are.
_MENTION = re.compile(
    r"""`memory\s[^`]*`|(?:^ +|(?<=: ))memory .*|(?<!\w)'[^']*'|"[^"]*"|"""
    r"`(?P<quoted>--[a-z-]+)(?: (?P<value>[^`]+))?`|(?<![^\s(])(?P<bare>--[a-z][a-z-]*)"
)
_HELP = re.compile(r"See `memory\s[^`]*--help`\.")


class Respelling:
    """The wording for one task type or tool."""

    def __init__(self, command: Command, *, name: str, keys: Collection[str], schema_hint: str) -> None:
        """The caller knows `command` as `name`, may pass `keys`, and is sent to `schema_hint` for help."""
        self._command_name = command.name
        self._name = name
        self._schema_hint = schema_hint
        self._key_of_flag = {f"--{key}": key for key in keys}
        for parameter in requests.parameters(command.request_type()):
            if parameter.key in keys:
                self._key_of_flag.update(dict.fromkeys(parameter.flags, parameter.key))

    def render(self, text: str) -> str:
        """Return a message, a warning or a line in this caller's terms."""
        if not isinstance(text, Phrase):
            return self._rewrite_plain(text).replace(f"`{self._command_name}`", f"`{self._name}`")
        # Something has happened, so it is told even if every sentence is about an option.
        return self._join(self._usable_sentences(text) or text.sentences)

    def render_hint(self, hint: str) -> str:
        """Return the advice in `hint` that this caller can follow, or else where its keys are described."""
        if not isinstance(hint, Phrase):
            advice, newline, theirs = hint.partition("\n")
            advice = self._rewrite_plain(_HELP.sub(self._schema_hint, advice))
            sentences = re.split(r"(?<=\.) (?=[A-Z`-])", advice)
            usable = [s for s in sentences if not any(m["quoted"] or m["bare"] for m in _MENTION.finditer(s))]
            return (" ".join(usable) or self._schema_hint) + newline + theirs
        return self._join(self._usable_sentences(hint)) or self._schema_hint

    def render_warnings(self, result: Any) -> Any:
        """Return the result with its warnings in this caller's terms."""
        return replace(result, warnings=[self.render(warning) for warning in result.warnings])

    @contextmanager
    def rendering_errors(self) -> Iterator[None]:
        """Put an error that passes through into this caller's terms."""
        try:
            yield
        except VaultError as error:
            error.message = self.render(error.message)
            error.hint = self.render_hint(error.hint)
            raise

    def _usable_sentences(self, text: Phrase) -> list[list[Part]]:
        """Return the sentences that mention only options for which this caller has a key."""
        return [
            sentence
            for sentence in text.sentences
            if all(part.flag in self._key_of_flag for part in sentence if isinstance(part, Option))
        ]

    def _join(self, sentences: list[list[Part]]) -> str:
        return " ".join("".join(map(self._render_part, sentence)) for sentence in sentences)

    def _render_part(self, part: Part) -> str:
        if isinstance(part, Option) and part.flag in self._key_of_flag:
            key = self._key_of_flag[part.flag]
            return f"`{key}: {part.value}`" if part.value else f"`{key}`"
        if isinstance(part, CommandName) and part.name == self._command_name:
            return f"`{self._name}`"
        if isinstance(part, SeeHelp):
            return self._schema_hint
        return str(part)

    def _rewrite_plain(self, text: str) -> str:
        """Return a message that is not yet a phrase with its options as keys."""

        def as_key(mention: re.Match[str]) -> str:
            flag = mention["quoted"] or mention["bare"]
            if flag not in self._key_of_flag:
                return mention[0]
            return self._render_part(Option(flag, mention["value"] or ""))

        return _MENTION.sub(as_key, text)

"""Renders phrases for a caller who passes JSON keys, where the command line would name its options."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from vault_tools.commands.table import Command
from vault_tools.core import requests
from vault_tools.errors import VaultError
from vault_tools.text.phrases import CommandName, Option, Part, Phrase, SeeHelp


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
        """Return a message, a warning or a line in this caller's terms. Plain text stays as it is."""
        if not isinstance(text, Phrase):
            return text
        # Something has happened, so it is told even if every sentence is about an option.
        return self._join(self._usable_sentences(text) or text.sentences)

    def render_hint(self, hint: str) -> str:
        """Return the advice in `hint` that this caller can follow, or else where its keys are described."""
        if not isinstance(hint, Phrase):
            return hint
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

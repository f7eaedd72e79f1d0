"""Adds our entries to a client's settings and takes them out again, around everyone else's."""

import copy
from collections.abc import Sequence
from typing import Any

from vault_tools.clients import json_text, toml_text
from vault_tools.clients.manifest import Trace
from vault_tools.clients.parts import Entry, Keys, UnusableError

_ABSENT: Any = object()


class Settings:
    """`trace` is kept up to date with each change to `text`. `taken` names keys that hold someone else's."""

    def __init__(self, text: str, trace: Trace) -> None:
        self.text, self._trace = text, trace
        self._editor = toml_text if trace.form == "toml" else json_text
        self._data = self._loaded()
        self.taken: list[str] = []
        self.adopted = False

    def hold(self, wanted: Sequence[Entry], force: bool = False) -> None:
        """Make `wanted` all that we have here. What is in place stays in place: Codex trusts by position."""
        dropped = [held for held in self._trace.entries if not any(_is(held, entry) for entry in wanted)]
        # Each edit reads the text again, so a list that is all ours comes and goes in one.
        for keys in self._trace.made:
            if self._get(tuple(keys)) == [held["value"] for held in dropped if held["keys"] == keys]:
                self._change(tuple(keys), _ABSENT)
        for held in reversed(dropped):
            if found := self._find(Entry(tuple(held["keys"]), held["value"], held["listed"])):
                self._change(found, held.get("previous", _ABSENT))
            self._trace.entries.remove(held)
        # Without the record, a hook of ours shows that the entries beside it are ours too.
        self.adopted = not self._trace.entries and any(_command(e.value) and self._find(e) for e in wanted)
        fresh = {entry.keys for entry in wanted if entry.listed and self._get(entry.keys) is _ABSENT}
        for entry in wanted:
            if entry.listed:
                self._make(entry.keys, [other.value for other in wanted if other.keys == entry.keys])
            self._add(entry, force, is_ours=self.adopted or entry.keys in fresh)
        for keys in self._trace.made[::-1]:
            if self._get(tuple(keys)) in ({}, []):
                self._change(tuple(keys), _ABSENT)
            if self._get(tuple(keys)) is _ABSENT:
                self._trace.made.remove(keys)
        if not _says_the_same(self._loaded(), self._data):
            raise UnusableError("is laid out in a way that cannot be edited safely")

    def _add(self, entry: Entry, force: bool, is_ours: bool) -> None:
        held: dict[str, Any] = {"keys": list(entry.keys), "value": entry.value, "listed": entry.listed}
        if self._find(entry):
            if not is_ours:
                return
        elif entry.listed:
            self._change((*entry.keys, len(self._get(entry.keys))), entry.value)
        else:
            self._make(entry.keys[:-1], {})
            if (previous := self._get(entry.keys)) is not _ABSENT:
                if not (force or entry.overrides):
                    self.taken.append(".".join(map(str, entry.keys)))
                    return
                held["previous"] = previous
            self._change(entry.keys, entry.value)
        if not any(_is(other, entry) for other in self._trace.entries):
            self._trace.entries.append(held)

    def _find(self, entry: Entry) -> Keys | None:
        """Where the entry is. A hook or a server is known by its command, whatever else was edited."""
        found, command = self._get(entry.keys), _command(entry.value)
        if not entry.listed:
            return entry.keys if found == entry.value or (command and _command(found) == command) else None
        for index, item in reversed(list(enumerate(found if isinstance(found, list) else []))):
            if item == entry.value:
                return (*entry.keys, index)
            handlers = item.get("hooks") if command and isinstance(item, dict) else None
            for place, handler in enumerate(handlers if isinstance(handlers, list) else []):
                if _command(handler) == command:
                    return (*entry.keys, index, *(("hooks", place) if handlers != [handler] else ()))
        return None

    def _make(self, keys: Keys, last: Any) -> None:
        for depth in range(1, len(keys) + 1):
            wanted, found = last if depth == len(keys) else {}, self._get(keys[:depth])
            if found is _ABSENT:
                self._change(keys[:depth], wanted)
                self._trace.made.append(list(keys[:depth]))
            elif not isinstance(found, type(wanted)):
                raise UnusableError(f"has something unexpected at `{'.'.join(map(str, keys[:depth]))}`")

    def _get(self, keys: Keys) -> Any:
        found: Any = self._data
        for key in keys:
            found = found.get(key, _ABSENT) if isinstance(found, dict) else _ABSENT
        return found

    def _change(self, keys: Keys, value: Any) -> None:
        parent: Any = self._data
        for key in keys[:-1]:
            parent = parent[key]
        if value is _ABSENT:
            self.text = self._editor.remove(self.text, keys)
            del parent[keys[-1]]
            return
        self.text = self._editor.put(self.text, keys, value)
        if isinstance(parent, list):
            parent.append(value)
        else:
            parent[keys[-1]] = copy.deepcopy(value)

    def _loaded(self) -> dict[str, Any]:
        if self._trace.form == "toml":
            return toml_text.load(self.text)
        return json_text.load(self.text, trailing_commas=self._trace.form == "jsonc")


def _is(held: dict[str, Any], entry: Entry) -> bool:
    return bool(held["value"] == entry.value and tuple(held["keys"]) == entry.keys)


def _says_the_same(one: Any, other: Any) -> bool:
    """An empty table counts as none, since TOML may leave out the header of one."""
    if isinstance(one, dict) and isinstance(other, dict):
        return all(_says_the_same(one.get(key, {}), other.get(key, {})) for key in {*one, *other})
    return bool(one == other or repr(one) == repr(other))


def _command(value: Any) -> Any:
    """The command of a server, of a hook, or of the first hook in a group."""
    if not isinstance(value, dict):
        return None
    hooks = value.get("hooks")
    return _command(hooks[0]) if hooks and isinstance(hooks, list) else value.get("command")

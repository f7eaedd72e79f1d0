"""Adds our entries to a client's settings and takes them out again, around everyone else's."""

import copy
from collections.abc import Sequence
from typing import Any

from vault_tools.clients import file_text, json_text, toml_text
from vault_tools.clients.manifest import FileRecord, StoredEntry
from vault_tools.clients.parts import Entry, Form, Keys, UnusableError

# Stands for no value, since `null` is one.
_ABSENT: Any = object()


class SettingsEditor:
    """Edits the text of one settings file, and keeps `record` up to date with each change."""

    def __init__(self, text: str, record: FileRecord) -> None:
        self._mark, self._body = file_text.split_mark(text)
        self._record = record
        self._syntax = toml_text if record.form == "toml" else json_text
        # What the text should say. It is changed in step with the text, and compared with it at the end.
        self._data = parse(text, record.form)
        # The dotted keys where an entry was left out, because someone else's value is there.
        self.taken: list[str] = []
        # Whether entries that were already there were taken for ours, because the manifest was lost.
        self.adopted = False

    @property
    def text(self) -> str:
        """The file's text, with the changes so far."""
        return self._mark + self._body

    def set_entries(self, wanted: Sequence[Entry], force: bool = False) -> None:
        """Make `wanted` all that we have in the file. With `force`, they replace other people's values.

        An entry that is in place stays in place, since Codex trusts a hook by its position.
        """
        self._replace_changed_hooks(wanted)
        self._remove_unwanted(wanted)
        self._add_wanted(wanted, force)
        self._remove_empty_containers()
        if not _mean_the_same(parse(self.text, self._record.form), self._data):
            raise UnusableError("is laid out in a way that cannot be edited safely")

    def _unwanted(self, wanted: Sequence[Entry]) -> list[StoredEntry]:
        return [
            stored for stored in self._record.entries if not any(_is_same(stored, entry) for entry in wanted)
        ]

    def _replace_changed_hooks(self, wanted: Sequence[Entry]) -> None:
        """Put each new hook in the place of one of ours that goes, so that no one else's hook moves."""
        for stored in self._unwanted(wanted):
            old = _as_entry(stored)
            place = self._find(old) if old.listed and _command_in(old.value) else None
            # A longer place is inside someone else's group, which has its own matcher.
            if place is None or place[:-1] != old.keys:
                continue
            for entry in wanted:
                if entry.keys == old.keys and self._find(entry) in (None, place):
                    self._put(place, entry.value)
                    stored["value"] = entry.value
                    break

    def _remove_unwanted(self, wanted: Sequence[Entry]) -> None:
        unwanted = self._unwanted(wanted)
        # Each edit parses the text again, so a list that is all ours goes in one edit.
        for keys in self._record.made:
            values = [stored["value"] for stored in unwanted if stored["keys"] == keys]
            if self._get(tuple(keys)) == values:
                self._remove(tuple(keys))
        for stored in reversed(unwanted):
            place = self._find(_as_entry(stored))
            if place and "previous" in stored:
                self._put(place, stored["previous"])
            elif place:
                self._remove(place)
            self._record.entries.remove(stored)

    def _add_wanted(self, wanted: Sequence[Entry], force: bool) -> None:
        # Without a record, a hook or a server of ours shows that the entries beside it are ours too.
        self.adopted = not self._record.entries and any(
            _command_in(entry.value) and self._find(entry) for entry in wanted
        )
        new_lists = {entry.keys for entry in wanted if entry.listed and self._get(entry.keys) is _ABSENT}
        for entry in wanted:
            if entry.listed:
                # A new list comes with all its items, in one edit.
                items = [other.value for other in wanted if other.keys == entry.keys]
                self._make_container(entry.keys, items)
            if self._find(entry) is None:
                self._add(entry, force)
            elif self.adopted or entry.keys in new_lists:
                self._remember(entry)

    def _remove_empty_containers(self) -> None:
        for keys in reversed(self._record.made.copy()):
            if self._get(tuple(keys)) in ({}, []):
                self._remove(tuple(keys))
            if self._get(tuple(keys)) is _ABSENT:
                self._record.made.remove(keys)

    def _add(self, entry: Entry, force: bool) -> None:
        """Add an entry that is not in the file, unless someone else's value has its place."""
        if entry.listed:
            end_of_list = len(self._get(entry.keys))
            self._put((*entry.keys, end_of_list), entry.value)
            self._remember(entry)
            return
        self._make_container(entry.keys[:-1], {})
        previous = self._get(entry.keys)
        if previous is _ABSENT or force or entry.overrides:
            self._put(entry.keys, entry.value)
            self._remember(entry, previous)
        else:
            self.taken.append(_dotted(entry.keys))

    def _remember(self, entry: Entry, previous: Any = _ABSENT) -> None:
        """Record that an entry is ours, and which value it replaced."""
        if entry.stays or any(_is_same(stored, entry) for stored in self._record.entries):
            return
        stored = StoredEntry(keys=list(entry.keys), value=entry.value, listed=entry.listed)
        if previous is not _ABSENT:
            stored["previous"] = previous
        self._record.entries.append(stored)

    def _find(self, entry: Entry) -> Keys | None:
        """Return where the entry is. A hook or a server is known by its command, whatever else was edited."""
        found = self._get(entry.keys)
        if entry.listed:
            return _find_in_list(entry, found) if isinstance(found, list) else None
        command = _command_in(entry.value)
        if found == entry.value or (command and _command_in(found) == command):
            return entry.keys
        return None

    def _make_container(self, keys: Keys, content: list[Any] | dict[str, Any]) -> None:
        """Put `content` at `keys` unless one of its type is there, and add the objects that lead to it."""
        if not keys:
            return
        self._make_container(keys[:-1], {})
        found = self._get(keys)
        if found is _ABSENT:
            self._put(keys, content)
            self._record.made.append(list(keys))
        elif not isinstance(found, type(content)):
            raise UnusableError(f"has something unexpected at `{_dotted(keys)}`")

    def _get(self, keys: Keys) -> Any:
        return value_at(self._data, *keys, default=_ABSENT)

    def _put(self, keys: Keys, value: Any) -> None:
        self._body = self._syntax.put(self._body, keys, value)
        parent = self._parent(keys)
        if isinstance(parent, list) and keys[-1] == len(parent):
            parent.append(value)
        else:
            parent[keys[-1]] = copy.deepcopy(value)

    def _remove(self, keys: Keys) -> None:
        self._body = self._syntax.remove(self._body, keys)
        del self._parent(keys)[keys[-1]]

    def _parent(self, keys: Keys) -> Any:
        parent: Any = self._data
        for key in keys[:-1]:
            parent = parent[key]
        return parent


def parse(text: str, form: Form) -> dict[str, Any]:
    """Return what a settings file says, or raise `UnusableError`."""
    _, body = file_text.split_mark(text)
    if form == "toml":
        return toml_text.load(body)
    return json_text.load(body, trailing_commas=form == "jsonc")


def value_at(settings: Any, *keys: str | int, default: Any = None) -> Any:
    """Return the value that `keys` lead to through nested objects, or `default`."""
    for key in keys:
        if not isinstance(settings, dict) or key not in settings:
            return default
        settings = settings[key]
    return settings


def _find_in_list(entry: Entry, items: list[Any]) -> Keys | None:
    """Return the place of the last item that is the entry, or of our hook inside someone's group."""
    command = _command_line(entry.value)
    for index, item in reversed(list(enumerate(items))):
        if item == entry.value:
            return (*entry.keys, index)
        if not command:
            continue
        commands = [_command_line(handler) for handler in _handlers_in(item)]
        if commands == [command]:
            return (*entry.keys, index)
        if command in commands:
            return (*entry.keys, index, "hooks", commands.index(command))
    return None


def _handlers_in(value: Any) -> list[Any]:
    """Return the hooks of a group. Anything else stands for itself."""
    handlers = value_at(value, "hooks")
    return handlers if handlers and isinstance(handlers, list) else [value]


def _command_in(value: Any) -> Any:
    """Return the command of a server, of a hook, or of the first hook in a group. None for anything else."""
    return value_at(_handlers_in(value)[0], "command")


def _command_line(value: Any) -> list[Any]:
    """Return that command with its list of arguments, which may be all that tells two hooks apart."""
    command = _command_in(value)
    return [command, value_at(_handlers_in(value)[0], "args")] if command else []


def _as_entry(stored: StoredEntry) -> Entry:
    return Entry(tuple(stored["keys"]), stored["value"], listed=stored["listed"])


def _is_same(stored: StoredEntry, entry: Entry) -> bool:
    return bool(stored["value"] == entry.value and tuple(stored["keys"]) == entry.keys)


def _mean_the_same(one: Any, other: Any) -> bool:
    """Compare parsed settings. An empty table counts as none, since TOML may leave out its header."""
    if isinstance(one, dict) and isinstance(other, dict):
        return all(_mean_the_same(one.get(key, {}), other.get(key, {})) for key in {*one, *other})
    # NaN does not equal itself, but reads the same.
    return bool(one == other or repr(one) == repr(other))


def _dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))

"""Observed events: read from JSON, cleaned, masked, and kept for a month."""

import hashlib
import json
import re
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.learning.cleaning import clean_text
from vault_tools.learning.preferences import actions
from vault_tools.learning.preferences.signals import Signal
from vault_tools.local import stores
from vault_tools.text import dates
from vault_tools.text.decoding import with_line_feeds
from vault_tools.text.display import one_line
from vault_tools.vault import naming, pending_erasure
from vault_tools.vault.secrets.detection import find_secrets
from vault_tools.vault.vault import Vault

KEEP_DAYS = 30
# For each source, so that a busy day of tool calls does not push out what the person said.
KEEP_EVENTS = 2_000
MOST_AT_ONCE = 10_000

# The rest of a longer field is not read, which bounds the time that one event takes.
_READ_CHARS = 20_000
# A command or a key gets less than the whole summary, to leave room for its outcome or its value.
_SUMMARY_CHARS = 300
_COMMAND_CHARS = 200
_KEY_CHARS = 150
_HASHED_ID_CHARS = 16

_SOURCE_SPELLINGS = {"tool_result": "tool", "behavior": "behaviour"}
# One line, or an object that is indented over several, as jq and PowerShell print it.
_VALUE = re.compile(r"\{[ \t\r]*\n(?:[ \t].*\n)*+\}|[^\s\ufeff].*")
# By the name without case or separators: `exit_code` is `exitCode` in JavaScript, `ExitCode` in PowerShell.
_FIELDS = {
    name.replace("_", ""): name
    for name in ("id", "source", "tool", "command", "exit_code", "user_action", "text", "key", "value")
}
_SECRET_KEY = re.compile(r"(?i)secret|passw|credential|(?:token|api.?key|private.?key|auth)$")
_PLAIN_ID = re.compile(r"[\w.:-]{1,100}", re.ASCII)


class Event(NamedTuple):
    """One observed event. The names of the fields are stored.

    `signals` holds the fields of each Signal that was found in it, as JSON gives them back.
    """

    id: str
    slug: str | None
    time: float
    source: str
    summary: str
    signals: Sequence[Sequence[Any]]

    def parse_signals(self) -> list[Signal]:
        """Return the signals that were found in it."""
        return [Signal(*fields) for fields in self.signals]

    def quote(self, key: str) -> str:
        """Return its evidence for a preference: of a longer message, only the sentence about `key`."""
        if self.source == "behaviour":
            for signal in self.parse_signals():
                if signal.key == key and signal.text:
                    return signal.text
        return self.summary


def parse_items(text: str) -> list[tuple[str, object]]:
    """Return each value of a JSON object, array or JSON Lines, after its place. What is not JSON is None."""
    items = list(islice(_parse_values(text), MOST_AT_ONCE + 1))
    if len(items) > MOST_AT_ONCE:
        message = f"There are more events than the limit of {MOST_AT_ONCE:,} for one call."
        raise VaultError("too_large", message, "Send them in several calls.")
    return items


def parse_event(item: object, slug: str | None, mask: Collection[str]) -> Event:
    """Return the event that a JSON value describes. Raise ValueError, saying why, if it describes none."""
    if not isinstance(item, dict):
        raise ValueError("it is not a JSON object")
    fields = _Fields(item, mask)
    source = _read_source(fields)
    if source == "tool":
        summary, signals = _read_tool_call(fields)
    elif source == "behaviour":
        summary, signals = _read_statement(fields, slug)
    elif source == "config":
        summary, signals = _read_setting(fields)
    else:
        raise ValueError('its "source" is not tool, behaviour or config')
    return Event(
        id=_choose_id(fields.values.get("id")),
        slug=slug,
        time=time.time(),
        source=source,
        summary=one_line(summary, _SUMMARY_CHARS),
        signals=[list(signal) for signal in signals],
    )


def from_turn(path: str, slug: str | None, text: str) -> list[Event]:
    """Return an event for each signal in what the person said in a saved turn, for this project alone."""
    from vault_tools.learning.preferences.statements import signals_in

    return [
        Event(
            id=path,
            slug=slug,
            time=time.time(),
            source="behaviour",
            summary=signal.text or one_line(text, _SUMMARY_CHARS),
            signals=[signal._replace(everywhere=False)],
        )
        for signal in signals_in(text)
    ]


def load(vault: Vault) -> list[Event]:
    """Return the events that have not expired. There are none while an erasure is unfinished."""
    if pending_erasure.find(vault.root):
        return []
    return _unexpired(stores.OBSERVATIONS.open(vault, Event).read())


def add(vault: Vault, arriving: Sequence[Event]) -> tuple[list[Event], int]:
    """Save events. Return all that there are now, and how many had an id that was new in its project."""
    with stores.OBSERVATIONS.open(vault, Event).editing() as events:
        by_id = {(event.slug, event.id): event for event in _unexpired(events)}
        before = len(by_id)
        for event in arriving:
            by_id.setdefault((event.slug, event.id), event)
        events[:] = _unexpired(list(by_id.values()))
    return list(by_id.values()), len(by_id) - before


class _Fields:
    """The fields of one JSON object, under their usual names."""

    def __init__(self, item: dict[str, object], mask: Collection[str]) -> None:
        self.values: dict[str, object] = {}
        for key, value in item.items():
            if name := _FIELDS.get(re.sub("[ _-]", "", key.lower())):
                self.values[name] = value
        self._mask = mask

    def text(self, name: str, required: bool = False) -> str:
        """Return a field as cleaned and masked text."""
        value = self.values.get(name)
        if isinstance(value, dict | list):
            raise ValueError(f'its "{name}" is not text')
        if value is None:
            text = ""
        elif isinstance(value, str):
            text = value
        else:
            text = json.dumps(value)
        if required and not text.strip():
            raise ValueError(f'it has no "{name}"')
        return clean_text(text[:_READ_CHARS], self._mask)


def _read_source(fields: _Fields) -> str:
    """Return the source that an event states, or else the one that its fields imply."""
    if stated := fields.text("source").lower():
        return _SOURCE_SPELLINGS.get(stated, stated)
    if "tool" in fields.values:
        return "tool"
    if "key" in fields.values:
        return "config"
    return "behaviour"


def _read_tool_call(fields: _Fields) -> tuple[str, list[Signal]]:
    tool = fields.text("tool", required=True)
    command = fields.text("command")
    action = fields.text("user_action").lower()
    exit_code = _parse_exit_code(fields.values.get("exit_code"))
    outcome = []
    if exit_code:
        outcome.append(f"exit {exit_code}")
    if action:
        outcome.append(action)
    summary = one_line(command or tool, _COMMAND_CHARS)
    if outcome:
        summary += f" ({', '.join(outcome)})"
    return summary, actions.signals_from_tool(tool, command, failed=int(exit_code or 0) != 0, action=action)


def _parse_exit_code(given: object) -> str:
    """Return the digits of an exit code, or "" if none was given."""
    if given in (None, ""):
        return ""
    digits = str(given).removesuffix(".0")
    if not re.fullmatch(r"-?\d{1,10}", digits):
        raise ValueError('its "exit_code" is not a whole number')
    return digits


def _read_statement(fields: _Fields, slug: str | None) -> tuple[str, list[Signal]]:
    from vault_tools.learning.preferences.statements import signals_in

    text = fields.text("text", required=True)
    return text, signals_in(text, project=slug is not None)


def _read_setting(fields: _Fields) -> tuple[str, list[Signal]]:
    key = one_line(fields.text("key", required=True), _KEY_CHARS)
    value = one_line(fields.text("value", required=True), _SUMMARY_CHARS)
    unmasked = f"{key} = {fields.values['value']}"
    if _SECRET_KEY.search(key) or find_secrets(unmasked[:_READ_CHARS]):
        return f"{key} = [masked]", []
    if "[masked " in value:
        return f"{key} = {value}", []
    return f"{key} = {value}", [actions.signal_from_setting(key, value)]


def _choose_id(given: object) -> str:
    """Return the caller's id where it is plainly nothing but an id, else its digest, else a new one."""
    if given is None or given == "":
        return naming.new_id()
    typed = str(given)
    if _PLAIN_ID.fullmatch(typed) and not find_secrets(typed):
        return typed
    return hashlib.sha256(typed.encode(errors="replace")).hexdigest()[:_HASHED_ID_CHARS]


def _unexpired(events: list[Event]) -> list[Event]:
    """Return the events that are neither too old nor pushed out by later ones of their source."""
    oldest = time.time() - KEEP_DAYS * dates.DAY
    seen: Counter[str] = Counter()
    newest_first = []
    for event in reversed(events):
        seen[event.source] += 1
        if event.time > oldest and seen[event.source] <= KEEP_EVENTS:
            newest_first.append(event)
    return newest_first[::-1]


def _parse_values(text: str) -> Iterator[tuple[str, object]]:
    whole = _parse_json(text)
    if whole is None:
        yield from _parse_lines(with_line_feeds(text))
        return
    values = whole if isinstance(whole, list) else [whole]
    for number, value in enumerate(values, 1):
        yield f"event {number}", value


def _parse_lines(text: str) -> Iterator[tuple[str, object]]:
    line = 1
    position = 0
    for found in _VALUE.finditer(text):
        line += text.count("\n", position, found.start())
        position = found.start()
        yield f"line {line}", _parse_json(found[0])


def _parse_json(text: str) -> object:
    try:
        return json.loads(text.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return None

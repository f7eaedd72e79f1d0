"""Observed events: read from JSON, cleaned, masked, and kept for a month."""

import hashlib
import json
import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.learning.cleaning import cleaned
from vault_tools.learning.preferences import actions
from vault_tools.learning.preferences.signals import Signal
from vault_tools.local.ledger import Ledger
from vault_tools.text.decoding import with_line_feeds
from vault_tools.text.display import one_line
from vault_tools.vault import naming, pending_erasure
from vault_tools.vault.secrets.detection import find_secrets
from vault_tools.vault.vault import Vault

KEEP_DAYS = 30
# For each source, so that a busy day of tool calls does not push out what the person said.
KEEP_EVENTS = 2_000
MOST_AT_ONCE = 10_000

_READ_CHARS = 20_000
_SUMMARY_CHARS = 300
_SOURCES = {"tool": "tool", "tool_result": "tool", "behaviour": "behaviour", "behavior": "behaviour"}
# One line, or an object that is indented over several, as jq and PowerShell print it.
_VALUE = re.compile(r"\{[ \t\r]*\n(?:[ \t].*\n)*+\}|[^\s\ufeff].*")
# `exit_code` is `exitCode` in JavaScript and `ExitCode` in PowerShell.
_FIELDS = {
    name.replace("_", ""): name
    for name in ("id", "source", "tool", "command", "exit_code", "user_action", "text", "key", "value")
}
_SECRET_KEY = re.compile(r"(?i)secret|passw|credential|(?:token|api.?key|private.?key|auth)$")


class Event(NamedTuple):
    """`signals` holds the fields of each Signal that was found in it, as JSON gives them back."""

    id: str
    slug: str | None
    time: float
    source: str
    summary: str
    signals: Sequence[Sequence[Any]]

    @property
    def findings(self) -> list[Signal]:
        return [Signal(*fields) for fields in self.signals]

    def quote(self, key: str) -> str:
        """Of a longer message, only the sentence that bears on `key` should reach the vault."""
        sentences = (signal.text for signal in self.findings if signal.key == key and signal.text)
        return next(sentences, self.summary) if self.source == "behaviour" else self.summary


def items_of(text: str) -> list[tuple[str, object]]:
    """Each value of a JSON object, a JSON array or JSON Lines, with its place. What is not JSON is None."""
    if (whole := _parsed(text)) is None:
        items = _by_line(with_line_feeds(text))
    else:
        values = enumerate(whole if isinstance(whole, list) else [whole], 1)
        items = ((f"event {number}", item) for number, item in values)
    if len(found := list(islice(items, MOST_AT_ONCE + 1))) > MOST_AT_ONCE:
        message = f"There are more events than the limit of {MOST_AT_ONCE:,} for one call."
        raise VaultError("too_large", message, "Send them in several calls.")
    return found


def event_of(item: object, slug: str | None, mask: Collection[str]) -> Event:
    """Raises ValueError, saying why, for anything that is not an event."""
    if not isinstance(item, dict):
        raise ValueError("it is not a JSON object")
    item = {_FIELDS.get(re.sub("[ _-]", "", key.lower()), ""): value for key, value in item.items()}

    def text(name: str, needed: bool = False) -> str:
        value = item.get(name)
        if isinstance(value, dict | list):
            raise ValueError(f'its "{name}" is not text')
        typed = value if isinstance(value, str) else "" if value is None else json.dumps(value)
        if needed and not typed.strip():
            raise ValueError(f'it has no "{name}"')
        return cleaned(typed[:_READ_CHARS], mask)

    implied = "tool" if "tool" in item else "config" if "key" in item else "behaviour"
    source = text("source").lower() or implied
    source = _SOURCES.get(source, source)
    if source == "tool":
        summary, signals = _of_tool(item, text("tool", True), text("command"), text("user_action").lower())
    elif source == "behaviour":
        from vault_tools.learning.preferences.statements import signals_in

        summary = text("text", True)
        signals = signals_in(summary, project=slug is not None)
    elif source == "config":
        key, value = one_line(text("key", True), 150), one_line(text("value", True), _SUMMARY_CHARS)
        is_secret = _SECRET_KEY.search(key) or find_secrets(f"{key} = {item['value']}"[:_READ_CHARS])
        summary = f"{key} = {'[masked]' if is_secret else value}"
        signals = [] if is_secret or "[masked " in value else [actions.of_setting(key, value)]
    else:
        raise ValueError('its "source" is not tool, behaviour or config')
    its_id = _id(item.get("id"))
    return Event(
        its_id, slug, time.time(), source, one_line(summary, _SUMMARY_CHARS), list(map(list, signals))
    )


def kept(vault: Vault) -> list[Event]:
    return [] if pending_erasure.find(vault.root) else _unexpired(Ledger(vault, "observations", Event).read())


def add(vault: Vault, arriving: Sequence[Event]) -> tuple[list[Event], int]:
    """All events from now on, and how many of `arriving` had an id that was new in its project."""
    with Ledger(vault, "observations", Event).editing() as events:
        by_id = {(event.slug, event.id): event for event in _unexpired(events)}
        before = len(by_id)
        for event in arriving:
            by_id.setdefault((event.slug, event.id), event)
        events[:] = _unexpired(list(by_id.values()))
    return list(by_id.values()), len(by_id) - before


def _of_tool(item: Mapping[str, object], tool: str, command: str, action: str) -> tuple[str, list[Signal]]:
    code = None if item.get("exit_code") in (None, "") else str(item["exit_code"]).removesuffix(".0")
    if code is not None and not re.fullmatch(r"-?\d{1,10}", code):
        raise ValueError('its "exit_code" is not a whole number')
    outcome = ", ".join(filter(None, (None if code is None else f"exit {code}", action)))
    summary = one_line(command or tool, 200) + f" ({outcome})" * bool(outcome)
    return summary, actions.of_tool(tool, command, failed=int(code or 0) != 0, action=action)


def _id(given: object) -> str:
    """A caller's id is kept as it is only where it is plainly nothing but an id."""
    if given is None or given == "":
        return naming.new_id()
    typed = str(given)
    is_plain = re.fullmatch(r"[\w.:-]{1,100}", typed, re.ASCII) and not find_secrets(typed)
    return typed if is_plain else hashlib.sha256(typed.encode(errors="replace")).hexdigest()[:16]


def _unexpired(events: list[Event]) -> list[Event]:
    oldest, room, newest_first = time.time() - KEEP_DAYS * 86_400, dict[str, int](), []
    for event in reversed(events):
        room[event.source] = room.get(event.source, KEEP_EVENTS) - 1
        if event.time > oldest and room[event.source] >= 0:
            newest_first.append(event)
    return newest_first[::-1]


def _by_line(text: str) -> Iterator[tuple[str, object]]:
    line, counted = 1, 0
    for found in _VALUE.finditer(text):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        yield f"line {line}", _parsed(found[0])


def _parsed(text: str) -> object:
    try:
        return json.loads(text.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return None

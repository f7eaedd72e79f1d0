"""Reads which of our hooks the person has told Codex to trust."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

from vault_tools.clients import hook_entries
from vault_tools.clients.hook_entries import Hook
from vault_tools.clients.settings_entries import value_at
from vault_tools.clients.table import CLIENTS

# What Codex puts into a handler before it takes the hash.
_HANDLER_DEFAULTS = {"async": False, "timeout": 600}


def untrusted_events(observe: bool) -> list[str]:
    """Return the events with a hook of ours that Codex skips, since it is new or has changed."""
    hooks = hook_entries.codex_hooks(observe)
    return list(dict.fromkeys(hook.event for hook in hooks if not _is_trusted(hook)))


def _is_trusted(hook: Hook) -> bool:
    """Return whether the trust that Codex keeps for the hook's position is for the hook as it is now."""
    codex = CLIENTS["codex"]
    states = codex.setting("config.toml", "hooks", "state")
    event = re.sub("(?<!^)(?=[A-Z])", "_", hook.event).lower()
    for group_index, group in _numbered(codex.setting("hooks.json", "hooks", hook.event)):
        for handler_index, handler in _numbered(value_at(group, "hooks")):
            if value_at(handler, "command") != hook.command:
                continue
            wanted_hash = hash_hook(event, group.get("matcher"), handler)
            if wanted_hash in _trusted_hashes(states, f"hooks.json:{event}:{group_index}:{handler_index}"):
                return True
    return False


def _trusted_hashes(states: object, position: str) -> Iterator[object]:
    if not isinstance(states, dict):
        return
    for key, state in states.items():
        if key.endswith(position) and value_at(state, "enabled", default=True):
            yield value_at(state, "trusted_hash")


def hash_hook(event: str, matcher: object, handler: dict[str, Any]) -> str:
    """Return the hash by which Codex notices that a hook has changed."""
    identity: dict[str, object] = {"event_name": event, "hooks": [_HANDLER_DEFAULTS | handler]}
    if matcher:
        identity["matcher"] = matcher
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"


def _numbered(value: object) -> list[tuple[int, Any]]:
    return list(enumerate(value)) if isinstance(value, list) else []

"""Translates what people and scripts are used to from LAOS and MemoryOS. No help page lists these names."""

from collections.abc import Callable, Mapping
from typing import Any

from vault_tools.commands.table import COMMANDS, Command
from vault_tools.errors import UsageError

Values = dict[str, Any]

# Python methods, and the command that each stands for.
METHODS = {"recall": "search", "recall_context": "context", "preferences": "prefs"}

_COMMAND_WORDS = {
    "recall": ["search"],
    "pref-history": ["history"],
    "pref-diff": ["diff"],
    "pref-rollback": ["rollback"],
    "forget-resume": ["forget", "--resume"],
}
# Keys of a run, and the part of ours that each one's text is added to.
_RUN_PARTS = {"error": "result", "reflection": "root_cause"}


def translate_command_line(argv: list[str]) -> list[str]:
    """Return the arguments with our command in place of another tool's."""
    match argv:
        case ["pref-checkout", key, version, *options] if not key.startswith("-"):
            return ["read", key, f"--at={version}", *options]
        case ["pref-checkout", *_]:
            raise UsageError("`pref-checkout` needs KEY and VERSION first.", "It is `read KEY --at VERSION`.")
        case [name, *rest] if name in _COMMAND_WORDS:
            return [*_COMMAND_WORDS[name], *rest]
    return argv


def translate_keywords(command: Command, keywords: Values, run: Callable[[Values], Any]) -> Values:
    """Return the arguments of a Python call under our names. `run` calls the command.

    `forget(confirm=True)` erases what a preview would show at this moment.
    """
    if command.name != "forget" or "confirm" not in keywords:
        return keywords
    values = _rename(keywords, "confirm", "yes")
    if values.get("yes") is True and not values.get("plan"):
        values["plan"] = run(values | {"yes": False}).plan
    return values


def rename_project(values: Values) -> Values:
    """Return a task or its input with `project` as the slug."""
    return _rename(values, "project", "slug")


def translate_task(command: Command, given: Values) -> tuple[Command, Values]:
    """Return the command that does what a task means, and its input under our keys."""
    given = rename_project(given)
    if command.name in ("learn", "loop reflect"):
        return command, _merge_run_parts(given)
    if command.name.startswith("reflect"):
        given = _rename(given, "session_id", "conversation")
    if command.name == "reflection record" and "messages" in given:
        return _as_checkpoint(command, given)
    return command, given


def _rename(values: Mapping[str, Any], theirs: str, ours: str) -> Values:
    renamed = dict(values)
    value = renamed.pop(theirs, None)
    if value is None:
        return renamed
    if renamed.get(ours) not in (None, value):
        raise UsageError(f'"{theirs}" is another name for "{ours}", and the two differ.', "Name it once.")
    return renamed | {ours: value}


def _merge_run_parts(given: Values) -> Values:
    merged = dict(given)
    for theirs, ours in _RUN_PARTS.items():
        addition = merged.pop(theirs, None)
        if not addition:
            continue
        texts = [merged.get(ours) or "", addition]
        if not all(isinstance(text, str) for text in texts):
            raise UsageError(f'"{ours}" and "{theirs}" must be text.', "See `memory task --schema`.")
        merged[ours] = "\n\n".join(texts).strip()
    return merged


def _as_checkpoint(command: Command, given: Values) -> tuple[Command, Values]:
    """Return the call that saves the messages, which also counts them. Sent again, they are saved once."""
    import hashlib

    values = dict(given)
    messages = values.pop("messages")
    if not messages:
        return command, values
    key = hashlib.sha256(ascii(messages).encode()).hexdigest()
    return COMMANDS["checkpoint"], values | {"turns": messages, "idempotency_key": key}

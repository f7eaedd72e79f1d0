"""Merges two versions of vault.yaml key by key. Where they differ, the stricter value wins."""

import io
import re
from typing import Any

from vault_tools.errors import VaultError
from vault_tools.text.decoding import decode, with_line_feeds
from vault_tools.vault import layout

_COMMENT = re.compile(r"(?<!\S)#.*")
_NOTHING_MASKED = ("null", "~", "none")


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Return the remote's file with our changes, and with the comments that we added at its end."""
    from ruamel.yaml import YAML

    yaml = YAML()
    # A list of plain words stays on one line.
    yaml.default_flow_style = None
    our_values = _by_key(_load(ours, "here"))
    merged = _load(theirs, "on the remote")
    their_values = _by_key(merged)
    try:
        base_values = _by_key(_load(base, "in their common past"))
    except VaultError:
        base_values = {}
    spellings = {str(typed).lower(): typed for typed in merged}
    for key in our_values | their_values:
        value = _choose(key, base_values.get(key), our_values.get(key), their_values.get(key))
        if value is None and key not in our_values:
            del merged[spellings[key]]
        elif value != their_values.get(key):
            merged[spellings.get(key, key)] = value
    stream = io.StringIO()
    yaml.dump(merged, stream)
    known = {*_COMMENT.findall(stream.getvalue()), *_COMMENT.findall(_text(base))}
    stream.writelines(f"{comment}\n" for comment in _COMMENT.findall(_text(ours)) if comment not in known)
    return stream.getvalue().encode()


def _choose(key: str, base: Any, ours: Any, theirs: Any) -> Any:
    """Return the merged value of a key. None stands for a key that is not there."""
    if ours == theirs:
        return theirs
    if key == "review":
        return max(theirs, ours, key=_rank_strictness)
    if key == "mask":
        return list(dict.fromkeys([*_masked(theirs), *_masked(ours)]))
    return ours if theirs == base else theirs


def _rank_strictness(review: object) -> tuple[bool, bool]:
    """Rank a value of `review`. A mistyped one stops every command, so it is stricter than `ask`."""
    word = str(review or "ask").lower()
    return word == "strict", word != "ask"


def _masked(mask: object) -> list[str]:
    typed = " ".join(map(str, mask)) if isinstance(mask, list) else str(mask)
    return [word for word in re.findall(r"[^\s,，、]+", typed.lower()) if word not in _NOTHING_MASKED]


def _load(data: bytes, where: str) -> dict[Any, Any]:
    """Return the settings with their comments."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        settings = YAML().load(_text(data)) or {}
    except YAMLError:
        settings = None
    if not isinstance(settings, dict):
        message = f"Both sides changed {layout.SETTINGS}, and {where} it is not a list of `key: value` lines."
        hint = "Nothing was merged. Mend it on the machine that wrote it, sync there, and sync again."
        raise VaultError("bad_settings", message, hint)
    return settings


def _by_key(settings: dict[Any, Any]) -> dict[str, Any]:
    return {str(key).lower(): value for key, value in settings.items()}


def _text(data: bytes) -> str:
    return with_line_feeds(decode(data, layout.SETTINGS))

"""Finds and erases matching records beside the vault: in this machine's stores, and in Git's side files."""

import hashlib
import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from vault_tools.erasure.criteria import Criteria
from vault_tools.local import record_files, stores
from vault_tools.text import dates
from vault_tools.vault.vault import Vault

# Git's history and settings, and our own work folder, are other steps' concern.
_NOT_SIDE_FILES = {
    *("objects", "refs", "logs", "index", "packed-refs", "HEAD", "worktrees", "agent-memory", "modules"),
    *("config", "hooks", "info", "description", "branches"),
}
# These fields of a record say nothing about its subject.
_BOOKKEEPING = ("id", "time", "source", "kind", "expires")


def find(vault: Vault, criteria: Criteria) -> dict[str, Path]:
    """Return the digest of each record that matches, with its file."""
    records = list(stores.scan(vault))
    for file in _git_side_files(vault):
        records += record_files.read(file)
    return {
        _digest(record.file, record.value): record.file
        for record in records
        if _erase_matches(criteria, record.file, record.value) != record.value
    }


def erase(vault: Vault, criteria: Criteria, digests: Collection[str]) -> None:
    """Erase the records that were shown. One that has been added since is left for the final search."""

    def erase_shown(file: Path, record: Any) -> Any:
        if _digest(file, record) in digests:
            return _erase_matches(criteria, file, record)
        return record

    stores.erase(vault, erase_shown, erase_any=partial(_erase_matches, criteria))
    for file in _git_side_files(vault):
        record_files.rewrite(file, partial(erase_shown, file))


def _git_side_files(vault: Vault) -> Iterator[Path]:
    """Yield the files that editors and other tools keep in the vault's `.git`."""
    for place in sorted(vault.git_folder.glob("*")):
        # Git's own leftovers, such as ORIG_HEAD, go when the packs are purged.
        if place.name in _NOT_SIDE_FILES or place.name.isupper():
            continue
        for file in record_files.files_at(place):
            if file.name not in _NOT_SIDE_FILES:
                yield file


def _erase_matches(criteria: Criteria, file: Path, record: Any) -> Any:
    """Return what is left of a record: None if it quotes or has the topic, else it with strings blanked."""
    fields = record if isinstance(record, dict) else {}
    own_fields = {name: value for name, value in fields.items() if name not in _BOOKKEEPING}
    text = "\n".join(strings_in(own_fields or record))
    if criteria.has_quote(text):
        return None
    if "slug" in fields and not criteria.covers_project(fields["slug"]):
        return record
    if not criteria.covers_time(_time_of(fields.get("time"), file)):
        return record
    if criteria.has_topic(text):
        return None
    return _blank_strings(record, criteria)


def _time_of(stated: object, file: Path) -> float:
    """Return the time that a record states, or else that of its file."""
    if isinstance(stated, float | int):
        return stated
    if isinstance(stated, str):
        with suppress(ValueError):
            return dates.parse(stated)
    return file.lstat().st_mtime


def strings_in(value: Any) -> Iterator[str]:
    """Yield every text in a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)


def _blank_strings(value: Any, criteria: Criteria) -> Any:
    if isinstance(value, str):
        return criteria.blank(value)
    if isinstance(value, dict):
        return {key: _blank_strings(item, criteria) for key, item in value.items()}
    if isinstance(value, list):
        return [_blank_strings(item, criteria) for item in value]
    return value


def _digest(file: Path, record: Any) -> str:
    """Return a record's name in a saved plan."""
    return hashlib.sha256(json.dumps([str(file), record]).encode()).hexdigest()

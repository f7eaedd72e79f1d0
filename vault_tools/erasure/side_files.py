"""The records beside the vault: scratch notes, observations, drafts, bindings and Git's side files."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from vault_tools.erasure.criteria import Criteria
from vault_tools.erasure.inventory import files_in, read_file
from vault_tools.local import ledger
from vault_tools.text import dates
from vault_tools.vault import disk, private_files
from vault_tools.vault.vault import Vault

# Git's history and settings are other layers' concern. Slots are erased on their server, not from the list.
_ELSEWHERE = {
    *("objects", "refs", "logs", "index", "packed-refs", "HEAD", "worktrees", "agent-memory", "modules"),
    *("config", "hooks", "info", "description", "branches", "slots.jsonl", "lock"),
}
# It names entries and says nothing itself. Any read adds to it, so it is no part of what a person confirms.
_USES = "uses.jsonl"
_BOOKKEEPING = ("id", "time", "source", "kind", "expires")

# Takes a record and returns what is to stand in its place; None for nothing.
_Judge = Callable[[Any], Any]


def find(vault: Vault, sought: Criteria) -> dict[str, Path]:
    """The digest of each record that has what is sought, with its file."""
    found = {}
    for file in _files(vault):

        def note(record: Any, file: Path = file) -> Any:
            if file.name != _USES and _judged(record, file, sought) != record:
                found[_digest(file, record)] = file
            return record

        _sifted(file, note)
    return found


def erase(vault: Vault, sought: Criteria, digests: Collection[str]) -> None:
    """Only the records that were shown: one that has been added since is left for the final search."""
    with ledger.locked(vault):
        for file in _files(vault):

            def judge(record: Any, file: Path = file) -> Any:
                is_due = file.name == _USES or _digest(file, record) in digests
                return _judged(record, file, sought) if is_due else record

            with ExitStack() as stack:
                if (lock := file.with_name(f"{file.name}.lock")).exists():
                    stack.enter_context(private_files.locked(lock))
                if (data := _sifted(file, judge)) is not None:
                    disk.replace(file, data, mode=0o600) if data else file.unlink()


def _files(vault: Vault) -> Iterator[Path]:
    tops = [top for folder in (vault.state, vault.git_folder) for top in sorted(folder.glob("*"))]
    for top in tops:
        is_leftover = top.parent == vault.git_folder and top.name.isupper()
        if top.name not in _ELSEWHERE and not is_leftover:
            files = [file for _, file in files_in(top)] if top.is_dir() else [top]
            yield from (file for file in files if file.name not in _ELSEWHERE and file.suffix != ".lock")


def _sifted(file: Path, judge: _Judge) -> bytes | None:
    """The file's new bytes, or None if every record stays as it is."""
    text = (read_file(file) or b"").decode(errors="surrogateescape")
    if file.suffix == ".jsonl":
        new = "".join(_line(line, judge) for line in re.findall(r"[^\n]+\n?", text))
    elif file.suffix == ".json" and isinstance(tree := _loaded(text), dict):
        kept = _pruned(tree, judge, is_top=True)
        new = text if kept == tree else json.dumps(kept, indent=2, sort_keys=True) + "\n"
    else:
        new = judge(text) or ""
    return None if new == text else new.encode(errors="surrogateescape")


def _line(line: str, judge: _Judge) -> str:
    record = _loaded(line)
    kept = judge(record)
    return line if kept == record else "" if kept is None else json.dumps(kept, ensure_ascii=False) + "\n"


def _loaded(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _pruned(tree: Any, judge: _Judge, is_top: bool = False) -> Any:
    """A record is an item of a list, or a key with its plain value. The top's plain keys are our own."""
    if isinstance(tree, list):
        return [kept for item in tree if (kept := judge(item)) is not None or item is None]
    pruned = {}
    for key, value in tree.items():
        is_ours, is_nested = is_top and key.isidentifier(), isinstance(value, dict | list)
        if pair := judge(["" if is_ours else key, None if is_nested else value]):
            pruned[key if is_ours else pair[0]] = _pruned(value, judge) if is_nested else pair[1]
    return pruned


def _judged(record: Any, file: Path, sought: Criteria) -> Any:
    fields = record if isinstance(record, dict) else {}
    text = "\n".join(_strings({k: v for k, v in fields.items() if k not in _BOOKKEEPING} or record))
    if sought.has_quote(text):
        return None
    if not sought.covers(fields.get("slug", sought.slug), _moment(fields.get("time"), file)):
        return record
    return None if sought.has_topic(text) else _blanked(record, sought)


def _moment(stated: object, file: Path) -> float:
    with suppress(ValueError):
        if isinstance(stated, str | float | int):
            return dates.parse(stated) if isinstance(stated, str) else stated
    return file.lstat().st_mtime


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _blanked(value: Any, sought: Criteria) -> Any:
    if isinstance(value, dict):
        return {key: _blanked(item, sought) for key, item in value.items()}
    if isinstance(value, list):
        return [_blanked(item, sought) for item in value]
    return sought.blanked(value) if isinstance(value, str) else value


def _digest(file: Path, record: Any) -> str:
    return hashlib.sha256(json.dumps([str(file), record]).encode()).hexdigest()

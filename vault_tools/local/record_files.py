"""Reads any small file as records, and rewrites it record by record.

A record is a line of a `.jsonl` file, an item or a key of a `.json` file, or the whole text of any other.
"""

import json
import re
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from vault_tools.vault import disk, private_files
from vault_tools.vault.raw_files import files_in, read_file

# Takes a record, and returns what is to stand in its place: the same, another, or None for nothing.
Edit = Callable[[Any], Any]


class Record(NamedTuple):
    """One record, as JSON gives it back, and the file that has it."""

    file: Path
    value: Any


def files_at(place: Path) -> list[Path]:
    """Return the file at `place`, or the files below it if it is a folder. Lock files are left out."""
    files = [place]
    if place.is_dir():
        files = [file for _, file in files_in(place)]
    return [file for file in files if file.name != "lock" and file.suffix != ".lock"]


def read(file: Path) -> list[Record]:
    """Return the records of a file. A missing file has none."""
    records = []

    def collect(value: Any) -> Any:
        records.append(Record(file, value))
        return value

    _edit_file(file, collect)
    return records


def rewrite(file: Path, edit: Edit) -> None:
    """Apply `edit` to each record, under the file's own lock if it has one. A file left empty is removed."""
    with ExitStack() as stack:
        lock = file.with_name(f"{file.name}.lock")
        if lock.exists():
            stack.enter_context(private_files.locked(lock))
        data = _edit_file(file, edit)
        if data:
            disk.replace(file, data, mode=0o600)
        elif data is not None:
            file.unlink()


def _edit_file(file: Path, edit: Edit) -> bytes | None:
    """Return the file's new bytes, or None if every record stays as it is."""
    data = read_file(file)
    if data is None:
        return None
    text = data.decode(errors="surrogateescape")
    new_text = _edit_text(text, file.suffix, edit)
    if new_text == text:
        return None
    return new_text.encode(errors="surrogateescape")


def _edit_text(text: str, suffix: str, edit: Edit) -> str:
    if suffix == ".jsonl":
        return "".join(_edit_line(line, edit) for line in re.findall(r"[^\n]+\n?", text))
    if suffix == ".json":
        tree = _parse_if_json(text)
        if isinstance(tree, dict):
            kept = _edit_tree(tree, edit, is_top=True)
            if kept == tree:
                return text
            return json.dumps(kept, indent=2, sort_keys=True) + "\n"
    return edit(text) or ""


def _edit_line(line: str, edit: Edit) -> str:
    record = _parse_if_json(line)
    kept = edit(record)
    if kept == record:
        return line
    if kept is None:
        return ""
    return json.dumps(kept, ensure_ascii=False) + "\n"


def _edit_tree(tree: Any, edit: Edit, is_top: bool = False) -> Any:
    """Edit each item of a list, and each key of an object as the record `[key, value]`.

    A plain key at the top is a name of ours, so its record has "" in its place. A nested value is edited
    by itself, so its key's record has None.
    """
    if isinstance(tree, list):
        return _edit_items(tree, edit)
    kept = {}
    for key, value in tree.items():
        is_our_key = is_top and key.isidentifier()
        is_nested = isinstance(value, dict | list)
        pair = edit(["" if is_our_key else key, None if is_nested else value])
        if not pair:
            continue
        new_key, new_value = pair
        if is_our_key:
            new_key = key
        if is_nested:
            new_value = _edit_tree(value, edit)
        kept[new_key] = new_value
    return kept


def _edit_items(items: list[Any], edit: Edit) -> list[Any]:
    kept = []
    for item in items:
        new_item = edit(item)
        if new_item is not None or item is None:
            kept.append(new_item)
    return kept


def _parse_if_json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text

"""Selects in this clone what an erasure took from a commit, given the commit that was made of it."""

import re

from vault_tools.erasure.criteria import ERASED_NAME
from vault_tools.erasure.inventory import Inventory, Version
from vault_tools.erasure.rewritten_commits import Pair
from vault_tools.erasure.selection import Selection, Taken
from vault_tools.erasure.text_diffs import common_text
from vault_tools.vault.revisions import NEW


def repeat_pair(selection: Selection, pair: Pair) -> None:
    """Take from the old commit what the new one lacks. If the pair is mutual, do the reverse too."""
    message = common_text(pair.old.message, pair.new.message) if pair.mutual else pair.new.message
    for commit in (pair.old, pair.new):
        if commit.message != message:
            selection.messages[commit.id] = message
    deltas = list(selection.inventory.objects.differ.between(pair.old.tree, pair.new.tree))
    old_files = {delta.path: Version(delta.path, delta.before) for delta in deltas if delta.before != NEW}
    new_files = {delta.path: Version(delta.path, delta.after) for delta in deltas if delta.after != NEW}
    _repeat_renames(selection, old_files, new_files)
    if pair.mutual:
        _repeat_renames(selection, new_files, old_files)
    for path, old in old_files.items():
        if path not in new_files:
            selection.remove(old)
        elif old not in selection.taken:
            _repeat_edit(selection, old, new_files[path], pair.mutual)
    for path, new in new_files.items():
        if pair.mutual and path not in old_files:
            selection.remove(new)


def _repeat_renames(selection: Selection, files: dict[str, Version], others: dict[str, Version]) -> None:
    """List each of `files` under the blanked name that it has among the `others`, and note the rename."""
    blanked_paths = [path for path in others if path not in files and ERASED_NAME in path]
    for path in blanked_paths:
        unmatched = [name for name in files if name not in others]
        if former := _match_former_path(selection, path, unmatched):
            files[path] = files.pop(former)


def _match_former_path(selection: Selection, path: str, unmatched: list[str]) -> str | None:
    """Return the path of which an erasure made `path`, and add that rename to the selection if it is new."""
    if selection.names:
        rewrite = selection.rewrite()
        for former in unmatched:
            if rewrite.path(former) == path:
                return former
    pattern = re.sub(rf"{ERASED_NAME}(?:\\-\d+)?", "[^/]+", re.escape(path))
    for former in unmatched:
        if re.fullmatch(pattern, former) and former not in selection.names:
            _note_rename(selection, former, path)
            return former
    return None


def _note_rename(selection: Selection, old_path: str, new_path: str) -> None:
    folder = ""
    for old_name, new_name in zip(old_path.split("/"), new_path.split("/"), strict=True):
        if old_name != new_name:
            selection.names[folder + old_name] = new_name
        folder += f"{old_name}/"


def _repeat_edit(selection: Selection, old: Version, new: Version, is_mutual: bool) -> None:
    inventory = selection.inventory
    data = _common_data(inventory, old, new) if is_mutual else inventory.data(new)
    for version in (old, new):
        if inventory.data(version) != data:
            selection.taken[version] = Taken(data=data, parts=("what was erased",), fingerprint=new.revision)


def _common_data(inventory: Inventory, old: Version, new: Version) -> bytes:
    """Return the file that has only what both versions have. If one of them is that file, its bytes stay."""
    old_content = inventory.content(old)
    new_content = inventory.content(new)
    text = common_text(old_content.text or "", new_content.text or "")
    if text == new_content.text:
        return inventory.data(new)
    if text == old_content.text:
        return inventory.data(old)
    return old_content.seal_again(old_content.encode(text), old_content.name)
